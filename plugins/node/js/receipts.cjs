// @ts-check
// Prints the lines of plugins/receipts, from any process or thread of a run.
'use strict';
// Taken now, before a test can replace them.
const { writeSync } = require('fs');
const { relative } = require('path');
const { stringify } = JSON;

/**
 * @typedef {object} Plan What launch.go asks of one process.
 * @property {string} root The repository.
 * @property {string[]} paths The files and folders to run; none means all.
 * @property {string[]} others Folders that have a suite of their own.
 * @property {string[]} tests Those that the user named.
 * @property {number} [pieces] How many variables hold their JSON.
 * @property {string} scope
 * @property {string} order
 * @property {number} repeat
 * @property {string} seed
 * @property {number} [wrappers] How many processes stand between supervise.sh and the runner.
 * @property {string} [task] "survey" lists the tests, and "warm" fills caches. Neither runs any.
 */
/** @type {Plan} */
const plan = JSON.parse(process.env.__REPRO_PLAN || '{}');
// A survey runs with the attempt's variables, and names no test.
const pieces = Array.from({ length: plan.task ? 0 : plan.pieces || 0 }, (_, i) => process.env[`__REPRO_TESTS_${i}`]);
plan.tests = JSON.parse(pieces.join('') || 'null') || [];
const output = Number(process.env.__REPRO_FD || 1);
const SEPARATOR = ' > ';
const LONGEST_LINE = 4000;

/** @param {string} text */
function print(text) {
  for (let rest = Buffer.from(text); rest.length > 0; ) {
    try {
      rest = rest.subarray(writeSync(output, rest));
    } catch (error) {
      // Node makes its pipes non-blocking.
      if (/** @type {NodeJS.ErrnoException} */ (error).code !== 'EAGAIN') throw error;
    }
  }
}

/** @param {{event: string, within?: string[], message?: string, stack?: string, [key: string]: unknown}} event */
function emit(event) {
  const line = () => `\x1erepro:${stringify(event)}\n`;
  const half = (/** @type {string} */ text) => text.slice(0, text.length / 2);
  while (Buffer.byteLength(line()) > LONGEST_LINE) {
    const { message = '', stack = '', within = [] } = event;
    if (stack.length > 200 && stack.length > message.length) event.stack = half(stack);
    else if (message.length > 200) event.message = half(message);
    else if (within.length > 0) event.within = within.slice(0, -1);
    else break;
  }
  print(line());
}

/**
 * Names a test or a group.
 * @param {string} file
 * @param {string[]} titles Of the groups around it, and then its own.
 * @returns {{test: string, within: string[]}}
 */
function identify(file, titles) {
  const parts = [relative(plan.root, file), ...titles];
  const names = parts.map((_, i) => parts.slice(0, i + 1).join(SEPARATOR).replace(/ › /g, SEPARATOR).slice(0, 800));
  return { test: names[names.length - 1], within: names.slice(0, -1) };
}
/** @typedef {ReturnType<typeof identify>} Identity */

/**
 * Spells a name with its titles joined by spaces, as -t does, once for each outer group that may be left out.
 * @param {string} name
 */
function spellings(name) {
  const [file, ...titles] = name.split(SEPARATOR);
  return titles.map((_, i) => file + SEPARATOR + titles.slice(i).join(' '));
}

const named = new Set(plan.tests.map((name) => spellings(name)[0]));

/**
 * Tells whether a test is to run. The twin of `means` in parse.go.
 * @param {Identity} id
 */
function wanted({ test, within }) {
  if (plan.task) return false;
  return plan.scope !== 'test' || [...within, test].some((name) => spellings(name).some((spelling) => named.has(spelling)));
}

/** @param {Identity} id */
function start(id) {
  emit({ event: 'start', ...id });
}

/**
 * @param {Identity} id
 * @param {'pass' | 'skip'} status
 * @param {string} [message]
 */
function end(id, status, message) {
  emit({ event: 'end', ...id, status, message });
}

/**
 * @param {Partial<Identity>} id Empty for a failure that belongs to nothing.
 * @param {any} error Whatever was thrown.
 * @param {string} [kind]
 */
function fail(id, error, kind) {
  const plain = (/** @type {unknown} */ text) => String(text).replace(/\x1b\[[\d;]*m/g, '');
  const frame = /^\s+at .*$\n?/gm;
  const said = (error && (error.message || error.stack)) || (typeof error === 'object' ? require('util').inspect(error) : error);
  const message = plain(said).replace(frame, '').split(plan.root + '/').join('').trim();
  const stack = (plain((error && error.stack) || said).match(frame) || []).filter((line) => !line.includes('/node_modules/')).join('');
  // The tool's own report leaves out a try that it retried.
  print(`repro: failed: ${id.test || 'outside any test'}\n${message}\n`);
  emit({ event: 'end', ...id, status: 'fail', kind, message, stack });
}

/**
 * Reports a failure of a file's or a group's own code. It counts against the named tests that depend on it.
 * @param {Identity} id
 * @param {any} error
 * @param {string} [kind]
 */
function failGroup(id, error, kind) {
  const around = plan.scope === 'test' ? id.within[0] || id.test : id.test;
  const inside = plan.tests.filter((test) => test.startsWith(around + SEPARATOR));
  for (const blamed of inside.length > 0 ? inside.map((test) => ({ test })) : [id]) fail(blamed, error, kind);
}

/** Reads back the factors, from where they are applied. */
function announce() {
  for (const name of /** @type {const} */ (['scope', 'order', 'repeat'])) emit({ event: 'setting', name, value: String(plan[name]) });
}

/**
 * A number that follows from the attempt's seed and a name alone.
 * @param {string} name
 */
function rank(name) {
  return require('crypto').createHash('sha256').update(`${plan.seed} ${name}`).digest().readUInt32BE(0);
}

/**
 * Shuffles a group's entries in place. Give it all of them, so that their order holds whichever are to run.
 * @template T
 * @param {T[]} items
 * @param {string} name
 */
function shuffle(items, name) {
  if (plan.order !== 'shuffle') return items;
  for (let i = items.length - 1; i > 0; i--) {
    const j = rank(`${i} ${name}`) % (i + 1);
    [items[i], items[j]] = [items[j], items[i]];
  }
  return items;
}

/**
 * Keeps the target's files, in the attempt's order. The tools' own filters match more than they are given.
 * @template T
 * @param {T[]} files
 * @param {(file: T) => string} pathOf
 */
function arrange(files, pathOf) {
  const inAny = (/** @type {string[]} */ places, /** @type {T} */ file) => places.some((place) => `${pathOf(file)}/`.startsWith(`${place}/`));
  const kept = files.filter((file) => (plan.paths.length === 0 || inAny(plan.paths, file)) && !inAny(plan.others, file));
  if (plan.order !== 'shuffle') return kept;
  // Each file has a rank of its own, so that the order of two holds when others are left out.
  const ranked = kept.map((file) => ({ file, place: rank(relative(plan.root, pathOf(file))) }));
  return ranked.sort((a, b) => a.place - b.place || (pathOf(a.file) < pathOf(b.file) ? -1 : 1)).map(({ file }) => file);
}

module.exports = { plan, print, emit, identify, wanted, start, end, fail, failGroup, announce, shuffle, arrange };
