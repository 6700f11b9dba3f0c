import { test } from 'vitest';

test('overlooked', () => {});
