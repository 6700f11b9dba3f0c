// @ts-check
// Finds Jest's modules as they are loaded.
'use strict';

/** @param {any} exported */
const defaultOf = (exported) => exported.default || exported;

/** @param {string} file */
const isSequencer = (file) => /\/(@jest\/test-sequencer\/build\/index|(jest-cli|@jest\/core)\/build\/test_?sequencer)\.js$/i.test(file);

/** @param {(file: string, loaded: NodeModule) => void} visit */
function onLoad(visit) {
  /** @type {any} */
  const { prototype } = require('module');
  const { load } = prototype;
  prototype.load = function (/** @type {string} */ file) {
    load.call(this, file);
    visit(file, this);
  };
}

module.exports = { defaultOf, isSequencer, onLoad };
