// Operations on an open file.

import * as native from 'binding:fs';
import { Buffer } from '../buffer/buffer.ts';
import { normalizeEncoding } from '../buffer/encodings.ts';
import { invalidArgType, invalidArgValue, outOfRange } from '../errors/common.ts';
import { validateBytes, validateInteger, validateObject } from '../validators.ts';
import { toFd, toFlags, toLength, toMode, toOwner, toPath, toSeconds } from './arguments.ts';
import { type Done, give, run } from './forms.ts';

const CURRENT_POSITION = -1;
const LONGEST_TRANSFER = 2 ** 31 - 1;
/** Copying so many bytes costs less than lending them to the kernel as a piece of their own. */
const CHEAPER_TO_COPY = 512;

export function open(done: Done<number>, path: unknown, flags?: unknown, mode?: unknown): number {
  return run(done, native.open, toPath(path), toFlags(flags), toMode(mode, 0o666));
}

export function close(done: Done<void>, fd: unknown): void {
  run(done, native.close, toFd(fd));
}

export function fchmod(done: Done<void>, fd: unknown, mode: unknown): void {
  const bits = toMode(mode);
  run(done, native.fchmod, toFd(fd), bits);
}

export function fchown(done: Done<void>, fd: unknown, uid: unknown, gid: unknown): void {
  const [user, group] = [toOwner(uid, 'uid'), toOwner(gid, 'gid')];
  run(done, native.fchown, toFd(fd), user, group);
}

export function fsync(done: Done<void>, fd: unknown): void {
  run(done, native.flush, toFd(fd), true);
}

export function fdatasync(done: Done<void>, fd: unknown): void {
  run(done, native.flush, toFd(fd), false);
}

export function ftruncate(done: Done<void>, fd: unknown, length?: unknown): void {
  const size = toLength(length);
  run(done, native.ftruncate, toFd(fd), size);
}

export function futimes(done: Done<void>, fd: unknown, atime: unknown, mtime: unknown): void {
  const [accessed, modified] = [toSeconds(atime, 'atime'), toSeconds(mtime, 'mtime')];
  run(done, native.futimes, toFd(fd), accessed, modified);
}

interface Span {
  buffer?: unknown;
  offset?: unknown;
  length?: unknown;
  position?: unknown;
}

/** Where a read's bytes go, when `target` may be a buffer, options that hold one, or nothing. */
export function toReadTarget(target: unknown, offset: unknown): [buffer: unknown, offsetOrOptions: unknown] {
  if (ArrayBuffer.isView(target) || (offset !== undefined && target !== null)) return [target, offset];
  if (target !== undefined && target !== null) validateObject(target, 'options');
  const { buffer = Buffer.alloc(16384) } = (target ?? {}) as Span;
  return [buffer, offset ?? target];
}

function toReadPosition(position: unknown, length: number): number | bigint {
  if (position === undefined || position === null) return CURRENT_POSITION;
  if (typeof position === 'number') {
    validateInteger(position, 'position', -1);
    return position;
  }
  if (typeof position !== 'bigint') throw invalidArgType('position', ['integer', 'bigint'], position);
  const highest = 2n ** 63n - 1n - BigInt(length);
  if (position < -1n || position > highest) throw outOfRange('position', `>= -1 && <= ${highest}`, position);
  return position;
}

function checkSpan(length: number, room: number): void {
  if (length < 0) throw outOfRange('length', '>= 0', length);
  if (length > room) throw outOfRange('length', `<= ${room}`, length);
}

/** `offset` may be an object that holds it, `length` and `position`. */
export function read(
  done: Done<number>,
  fd: unknown,
  buffer: unknown,
  offset?: unknown,
  length?: unknown,
  position?: unknown,
): number {
  const file = toFd(fd);
  validateBytes(buffer);
  if (length === undefined && position === undefined) {
    if (offset !== undefined && offset !== null) validateObject(offset, 'options');
    ({ offset, length, position } = (offset ?? {}) as Span);
  }
  offset ??= 0;
  validateInteger(offset, 'offset', 0);
  const count =
    length === undefined || length === null
      ? Math.min(buffer.byteLength - offset, LONGEST_TRANSFER)
      : (length as number) | 0;
  const from = toReadPosition(position, count);
  if (count === 0) return run(done, give, 0);
  if (buffer.byteLength === 0) throw invalidArgValue('buffer', buffer, 'is empty and cannot be written');
  checkSpan(count, buffer.byteLength - offset);
  return run(done, native.read, file, buffer, offset, count, from);
}

/** Anything but a place in the file means the current position. */
function toLoosePosition(position: unknown): number | bigint {
  return typeof position === 'bigint' || Number.isSafeInteger(position)
    ? (position as number | bigint)
    : CURRENT_POSITION;
}

export function checkData(data: unknown, name: string): asserts data is string | ArrayBufferView {
  if (typeof data === 'string' || ArrayBuffer.isView(data)) return;
  throw invalidArgType(name, ['string', 'Buffer', 'TypedArray', 'DataView'], data);
}

/** The bindings encode UTF-8 themselves. */
export function encode(data: string | ArrayBufferView, encoding: unknown): string | ArrayBufferView {
  if (typeof data !== 'string' || !encoding || encoding === 'utf8') return data;
  return Buffer.from(data, encoding as 'utf8');
}

/** A string is followed by its position and encoding. For bytes, `offset` may be an object, as in `read`. */
export function write(
  done: Done<number>,
  fd: unknown,
  data: unknown,
  offset?: unknown,
  length?: unknown,
  position?: unknown,
): number {
  const file = toFd(fd);
  checkData(data, 'buffer');
  if (typeof data === 'string') {
    const encoding = typeof length === 'string' ? normalizeEncoding(length) : undefined;
    if (encoding === 'hex' && data.length % 2 !== 0) {
      throw invalidArgValue('encoding', length, `is invalid for data of length ${data.length}`);
    }
    const bytes = encode(data, encoding);
    return run(
      done,
      native.write,
      file,
      bytes,
      0,
      typeof bytes === 'string' ? 0 : bytes.byteLength,
      toLoosePosition(offset),
    );
  }
  if (typeof offset === 'object' && offset !== null) ({ offset, length, position } = offset as Span);
  offset ??= 0;
  validateInteger(offset, 'offset', 0);
  if (offset > data.byteLength) throw outOfRange('offset', `<= ${data.byteLength}`, offset);
  const count = typeof length === 'number' ? length : data.byteLength - offset;
  checkSpan(count, data.byteLength - offset);
  validateInteger(count, 'length', 0, LONGEST_TRANSFER);
  return run(done, native.write, file, data, offset, count, toLoosePosition(position));
}

/** A copy, since the script's own array could have getters. */
function toBufferList(buffers: unknown): ArrayBufferView[] {
  const refuse = (): never => {
    throw invalidArgType('buffers', 'ArrayBufferView[]', buffers);
  };
  const list = [];
  for (const each of Array.isArray(buffers) ? buffers : refuse()) list.push(ArrayBuffer.isView(each) ? each : refuse());
  return list;
}

export function readv(done: Done<number>, fd: unknown, buffers: unknown, position?: unknown): number {
  return run(done, native.readv, toFd(fd), toBufferList(buffers), toLoosePosition(position));
}

function isSmall(view: ArrayBufferView): view is Uint8Array {
  return view instanceof Uint8Array && view.length <= CHEAPER_TO_COPY;
}

export function writev(done: Done<number>, fd: unknown, buffers: unknown, position?: unknown): number {
  const [file, list] = [toFd(fd), toBufferList(buffers)];
  if (list.length === 0) return run(done, give, 0);
  const pieces = list.length > 1 && list.every(isSmall) ? [Buffer.concat(list)] : list;
  return run(done, native.writev, file, pieces, toLoosePosition(position));
}
