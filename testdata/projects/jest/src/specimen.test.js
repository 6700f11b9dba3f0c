// @ts-check
const { existsSync, readFileSync } = require('fs');

describe('group', () => {
  test('passes', () => expect(process.env.FROM_SCRIPT).toBe('yes'));

  test.skip('skips', () => {});

  test('fails', () => {
    throw new Error('got 1, want 2');
  });
});

function waitForever() {
  for (;;);
}

test('hangs', () => {
  if (process.env.CONFORMANCE_HANG) waitForever();
});

let polluted = false;
let runs = 0;

test('victim', () => expect(polluted).toBe(false));

test('polluter', () => {
  polluted = true;
});

test('once', () => expect(++runs).toBe(1));

test('throttled', () => {
  if (!process.env.CONFORMANCE_QUOTA) return;
  const files = ['/sys/fs/cgroup/cpu/cpu.stat', '/sys/fs/cgroup/cpu.stat'].filter(existsSync);
  const throttles = () => /nr_throttled \d+/.exec(files.map((file) => readFileSync(file, 'utf8')).join(''))?.[0];
  const [before, start] = [throttles(), process.cpuUsage()];
  for (let used = { user: 0, system: 0 }; used.user + used.system < 200_000; ) used = process.cpuUsage(start);
  expect(throttles()).toBe(before);
}, 60_000);
