// Buffer's methods that read and write numbers. The common widths are spelt out, so that each inlines.

import { invalidArgType, outOfRange } from '../errors/common.ts';
import { validateNumber } from '../validators.ts';
import { outOfBounds } from './errors.ts';

const scratch = new DataView(new ArrayBuffer(8));

function refuseOffset(offset: number, last: number, name = 'offset', first = 0): never {
  validateNumber(offset, name);
  if (Math.floor(offset) !== offset) throw outOfRange(name, 'an integer', offset);
  throw last < 0 ? outOfBounds() : outOfRange(name, `>= ${first} and <= ${last}`, offset);
}

function checkSpan(bytes: Uint8Array, offset: number, width: number): void {
  if (typeof offset !== 'number' || bytes[offset] === undefined || bytes[offset + width - 1] === undefined) {
    refuseOffset(offset, bytes.length - width);
  }
}

function checkWidth(width: number): void {
  if (!(width >= 1 && width <= 6 && width === (width | 0))) refuseOffset(width, 6, 'byteLength', 1);
}

function refuseValue(value: number | bigint, width: number, isSigned: boolean): never {
  const bits = isSigned ? width * 8 - 1 : width * 8;
  const n = typeof value === 'bigint' ? 'n' : '';
  const power = `2${n} ** ${bits}${n}`;
  const wide = `>= ${isSigned ? `-(${power})` : `0${n}`} and < ${power}`;
  throw outOfRange('value', width > 4 ? wide : `>= ${isSigned ? -(2 ** bits) : 0} and <= ${2 ** bits - 1}`, value);
}

function get16(bytes: Uint8Array, at: number, isLittle: boolean): number {
  checkSpan(bytes, at, 2);
  return isLittle ? bytes[at] | (bytes[at + 1] << 8) : (bytes[at] << 8) | bytes[at + 1];
}

function load32(bytes: Uint8Array, at: number, isLittle: boolean): number {
  return isLittle
    ? bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24)
    : (bytes[at] << 24) | (bytes[at + 1] << 16) | (bytes[at + 2] << 8) | bytes[at + 3];
}

function get32(bytes: Uint8Array, at: number, isLittle: boolean): number {
  checkSpan(bytes, at, 4);
  return load32(bytes, at, isLittle);
}

/** Copies bytes, in their order, to the scratch view. */
function stage(bytes: Uint8Array, at: number, width: 4 | 8): DataView {
  checkSpan(bytes, at, width);
  scratch.setInt32(0, load32(bytes, at, true), true);
  if (width === 8) scratch.setInt32(4, load32(bytes, at + 4, true), true);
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

function store32(bytes: Uint8Array, value: number, at: number, isLittle: boolean): void {
  bytes[at] = isLittle ? value : value >> 24;
  bytes[at + 1] = isLittle ? value >> 8 : value >> 16;
  bytes[at + 2] = isLittle ? value >> 16 : value >> 8;
  bytes[at + 3] = isLittle ? value >> 24 : value;
}

function put8(bytes: Uint8Array, given: number, at: number, min: number): number {
  const value = +given;
  validateNumber(at, 'offset');
  if (value < min || value > min + 0xff) refuseValue(value, 1, min < 0);
  checkSpan(bytes, at, 1);
  bytes[at] = value;
  return at + 1;
}

function put16(bytes: Uint8Array, given: number, at: number, min: number, isLittle: boolean): number {
  const value = +given;
  if (value < min || value > min + 0xffff) refuseValue(value, 2, min < 0);
  checkSpan(bytes, at, 2);
  bytes[at] = isLittle ? value : value >> 8;
  bytes[at + 1] = isLittle ? value >> 8 : value;
  return at + 2;
}

function put32(bytes: Uint8Array, given: number, at: number, min: number, isLittle: boolean): number {
  const value = +given;
  if (value < min || value > min + 0xffffffff) refuseValue(value, 4, min < 0);
  checkSpan(bytes, at, 4);
  store32(bytes, value, at, isLittle);
  return at + 4;
}

/** Copies the scratch view's bytes back. */
function unstage(bytes: Uint8Array, at: number, width: 4 | 8): number {
  checkSpan(bytes, at, width);
  store32(bytes, scratch.getInt32(0, true), at, true);
  if (width === 8) store32(bytes, scratch.getInt32(4, true), at + 4, true);
  return at + width;
}

function putBig(bytes: Uint8Array, value: bigint, at: number, isSigned: boolean, isLittle: boolean): number {
  const isBeyond = isSigned ? value < -(2n ** 63n) || value >= 2n ** 63n : value < 0n || value >= 2n ** 64n;
  if (isBeyond) refuseValue(value, 8, isSigned);
  scratch.setBigUint64(0, value & (2n ** 64n - 1n), isLittle);
  return unstage(bytes, at, 8);
}

function putAny(bytes: Uint8Array, given: number, at: number, width: number, isLittle: boolean, isSigned: boolean) {
  checkWidth(width);
  let value = +given;
  const min = isSigned ? -(2 ** (8 * width - 1)) : 0;
  if (value < min || value > min + 2 ** (8 * width) - 1) refuseValue(value, width, isSigned);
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
    return get32(this, offset, true) >>> 0;
  }

  readInt32LE(offset = 0): number {
    return get32(this, offset, true);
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
    return put32(this, value, offset, 0, true);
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
    return put32(this, value, offset, -0x80000000, true);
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
    return get32(this, offset, false) >>> 0;
  }

  readInt32BE(offset = 0): number {
    return get32(this, offset, false);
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
    return put32(this, value, offset, 0, false);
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
    return put32(this, value, offset, -0x80000000, false);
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
