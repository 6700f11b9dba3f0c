// @ts-check
// Wraps Jest's test framework and its sequencer as they are loaded.
'use strict';
const receipts = require('./receipts.cjs');
const { defaultOf, isSequencer, onLoad } = require('./modules.cjs');
require('./processes.cjs')(__filename, /\/jest-worker\/build\//);

/**
 * @param {NodeModule} loaded A framework, which is a function that runs one file.
 * @param {(environment: any, runtime: any, file: string) => void} watch
 */
function wrapFramework(loaded, watch) {
  const run = defaultOf(loaded.exports);
  /** @param {any[]} args */
  const wrapper = (...args) => {
    const [, , environment, runtime, file] = args;
    receipts.announce();
    watch(environment, runtime, file);
    return run(...args);
  };
  loaded.exports = loaded.exports.default ? { ...loaded.exports, __esModule: true, default: wrapper } : wrapper;
}

/** @param {any} prototype */
function wrapSequencer(prototype) {
  const { sort } = prototype;
  // Earlier results would decide the order of files, and whether they get workers.
  prototype._getCache = () => ({});
  prototype.cacheResults = () => {};
  prototype.sort = function (/** @type {any[]} */ tests) {
    const arranged = receipts.arrange(sort.call(this, tests), (test) => test.path);
    return receipts.plan.task === 'warm' ? require('./warm.cjs')(arranged) : arranged;
  };
}

onLoad((file, loaded) => {
  if (/\/jest-circus\/(build\/)?runner\.js$/.test(file)) {
    wrapFramework(loaded, require('./circus.cjs'));
  } else if (/\/jest-jasmine2\/build\/index\.js$/.test(file)) {
    wrapFramework(loaded, require('./jasmine.cjs'));
  } else if (isSequencer(file)) {
    wrapSequencer(defaultOf(loaded.exports).prototype);
  }
});
