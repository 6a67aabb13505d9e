import { randomUUID } from 'node:crypto';
import fs from 'node:fs/promises';
import path from 'node:path';
import web from 'rondo:web';
import { folderOf, read, write } from './storage.js';

const LONGEST_TITLE = 120;
const SIGNATURES = { png: /^\x89PNG/, jpeg: /^\xff\xd8\xff/, gif: /^GIF8/, webp: /^RIFF.{4}WEBP/s };

export const fileOf = (user, id) => `${folderOf(user)}/${id}.image`;
const recordOf = (user, id) => `${folderOf(user)}/${id}.picture`;

/** By its first bytes, since a client can claim any type. */
async function formatOf({ path: stored, originalname }) {
  await using file = await fs.open(stored);
  const start = (await file.read(Buffer.alloc(12))).buffer.toString('latin1');
  const format = Object.keys(SIGNATURES).find((name) => SIGNATURES[name].test(start));
  if (format === undefined) throw web.httpError(415, `${originalname} is not a PNG, JPEG, GIF or WebP picture.`);
  return format;
}

/** Adds all of the uploads or, if one is no picture, none. */
export async function add(user, uploads) {
  const formats = await Promise.all(uploads.map(formatOf));
  for (const [index, upload] of uploads.entries()) {
    const id = randomUUID();
    const title = path.parse(upload.originalname).name.slice(0, LONGEST_TITLE) || 'Untitled';
    await fs.copyFile(upload.path, fileOf(user, id));
    await write(recordOf(user, id), { id, title, format: formats[index], size: upload.size, added: Date.now() });
  }
}

/** The newest first. */
export async function list(user) {
  const names = await Array.fromAsync(fs.glob('*.picture', { cwd: folderOf(user) }));
  const pictures = await Promise.all(names.map((name) => read(`${folderOf(user)}/${name}`)));
  return pictures.filter(Boolean).sort((one, other) => other.added - one.added);
}

export async function find(user, id) {
  const picture = /^[\da-f-]{36}$/.test(id) && (await read(recordOf(user, id)));
  if (!picture) throw web.httpError(404, 'There is no such picture.');
  return picture;
}

export async function retitle(user, id, title) {
  const picture = { ...(await find(user, id)), title: title.trim().slice(0, LONGEST_TITLE) };
  await write(recordOf(user, id), picture);
  return picture;
}

export async function remove(user, id) {
  await find(user, id);
  for (const file of [recordOf(user, id), fileOf(user, id)]) await fs.rm(file, { force: true });
}
