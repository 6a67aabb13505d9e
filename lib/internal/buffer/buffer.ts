// Buffer: its constructor and statics, and the assembly of its prototype.

import * as native from 'binding:buffer';
import { invalidArgType, invalidArgValue } from '../errors/common.ts';
import { kInspect } from '../symbols.ts';
import { isAnyArrayBuffer, isTypedArray } from '../util/types.ts';
import { validateArray, validateInteger, validateNumber } from '../validators.ts';
import defer * as deprecation from './deprecation.ts';
import { encodingCode, isEncoding, knownEncodingCode, UTF8 } from './encodings.ts';
import { outOfBounds } from './errors.ts';
import { allocate, copyOf, encodedLength, FastBuffer, fromText, pooling, utf8Length } from './memory.ts';
import { BufferMethods, checkBytes } from './methods.ts';
import { NumberMethods } from './numbers.ts';
import { fill, type Pattern } from './search.ts';
import defer * as sparse from './sparse.ts';
import { stringLength } from './text.ts';

export { FastBuffer };
export type Buffer = BufferMethods;

export const kMaxLength = Number.MAX_SAFE_INTEGER;
export const kStringMaxLength = 2 ** 29 - 24;

function checkSize(size: number): void {
  if (typeof size !== 'number' || !(size >= 0 && size <= kMaxLength)) validateNumber(size, 'size', 0, kMaxLength);
}

function textEncoding(name: unknown): number {
  return typeof name !== 'string' || name === '' ? UTF8 : knownEncodingCode(name);
}

function overMemory(memory: ArrayBufferLike, offset: unknown, length: unknown): Buffer {
  const start = +(offset as number) || 0;
  const room = memory.byteLength - start;
  if (room < 0) throw outOfBounds('offset');
  if (length === undefined) return new FastBuffer(memory, start);
  const size = Math.max(+(length as number) || 0, 0);
  if (size > room) throw outOfBounds('length');
  return new FastBuffer(memory, start, size);
}

/** Walking this many holes takes a noticeable time. */
const LONG_LIST = 2 ** 20;

function fromItems(items: ArrayLike<number>): Buffer {
  return items.length > LONG_LIST && sparse.isSparse(items) ? sparse.copyPresent(items) : copyOf(items);
}

interface Convertible {
  length?: unknown;
  buffer?: unknown;
  type?: unknown;
  data?: unknown;
  [Symbol.toPrimitive]?: (hint: string) => unknown;
}

function fromObject(value: Convertible, encodingOrOffset: unknown, length: unknown): Buffer | undefined {
  if (value instanceof Uint8Array) return copyOf(value);
  if (isAnyArrayBuffer(value)) return overMemory(value, encodingOrOffset, length);
  const inner: unknown = value.valueOf?.();
  if (inner !== value && inner !== null && (typeof inner === 'string' || typeof inner === 'object')) {
    return from(inner, encodingOrOffset, length);
  }
  if (typeof value.length === 'number') return fromItems(value as ArrayLike<number>);
  if (value.length !== undefined || isAnyArrayBuffer(value.buffer)) return new FastBuffer();
  if (value.type === 'Buffer' && Array.isArray(value.data)) return fromItems(value.data);
  const text = typeof value[Symbol.toPrimitive] === 'function' && value[Symbol.toPrimitive]!('string');
  return typeof text === 'string' ? fromText(text, textEncoding(encodingOrOffset)) : undefined;
}

function from(value: unknown, encodingOrOffset?: unknown, length?: unknown): Buffer {
  if (typeof value === 'string') return fromText(value, textEncoding(encodingOrOffset));
  const buffer = typeof value === 'object' && value !== null && fromObject(value, encodingOrOffset, length);
  if (buffer) return buffer;
  throw invalidArgType('first argument', ['string', 'Buffer', 'ArrayBuffer', 'Array', 'Array-like Object'], value);
}

function copyBytesFrom(view: Uint8Array, offset = 0, length = kMaxLength): Buffer {
  if (!isTypedArray(view)) throw invalidArgType('view', ['TypedArray'], view);
  if (view.length === 0) return new FastBuffer();
  validateInteger(offset, 'offset', 0);
  validateInteger(length, 'length', 0);
  const part = Uint8Array.prototype.subarray.call(view, offset, offset + length);
  return copyOf(new Uint8Array(part.buffer, part.byteOffset, part.byteLength));
}

function alloc(size: number, pattern?: Pattern, encoding?: string): Buffer {
  checkSize(size);
  const buffer = new FastBuffer(size);
  if (pattern !== undefined && pattern !== 0 && size > 0) fill(buffer, pattern, 0, buffer.length, encoding);
  return buffer;
}

/** A Buffer whose address is a multiple of `alignment`, as direct I/O needs. */
function allocAligned(size: number, alignment: number): Buffer {
  validateInteger(alignment, 'alignment', 1, 2 ** 30);
  if ((alignment & (alignment - 1)) !== 0) throw invalidArgValue('alignment', alignment, 'must be a power of two');
  const memory = new ArrayBuffer(size + alignment - 1);
  return new FastBuffer(memory, native.paddingFor(memory, alignment), size);
}

function allocUnsafe(size: number, alignment?: number): Buffer {
  checkSize(size);
  return alignment === undefined ? allocate(size) : allocAligned(size, alignment);
}

function allocUnsafeSlow(size: number, alignment?: number): Buffer {
  checkSize(size);
  return alignment === undefined ? new FastBuffer(size) : allocAligned(size, alignment);
}

/** From these sizes on, the zeroing that a native copy spares is worth more than its cost for each piece. */
const LARGE_WHOLE = 32 * 1024;
const LARGE_PIECE = 2048;

function concat(list: readonly Uint8Array[], totalLength?: number): Buffer {
  validateArray(list, 'list');
  if (list.length === 0) return new FastBuffer();
  if (totalLength !== undefined) validateInteger(totalLength, 'length', 0);
  let available = 0;
  for (let index = 0; index < list.length; index++) {
    const piece = list[index];
    if (!(piece instanceof Uint8Array)) checkBytes(piece, `list[${index}]`);
    available += piece.byteLength;
  }
  const size = totalLength ?? available;
  if (size >= LARGE_WHOLE && size >= list.length * LARGE_PIECE) return new FastBuffer(native.join([...list], size));
  const whole = allocate(size);
  let filled = 0;
  for (let index = 0; index < list.length && filled < size; index++) {
    const piece = list[index];
    const count = piece.byteLength;
    if (count > size - filled) native.copy(piece, 0, whole, filled, size - filled);
    else if (count > 0) whole.set(piece, filled);
    filled += count;
  }
  // A script may have written to the unused part of the pool.
  return filled < size ? whole.fill(0, filled) : whole;
}

function byteLength(value: string | ArrayBufferView | ArrayBufferLike, encoding?: string | null): number {
  if (typeof value === 'string') return encoding ? encodedLength(value, encodingCode(encoding)) : utf8Length(value);
  if (ArrayBuffer.isView(value) || isAnyArrayBuffer(value)) return value.byteLength;
  throw invalidArgType('string', ['string', 'Buffer', 'ArrayBuffer'], value);
}

function compare(buf1: Uint8Array, buf2: Uint8Array): number {
  checkBytes(buf1, 'buf1');
  checkBytes(buf2, 'buf2');
  return native.compare(buf1, buf2);
}

const statics = {
  poolSize: pooling.settings.poolSize,
  from,
  copyBytesFrom,
  of: (...items: number[]): Buffer => new FastBuffer(items),
  alloc,
  allocUnsafe,
  allocUnsafeSlow,
  isBuffer: (value: unknown): value is Buffer => value instanceof FastBuffer,
  compare,
  isEncoding,
  concat,
  byteLength,
  stringLength,
};

export type BufferConstructor = typeof statics & {
  new (value: unknown, encodingOrOffset?: unknown, length?: unknown): Buffer;
  prototype: Buffer;
};

export const Buffer = function Buffer(value: unknown, encodingOrOffset?: unknown, length?: unknown): Buffer {
  deprecation.warnOfConstructor();
  if (typeof value !== 'number') return from(value, encodingOrOffset, length);
  if (typeof encodingOrOffset === 'string') throw invalidArgType('string', 'string', value);
  return alloc(value);
} as unknown as BufferConstructor;

/** Cheaper than `instanceof`, which walks the chain of prototypes, but false for a subclass. */
export const isPlainBuffer = (value: unknown): value is Buffer => value?.constructor === Buffer;

Object.assign(Buffer, statics, { prototype: FastBuffer.prototype });
Object.setPrototypeOf(Buffer, Uint8Array);
Object.defineProperty(Buffer, Symbol.species, { value: FastBuffer, configurable: true });
pooling.settings = Buffer;

function install(name: string | symbol, descriptor: PropertyDescriptor): void {
  Object.defineProperty(Buffer.prototype, name, { ...descriptor, enumerable: true });
}

for (const { prototype } of [NumberMethods, BufferMethods]) {
  for (const [name, descriptor] of Object.entries(Object.getOwnPropertyDescriptors<object>(prototype))) {
    if (name !== 'constructor') install(name, descriptor);
    if (name.includes('UInt')) install(name.replace('UInt', 'Uint'), descriptor);
    if (name === 'toString') install('toLocaleString', descriptor);
    if (name === 'inspect') install(kInspect, descriptor);
  }
}
Buffer.prototype.constructor = Buffer;
