// How node:crypto takes and gives bytes.

import type { Done } from 'binding:crypto';
import type { Buffer } from '../buffer/buffer.ts';
import { encodingCode, knownEncodingCode, UNKNOWN, UTF8 } from '../buffer/encodings.ts';
import { FastBuffer, fromText } from '../buffer/memory.ts';
import { invalidArgType, invalidArgValue } from '../errors/common.ts';
import { isAnyArrayBuffer } from '../util/types.ts';

export type Bytes = ArrayBufferView | ArrayBufferLike;

export const BYTES_TYPES = ['ArrayBuffer', 'Buffer', 'TypedArray', 'DataView'];
export const VIEW_OR_TEXT_TYPES = ['string', 'Buffer', 'TypedArray', 'DataView'];

export function isBytes(value: unknown): value is Bytes {
  return ArrayBuffer.isView(value) || isAnyArrayBuffer(value);
}

export function toBytes(value: unknown, name: string, encoding?: unknown): Bytes {
  if (typeof value === 'string') {
    return fromText(
      value,
      typeof encoding !== 'string' || encoding === '' || encoding === 'buffer' ? UTF8 : knownEncodingCode(encoding),
    );
  }
  if (!isBytes(value)) throw invalidArgType(name, ['string', ...BYTES_TYPES], value);
  return value;
}

export function viewOf(bytes: Bytes): Buffer {
  if (bytes.byteLength === 0) return new FastBuffer();
  return ArrayBuffer.isView(bytes)
    ? new FastBuffer(bytes.buffer, bytes.byteOffset, bytes.byteLength)
    : new FastBuffer(bytes);
}

/** A copy in memory of its own, as a secret needs: the pool is visible through every small Buffer. */
export function privateCopy(bytes: Bytes): Buffer {
  return new FastBuffer(bytes instanceof Uint8Array && bytes.length > 0 ? bytes : viewOf(bytes));
}

/** For an `update`: an unknown encoding is UTF-8, and hex must have whole bytes. */
export function inputEncoding(text: string, encoding: unknown): number {
  if (typeof encoding !== 'string') return UTF8;
  if (text.length % 2 !== 0 && encoding === 'hex') {
    throw invalidArgValue('encoding', encoding, `is invalid for data of length ${text.length}`);
  }
  const code = encodingCode(encoding);
  return code === UNKNOWN ? UTF8 : code;
}

export function encoded(bytes: Bytes, encoding?: string | null): Buffer | string {
  return encoding && encoding !== 'buffer' ? viewOf(bytes).toString(encoding) : viewOf(bytes);
}

/** A binding gives a short result as Latin-1 text, because an ArrayBuffer of its own costs ten times as much. */
export function fromOutput(output: string | ArrayBuffer): Buffer {
  if (typeof output !== 'string') return new FastBuffer(output);
  const bytes = new FastBuffer(output.length);
  for (let index = 0; index < output.length; index++) bytes[index] = output.charCodeAt(index);
  return bytes;
}

export type BufferCallback = (error: Error | null, result?: Buffer) => void;

/** Hands a binding's `ArrayBuffer` to the user's callback as a Buffer. */
export function givingBuffer(callback: BufferCallback): Done<ArrayBuffer> {
  return (error, memory) => (error ? callback(error) : callback(null, new FastBuffer(memory)));
}
