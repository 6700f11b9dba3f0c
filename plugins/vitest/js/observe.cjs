// @ts-check
// Records one start of Vitest for an audit. A flag that names a reporter would replace
// the project's own, so this wraps Vitest's main class, which expose.cjs hands over.
'use strict';
const path = require('path');
const { pathToFileURL } = require('url');
const { titlesOf, flatten } = require('./tasks.cjs');
/** @typedef {import('./tasks.cjs').Task} Task */

/**
 * @param {any} vitest
 * @param {string[]} filters
 */
function settings({ config, projects }, filters) {
  return {
    root: config.root,
    projects: projects.map((/** @type {any} */ { config: own }) => ({
      root: own.root,
      dirs: [path.resolve(own.root, own.dir || config.dir || '.')],
      include: own.include,
      exclude: own.exclude,
    })),
    filters,
    pattern: config.testNamePattern?.source,
    partial: ['shard', 'changed', 'related', 'project', 'lastFailed', 'sinceLastRun'].find((name) => String(config[name] || config.cliOptions?.[name] || '') !== '') ||
      (config.typecheck?.only ? 'typecheck.only' : ''),
  };
}

/** @param {Task} file */
function resultsOf(file) {
  return flatten(file).flatMap((task) => {
    const { state = '', errors = [], retryCount = 0, note } = task.result || {};
    if (task.tasks && errors.length === 0) return [];
    const status = state === 'pass' || state === 'fail' ? state : 'skip';
    // One that should have run and has no result was cut off, as by --bail.
    if (!state && task.mode === 'run') return [];
    return [{ file: file.filepath, titles: titlesOf(task), status, retries: retryCount, message: errors[0]?.message || note }];
  });
}

/** @param {(start: object) => void} record */
module.exports = function observe(record) {
  /** @type {any} */ (globalThis)[Symbol.for('repro.vitest')] = (/** @type {any} */ { prototype }) => {
    const { start } = prototype;
    prototype.start = async function (/** @type {string[]} */ filters) {
      this.config.watch = false; // older releases would wait for changes, even with no terminal
      const known = settings(this, filters || []);
      record(known);
      try {
        return await start.call(this, filters);
      } finally {
        record({ ...known, results: this.state.getFiles().flatMap(resultsOf) });
      }
    };
  };
  const Module = /** @type {any} */ (require('module'));
  if (Module.registerHooks) {
    const expose = require('./expose.cjs');
    Module.registerHooks({ load: (/** @type {string} */ url, /** @type {object} */ context, /** @type {Function} */ next) => expose(url, next(url, context)) });
  } else if (Module.register) {
    Module.register(pathToFileURL(path.join(__dirname, 'hooks.mjs')));
  }
};
