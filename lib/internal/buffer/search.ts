// `indexOf`, `lastIndexOf` and `fill`, which each take a number, text or bytes.

import * as native from 'binding:buffer';
import { invalidArgType, invalidArgValue } from '../errors/common.ts';
import { isUint8Array } from '../util/types.ts';
import { validateBytes, validateInteger, validateString } from '../validators.ts';
import { encodingCode, knownEncodingCode, UTF16, UTF8 } from './encodings.ts';
import { outOfBounds } from './errors.ts';
import { fromText } from './memory.ts';

export type Pattern = string | number | Uint8Array;
type Bound = number | string | undefined;

const { fill: fillWithByte } = Uint8Array.prototype;

export function find(bytes: Uint8Array, wanted: Pattern, from: Bound, end: Bound, encoding: Bound, isForward: boolean) {
  validateBytes(bytes);
  if (typeof from === 'string') [encoding, from] = [from, undefined];
  if (typeof end === 'string') [encoding, end] = [end, undefined];
  const size = bytes.byteLength;
  let start = Math.trunc(+from!);
  if (Number.isNaN(start)) start = isForward ? 0 : size;
  else if (start < 0) start += size;
  const limit = typeof end === 'number' && end < size ? Math.max(Math.trunc(end), 0) : size;

  if (typeof wanted === 'number') return native.findByte(bytes, wanted >>> 0, start, limit, isForward);
  if (typeof wanted === 'string') {
    const code = encoding === undefined ? UTF8 : knownEncodingCode(encoding);
    if (code === UTF8 && wanted.length === 1 && wanted.charCodeAt(0) < 0x80) {
      return native.findByte(bytes, wanted.charCodeAt(0), start, limit, isForward);
    }
    if (code === UTF8) return native.findText(bytes, wanted, start, limit, isForward);
    return native.findBytes(bytes, fromText(wanted, code), start, limit, isForward, code === UTF16);
  }
  if (!isUint8Array(wanted)) throw invalidArgType('value', ['number', 'string', 'Buffer', 'Uint8Array'], wanted);
  return native.findBytes(bytes, wanted, start, limit, isForward, encodingCode(encoding ?? 'utf8') === UTF16);
}

export function fill(bytes: Uint8Array, value: unknown, from?: Bound, to?: Bound, encoding?: Bound): void {
  let pattern = value;
  if (typeof value === 'string') {
    if (from === undefined || typeof from === 'string') [encoding, from, to] = [from ?? encoding, 0, undefined];
    else if (typeof to === 'string') [encoding, to] = [to, undefined];
    if (encoding != null) validateString(encoding, 'encoding');
    const code = encoding ? knownEncodingCode(encoding) : UTF8;
    pattern = value === '' ? 0 : fromText(value, code);
  }
  const start = from === undefined ? 0 : from;
  const end = from === undefined || to === undefined ? bytes.length : to;
  validateInteger(start, 'offset', 0);
  validateInteger(end, 'end', 0, bytes.length);
  if (start >= end) return;
  if (end > bytes.byteLength) throw outOfBounds();
  if (!ArrayBuffer.isView(pattern)) fillWithByte.call(bytes, (pattern as number) & 0xff, start, end);
  else if (pattern.byteLength === 0) throw invalidArgValue('value', value);
  else native.fill(bytes, pattern, start, end);
}
