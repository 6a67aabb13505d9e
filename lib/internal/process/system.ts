// State that all threads share, which only the main thread may change.

import * as native from 'binding:process';
import { defineError } from '../errors/coded.ts';
import { invalidArgType, invalidArgValue } from '../errors/common.ts';
import type { SystemError } from '../errors/system.ts';
import { validateArray, validateObject, validateString, validateUint32 } from '../validators.ts';
import { process, thread } from './process.ts';
import { warnExperimental } from './warnings.ts';

export const unsupportedInWorker = defineError(
  TypeError,
  'ERR_WORKER_UNSUPPORTED_OPERATION',
  (what: string) => `${what} is not supported in workers`,
);
const unknownCredential = defineError(
  Error,
  'ERR_UNKNOWN_CREDENTIAL',
  (kind: string, name: unknown) => `${kind} identifier does not exist: ${name}`,
);

/** A worker cannot know when the main thread moves, so only the main thread remembers. */
let knownFolder = '';

export function cwd(): string {
  if (knownFolder !== '') return knownFolder;
  try {
    const folder = native.cwd();
    if (thread.id === 0) knownFolder = folder;
    return folder;
  } catch (error) {
    if ((error as SystemError).code !== 'ENOENT') throw error;
    const message =
      'ENOENT: process.cwd failed with error no such file or directory, the current working directory was likely ' +
      'removed without changing the working directory, uv_cwd';
    throw Object.assign(new Error(message), error);
  }
}

export function chdir(directory: string): void {
  validateString(directory, 'directory');
  native.chdir(directory);
  knownFolder = '';
}

export function umask(mask?: number | string): number {
  if (mask === undefined) return native.umask();
  if (thread.id !== 0) throw unsupportedInWorker('Setting process.umask()');
  if (typeof mask === 'string') {
    if (!/^[0-7]+$/.test(mask))
      throw invalidArgValue('mask', mask, 'must be a 32-bit unsigned integer or an octal string');
    mask = Number.parseInt(mask, 8);
  }
  validateUint32(mask, 'mask');
  return native.umask(mask & 0o777);
}

function validateId(id: unknown, name: string): void {
  if (typeof id === 'number') validateUint32(id, name);
  else if (typeof id !== 'string') throw invalidArgType(name, ['number', 'string'], id);
}

function resolveId(kind: 'User' | 'Group', id: number | string, name: string): number {
  validateId(id, name);
  const found = typeof id === 'number' ? id : kind === 'User' ? native.userId(id) : native.groupId(id);
  if (found === undefined) throw unknownCredential(kind, id);
  return found;
}

export function setCredential(name: native.CredentialName, id: number | string): void {
  const resolved = resolveId(name.endsWith('uid') ? 'User' : 'Group', id, 'id');
  try {
    native.setCredential(name, resolved);
  } catch (error) {
    const { code, message } = error as SystemError;
    const cause = message.slice(code.length + 2, message.lastIndexOf(','));
    throw Object.assign(new Error(`${code}, ${cause[0].toUpperCase()}${cause.slice(1)}`), error);
  }
}

export function getgroups(): number[] {
  return [...new Set([...native.groups(), native.credential('egid')])];
}

export function setgroups(groups: (number | string)[]): void {
  validateArray(groups, 'groups');
  native.setGroups(Uint32Array.from(groups, (group, index) => resolveId('Group', group, `groups[${index}]`)));
}

export function initgroups(user: number | string, extraGroup: number | string): void {
  validateId(user, 'user');
  const group = resolveId('Group', extraGroup, 'extraGroup');
  const name = typeof user === 'string' ? user : native.userName(user);
  if (name === undefined) throw unknownCredential('User', user);
  native.initGroups(name, group);
}

export function execve(path: string, argv: string[] = [], env: object = process.env): never {
  warnExperimental('process.execve');
  if (thread.id !== 0) throw unsupportedInWorker('Calling process.execve');
  validateString(path, 'execPath');
  validateArray(argv, 'args');
  validateObject(env, 'env');
  const isClean = (text: unknown) => typeof text === 'string' && !text.includes('\0');
  const fault = argv.findIndex((word) => !isClean(word));
  if (fault >= 0) throw invalidArgValue(`args[${fault}]`, argv[fault], 'must be a string without null bytes');
  const variables = Object.entries(env);
  if (!variables.flat().every(isClean)) {
    throw invalidArgValue('env', env, 'must be an object with string keys and values without null bytes');
  }
  return native.execve(
    path,
    argv,
    variables.map((pair) => pair.join('=')),
  );
}
