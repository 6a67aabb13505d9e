// The names of Buffer's encodings, and the numbers by which the bindings know them.

import { unknownEncoding } from '../errors/common.ts';

const NAMES = ['utf8', 'utf16le', 'latin1', 'ascii', 'base64', 'base64url', 'hex'] as const;

export type Encoding = (typeof NAMES)[number];

export const UTF8 = 0;
export const UTF16 = 1;
export const LATIN1 = 2;
export const ASCII = 3;
export const BASE64 = 4;
export const BASE64URL = 5;
export const HEX = 6;
export const UNKNOWN = -1;

const CODES = new Map<unknown, number>([
  ...NAMES.map((name, code) => [name, code] as const),
  ['utf-8', UTF8],
  ['UTF-8', UTF8],
  ['utf-16le', UTF16],
  ['ucs2', UTF16],
  ['ucs-2', UTF16],
  ['binary', LATIN1],
]);

const lookUp = (name: unknown) => CODES.get(name) ?? CODES.get(`${name}`.toLowerCase()) ?? UNKNOWN;

/** The number of an encoding, in any letter case; `UNKNOWN` if there is none. */
export function encodingCode(name: unknown): number {
  // Comparisons with a constant name fold away in optimised code; a look-up does not.
  if (name === 'utf8' || name === 'utf-8') return UTF8;
  if (name === 'base64') return BASE64;
  if (name === 'hex') return HEX;
  return name === 'latin1' ? LATIN1 : lookUp(name);
}

export function knownEncodingCode(name: unknown): number {
  const code = encodingCode(name);
  if (code === UNKNOWN) throw unknownEncoding(name);
  return code;
}

/** An encoding's usual name: UTF-8 if none is given, and `undefined` if it is unknown. */
export function normalizeEncoding(name: unknown): Encoding | undefined {
  if (name === undefined || name === null || name === '') return 'utf8';
  const code = encodingCode(name);
  return code === UNKNOWN ? undefined : NAMES[code];
}

export function isEncoding(name: unknown): boolean {
  return typeof name === 'string' && encodingCode(name) !== UNKNOWN;
}
