// @ts-check
// Records one start of Jest for an audit. A flag that names a reporter would replace the
// project's own, so this reads the configuration as Jest does, and the results as its sequencer gets them.
'use strict';
const path = require('path');
const { defaultOf, isSequencer, onLoad } = require('./modules.cjs');

/**
 * @param {any} argv
 * @param {any} read What readConfigs returned or, before Jest 23, readConfig.
 */
function settings(argv, { globalConfig, configs, projectConfig }) {
  const filters = [argv._, argv.testPathPattern, argv.testPathPatterns].flat().filter(Boolean).map(String);
  const partial = ['shard', 'onlyChanged', 'onlyFailures', 'findRelatedTests', 'filter'].find((name) => globalConfig[name]);
  return {
    root: globalConfig.rootDir,
    projects: (configs || [projectConfig]).map((/** @type {any} */ config) => ({
      root: config.rootDir,
      dirs: config.roots,
      include: config.testMatch,
      includeRegex: [config.testRegex].flat().filter(Boolean).map((/** @type {any} */ pattern) => pattern.source || pattern),
      excludeRegex: [...config.testPathIgnorePatterns, ...config.modulePathIgnorePatterns],
    })),
    filters: globalConfig.runTestsByPath ? filters.map((file) => path.resolve(file)) : filters,
    pattern: globalConfig.testNamePattern,
    partial: partial || ['selectProjects', 'ignoreProjects'].find((name) => argv[name]),
  };
}

/** @param {any} result Of one file. */
function resultsOf({ testFilePath: file, testResults, testExecError, failureMessage }) {
  const results = testResults.map((/** @type {any} */ test) => {
    const [reason] = [...(test.failureMessages || []), ...(test.retryReasons || [])];
    return {
      file,
      titles: [...test.ancestorTitles, test.title].map(String),
      status: /** @type {Record<string, string>} */ ({ passed: 'pass', failed: 'fail' })[test.status] || 'skip',
      retries: Math.max(0, (test.invocations || 1) - 1),
      message: reason && String(reason.message || reason),
    };
  });
  return testExecError ? [...results, { file, titles: [], status: 'fail', message: testExecError.message || failureMessage }] : results;
}

/** @param {(start: object) => void} record */
module.exports = function observe(record) {
  let known = {};
  let ownSequencer = '';
  onLoad((file, loaded) => {
    if (file.endsWith('/jest-config/build/index.js')) {
      const name = loaded.exports.readConfigs ? 'readConfigs' : 'readConfig';
      const original = loaded.exports[name];
      const wrapper = (/** @type {any[]} */ ...args) => {
        const note = (/** @type {any} */ read) => {
          ownSequencer = read.globalConfig.testSequencer;
          record((known = settings(args[0], read)));
          return read;
        };
        const read = original(...args);
        return read.then ? read.then(note) : note(read);
      };
      loaded.exports = { ...loaded.exports, __esModule: true, [name]: wrapper };
    } else if (isSequencer(file) || file === ownSequencer) {
      const { prototype } = defaultOf(loaded.exports);
      const { cacheResults } = prototype;
      prototype.cacheResults = function (/** @type {unknown} */ tests, /** @type {any} */ all) {
        record({ ...known, results: all.testResults.flatMap(resultsOf) });
        return cacheResults.call(this, tests, all);
      };
    }
  });
};
