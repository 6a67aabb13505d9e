// Random bytes, integers and UUIDs.

import * as native from 'binding:crypto';
import type { Buffer } from '../buffer/buffer.ts';
import { FastBuffer } from '../buffer/memory.ts';
import { formatList, invalidArgType, outOfRange } from '../errors/common.ts';
import { nextTick } from '../loop/ticks.ts';
import { validateBoolean, validateFunction, validateNumber, validateObject } from '../validators.ts';
import { type BufferCallback, type Bytes, BYTES_TYPES, givingBuffer, isBytes, viewOf } from './bytes.ts';
import { unequalLengths, wrongType } from './errors.ts';

const MOST_BYTES = 2 ** 31 - 1;
const WIDEST_RANGE = 2 ** 48 - 1;
/** A call to OpenSSL costs as much as a thousand bytes do, so small needs are served from a stock. */
const STOCK_SIZE = 4096;
const SMALL = 256;

const stock = new Uint8Array(STOCK_SIZE);
let taken = STOCK_SIZE;

/** Where in the stock these bytes are. Whoever takes them wipes them. */
function reserve(length: number): number {
  if (taken + length > STOCK_SIZE) {
    native.randomFill(stock);
    taken = 0;
  }
  taken += length;
  return taken - length;
}

function drawInto(target: Uint8Array): void {
  const { length } = target;
  if (length > SMALL) return native.randomFill(target);
  const start = reserve(length);
  for (let index = 0; index < length; index++) {
    target[index] = stock[start + index];
    stock[start + index] = 0;
  }
}

function checkAmount(amount: number, name: string, scale: number, most: number): number {
  validateNumber(amount, name);
  const bytes = amount * scale;
  if (!(bytes >= 0 && bytes <= most)) throw outOfRange(name, `>= 0 && <= ${most}`, bytes);
  return Math.trunc(bytes);
}

export function randomBytes(size: number): Buffer;
export function randomBytes(size: number, callback: BufferCallback): void;
export function randomBytes(size: number, callback?: BufferCallback): Buffer | void {
  const count = checkAmount(size, 'size', 1, MOST_BYTES);
  if (callback !== undefined) {
    validateFunction(callback, 'callback');
    return native.randomLater(count, givingBuffer(callback));
  }
  const bytes = new FastBuffer(count);
  drawInto(bytes);
  return bytes;
}

/** The bytes that `offset` and `size`, which count elements, choose. */
function chosenPart(buf: Bytes, offset: number, size: number | undefined): Uint8Array {
  const scale = (buf as Uint8Array).BYTES_PER_ELEMENT || 1;
  const start = checkAmount(offset, 'offset', scale, Math.min(buf.byteLength, MOST_BYTES));
  const count = size === undefined ? buf.byteLength - start : checkAmount(size, 'size', scale, MOST_BYTES);
  if (start + count > buf.byteLength) throw outOfRange('size + offset', `<= ${buf.byteLength}`, start + count);
  return count === buf.byteLength && buf instanceof Uint8Array ? buf : viewOf(buf).subarray(start, start + count);
}

export function randomFillSync<Target extends Bytes>(buf: Target, offset = 0, size?: number): Target {
  if (!isBytes(buf)) throw invalidArgType('buf', ['ArrayBuffer', 'ArrayBufferView'], buf);
  drawInto(chosenPart(buf, offset, size));
  return buf;
}

export function randomFill(buf: Bytes, ...rest: unknown[]): void {
  if (!isBytes(buf)) throw invalidArgType('buf', ['ArrayBuffer', 'ArrayBufferView'], buf);
  const at = typeof rest[0] === 'function' ? 0 : typeof rest[1] === 'function' ? 1 : 2;
  const callback = rest[at];
  validateFunction(callback, 'callback');
  const [offset = 0, size] = rest.slice(0, at) as number[];
  const part = chosenPart(buf, offset, size);
  if (part.length === 0) return callback(null, buf);
  native.randomLater(part.length, (error, memory) => {
    if (error) return callback(error);
    // The buffer may have been detached meanwhile.
    if (part.length === memory.byteLength) part.set(new Uint8Array(memory));
    callback(null, buf);
  });
}

const six = new FastBuffer(6);

/** Exact below 2 ** 53, and far quicker than `%` on numbers beyond 32 bits. */
const roundDown = (number: number, unit: number) => Math.floor(number / unit) * unit;

export function randomInt(first: number, second?: unknown, third?: unknown): number | undefined {
  const hasMin = second !== undefined && typeof second !== 'function';
  const min = hasMin ? first : 0;
  const max = hasMin ? (second as number) : first;
  const callback = hasMin ? third : second;
  if (callback !== undefined) validateFunction(callback, 'callback');
  if (!Number.isSafeInteger(min)) throw invalidArgType('min', 'a safe integer', min);
  if (!Number.isSafeInteger(max)) throw invalidArgType('max', 'a safe integer', max);
  if (max <= min) throw outOfRange('max', `greater than the value of "min" (${min})`, max);
  const range = max - min;
  if (range > WIDEST_RANGE) throw outOfRange(hasMin ? 'max - min' : 'max', `<= ${WIDEST_RANGE}`, range);
  // Draws above the last whole multiple of the range would favour low results.
  const fair = roundDown(WIDEST_RANGE, range);
  let drawn: number;
  do {
    drawInto(six);
    drawn = six.readUIntBE(0, 6);
  } while (drawn >= fair);
  const result = min + (drawn - roundDown(drawn, range));
  if (callback === undefined) return result;
  nextTick(callback as (error: undefined, value: number) => void, undefined, result);
  return undefined;
}

const UUID_SIZE = 16;

function makeUuid(version: 4 | 7, options: { disableEntropyCache?: boolean } | undefined): string {
  if (options !== undefined) validateObject(options, 'options');
  const isFresh = options?.disableEntropyCache;
  if (isFresh !== undefined) validateBoolean(isFresh, 'options.disableEntropyCache');
  const time = version === 7 ? Date.now() : 0;
  const start = reserve(UUID_SIZE);
  if (isFresh) native.randomFill(stock.subarray(start, start + UUID_SIZE));
  return native.takeUuid(stock, start, version, time);
}

export function randomUUID(options?: { disableEntropyCache?: boolean }): string {
  return makeUuid(4, options);
}

export function randomUUIDv7(options?: { disableEntropyCache?: boolean }): string {
  return makeUuid(7, options);
}

export function timingSafeEqual(buf1: Bytes, buf2: Bytes): boolean {
  const wrong = !isBytes(buf1) ? 'buf1' : !isBytes(buf2) ? 'buf2' : undefined;
  if (wrong) throw wrongType(`The "${wrong}" argument must be an instance of ${formatList(BYTES_TYPES, 'or')}.`);
  if (buf1.byteLength !== buf2.byteLength) throw unequalLengths();
  return native.timingSafeEqual(buf1, buf2);
}
