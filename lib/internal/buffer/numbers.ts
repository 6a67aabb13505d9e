// Buffer's methods that read and write numbers. The common widths are spelt out, so that each inlines.

import { invalidArgType, outOfRange } from '../errors/common.ts';
import { validateNumber } from '../validators.ts';
import { outOfBounds } from './errors.ts';

const [MIN_INT64, MAX_INT64, MAX_UINT64] = [-(2n ** 63n), 2n ** 63n - 1n, 2n ** 64n - 1n];
const { asIntN, asUintN } = BigInt;
/** How many values fit each number of bytes. */
const SPANS = [0, 1, 2, 3, 4, 5, 6].map((width) => 256 ** width);
const scratch = new DataView(new ArrayBuffer(8));

function refuseOffset(offset: number, last: number, name = 'offset', first = 0): never {
  validateNumber(offset, name);
  if (Math.floor(offset) !== offset) throw outOfRange(name, 'an integer', offset);
  throw last < 0 ? outOfBounds() : outOfRange(name, `>= ${first} and <= ${last}`, offset);
}

function checkSpan(bytes: Uint8Array, offset: number, width: number): void {
  if (typeof offset !== 'number' || bytes[offset] === undefined || bytes[offset + (width - 1)] === undefined) {
    refuseOffset(offset, bytes.length - width);
  }
}

function checkWidth(width: number): void {
  if (!(width >= 1 && width <= 6 && width === (width | 0))) refuseOffset(width, 6, 'byteLength', 1);
}

function refuseValue(value: number | bigint, width: number, isSigned: boolean): never {
  const bits = isSigned ? width * 8 - 1 : width * 8;
  const n = width === 8 ? 'n' : '';
  const power = `2${n} ** ${bits}${n}`;
  const wide = `>= ${isSigned ? `-(${power})` : `0${n}`} and < ${power}`;
  throw outOfRange('value', width > 4 ? wide : `>= ${isSigned ? -(2 ** bits) : 0} and <= ${2 ** bits - 1}`, value);
}

// A function for each order of bytes, since V8's middle tier inlines only short ones.
const loadLittle = (bytes: Uint8Array, at: number) =>
  bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24);
const loadBig = (bytes: Uint8Array, at: number) =>
  (bytes[at] << 24) | (bytes[at + 1] << 16) | (bytes[at + 2] << 8) | bytes[at + 3];

// With `at + 1` and so on, V8 would keep the places of an earlier read on the stack, which is three times as slow.
function storeLittle(bytes: Uint8Array, value: number, at: number): number {
  bytes[at++] = value;
  bytes[at++] = value >> 8;
  bytes[at++] = value >> 16;
  bytes[at++] = value >> 24;
  return at;
}

function storeBig(bytes: Uint8Array, value: number, at: number): number {
  bytes[at++] = value >> 24;
  bytes[at++] = value >> 16;
  bytes[at++] = value >> 8;
  bytes[at++] = value;
  return at;
}

function get16(bytes: Uint8Array, at: number, isLittle: boolean): number {
  checkSpan(bytes, at, 2);
  return isLittle ? bytes[at] | (bytes[at + 1] << 8) : (bytes[at] << 8) | bytes[at + 1];
}

/** Copies bytes, in their order, to the scratch view. */
function stage(bytes: Uint8Array, at: number, width: 4 | 8): DataView {
  checkSpan(bytes, at, width);
  scratch.setInt32(0, loadLittle(bytes, at), true);
  if (width === 8) scratch.setInt32(4, loadLittle(bytes, at + 4), true);
  return scratch;
}

function getAny(bytes: Uint8Array, at: number, width: number, isLittle: boolean, isSigned: boolean): number {
  if (at === undefined) throw invalidArgType('offset', 'number', at);
  checkWidth(width);
  checkSpan(bytes, at, width);
  const top = bytes[isLittle ? at + width - 1 : at];
  let value = isSigned ? (top << 24) >> 24 : top;
  for (let step = 1; step < width; step++) value = value * 256 + bytes[isLittle ? at + width - 1 - step : at + step];
  return value;
}

/** The value of a write of up to four bytes, once it is known to fit there. */
function admit(bytes: Uint8Array, given: number, at: number, width: number, min: number, max: number): number {
  const value = +given;
  if (value < min || value > max) refuseValue(value, width, min < 0);
  checkSpan(bytes, at, width);
  return value | 0;
}

function put8(bytes: Uint8Array, given: number, at: number, min: number): number {
  const value = +given;
  if (typeof at !== 'number') validateNumber(at, 'offset');
  bytes[at] = admit(bytes, value, at, 1, min, min + 0xff);
  return at + 1;
}

function put16(bytes: Uint8Array, given: number, at: number, min: number, isLittle: boolean): number {
  const value = admit(bytes, given, at, 2, min, min + 0xffff);
  bytes[at] = isLittle ? value : value >> 8;
  bytes[at + 1] = isLittle ? value >> 8 : value;
  return at + 2;
}

/** Copies the scratch view's bytes back. */
function unstage(bytes: Uint8Array, at: number, width: 4 | 8): number {
  checkSpan(bytes, at, width);
  storeLittle(bytes, scratch.getInt32(0, true), at);
  if (width === 8) storeLittle(bytes, scratch.getInt32(4, true), at + 4);
  return at + width;
}

function putBig(bytes: Uint8Array, value: bigint, at: number, isSigned: boolean, isLittle: boolean): number {
  // V8 compiles this test to machine words, where a comparison beyond 63 bits is a call.
  const fits = typeof value === 'bigint' && value === (isSigned ? asIntN(64, value) : asUintN(64, value));
  scratch.setBigUint64(0, fits ? value : admitBig(bytes, value, at, isSigned), isLittle);
  return unstage(bytes, at, 8);
}

function admitBig(bytes: Uint8Array, value: bigint, at: number, isSigned: boolean): bigint {
  const isBeyond = isSigned ? value < MIN_INT64 || value > MAX_INT64 : value < 0n || value > MAX_UINT64;
  if (isBeyond) refuseValue(value, 8, isSigned);
  checkSpan(bytes, at, 8);
  // The mask refuses a number as Node does.
  return value & MAX_UINT64;
}

function putAny(bytes: Uint8Array, given: number, at: number, width: number, isLittle: boolean, isSigned: boolean) {
  checkWidth(width);
  let value = +given;
  const span = SPANS[width];
  const min = isSigned ? -span / 2 : 0;
  if (value < min || value > min + span - 1) refuseValue(value, width, isSigned);
  checkSpan(bytes, at, width);
  value = Math.trunc(value);
  for (let step = 0; step < width; step++) {
    bytes[isLittle ? at + step : at + width - 1 - step] = value;
    value = Math.floor(value / 256);
  }
  return at + width;
}

export class NumberMethods extends Uint8Array {
  readUInt8(offset = 0): number {
    checkSpan(this, offset, 1);
    return this[offset];
  }

  readInt8(offset = 0): number {
    checkSpan(this, offset, 1);
    return (this[offset] << 24) >> 24;
  }

  writeUInt8(value: number, offset = 0): number {
    return put8(this, value, offset, 0);
  }

  writeInt8(value: number, offset = 0): number {
    return put8(this, value, offset, -0x80);
  }

  readUInt16LE(offset = 0): number {
    return get16(this, offset, true);
  }

  readInt16LE(offset = 0): number {
    return (get16(this, offset, true) << 16) >> 16;
  }

  readUInt32LE(offset = 0): number {
    checkSpan(this, offset, 4);
    return loadLittle(this, offset) >>> 0;
  }

  readInt32LE(offset = 0): number {
    checkSpan(this, offset, 4);
    return loadLittle(this, offset);
  }

  readBigUInt64LE(offset = 0): bigint {
    return stage(this, offset, 8).getBigUint64(0, true);
  }

  readBigInt64LE(offset = 0): bigint {
    return stage(this, offset, 8).getBigInt64(0, true);
  }

  readFloatLE(offset = 0): number {
    return stage(this, offset, 4).getFloat32(0, true);
  }

  readDoubleLE(offset = 0): number {
    return stage(this, offset, 8).getFloat64(0, true);
  }

  readUIntLE(offset: number, byteLength: number): number {
    return getAny(this, offset, byteLength, true, false);
  }

  readIntLE(offset: number, byteLength: number): number {
    return getAny(this, offset, byteLength, true, true);
  }

  writeUInt16LE(value: number, offset = 0): number {
    return put16(this, value, offset, 0, true);
  }

  writeUInt32LE(value: number, offset = 0): number {
    return storeLittle(this, admit(this, value, offset, 4, 0, 0xffffffff), offset);
  }

  writeBigUInt64LE(value: bigint, offset = 0): number {
    return putBig(this, value, offset, false, true);
  }

  writeUIntLE(value: number, offset: number, byteLength: number): number {
    return putAny(this, value, offset, byteLength, true, false);
  }

  writeInt16LE(value: number, offset = 0): number {
    return put16(this, value, offset, -0x8000, true);
  }

  writeInt32LE(value: number, offset = 0): number {
    return storeLittle(this, admit(this, value, offset, 4, -0x80000000, 0x7fffffff), offset);
  }

  writeBigInt64LE(value: bigint, offset = 0): number {
    return putBig(this, value, offset, true, true);
  }

  writeIntLE(value: number, offset: number, byteLength: number): number {
    return putAny(this, value, offset, byteLength, true, true);
  }

  writeFloatLE(value: number, offset = 0): number {
    scratch.setFloat32(0, value, true);
    return unstage(this, offset, 4);
  }

  writeDoubleLE(value: number, offset = 0): number {
    scratch.setFloat64(0, value, true);
    return unstage(this, offset, 8);
  }

  readUInt16BE(offset = 0): number {
    return get16(this, offset, false);
  }

  readInt16BE(offset = 0): number {
    return (get16(this, offset, false) << 16) >> 16;
  }

  readUInt32BE(offset = 0): number {
    checkSpan(this, offset, 4);
    return loadBig(this, offset) >>> 0;
  }

  readInt32BE(offset = 0): number {
    checkSpan(this, offset, 4);
    return loadBig(this, offset);
  }

  readBigUInt64BE(offset = 0): bigint {
    return stage(this, offset, 8).getBigUint64(0, false);
  }

  readBigInt64BE(offset = 0): bigint {
    return stage(this, offset, 8).getBigInt64(0, false);
  }

  readFloatBE(offset = 0): number {
    return stage(this, offset, 4).getFloat32(0, false);
  }

  readDoubleBE(offset = 0): number {
    return stage(this, offset, 8).getFloat64(0, false);
  }

  readUIntBE(offset: number, byteLength: number): number {
    return getAny(this, offset, byteLength, false, false);
  }

  readIntBE(offset: number, byteLength: number): number {
    return getAny(this, offset, byteLength, false, true);
  }

  writeUInt16BE(value: number, offset = 0): number {
    return put16(this, value, offset, 0, false);
  }

  writeUInt32BE(value: number, offset = 0): number {
    return storeBig(this, admit(this, value, offset, 4, 0, 0xffffffff), offset);
  }

  writeBigUInt64BE(value: bigint, offset = 0): number {
    return putBig(this, value, offset, false, false);
  }

  writeUIntBE(value: number, offset: number, byteLength: number): number {
    return putAny(this, value, offset, byteLength, false, false);
  }

  writeInt16BE(value: number, offset = 0): number {
    return put16(this, value, offset, -0x8000, false);
  }

  writeInt32BE(value: number, offset = 0): number {
    return storeBig(this, admit(this, value, offset, 4, -0x80000000, 0x7fffffff), offset);
  }

  writeBigInt64BE(value: bigint, offset = 0): number {
    return putBig(this, value, offset, true, false);
  }

  writeIntBE(value: number, offset: number, byteLength: number): number {
    return putAny(this, value, offset, byteLength, false, true);
  }

  writeFloatBE(value: number, offset = 0): number {
    scratch.setFloat32(0, value, false);
    return unstage(this, offset, 4);
  }

  writeDoubleBE(value: number, offset = 0): number {
    scratch.setFloat64(0, value, false);
    return unstage(this, offset, 8);
  }
}
