// From a user's options to what the codecs and their drivers need.

import type { Failure, Settings } from 'binding:zlib';
import buffer from '../../node/buffer.ts';
import { defineError } from '../errors/coded.ts';
import { invalidArgType, invalidArgValue, outOfRange } from '../errors/common.ts';
import type { TransformOptions } from '../stream/types.ts';
import { isAnyArrayBuffer } from '../util/types.ts';
import { validateBoolean } from '../validators.ts';
import { codes, constants as c } from './constants.ts';

export interface ZlibOptions extends TransformOptions {
  windowBits?: number;
  level?: number;
  memLevel?: number;
  strategy?: number;
  params?: Record<string, unknown>;
  dictionary?: unknown;
  pledgedSrcSize?: number;
  chunkSize?: number;
  finishFlush?: number;
  maxOutputLength?: number;
  rejectGarbageAfterEnd?: boolean;
  info?: boolean;
}

/** A library's three kinds of flush, and the highest number that it has for one. */
export interface Flushes {
  none: number;
  full: number;
  finish: number;
  highest: number;
}

export interface Plan {
  settings: Settings;
  flushes: Flushes;
  flush: number;
  finishFlush: number;
  chunkSize: number;
  maxOutputLength: number;
  /** An input up to this size takes less time to process than a few trips to the thread pool. */
  smallInput: number;
}

const ZLIB: Flushes = { none: c.Z_NO_FLUSH, full: c.Z_FULL_FLUSH, finish: c.Z_FINISH, highest: c.Z_BLOCK };
const BROTLI: Flushes = { none: 0, full: c.BROTLI_OPERATION_FLUSH, finish: c.BROTLI_OPERATION_FINISH, highest: 3 };
const ZSTD: Flushes = { none: c.ZSTD_e_continue, full: c.ZSTD_e_flush, finish: c.ZSTD_e_end, highest: c.ZSTD_e_end };

const { kMaxLength } = buffer;
const SMALL_TO_COMPRESS = 8 * 1024;
const SMALL_TO_DECOMPRESS = 64 * 1024;
const NO_OPTIONS: ZlibOptions = {};

const badBrotliKey = defineError(
  RangeError,
  'ERR_BROTLI_INVALID_PARAM',
  (key: string) => `${key} is not a valid Brotli parameter`,
);
const badZstdKey = defineError(
  RangeError,
  'ERR_ZSTD_INVALID_PARAM',
  (key: string) => `${key} is not a valid zstd parameter`,
);
const badPledge = defineError(TypeError, 'ERR_INVALID_ARG_TYPE', 'pledgedSrcSize must be a number');
export const tooLarge = defineError(RangeError, 'ERR_BUFFER_TOO_LARGE', (limit: number) => {
  return `Cannot create a Buffer larger than ${limit} bytes`;
});
export const trailingJunk = defineError(
  TypeError,
  'ERR_TRAILING_JUNK_AFTER_STREAM_END',
  'Trailing junk found after the end of the compressed stream',
);

export function toError([errno, code, message]: Failure, { flushes }: Plan): Error {
  const isZstdName = ([name, value]: [string, unknown]) => value === errno && name.startsWith('ZSTD_error_');
  const name =
    code || (flushes === ZSTD ? (Object.entries(c).find(isZstdName)?.[0] ?? 'ZSTD_error_GENERIC') : codes[errno]);
  return Object.assign(new Error(message), { errno, code: name });
}

export function inRange(value: unknown, name: string, min: number, max: number, fallback: number): number {
  if (value === undefined || Number.isNaN(value)) return fallback;
  if (typeof value !== 'number') throw invalidArgType(name, 'number', value);
  if (!Number.isFinite(value)) throw outOfRange(name, 'a finite number', value);
  if (value < min || value > max)
    throw outOfRange(name, max === Infinity ? `>= ${min}` : `>= ${min} and <= ${max}`, value);
  return Math.floor(value);
}

function zlibParameters(mode: number, options: ZlibOptions, hasOptions: boolean): number[] {
  const { windowBits } = options;
  // Zero takes the size of the window from the stream's header.
  const readsHeader = mode === c.INFLATE || mode === c.GUNZIP || mode === c.UNZIP;
  const isFromHeader = readsHeader && hasOptions && (windowBits == null || windowBits === 0);
  const leastBits = c.Z_MIN_WINDOWBITS + (mode === c.GZIP ? 1 : 0);
  return [
    isFromHeader
      ? (windowBits ?? c.Z_MAX_WINDOWBITS)
      : inRange(windowBits, 'options.windowBits', leastBits, c.Z_MAX_WINDOWBITS, c.Z_DEFAULT_WINDOWBITS),
    inRange(options.level, 'options.level', c.Z_MIN_LEVEL, c.Z_MAX_LEVEL, c.Z_DEFAULT_COMPRESSION),
    inRange(options.memLevel, 'options.memLevel', c.Z_MIN_MEMLEVEL, c.Z_MAX_MEMLEVEL, c.Z_DEFAULT_MEMLEVEL),
    inRange(options.strategy, 'options.strategy', c.Z_DEFAULT_STRATEGY, c.Z_FIXED, c.Z_DEFAULT_STRATEGY),
  ];
}

/** As in Node, a parameter with this value keeps its default. */
const UNSET = -1;

function keyedParameters(params: ZlibOptions['params'], highestKey: number, badKey: (key: string) => Error): number[] {
  const given = new Map<number, number>();
  for (const [name, value] of Object.entries(params ?? {})) {
    const key = Number(name);
    if (!(key >= 0 && key <= highestKey) || given.has(key)) throw badKey(name);
    if (typeof value !== 'number' && typeof value !== 'boolean')
      throw invalidArgType('options.params[key]', 'number', value);
    given.set(key, Number(value));
  }
  return [...given].filter(([, value]) => value !== UNSET).flat();
}

function parametersOf(mode: number, options: ZlibOptions): number[] {
  if (mode <= c.UNZIP) return zlibParameters(mode, options, options !== NO_OPTIONS);
  if (mode <= c.BROTLI_ENCODE) return keyedParameters(options.params, c.BROTLI_PARAM_NDIRECT, badBrotliKey);
  return keyedParameters(
    options.params,
    mode === c.ZSTD_COMPRESS ? c.ZSTD_c_overlapLog : c.ZSTD_d_windowLogMax,
    badZstdKey,
  );
}

export const deflates = (mode: number) => mode === c.DEFLATE || mode === c.GZIP || mode === c.DEFLATERAW;

function smallInputOf(mode: number, params: Record<string, unknown> = {}): number {
  // At their higher levels these two are slow even to start.
  if (mode === c.BROTLI_ENCODE) {
    const quality = Number(params?.[c.BROTLI_PARAM_QUALITY]);
    return quality <= 4 && quality !== UNSET ? SMALL_TO_COMPRESS : -1;
  }
  if (mode === c.ZSTD_COMPRESS) return Number(params?.[c.ZSTD_c_compressionLevel] ?? 0) <= 5 ? SMALL_TO_COMPRESS : -1;
  return deflates(mode) ? SMALL_TO_COMPRESS : SMALL_TO_DECOMPRESS;
}

const defaultPlans: Plan[] = [];

export function makePlan(mode: number, given: ZlibOptions | null | undefined): Plan {
  return given ? planFor(mode, given) : (defaultPlans[mode] ??= planFor(mode, NO_OPTIONS));
}

function planFor(mode: number, options: ZlibOptions): Plan {
  const parameters = parametersOf(mode, options);
  const { dictionary, rejectGarbageAfterEnd = false } = options;
  if (dictionary !== undefined && !ArrayBuffer.isView(dictionary) && !isAnyArrayBuffer(dictionary)) {
    throw invalidArgType('options.dictionary', ['Buffer', 'TypedArray', 'DataView', 'ArrayBuffer'], dictionary);
  }
  const pledged = mode === c.ZSTD_COMPRESS ? options.pledgedSrcSize : undefined;
  if (pledged !== undefined && typeof pledged !== 'number') throw badPledge();
  if (pledged !== undefined && !(pledged >= 0)) throw invalidArgValue('options.pledgedSrcSize', pledged);
  validateBoolean(rejectGarbageAfterEnd, 'options.rejectGarbageAfterEnd');
  const flushes = mode <= c.UNZIP ? ZLIB : mode <= c.BROTLI_ENCODE ? BROTLI : ZSTD;
  return {
    settings: [mode, rejectGarbageAfterEnd, dictionary, pledged, ...parameters],
    flushes,
    chunkSize: inRange(options.chunkSize, 'options.chunkSize', c.Z_MIN_CHUNK, Infinity, c.Z_DEFAULT_CHUNK),
    flush: inRange(options.flush, 'options.flush', 0, flushes.highest, flushes.none),
    finishFlush: inRange(options.finishFlush, 'options.finishFlush', 0, flushes.highest, flushes.finish),
    maxOutputLength: inRange(options.maxOutputLength, 'options.maxOutputLength', 1, kMaxLength, kMaxLength),
    smallInput: smallInputOf(mode, options.params),
  };
}
