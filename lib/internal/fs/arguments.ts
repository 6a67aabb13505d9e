// Checks the arguments that many operations share, and brings each into the form that the bindings take.

import { fs as system } from 'binding:constants';
import type { Contents } from 'binding:fs';
import { Buffer, FastBuffer } from '../buffer/buffer.ts';
import { type Encoding, normalizeEncoding } from '../buffer/encodings.ts';
import { abortedBy, invalidArgType, invalidArgValue, wrongRange, wrongType } from '../errors/common.ts';
import defer * as fileUrls from '../url/file.ts';
import defer * as types from '../util/types.ts';
import { validateAbortSignal, validateInt32, validateInteger, validateUint32 } from '../validators.ts';

export type Path = string | Uint8Array;

export interface Signal {
  readonly aborted: boolean;
  readonly reason?: unknown;
}

export interface Options {
  encoding?: string | null;
  signal?: Signal;
  [name: string]: unknown;
}

export function toPath(value: unknown, name = 'path'): Path {
  let path: Path;
  if (typeof value === 'string' || types.isUint8Array(value)) path = value as Path;
  else if (fileUrls.isURL(value)) path = fileUrls.fileURLToPath(value) as string;
  else throw invalidArgType(name, ['string', 'Buffer', 'URL'], value);
  if (typeof path === 'string' ? path.includes('\0') : path.includes(0)) {
    throw invalidArgValue(name, path, 'must be a string, Uint8Array, or URL without null bytes');
  }
  return path;
}

export function pathText(path: Path): string {
  return typeof path === 'string' ? path : Buffer.from(path).toString();
}

export function isFd(value: unknown): value is number {
  return typeof value === 'number' && (value | 0) === value;
}

export function toFd(value: unknown): number {
  if (!isFd(value) || value < 0) validateInt32(value, 'fd', 0);
  return value as number;
}

const { O_RDONLY, O_WRONLY, O_RDWR, O_CREAT, O_EXCL, O_TRUNC, O_APPEND, O_SYNC } = system;
const FLAGS = new Map<unknown, number>([
  [undefined, O_RDONLY],
  [null, O_RDONLY],
]);
for (const [spellings, flags] of [
  ['r', 0],
  ['rs sr', O_SYNC],
  ['w', O_CREAT | O_TRUNC],
  ['wx xw', O_CREAT | O_TRUNC | O_EXCL],
  ['a', O_CREAT | O_APPEND],
  ['ax xa', O_CREAT | O_APPEND | O_EXCL],
  ['as sa', O_CREAT | O_APPEND | O_SYNC],
] as const) {
  for (const spelling of spellings.split(' ')) {
    FLAGS.set(spelling, flags | (flags & O_CREAT ? O_WRONLY : O_RDONLY)).set(`${spelling}+`, flags | O_RDWR);
  }
}

export function toFlags(value: unknown): number {
  if (typeof value === 'number') {
    validateInt32(value, 'flags');
    return value;
  }
  const flags = FLAGS.get(value);
  if (flags === undefined) throw invalidArgValue('flags', value);
  return flags;
}

export function toMode(value: unknown, fallback?: number, name = 'mode'): number {
  value ??= fallback ?? value;
  if (typeof value === 'string') {
    if (!/^[0-7]+$/.test(value))
      throw invalidArgValue(name, value, 'must be a 32-bit unsigned integer or an octal string');
    value = Number.parseInt(value, 8);
  }
  validateUint32(value, name);
  return value;
}

/** The three bits of `access` or `copyFile`. */
export function toModeBits(value: unknown): number {
  value ??= 0;
  if (typeof value !== 'number') throw wrongType('mode must be int32 or null/undefined');
  if (value > -1 && value < 8) return value | 0;
  const range = Number.isFinite(value) ? ': >= 0 && <= 7' : '';
  throw wrongRange(`mode is out of range${range}`);
}

export function toOwner(value: unknown, name: 'uid' | 'gid'): number {
  validateInteger(value, name, -1, 2 ** 32 - 1);
  return value;
}

export function toLength(value: unknown = 0): number {
  validateInteger(value, 'len');
  return Math.max(0, value);
}

export function toSeconds(time: unknown, name = 'time'): number {
  if (typeof time === 'string' && !Number.isNaN(Number(time))) return Number(time);
  if (typeof time === 'number' && Number.isFinite(time)) return time < 0 ? Date.now() / 1000 : time;
  if (types.isDate(time)) return Date.prototype.getTime.call(time) / 1000;
  throw invalidArgType(name, ['Date', 'Time in seconds'], time);
}

const NO_OPTIONS: Options = Object.freeze({});
const UTF8: Options = Object.freeze({ encoding: 'utf8' });

/** A string stands for the encoding. */
export function toOptions(value: unknown): Options {
  if (value === undefined || value === null || typeof value === 'function') return NO_OPTIONS;
  if (value === 'utf8') return UTF8;
  const options = typeof value === 'string' ? { encoding: value } : (value as Options);
  if (typeof options !== 'object') throw invalidArgType('options', ['string', 'Object'], value);
  const { encoding, signal } = options;
  if (encoding && encoding !== 'buffer' && !Buffer.isEncoding(encoding)) {
    throw invalidArgValue('encoding', encoding, 'is invalid encoding');
  }
  validateAbortSignal(signal, 'options.signal');
  return options;
}

export function checkNotAborted(signal: Signal | undefined): void {
  if (signal?.aborted) throw abortedBy(signal);
}

/** How bytes from the system reach the script. */
export type Decoding = Encoding | 'buffer';

export function toDecoding({ encoding }: Options, fallback: Decoding): Decoding {
  if (!encoding) return fallback;
  return encoding === 'utf8' || encoding === 'buffer' ? encoding : normalizeEncoding(encoding)!;
}

export function decodeBytes(bytes: Buffer, decoding: Decoding): string | Buffer {
  return decoding === 'buffer' ? bytes : bytes.toString(decoding);
}

/** The bindings decode UTF-8 themselves. */
export function decode(contents: Contents, decoding: Decoding): string | Buffer {
  return typeof contents === 'string' ? contents : decodeBytes(new FastBuffer(contents), decoding);
}

export function bytesOf(view: ArrayBufferView, length = view.byteLength): Buffer {
  return new FastBuffer(view.buffer as ArrayBuffer, view.byteOffset, length);
}
