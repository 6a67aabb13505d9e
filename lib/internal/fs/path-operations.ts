// Operations that make, change or remove a file by its path.

import * as native from 'binding:fs';
import type { Buffer } from '../buffer/buffer.ts';
import { invalidArgValue } from '../errors/common.ts';
import { wrappedSystemError } from '../os/errors.ts';
import defer * as paths from '../path/posix.ts';
import defer * as warnings from '../process/warnings.ts';
import { validateBoolean, validateInt32, validateObject, validateOneOf, validateUint32 } from '../validators.ts';
import {
  type Path,
  decode,
  pathText,
  toDecoding,
  toLength,
  toMode,
  toModeBits,
  toOptions,
  toOwner,
  toPath,
  toSeconds,
} from './arguments.ts';
import { constants } from './constants.ts';
import { type Done, run, runAs } from './forms.ts';
import { lstat } from './status-operations.ts';
import { type Steps, drive, step } from './steps.ts';

export function chmod(done: Done<void>, path: unknown, mode: unknown): void {
  run(done, native.chmod, toPath(path), toMode(mode));
}

export function chown(done: Done<void>, path: unknown, uid: unknown, gid: unknown): void {
  run(done, native.chown, toPath(path), toOwner(uid, 'uid'), toOwner(gid, 'gid'), true);
}

export function lchown(done: Done<void>, path: unknown, uid: unknown, gid: unknown): void {
  run(done, native.chown, toPath(path), toOwner(uid, 'uid'), toOwner(gid, 'gid'), false);
}

export function utimes(done: Done<void>, path: unknown, atime: unknown, mtime: unknown): void {
  run(done, native.utimes, toPath(path), toSeconds(atime), toSeconds(mtime), true);
}

export function lutimes(done: Done<void>, path: unknown, atime: unknown, mtime: unknown): void {
  run(done, native.utimes, toPath(path), toSeconds(atime), toSeconds(mtime), false);
}

export function truncate(done: Done<void>, path: unknown, length?: unknown): void {
  const size = toLength(length);
  run(done, native.truncate, toPath(path), size);
}

export function copyFile(done: Done<void>, from: unknown, to: unknown, mode?: unknown): void {
  const [source, target, bits] = [toPath(from, 'src'), toPath(to, 'dest'), toModeBits(mode)];
  const has = (bit: number) => (bits & bit) !== 0;
  run(done, native.copyFile, source, target, has(constants.COPYFILE_EXCL), has(constants.COPYFILE_FICLONE_FORCE));
}

export function rename(done: Done<void>, from: unknown, to: unknown): void {
  run(done, native.rename, toPath(from, 'oldPath'), toPath(to, 'newPath'));
}

export function link(done: Done<void>, from: unknown, to: unknown): void {
  run(done, native.link, toPath(from, 'existingPath'), toPath(to, 'newPath'));
}

export function symlink(done: Done<void>, target: unknown, path: unknown, type?: unknown): void {
  validateOneOf(type, 'type', ['dir', 'file', 'junction', null, undefined]);
  run(done, native.symlink, toPath(target, 'target'), toPath(path));
}

export function unlink(done: Done<void>, path: unknown): void {
  run(done, native.unlink, toPath(path));
}

export function mkdir(done: Done<string | undefined>, path: unknown, options?: unknown): string | undefined {
  const isMode = typeof options === 'number' || typeof options === 'string';
  const { recursive = false, mode } = (isMode ? { mode: options } : (options ?? {})) as Record<string, unknown>;
  const folder = toPath(path);
  validateBoolean(recursive, 'options.recursive');
  return run(done, native.mkdir, folder, toMode(mode, 0o777, isMode ? 'mode' : 'options.mode'), recursive);
}

export function rmdir(done: Done<void>, path: unknown, options: unknown = {}): void {
  const folder = toPath(path);
  validateObject(options, 'options');
  const { recursive } = options as { recursive?: unknown };
  if (recursive !== undefined) throw invalidArgValue('options.recursive', recursive, 'is no longer supported');
  run(done, native.rmdir, folder);
}

export function rm(done: Done<void>, path: unknown, options: unknown = {}): void {
  const victim = toPath(path);
  validateObject(options, 'options');
  const { force, recursive, retryDelay, maxRetries } = {
    force: false,
    recursive: false,
    retryDelay: 100,
    maxRetries: 0,
    ...options,
  };
  validateBoolean(recursive, 'options.recursive');
  validateInt32(retryDelay, 'options.retryDelay', 0);
  validateUint32(maxRetries, 'options.maxRetries');
  validateBoolean(force, 'options.force');

  function* remove(): Steps<void> {
    try {
      if (!(yield* step(lstat, victim)).isDirectory()) return yield* step(native.unlink, victim);
    } catch (error) {
      if (force && (error as { code?: string }).code === 'ENOENT') return;
      throw error;
    }
    if (recursive) return yield* step(native.removeTree, victim, maxRetries, retryDelay);
    const info = { code: 'EISDIR', message: 'is a directory', path: pathText(victim), syscall: 'rm', errno: 21 };
    throw wrappedSystemError('ERR_FS_EISDIR', 'Path is a directory', info);
  }
  drive(done, remove());
}

function toTemplate(prefix: unknown, options: unknown) {
  const settings = toOptions(options);
  const template: Path = toPath(prefix, 'prefix');
  if (pathText(template).endsWith('X')) {
    warnings.warnOnce(
      'mkdtemp() templates ending with X are not portable. For details see: https://nodejs.org/api/fs.html',
    );
  }
  return { template, decoding: toDecoding(settings, 'utf8') };
}

export function mkdtemp(done: Done<string | Buffer>, prefix: unknown, options?: unknown): string | Buffer {
  const { template, decoding } = toTemplate(prefix, options);
  return runAs((name) => decode(name, decoding), done, native.mkdtemp, template, decoding === 'utf8');
}

interface TemporaryFile {
  path: string | Buffer;
  fd: number;
}

export function mkstemp(done: Done<TemporaryFile>, prefix: unknown, options?: unknown): TemporaryFile {
  const { template, decoding } = toTemplate(prefix, options);
  const shape = ([name, fd]: [native.Contents, number]) => ({ path: decode(name, decoding), fd });
  return runAs(shape, done, native.mkstemp, template, decoding === 'utf8');
}

interface TemporaryFolder {
  path: string | Buffer;
  /** Works wherever the current directory has moved meanwhile. */
  discard(done: Done<void>): void;
}

export function mkdtempDisposable(done: Done<TemporaryFolder>, prefix: unknown, options?: unknown): TemporaryFolder {
  const start = paths.resolve('.');
  const shape = (path: string | Buffer): TemporaryFolder => ({
    path,
    discard: (whenDone) => rm(whenDone, paths.resolve(start, pathText(path)), { recursive: true, force: true }),
  });
  return runAs(shape, done, mkdtemp, prefix, options);
}
