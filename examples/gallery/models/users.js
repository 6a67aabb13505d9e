import { randomBytes, scrypt, timingSafeEqual } from 'node:crypto';
import { promisify } from 'node:util';
import { folderOf, read, readOrCreate } from './storage.js';

const hashOf = (password, salt) => promisify(scrypt)(password, salt, 32);

/** The first log-in under a name creates the account. */
export async function authenticate(name, password) {
  const file = `${folderOf(name)}/account.json`;
  const salt = randomBytes(16).toString('hex');
  const account =
    (await read(file)) ?? (await readOrCreate(file, { salt, hash: (await hashOf(password, salt)).toString('hex') }));
  return timingSafeEqual(await hashOf(password, account.salt), Buffer.from(account.hash, 'hex'));
}
