// @ts-check
// Makes every process of a hung run print its stack, names it, and ends it. Its parent is supervise.sh.
'use strict';
const fs = require('fs');
const { print, emit } = require('./receipts.cjs');

/** @typedef {{pid: number, parent: number, group: number, command: string}} Entry */

/** @returns {Entry[]} The machine's live processes. */
function table() {
  if (!fs.existsSync('/proc/self/stat')) {
    const rows = require('child_process').execFileSync('ps', ['-Ao', 'pid=,ppid=,pgid=,state=,command='], { encoding: 'utf8' });
    return rows.trim().split('\n').map((row) => row.trim().split(/\s+/)).filter((words) => words[3][0] !== 'Z' && words[4] !== 'ps')
      .map(([pid, parent, group, , ...command]) => ({ pid: +pid, parent: +parent, group: +group, command: command.join(' ') }));
  }
  return fs.readdirSync('/proc').filter(Number).flatMap((pid) => {
    try {
      const [state, parent, group] = fs.readFileSync(`/proc/${pid}/stat`, 'utf8').replace(/^.*\) /s, '').split(' ');
      const command = fs.readFileSync(`/proc/${pid}/cmdline`, 'utf8').replace(/\0+/g, ' ').trim();
      return state === 'Z' ? [] : [{ pid: +pid, parent: +parent, group: +group, command }];
    } catch {
      return []; // it has just ended
    }
  });
}

/** @returns {Entry[]} The supervisor's descendants, and the orphans in its process group. */
function family() {
  const all = table().filter(({ pid }) => pid !== process.pid && pid !== process.ppid);
  const found = new Set(all.filter(({ parent, group }) => parent === process.ppid || group === process.ppid));
  for (const { pid } of found) all.filter(({ parent }) => parent === pid).forEach((child) => found.add(child));
  return [...found];
}

/**
 * @param {Entry[]} entries
 * @param {NodeJS.Signals} signal
 */
function send(entries, signal) {
  for (const { pid } of entries) {
    try {
      process.kill(pid, signal);
    } catch {
      // it has just ended
    }
  }
}

/** @param {number} milliseconds */
function sleep(milliseconds) {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);
}

/**
 * With --trace-sigint, Node prints its stack on SIGINT even from within a loop.
 * @param {Entry[]} entries
 */
function interrupt(entries) {
  send(entries, 'SIGINT');
  const left = () => table().some((live) => entries.some(({ pid }) => pid === live.pid));
  for (const deadline = Date.now() + 1200; Date.now() < deadline && left(); ) sleep(50);
}

emit({ event: 'hang' });
const members = family();
for (const { pid, command } of members) print(`repro: still running: process ${pid}, ${command.slice(0, 300)}\n`);
send(members, 'SIGURG');
sleep(800);
// The tool goes last, as it passes on what its workers print. A wrapper would pass the signal on to it.
let tool = members.filter(({ parent }) => parent === process.ppid);
const above = [...tool];
for (let n = JSON.parse(process.env.__REPRO_PLAN ?? '{}').wrappers ?? 0; n > 0; n--) {
  tool = members.filter(({ parent }) => tool.some(({ pid }) => pid === parent));
  above.push(...tool);
}
interrupt(members.filter((member) => !above.includes(member)));
sleep(400);
interrupt(tool);
send(family(), 'SIGKILL');
