// The race: two hashes are made at once, and the cheap one is taken to end first.
import { pbkdf2 } from 'node:crypto';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';

const ROUNDS = { guest: 100, admin: 60_000 };

class Accounts {
  created = [];

  async create(name, kind) {
    const hash = await promisify(pbkdf2)('a password', name, ROUNDS[kind], 32, 'sha256');
    this.created.push({ name, hash });
  }
}

test('lists accounts in the order of their creation', async () => {
  const accounts = new Accounts();
  await Promise.all([accounts.create('ann', 'guest'), accounts.create('bob', 'admin')]);
  expect(accounts.created.map(({ name }) => name)).toEqual(['ann', 'bob']);
});
