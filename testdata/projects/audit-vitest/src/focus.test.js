import { test } from 'vitest';

test.only('chosen', () => {});
test('silenced', () => {});

let tries = 0;
test('wobbles', { retry: 1 }, () => {
  if (process.env.WOBBLE && tries++ === 0) throw new Error('first try');
});
