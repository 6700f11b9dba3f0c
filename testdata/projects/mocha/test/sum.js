// @ts-check
const assert = require('assert');

it('adds', () => assert.strictEqual(1 + 1, 2));
