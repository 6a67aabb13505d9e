// The functions of node:fs whose callbacks or results follow no common pattern.

import * as native from 'binding:fs';
import { unmanagedFds } from '../process/active.ts';
import { kCustomPromisify } from '../symbols.ts';
import { kPromisifyNames } from '../util/promisify.ts';
import defer * as deprecation from '../util/deprecate.ts';
import { validateFunction } from '../validators.ts';
import { toFd, toPath } from './arguments.ts';
import * as files from './descriptor-operations.ts';
import { type Done, type Operation, callbackForm, checkOnly, runAs } from './forms.ts';
import { mkdtempDisposable } from './path-operations.ts';
import { access } from './status-operations.ts';

type Transfer = Operation<[unknown, unknown, unknown?, unknown?, unknown?], number>;

/** Calls back with the count and the buffer, and these have `names` when promisified. */
function transferForm(transfer: Transfer, names: string[], findBuffer?: typeof files.toReadTarget) {
  const operation: Transfer = (done, fd, data, offset, length, position) => {
    if (findBuffer !== undefined && !ArrayBuffer.isView(data)) [data, offset] = findBuffer(data, offset);
    const finish = done as (error: Error | null, count: number, data: unknown) => void;
    const report = (error: Error | null, count = 0) => finish(error, count, data);
    return transfer(done === checkOnly ? done : report, fd, data, offset, length, position);
  };
  Object.defineProperties(operation, { name: { value: transfer.name }, length: { value: transfer.length } });
  return Object.defineProperty(callbackForm(operation, findBuffer ? 1 : 2), kPromisifyNames, { value: names });
}

export const read = transferForm(files.read, ['bytesRead', 'buffer'], files.toReadTarget);
export const readv = transferForm(files.readv, ['bytesRead', 'buffers']);
export const write = transferForm(files.write, ['bytesWritten', 'buffer']);
export const writev = transferForm(files.writev, ['bytesWritten', 'buffer']);

function throwIfFailed(error: Error | null): void {
  if (error !== null) throw error;
}

export function close(fd: unknown, callback = throwIfFailed): void {
  validateFunction(callback, 'cb');
  unmanagedFds.closing?.(toFd(fd));
  files.close(callback, fd);
}

export function closeSync(fd: unknown): void {
  unmanagedFds.closing?.(toFd(fd));
  files.close(undefined, fd);
}

function track(fd: number): number {
  unmanagedFds.opened?.(fd);
  return fd;
}

/** A worker closes what it has left open. */
export function open(done: Done<number>, path: unknown, flags?: unknown, mode?: unknown): number {
  return unmanagedFds.opened === undefined
    ? files.open(done, path, flags, mode)
    : runAs(track, done, files.open, path, flags, mode);
}

export function exists(path: unknown, callback: (isThere: boolean) => void): void {
  validateFunction(callback, 'cb');
  try {
    access((error) => callback(error === null), path);
  } catch {
    callback(false);
  }
}

Object.defineProperty(exists, kCustomPromisify, {
  value: { exists: (path: unknown) => new Promise((resolve) => exists(path, resolve)) }.exists,
});

export function existsSync(path: unknown): boolean {
  let valid;
  try {
    valid = toPath(path);
  } catch (error) {
    if ((error as { code?: string }).code === 'ERR_INVALID_ARG_TYPE') {
      deprecation.warnDeprecated('Passing invalid argument types to fs.existsSync is deprecated', 'DEP0187');
    }
    return false;
  }
  return native.exists(valid);
}

export function mkdtempDisposableSync(prefix: unknown, options?: unknown) {
  const { path, discard } = mkdtempDisposable(undefined, prefix, options);
  const remove = () => discard(undefined);
  return { path, remove, [Symbol.dispose]: remove };
}
