// @ts-check
// Usage: locate.cjs PACKAGE FOLDER...
// Prints Node's own path, and the package's program as each folder finds it ("" if it does not).
'use strict';
const path = require('path');
const { createRequire } = require('module');

const [name, ...folders] = process.argv.slice(2);

/** @param {string} folder */
function locate(folder) {
  try {
    const manifest = createRequire(path.join(folder, 'package.json')).resolve(`${name}/package.json`);
    const { bin, version } = require(manifest);
    return { program: path.join(path.dirname(manifest), bin[name] || bin), version };
  } catch {
    return { program: '' };
  }
}

console.log(JSON.stringify({ node: process.execPath, tools: folders.map(locate) }));
