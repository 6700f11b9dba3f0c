// @ts-check
// Lets the runner's processes start from code that V8 compiled during the build. Node checks each entry against its source.
'use strict';
const fs = require('fs');
const path = require('path');
const Module = /** @type {any} */ (require('module'));

const dir = path.join(__dirname, '..', 'compiled');
/** Large packages that only a project's configuration would load. */
const ENVIRONMENTS = ['jsdom', 'happy-dom', 'jest-environment-jsdom'];

function fill() {
  const first = !fs.existsSync(dir);
  Module.enableCompileCache(dir);
  if (!first) return;
  process.on('exit', () => {
    for (const name of ENVIRONMENTS) {
      try {
        Module.createRequire(path.resolve('package.json'))(name);
      } catch {
        // The project does not use it.
      }
    }
    Module.flushCompileCache();
    // Or each attempt would write, for nothing, what the build did not load.
    for (const name of fs.readdirSync(dir)) fs.chmodSync(path.join(dir, name), 0o555);
  });
}

function use() {
  // Node ends the name of its folder with the user's id, and the build may have run as another.
  for (const name of fs.readdirSync(dir)) {
    const own = path.join(dir, name.replace(/\d+$/, String(process.getuid?.())));
    if (!fs.existsSync(own)) fs.symlinkSync(name, own);
  }
  Module.enableCompileCache(dir);
}

/** @param {boolean} warming */
module.exports = function compiled(warming) {
  try {
    if (Module.flushCompileCache) (warming ? fill : use)();
  } catch {
    // There is none on the host. Without it, a start only takes longer.
  }
};
