// @ts-check
// Vitest's tree of files, suites and tests.
'use strict';
const receipts = require('./receipts.cjs');

/**
 * @typedef {object} Task
 * @property {string} name
 * @property {string} mode
 * @property {string} [filepath] Of a file.
 * @property {Task} [file]
 * @property {Task} [suite]
 * @property {Task[]} [tasks] Of a file or a suite.
 * @property {boolean} [fails]
 * @property {number} [repeats]
 * @property {{typecheck?: boolean}} [meta]
 * @property {{state: string, errors?: any[], note?: string, retryCount?: number}} [result]
 */

/** @param {Task} task */
function titlesOf(task) {
  const titles = [];
  for (let at = /** @type {Task | undefined} */ (task); at && !at.filepath; at = at.suite) {
    if (at.name || at === task) titles.unshift(at.name); // Vitest 1 has a nameless suite around a file's tests
  }
  return titles;
}

/** @param {Task} task */
function identify(task) {
  return receipts.identify(task.filepath || task.file?.filepath || '', titlesOf(task));
}

/**
 * @param {Task} task
 * @returns {Task[]} It, and all below it.
 */
function flatten(task) {
  return [task, ...(task.tasks || []).flatMap(flatten)];
}

module.exports = { titlesOf, identify, flatten };
