// @ts-check
// Runs in each worker: applies the plan to a file's tests, and prints a receipt for every try.
// It wraps the runner's methods, as a hook of its own would add to a test's timing.
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';

const require = createRequire(import.meta.url);
const receipts = require('./receipts.cjs');
const { identify, flatten } = require('./tasks.cjs');
/** @typedef {import('./tasks.cjs').Task} Task */

/** @type {Map<Task, number>} The tries under way, each with the count of its test's earlier errors. */
const trying = new Map();
/** @type {WeakSet<Task>} */
const reported = new WeakSet();

/** @param {Task} task */
const runs = (task) => task.mode === 'run' || task.mode === 'queued';

/** @param {Task} task */
function applyPlan(task) {
  if (task.tasks) {
    receipts.shuffle(task.tasks, identify(task).test).forEach(applyPlan);
    if (runs(task) && task.tasks.length > 0 && !task.tasks.some(runs)) task.mode = 'skip';
  } else if (runs(task) && !receipts.wanted(identify(task))) {
    task.mode = 'skip';
  } else if (receipts.plan.repeat > 1 && !task.fails) { // Vitest judges all repeats of test.fails as one
    task.repeats = ((task.repeats || 0) + 1) * receipts.plan.repeat - 1;
  }
}

/**
 * @param {Task} test
 * @param {boolean} last
 */
function endTry(test, last) {
  const earlier = trying.get(test);
  if (earlier === undefined) return;
  trying.delete(test);
  const { state, errors = [], note } = test.result || { state: 'run' };
  const error = test.fails ? last && errors[0] : errors[earlier];
  if (state === 'skip') receipts.end(identify(test), 'skip', note);
  else if (error || (last && state === 'fail' && errors.length === 0)) receipts.fail(identify(test), error || 'failed');
  else receipts.end(identify(test), 'pass');
}

/** @param {Task} test One that will never be tried. */
function reportUntried(test) {
  if (test.tasks || reported.has(test)) return;
  reported.add(test);
  const [error] = test.result?.errors || [];
  if (error) receipts.fail(identify(test), error);
  else receipts.end(identify(test), 'skip');
}

/** A test that skips itself ends without any call. */
function endSkipped() {
  for (const test of trying.keys()) if (test.result?.state === 'skip') endTry(test, true);
}

/** @type {Record<string, (task: Task) => void>} */
const hooks = {
  onBeforeTryTask(test) {
    endSkipped();
    endTry(test, false);
    reported.add(test);
    trying.set(test, test.result?.errors?.length || 0);
    receipts.start(identify(test));
  },
  onAfterRunTask: (test) => endTry(test, true),
  onAfterRunSuite(suite) {
    endSkipped();
    if (suite.filepath) flatten(suite).forEach(reportUntried);
  },
};

const watched = new WeakSet();

/**
 * @param {any} runner
 * @param {Task} file
 */
function watch(runner, file) {
  receipts.announce();
  applyPlan(file);
  if (!runs(file) || file.result?.state === 'fail') flatten(file).forEach(reportUntried);
  if (watched.has(runner)) return;
  watched.add(runner);
  for (const [name, hook] of Object.entries(hooks)) {
    const original = runner[name];
    runner[name] = function (/** @type {Task} */ task, /** @type {unknown[]} */ ...rest) {
      hook(task);
      return original?.call(this, task, ...rest);
    };
  }
}

/** @returns {Promise<any>} The class that runs tests, which a project's own runner extends. */
async function runnerClass() {
  const home = process.env.__REPRO_VITEST;
  const [major, minor] = require(`${home}/package.json`).version.split('.').map(Number);
  const moved = major > 4 || (major === 4 && minor > 0);
  const exported = await import(pathToFileURL(`${home}/dist/${moved ? 'index' : 'runners'}.js`).href);
  return exported.TestRunner || exported.VitestTestRunner;
}

const { prototype } = await runnerClass();
const wrapped = Symbol.for('repro.wrapped');
if (!prototype[wrapped]) {
  const { onBeforeRunSuite } = prototype;
  prototype[wrapped] = true;
  prototype.onBeforeRunSuite = function (/** @type {Task} */ suite) {
    if (suite.filepath) watch(this, suite);
    return onBeforeRunSuite.call(this, suite);
  };
}
