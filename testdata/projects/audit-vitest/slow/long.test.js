import { test } from 'vitest';

test('excluded', () => {});
