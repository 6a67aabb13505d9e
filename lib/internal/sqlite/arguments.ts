// Checks of arguments and values, in the words of node:sqlite, which are its own.

import type { Storable } from 'binding:sqlite';
import { Buffer } from '../buffer/buffer.ts';
import { asGiven, defineError } from '../errors/coded.ts';
import { wrongRange, wrongType } from '../errors/common.ts';
import defer * as fileUrls from '../url/file.ts';
import { isAnyArrayBuffer, isUint8Array } from '../util/types.ts';

export const wrongState = defineError(Error, 'ERR_INVALID_STATE', asGiven);
export const illegalConstructor = defineError(Error, 'ERR_ILLEGAL_CONSTRUCTOR', 'Illegal constructor');
const wrongScheme = defineError(TypeError, 'ERR_INVALID_URL_SCHEME', 'The URL must be of scheme file:');

interface Kinds {
  'a boolean': boolean;
  'a function': (...values: unknown[]) => unknown;
  'a string': string;
  'a Uint8Array': Uint8Array;
  'an integer': number;
  'an object': Record<string, unknown>;
}

const TESTS: Record<keyof Kinds, (value: unknown) => boolean> = {
  'a boolean': (value) => typeof value === 'boolean',
  'a function': (value) => typeof value === 'function',
  'a string': (value) => typeof value === 'string',
  'a Uint8Array': isUint8Array,
  'an integer': (value) => typeof value === 'number' && (value | 0) === value,
  'an object': (value) => typeof value === 'object' && value !== null,
};

export function required<Kind extends keyof Kinds>(value: unknown, name: string, kind: Kind): Kinds[Kind] {
  if (!TESTS[kind](value)) throw wrongType(`The "${name}" argument must be ${kind}.`);
  return value as Kinds[Kind];
}

/** Gives a function that reads one option, or `undefined`. */
export function optionsOf(given: unknown = {}) {
  const options = required(given, 'options', 'an object');
  return <Kind extends keyof Kinds>(name: string, kind: Kind) =>
    options[name] === undefined ? undefined : required(options[name], `options.${name}`, kind);
}

/** SQLite reads a `file:` URL itself, with its parameters. */
export function toLocation(path: unknown): Uint8Array {
  const isUrl = typeof path === 'object' && fileUrls.isURL(path);
  const text = isUrl ? (path as { href: string }).href : path;
  if (isUrl && !(text as string).startsWith('file:')) throw wrongScheme();
  const bytes = typeof text === 'string' || isUint8Array(text) ? Buffer.from(text as string) : undefined;
  if (bytes === undefined || bytes.includes(0))
    throw wrongType('The "path" argument must be a string, Uint8Array, or URL without null bytes.');
  return bytes;
}

export function isStorable(value: unknown): value is Storable {
  if (typeof value === 'object') return value === null || ArrayBuffer.isView(value) || isAnyArrayBuffer(value);
  return typeof value === 'number' || typeof value === 'string' || typeof value === 'bigint' || value === undefined;
}

export const isTooWide = (value: unknown) => typeof value === 'bigint' && BigInt.asIntN(64, value) !== value;

/** For a script that wants numbers. */
export function checkFitsNumber<T>(cell: T): asserts cell is Exclude<T, bigint> {
  if (typeof cell === 'bigint')
    throw wrongRange(`Value is too large to be represented as a JavaScript number: ${cell}`);
}
