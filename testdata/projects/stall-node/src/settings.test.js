// The race: a sleep waits for a file to be read.
import { readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';

class Settings {
  values = {};

  constructor(file) {
    readFile(file, 'utf8').then((text) => (this.values = JSON.parse(text)));
  }
}

test('loads in the background', async () => {
  const settings = new Settings(new URL('../package.json', import.meta.url));
  await sleep(25);
  expect(settings.values.name).toBe('stall');
});
