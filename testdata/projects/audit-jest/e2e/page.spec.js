import { test } from '@playwright/test';

test('belongs to Playwright', () => {});
