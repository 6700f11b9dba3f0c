const assert = require('assert');
const { readFileSync } = require('fs');
const { send } = require('./bus.js');

describe('a bus', () => {
  describe('when closed', () => {
    test('sends nothing', () => expect({ sent: 1 }).toEqual({ sent: 0 }));
  });
  test('throws', () => send());
  test.each([1])('adds %i frame', (n) => expect(`${n} frame`).toBe('none'));
});

describe('shared', () => {
  beforeEach(() => {
    throw new RangeError('no port is free');
  });
  test('one', () => {});
  test('two', () => {});
});

test('times out', () => new Promise(() => {}), 20);

test('asserts', () => assert.strictEqual(1, 2));

test('reads a file', () => void readFileSync(`${process.cwd()}/out/none.json`));
