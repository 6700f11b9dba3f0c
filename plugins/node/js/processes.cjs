// @ts-check
// Readies the tool's own processes for receipts and stack dumps. Those that a test starts are left as they are.
'use strict';
const childProcess = require('child_process');
const { plan, print } = require('./receipts.cjs');

/** Says what a process that is not blocked waits for, and where its threads are. */
function describe() {
  const { getActiveResourcesInfo = () => [] } = process;
  print(`repro: process ${process.pid} is idle, and holds: ${[...new Set(getActiveResourcesInfo())].join(', ')}\n`);
  Object.assign(process.report || {}, { excludeNetwork: true });
  const { workers = [] } = /** @type {any} */ (process.report ? process.report.getReport() : {});
  for (const { javascriptStack } of workers) {
    const frames = (javascriptStack && javascriptStack.stack) || [];
    print(`repro: a thread of process ${process.pid}\n${frames.map((/** @type {string} */ frame) => `    ${frame.trim()}\n`).join('')}`);
  }
}

/**
 * @param {string} preload The file that each of the tool's processes loads first.
 * @param {RegExp} workerScript Matches the script of a worker of the tool's.
 * @param {RegExp} [reaperScript] Matches one that only kills orphans. repro does that too, so it is not worth a start of Node.
 */
module.exports = function adopt(preload, workerScript, reaperScript) {
  const flags = ['--trace-sigint', `--require=${preload}`];
  process.execArgv = process.execArgv.filter((flag) => !flags.includes(flag));
  if (!require('worker_threads').isMainThread) return;
  require('./compiled.cjs')(plan.task === 'warm');
  process.on('SIGURG', describe);
  if (process.env.__REPRO_FD) return; // a worker

  const { fork } = childProcess;
  /** @type {any} */ (childProcess).fork = function (/** @type {any} */ script, /** @type {any} */ args, /** @type {any} */ options) {
    if (reaperScript && reaperScript.test(String(script))) return fork(script, args, { ...options, execPath: 'true' });
    if (!options || !workerScript.test(String(script))) return fork.apply(this, /** @type {any} */ (arguments));
    // Receipts get a descriptor of their own, since the tool buffers and mixes its workers' output.
    const usual = options.stdio || (options.silent ? 'pipe' : 'inherit');
    const stdio = [...(Array.isArray(usual) ? usual : [usual, usual, usual, 'ipc']), 1];
    const env = { ...(options.env || process.env), __REPRO_FD: String(stdio.length - 1) };
    return fork(script, args, { ...options, stdio, env, execArgv: [...flags, ...(options.execArgv || process.execArgv)] });
  };
  require('module').syncBuiltinESMExports();
};
