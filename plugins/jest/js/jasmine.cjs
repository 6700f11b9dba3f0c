// @ts-check
// Applies the plan to one file under jest-jasmine2, the default before Jest 27, and prints its receipts.
'use strict';
const receipts = require('./receipts.cjs');

/**
 * @param {any} jasmine Its environment, once the file has declared its tests.
 * @param {string} file
 */
function attach(jasmine, file) {
  /** @type {Map<string, {spec: any, id: ReturnType<typeof receipts.identify>, earlier: number}>} */
  const specs = new Map();
  /**
   * @param {any} suite
   * @param {string[]} titles
   */
  function applyPlan(suite, titles) {
    for (const child of receipts.shuffle(suite.children.splice(0), receipts.identify(file, titles).test)) {
      const own = [...titles, child.description];
      const id = receipts.identify(file, own);
      suite.children.push(child);
      if (child.children) {
        applyPlan(child, own);
        continue;
      }
      specs.set(child.id, { spec: child, id, earlier: 0 });
      if (!receipts.wanted(id)) child.disable();
      else if (!child.markedPending) for (let n = 1; n < receipts.plan.repeat; n++) suite.children.push(child);
    }
  }
  applyPlan(jasmine.topSuite(), []);
  jasmine.addReporter({
    /** @param {any} result */
    specStarted(result) {
      const known = specs.get(result.id);
      if (!known) return;
      known.earlier = result.failedExpectations.length;
      receipts.start(known.id);
    },
    /** @param {any} result */
    specDone(result) {
      const known = specs.get(result.id);
      if (!known) return;
      const failure = result.failedExpectations[known.earlier];
      if (failure) return receipts.fail(known.id, failure);
      if (result.status === 'passed' || result.status === 'failed') return receipts.end(known.id, 'pass');
      const { disabled, markedPending, markedTodo } = known.spec;
      const silenced = result.status === 'disabled' && !disabled && !markedPending && !markedTodo;
      if (silenced) receipts.emit({ event: 'setting', name: 'focused', value: known.id.within[0] });
      receipts.end(known.id, 'skip', silenced ? 'another test of its file has .only' : undefined);
    },
  });
}

/**
 * @param {any} environment
 * @param {any} runtime
 * @param {string} file
 */
module.exports = function watch(environment, runtime, file) {
  const { requireModule } = runtime;
  runtime.requireModule = function (/** @type {unknown[]} */ ...args) {
    const exported = requireModule.apply(this, args);
    if (args.length === 1 && args[0] === file) attach(environment.global.jasmine.getEnv(), file);
    return exported;
  };
};
