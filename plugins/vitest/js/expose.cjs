// @ts-check
// Makes the module that defines Vitest's main class hand it to observe.cjs. Not every release exports it.
'use strict';

/**
 * @param {string} url
 * @param {{source?: string | Uint8Array}} loaded
 */
module.exports = function expose(url, loaded) {
  if (!url.includes('/vitest/dist/') || !loaded.source) return loaded;
  const source = Buffer.from(loaded.source).toString();
  if (!/^(class Vitest |var Vitest = class)/m.test(source)) return loaded;
  return { ...loaded, source: `${source}\n;globalThis[Symbol.for('repro.vitest')]?.(Vitest);` };
};
