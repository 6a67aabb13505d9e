// Operations that ask about a file.

import * as native from 'binding:fs';
import { type Decoding, decode, pathText, toDecoding, toFd, toModeBits, toOptions, toPath } from './arguments.ts';
import { type Done, run, runAs } from './forms.ts';
import { type AnyStats, BigIntStats, StatFs, Stats } from './stats.ts';
import defer * as paths from '../path/posix.ts';
import type { Buffer } from '../buffer/buffer.ts';

export interface StatOptions {
  bigint?: boolean;
  throwIfNoEntry?: boolean;
}

const toStats = (numbers?: native.Numbers) => (numbers && new Stats(numbers))!;
const toBigIntStats = (numbers?: native.Numbers) => (numbers && new BigIntStats(numbers))!;
const shapeFor = (options?: StatOptions | null): ((numbers?: native.Numbers) => AnyStats) =>
  options?.bigint ? toBigIntStats : toStats;

/** With `throwIfNoEntry: false`, a missing file gives `undefined`. */
export function stat(done: Done<AnyStats>, path: unknown, options?: StatOptions | null): AnyStats {
  return runAs(shapeFor(options), done, native.stat, toPath(path), true, options?.throwIfNoEntry !== false);
}

export function lstat(done: Done<AnyStats>, path: unknown, options?: StatOptions | null): AnyStats {
  return runAs(shapeFor(options), done, native.stat, toPath(path), false, options?.throwIfNoEntry !== false);
}

export function fstat(done: Done<AnyStats>, fd: unknown, options?: StatOptions | null): AnyStats {
  return runAs<[number], native.Numbers, AnyStats>(shapeFor(options), done, native.fstat, toFd(fd));
}

export function statfs(done: Done<StatFs>, path: unknown, options?: StatOptions | null): StatFs {
  return runAs((numbers) => new StatFs(numbers, Boolean(options?.bigint)), done, native.statfs, toPath(path));
}

export function access(done: Done<void>, path: unknown, mode?: unknown): void {
  run(done, native.access, toPath(path), toModeBits(mode));
}

type Name = string | Buffer;

const decodingOf = (options: unknown): Decoding => toDecoding(toOptions(options), 'utf8');

export function readlink(done: Done<Name>, path: unknown, options?: unknown): Name {
  const decoding = decodingOf(options);
  return runAs((name) => decode(name, decoding), done, native.readlink, toPath(path), decoding === 'utf8');
}

/** realpath(3). */
export function realpathNative(done: Done<Name>, path: unknown, options?: unknown): Name {
  const decoding = decodingOf(options);
  return runAs((name) => decode(name, decoding), done, native.realpath, toPath(path), decoding === 'utf8', false);
}

/** Unlike realpath(3), this removes `..` before it follows links. */
export function realpath(done: Done<Name>, path: unknown, options?: unknown): Name {
  const decoding = decodingOf(options);
  const absolute = paths.resolve(pathText(toPath(typeof path === 'object' && path !== null ? path : `${path}`)));
  return runAs((name) => decode(name, decoding), done, native.realpath, absolute, decoding === 'utf8', true);
}
