// @ts-check
// Loaded into every Node process of the user's own command. In a runner's main
// process it starts that runner's observer, which writes down what happens.
'use strict';
const fs = require('fs');
const path = require('path');

const { env } = process;
// Any other program may run Jest within itself, as react-scripts does. Its observer waits for that.
const [, program = 'jest'] = /^(vitest|yarn)(?:-[\d.]+)?(?:\.[cm]?js)?$/.exec(path.basename(process.argv[1] || '')) || [];
// Each audited project has a variable of its own, as they may share one command.
const folders = Object.keys(env).filter((name) => name.startsWith(`__REPRO_WATCH_${program}_`));

if (program === 'yarn') {
  keepShimFirst();
} else if (folders.length > 0 && require('worker_threads').isMainThread) {
  const outs = folders.map((name) => String(env[name]));
  const id = `${Date.now()}-${process.pid}.json`;
  require(path.join(outs[0], 'js/observe.cjs'))((/** @type {Start} */ start) => {
    // A runner that a test starts is no part of the suite.
    for (const name of Object.keys(env)) if (name.startsWith('__REPRO_WATCH_')) delete env[name];
    const text = JSON.stringify(start);
    for (const out of outs) fs.writeFileSync(path.join(out, `start-${id}`), text);
    if (env.__REPRO_SETTINGS_ONLY) process.exit(0);
  });
}

/** Yarn puts a `node` of its own on PATH, which would hide the one that loads this file. */
function keepShimFirst() {
  const { prototype } = /** @type {any} */ (require('child_process').ChildProcess);
  const { spawn } = prototype;
  prototype.spawn = function (/** @type {{envPairs: string[]}} */ options) {
    const shim = path.join(__dirname, '../bin');
    options.envPairs = options.envPairs.map((pair) => (pair.startsWith('PATH=') ? `PATH=${shim}:${pair.slice(5)}` : pair));
    return spawn.call(this, options);
  };
}

/**
 * @typedef {object} Start One start of a runner. See starts.go.
 * @property {{root: string, dirs: string[], include?: string[], exclude?: string[], includeRegex?: string[], excludeRegex?: string[]}[]} projects
 * @property {string} root
 * @property {string[]} filters
 * @property {string} [pattern]
 * @property {string} [partial]
 * @property {{file: string, titles: string[], status: string, retries?: number, message?: string}[]} [results]
 */
