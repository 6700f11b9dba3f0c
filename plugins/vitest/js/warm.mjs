// @ts-check
// The build runs this alone, so that Vitest loads its own code and none of the project's.
const { test, expect } = /** @type {any} */ (globalThis);

test('warm', () => expect(process.pid).toBeGreaterThan(0));
