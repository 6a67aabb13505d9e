// Where a Buffer's bytes come from. Small ones are slices of a pool, because an ArrayBuffer of one's own
// costs an allocation and a finalizer. All memory starts as zeros, so `allocUnsafe` shows no freed data.

import * as native from 'binding:buffer';
import type { Buffer } from './buffer.ts';
import { ASCII, BASE64, BASE64URL, HEX, LATIN1, UTF16, UTF8 } from './encodings.ts';

export interface FastBufferConstructor {
  new (size?: number): Buffer;
  new (items: ArrayLike<number>): Buffer;
  new (memory: ArrayBufferLike, offset?: number, length?: number): Buffer;
  prototype: Buffer;
}

/** Makes a Buffer as Uint8Array's constructor would, with no checks. */
export const FastBuffer = class FastBuffer extends Uint8Array {
  // oxlint-disable-next-line no-useless-constructor -- the default one spreads an array of arguments
  constructor(source: ArrayBuffer, offset?: number, length?: number) {
    super(source, offset, length);
  }
} as unknown as FastBufferConstructor;

/** `Buffer.poolSize` is read from here: buffer.ts puts Buffer itself in its place. */
export const pooling = { settings: { poolSize: 64 * 1024 } };

/** Up to this length V8's strings are always flat, and a loop in JavaScript beats a native call. */
const SHORT_TEXT = 12;

let pool = new FastBuffer();
let poolLength = 0;
let used = 0;

function renewPool(): void {
  const memory = new ArrayBuffer(pooling.settings.poolSize);
  native.forbidDetaching(memory);
  pool = new FastBuffer(memory);
  poolLength = pool.length;
  used = 0;
}

/** What the binding copies to make a Buffer, in a third of the constructor's time. */
const MODEL = new FastBuffer(new ArrayBuffer(1));

/** A Buffer over some of the bytes of a view. */
export function partOf(bytes: Uint8Array, start: number, length: number): Buffer {
  return native.view(MODEL, bytes, start, length) ?? new FastBuffer(bytes.buffer, bytes.byteOffset + start, length);
}

function takeFromPool(buffer: Buffer): Buffer {
  // Aligned, so that any typed array can be laid over a Buffer.
  used = (used + buffer.length + 7) & ~7;
  return buffer;
}

/** Whether this is, or was, the pool: many Buffers share it, so it cannot be transferred. */
export function isPoolMemory(memory: ArrayBuffer): boolean {
  return native.isDetachingForbidden(memory);
}

/** `Buffer.allocUnsafe` without the check of `size`. */
export function allocate(size: number): Buffer {
  if (size < 1 || size >= pooling.settings.poolSize >>> 1) return new FastBuffer(size);
  if (size > poolLength - used) renewPool();
  return takeFromPool(partOf(pool, used, size | 0));
}

export function copyOf(items: ArrayLike<number>): Buffer {
  const { length } = items;
  if (!(length > 0)) return new FastBuffer();
  if (length >= pooling.settings.poolSize >>> 1) return new FastBuffer(items);
  const buffer = allocate(length);
  // `set` looks up each item of an array that may have holes in V8's runtime.
  if (Array.isArray(items)) for (let index = 0; index < length; index++) buffer[index] = items[index];
  else buffer.set(items);
  return buffer;
}

/**
 * V8 keeps a typed array this short in its heap, which is ten times cheaper, until native code writes to it.
 * So native code writes to `staging`, and JavaScript copies.
 */
export const LARGEST_IN_HEAP = 64;
export const staging = new Uint8Array(new ArrayBuffer(LARGEST_IN_HEAP));

export function takeStaged<Target extends Uint8Array>(target: Target): Target {
  for (let index = 0; index < target.length; index++) target[index] = staging[index];
  return target;
}

/** A Buffer over the same memory as a view. */
export function asBuffer(view: ArrayBufferView): Buffer {
  return view instanceof FastBuffer ? view : new FastBuffer(view.buffer, view.byteOffset, view.byteLength);
}

export function utf8Length(text: string): number {
  const { length } = text;
  if (length > SHORT_TEXT) return native.utf8Length(text);
  let bits = 0;
  for (let index = 0; index < length; index++) bits |= text.charCodeAt(index);
  return bits < 0x80 ? length : native.utf8Length(text);
}

/** Exact, unless Base64 or hex text holds characters that decoding skips. */
export function encodedLength(text: string, encoding: number): number {
  let { length } = text;
  switch (encoding) {
    case LATIN1:
    case ASCII:
      return length;
    case UTF16:
      return length * 2;
    case HEX:
      return length >>> 1;
    case BASE64:
    case BASE64URL:
      if (length > 0 && text.charCodeAt(length - 1) === 61) length--;
      if (length > 1 && text.charCodeAt(length - 1) === 61) length--;
      return (length * 3) >>> 2;
    default:
      return utf8Length(text);
  }
}

/** Writes at most `room` bytes, and no part of a character. Returns how many it wrote. */
export function writeText(text: string, target: Uint8Array, offset: number, room: number, encoding: number): number {
  const { length } = text;
  if (length <= SHORT_TEXT && length <= room && encoding === UTF8) {
    let index = 0;
    for (let unit; index < length && (unit = text.charCodeAt(index)) < 0x80; index++) target[offset + index] = unit;
    if (index === length) return length;
  }
  return native.writeText(text, target, offset, room, encoding);
}

export function fromText(text: string, encoding: number): Buffer {
  if (text.length === 0) return new FastBuffer();
  const largest = pooling.settings.poolSize >>> 1;
  // Writing straight into the pool, with room for the worst case, saves measuring the text first.
  const room = text.length * 12 < largest ? text.length * 3 : encodedLength(text, encoding);
  if (room < largest) {
    if (room > poolLength - used) renewPool();
    const written = native.writeView(text, pool, used, encoding);
    if (typeof written !== 'number') return takeFromPool(written);
    return written === 0 ? new FastBuffer() : takeFromPool(partOf(pool, used, written));
  }
  return fromLongText(text, room, encoding);
}

function fromLongText(text: string, room: number, encoding: number): Buffer {
  const isAscii = encoding === UTF8 && room === text.length;
  const form = isAscii ? LATIN1 : encoding;
  const memory = native.convertWhole(text, form);
  if (memory !== undefined) return new FastBuffer(memory);
  const buffer = new FastBuffer(room);
  const written = native.writeText(text, buffer, 0, room, form);
  return written === room ? buffer : new FastBuffer(buffer.buffer, 0, written);
}
