// @ts-check
// Puts setup.mjs into every project, and reports the failures that belong to no test.
import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);
const receipts = require('./receipts.cjs');
const { identify, flatten } = require('./tasks.cjs');
/** @typedef {import('./tasks.cjs').Task} Task */

export default class Reporter {
  /** @param {any} vitest */
  onInit(vitest) {
    this.vitest = vitest;
    for (const { config } of [vitest, ...vitest.projects]) {
      const setup = require.resolve('./setup.mjs');
      if (!config.setupFiles.includes(setup)) config.setupFiles = [setup, ...config.setupFiles];
      // A seed that the project left to the clock follows the attempt's.
      if (Math.abs(Date.now() - config.sequence.seed) < 600_000) config.sequence.seed = Number(receipts.plan.seed);
    }
    const { sequence } = vitest.config;
    sequence.sequencer = class extends sequence.sequencer {
      /** @param {any[]} files */
      async sort(files) {
        return receipts.arrange(await super.sort(files), (file) => file.moduleId || file[1]);
      }
    };
  }

  /**
   * Vitest 1 to 3 end with this.
   * @param {Task[]} files
   * @param {any[]} errors
   */
  onFinished(files = [], errors = []) {
    if (this.finished) return;
    this.finished = true;
    for (const task of files.flatMap(flatten)) {
      const [error] = task.result?.errors || [];
      if (task.tasks && error) {
        receipts.failGroup(identify(task), error, task.filepath && task.tasks.length === 0 ? 'load' : undefined);
      } else if (!task.tasks && task.file?.meta?.typecheck) {
        reportTypeTest(task);
      }
    }
    for (const error of this.vitest.config.dangerouslyIgnoreUnhandledErrors ? [] : errors) {
      receipts.fail({}, { message: `${error.type || 'Unhandled Error'}: ${error.message}`, stack: error.stack }, 'panic');
    }
    receipts.emit({ event: 'done' });
  }

  /**
   * @param {unknown} _modules
   * @param {any[]} errors
   */
  onTestRunEnd(_modules, errors) {
    this.onFinished(this.vitest.state.getFiles(), errors);
  }
}

/**
 * A test of types runs in the compiler, and in no worker.
 * @param {Task} test
 */
function reportTypeTest(test) {
  const id = identify(test);
  if (test.result?.state === 'fail') return receipts.fail(id, test.result.errors?.[0]);
  if (test.result?.state !== 'pass') return receipts.end(id, 'skip');
  receipts.start(id);
  receipts.end(id, 'pass');
}
