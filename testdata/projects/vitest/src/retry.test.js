// @ts-check
import { expect, test } from 'vitest';

let tries = 0;

test('is retried', { retry: 2 }, () => {
  expect(++tries).toBe(2);
});
