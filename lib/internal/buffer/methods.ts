// The methods of a Buffer, but for those on numbers. All of them work on any Uint8Array.

import * as native from 'binding:buffer';
import { invalidArgType, outOfRange } from '../errors/common.ts';
import defer * as inspection from '../inspect/inspect.ts';
import { isUint8Array } from '../util/types.ts';
import { validateInteger } from '../validators.ts';
import type { Buffer } from './buffer.ts';
import { ASCII, BASE64, BASE64URL, HEX, knownEncodingCode, LATIN1, UTF16, UTF8 } from './encodings.ts';
import { indexOutOfRange, invalidBufferSize, notText, outOfBounds } from './errors.ts';
import { FastBuffer, partOf, writeText } from './memory.ts';
import { NumberMethods } from './numbers.ts';
import { fill, find, type Pattern } from './search.ts';

export const inspectLimit = { bytes: 50 };

const { min, trunc } = Math;

export function checkBytes(value: unknown, name: string): asserts value is Uint8Array {
  if (!isUint8Array(value)) throw invalidArgType(name, ['Buffer', 'Uint8Array'], value);
}

/** An index as `Array.prototype.slice` reads one. */
function clampIndex(given: number, length: number): number {
  const index = trunc(given) || 0;
  return index < 0 ? Math.max(index + length, 0) : min(index, length);
}

/** An argument of `copy`, which takes anything that converts to a number. */
function copyIndex(given: unknown, name: string, max = Infinity): number {
  const number = +(given as number);
  const index = Math.abs(number) <= Number.MAX_SAFE_INTEGER ? Math.floor(number) : 0;
  if (index < 0 || index > max) throw outOfRange(name, max === Infinity ? '>= 0' : `>= 0 && <= ${max}`, index);
  return index;
}

function swap<Bytes extends Uint8Array>(bytes: Bytes, width: number): Bytes {
  if (bytes.length % width !== 0) throw invalidBufferSize(width * 8);
  native.swap(bytes, width);
  return bytes;
}

function sliceText(bytes: Uint8Array, encoding: number, from = 0, to = bytes.byteLength): string {
  const [start, end] = [trunc(from) || 0, trunc(to) || 0];
  if (start > bytes.byteLength) throw outOfBounds();
  if (start < 0 || end < 0 || end > bytes.byteLength) throw indexOutOfRange();
  return end > start ? native.readText(bytes, start, end, encoding) : '';
}

function writeAs(bytes: Uint8Array, encoding: number, text: string, offset = 0, length?: number): number {
  if (typeof text !== 'string') throw notText();
  const room = bytes.byteLength - offset;
  if (offset < 0 || room < 0) throw outOfBounds('offset');
  const mayOverreach = encoding !== UTF8 && encoding !== LATIN1 && encoding !== ASCII;
  if (length! < 0 || (length! > room && !mayOverreach)) throw outOfBounds('length');
  return writeText(text, bytes, trunc(offset) || 0, trunc(min(length ?? room, room)) || 0, encoding);
}

type Slicer = (start?: number, end?: number) => string;
type Writer = (text: string, offset?: number, length?: number) => number;
const CODECS = {
  ascii: ASCII,
  base64: BASE64,
  base64url: BASE64URL,
  latin1: LATIN1,
  hex: HEX,
  ucs2: UTF16,
  utf8: UTF8,
};
type CodecMethods = Record<`${keyof typeof CODECS}Slice`, Slicer> & Record<`${keyof typeof CODECS}Write`, Writer>;

export interface BufferMethods extends CodecMethods {}

export class BufferMethods extends NumberMethods {
  get parent(): ArrayBufferLike | undefined {
    return this instanceof FastBuffer ? this.buffer : undefined;
  }

  get offset(): number | undefined {
    return this instanceof FastBuffer ? this.byteOffset : undefined;
  }

  override toString(encoding?: string, start?: number, end?: number): string {
    const { length } = this;
    const from = start === undefined || start <= 0 ? 0 : trunc(start) || 0;
    const to = end === undefined || end > length ? length : trunc(end) || 0;
    if (to <= from) return '';
    return native.readText(this, from, to, encoding === undefined ? UTF8 : knownEncodingCode(encoding));
  }

  write(text: string, offset?: number | string, length?: number | string, encoding?: string): number {
    const size = this.length;
    let start = 0;
    let room = size;
    if (typeof offset === 'string' && length === undefined) {
      encoding = offset;
    } else if (offset === undefined) {
      encoding = undefined;
    } else {
      validateInteger(offset, 'offset', 0, size);
      start = offset;
      room -= start;
      if (typeof length === 'string') {
        encoding = length;
      } else if (length !== undefined) {
        validateInteger(length, 'length', 0, size);
        room = min(room, length);
      }
    }
    const code = encoding ? knownEncodingCode(encoding) : UTF8;
    if (typeof text !== 'string') throw notText();
    return writeText(text, this, start, room, code);
  }

  copy(target: Uint8Array, targetStart?: number, sourceStart?: number, sourceEnd?: number): number {
    if (!ArrayBuffer.isView(this)) throw invalidArgType('source', ['Buffer', 'Uint8Array'], this);
    if (!ArrayBuffer.isView(target)) throw invalidArgType('target', ['Buffer', 'Uint8Array'], target);
    const size = this.byteLength;
    const to = targetStart === undefined ? 0 : copyIndex(targetStart, 'targetStart');
    const from = sourceStart === undefined ? 0 : copyIndex(sourceStart, 'sourceStart', size);
    const end = sourceEnd === undefined ? size : min(copyIndex(sourceEnd, 'sourceEnd'), size);
    const count = min(end - from, target.byteLength - to);
    return count > 0 ? native.copy(this, from, target, to, count) : 0;
  }

  equals(otherBuffer: Uint8Array): boolean {
    checkBytes(otherBuffer, 'otherBuffer');
    return this.byteLength === otherBuffer.byteLength && native.compare(this, otherBuffer) === 0;
  }

  compare(target: Uint8Array, targetStart = 0, targetEnd?: number, sourceStart = 0, sourceEnd = this.length): number {
    checkBytes(target, 'target');
    if (arguments.length === 1) return native.compare(this, target);
    const targetStop = targetEnd === undefined ? target.length : targetEnd;
    validateInteger(targetStart, 'targetStart', 0);
    validateInteger(targetStop, 'targetEnd', 0, target.length);
    validateInteger(sourceStart, 'sourceStart', 0);
    validateInteger(sourceEnd, 'sourceEnd', 0, this.length);
    return native.compare(this.subarray(sourceStart, sourceEnd), target.subarray(targetStart, targetStop));
  }

  override indexOf(value: Pattern, byteOffset?: number | string, end?: number | string, encoding?: string): number {
    return find(this, value, byteOffset, end, encoding, true);
  }

  override lastIndexOf(value: Pattern, byteOffset?: number | string, end?: number | string, encoding?: string): number {
    return find(this, value, byteOffset, end, encoding, false);
  }

  override includes(value: Pattern, byteOffset?: number | string, end?: number | string, encoding?: string): boolean {
    return find(this, value, byteOffset, end, encoding, true) !== -1;
  }

  override fill(value: Pattern, offset?: number | string, end?: number | string, encoding?: string): this {
    fill(this, value, offset, end, encoding);
    return this;
  }

  override subarray(start?: number, end?: number): Buffer {
    const { length } = this;
    const from = start === undefined ? 0 : clampIndex(start, length);
    const to = end === undefined ? length : clampIndex(end, length);
    return partOf(this, from, to > from ? to - from : 0);
  }

  override slice(start?: number, end?: number): Buffer {
    return this.subarray(start, end);
  }

  swap16(): this {
    return swap(this, 2);
  }

  swap32(): this {
    return swap(this, 4);
  }

  swap64(): this {
    return swap(this, 8);
  }

  toJSON(): { type: 'Buffer'; data: number[] } {
    const data = Array<number>(this.length);
    for (let index = 0; index < data.length; index++) data[index] = this[index];
    return { type: 'Buffer', data };
  }

  inspect(_depth?: number, options?: { showHidden?: boolean }): string {
    const shown = min(inspectLimit.bytes, this.length);
    const hidden = this.length - shown;
    let text = sliceText(this, HEX, 0, shown).replace(/..(?!$)/g, '$& ');
    if (hidden > 0) text += ` ... ${hidden} more byte${hidden > 1 ? 's' : ''}`;
    const keys = options ? native.namedKeys(this, !options.showHidden) : [];
    if (keys.length > 0) {
      const extras = Object.fromEntries(keys.map((key) => [key, Reflect.get(this, key)]));
      const listed = inspection.inspect(extras, { ...options, breakLength: Infinity, compact: true });
      text += (this.length > 0 ? ', ' : '') + listed.slice(2, -2);
    }
    return `<${this.constructor?.name ?? 'Buffer'} ${text}>`;
  }
}

for (const [name, encoding] of Object.entries(CODECS)) {
  Object.assign(BufferMethods.prototype, {
    [`${name}Slice`](this: Uint8Array, start?: number, end?: number) {
      return sliceText(this, encoding, start, end);
    },
    [`${name}Write`](this: Uint8Array, text: string, offset?: number, length?: number) {
      return writeAs(this, encoding, text, offset, length);
    },
  });
}
