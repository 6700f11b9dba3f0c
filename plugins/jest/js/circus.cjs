// @ts-check
// Applies the plan to one file under jest-circus, and prints a receipt for every try.
'use strict';
const receipts = require('./receipts.cjs');

/**
 * @typedef {object} Entry A test, or a describe block.
 * @property {string} name
 * @property {string} [mode]
 * @property {Entry} [parent]
 * @property {Entry[]} [children] Of a block.
 * @property {Entry[]} [tests] Of a block; before Jest 26, its children are only blocks.
 * @property {any[]} errors
 */

/** @param {any} failure What was thrown, or that and an error from where the test was declared. */
function errorOf(failure) {
  if (!Array.isArray(failure)) return failure;
  const [thrown, declared] = failure;
  if (thrown && thrown.stack) return thrown;
  return { message: typeof thrown === 'string' ? thrown : `thrown: ${require('util').inspect(thrown)}`, stack: declared && declared.stack };
}

/**
 * @param {any} environment
 * @param {unknown} _runtime
 * @param {string} file
 */
module.exports = function watch(environment, _runtime, file) {
  /** @type {(entry: Entry) => string[]} */
  const titles = (entry) => (entry.parent ? [...titles(entry.parent), entry.name] : []);
  const identify = (/** @type {Entry} */ entry) => receipts.identify(file, titles(entry));
  /** @type {(entry: Entry | undefined) => boolean} */
  const skipped = (entry) => !!entry && (entry.mode === 'skip' || entry.mode === 'todo' || skipped(entry.parent));
  /** @type {Set<Entry>} */
  const passed = new Set();

  /** @param {Entry} block */
  function applyPlan(block) {
    const { children = [] } = block;
    const mixed = children.some((entry) => !entry.children);
    for (const list of mixed || !block.tests ? [children] : [children, block.tests]) {
      const entries = receipts.shuffle(list.splice(0), identify(block).test);
      for (const entry of entries) {
        if (entry.children) applyPlan(entry);
        else if (!receipts.wanted(identify(entry))) entry.mode = 'skip';
        list.push(entry);
        for (let n = 1; n < receipts.plan.repeat && !entry.children && !skipped(entry); n++) list.push({ ...entry, errors: [] });
      }
    }
  }

  /**
   * @param {{name: string, test: Entry}} event
   * @param {any} state
   */
  function handle({ name, test }, state) {
    if (name === 'run_start') {
      applyPlan(state.rootDescribeBlock);
    } else if (name === 'test_start') {
      receipts.start(identify(test));
    } else if (name === 'test_skip' || name === 'test_todo') {
      const silenced = state.hasFocusedTests && !skipped(test) && test.mode !== 'only';
      if (silenced) receipts.emit({ event: 'setting', name: 'focused', value: receipts.identify(file, []).test });
      receipts.end(identify(test), 'skip', silenced ? 'another test of its file has .only' : undefined);
    } else if (name === 'test_done' && test.errors.length > 0) {
      receipts.fail(identify(test), errorOf(test.errors[0]));
    } else if (name === 'test_done') {
      passed.add(test);
      receipts.end(identify(test), 'pass');
    } else if (name === 'run_finish') {
      // A done callback or a rejection can fail a test after it has ended.
      for (const late of passed) if (late.errors.length > 0) receipts.fail(identify(late), errorOf(late.errors[0]));
    }
  }

  const { handleTestEvent } = environment;
  environment.handleTestEvent = function (/** @type {any} */ event, /** @type {any} */ state) {
    const pending = handleTestEvent && handleTestEvent.call(this, event, state);
    // The project's own handler may change a result, and goes first.
    return pending && pending.then ? pending.then(() => handle(event, state)) : handle(event, state);
  };
};
