// Questions about encoded text, and conversion between encodings.

import * as native from 'binding:buffer';
import { invalidArgType, invalidState } from '../errors/common.ts';
import { isAnyArrayBuffer, isTypedArray } from '../util/types.ts';
import { validateString } from '../validators.ts';
import type { Buffer } from './buffer.ts';
import { ASCII, encodingCode, knownEncodingCode, LATIN1, UNKNOWN } from './encodings.ts';
import { fromText } from './memory.ts';
import { checkBytes } from './methods.ts';

type Input = ArrayBufferView | ArrayBufferLike;

function checked(input: Input): Input {
  if (!isTypedArray(input) && !isAnyArrayBuffer(input)) {
    throw invalidArgType('input', ['ArrayBuffer', 'Buffer', 'TypedArray'], input);
  }
  const isDetached = input.byteLength === 0 && ((isTypedArray(input) ? input.buffer : input) as ArrayBuffer).detached;
  if (isDetached) throw invalidState('Cannot validate on a detached buffer');
  return input;
}

export const isUtf8 = (input: Input) => native.isUtf8(checked(input));
export const isAscii = (input: Input) => native.isAscii(checked(input));

export function isLatin1(input: string): boolean {
  validateString(input, 'input');
  return native.isLatin1(input);
}

/** The length of the string that these bytes decode to. */
export function stringLength(input: Input, encoding = 'utf8'): number {
  return native.textLength(checked(input), knownEncodingCode(encoding));
}

/** What the target encoding cannot hold becomes `?`. */
export function transcode(source: Uint8Array, fromEncoding: string, toEncoding: string): Buffer {
  checkBytes(source, 'source');
  const [from, to] = [fromEncoding, toEncoding].map((name) => encodingCode(name || 'utf8'));
  if (source.length > 0 && [from, to].some((code) => code === UNKNOWN || code > ASCII)) {
    const code = 'U_ILLEGAL_ARGUMENT_ERROR';
    throw Object.assign(new Error(`Unable to transcode Buffer [${code}]`), { code, errno: 1 });
  }
  const text = native.readText(source, 0, source.length, from === ASCII ? LATIN1 : from);
  const beyond = to === ASCII ? /[^\0-\x7f]/gu : to === LATIN1 ? /[^\0-\xff]/gu : undefined;
  return fromText(beyond ? text.replace(beyond, '?') : text, to);
}
