// A JSON file for each record. Each appears whole, so that workers can share the folder.

import { createHash, randomBytes, randomUUID } from 'node:crypto';
import fs from 'node:fs/promises';
import path from 'node:path';

const root = process.env.GALLERY_DATA ?? path.join(import.meta.dirname, '../data');

export const dataPath = (...names) => path.resolve(root, ...names);

/** A user's name is never part of a path. */
export const folderOf = (user) => dataPath('users', createHash('sha256').update(user).digest('hex'));

export async function read(file) {
  try {
    return JSON.parse(await fs.readFile(file, 'utf8'));
  } catch (error) {
    if (error.code !== 'ENOENT') throw error;
  }
}

async function publish(file, record, place) {
  const draft = `${file}.${randomUUID()}`;
  await fs.mkdir(path.dirname(file), { recursive: true, mode: 0o700 });
  await fs.writeFile(draft, JSON.stringify(record));
  await place(draft, file).finally(() => fs.rm(draft, { force: true }));
}

export const write = (file, record) => publish(file, record, fs.rename);

/** Gives the record that is there, which is `record` unless another came first. */
export async function readOrCreate(file, record) {
  try {
    await publish(file, record, fs.link);
  } catch (error) {
    if (error.code !== 'EEXIST') throw error;
  }
  return read(file);
}

export const cookieKey = () => readOrCreate(dataPath('cookie-key.json'), randomBytes(32).toString('hex'));
