// A whole buffer in one native call.

import * as native from 'binding:zlib';
import { Buffer, FastBuffer } from '../buffer/buffer.ts';
import { LATIN1 } from '../buffer/encodings.ts';
import { asBuffer, fromText } from '../buffer/memory.ts';
import { invalidArgType } from '../errors/common.ts';
import { setImmediate } from '../loop/immediates.ts';
import { isAnyArrayBuffer } from '../util/types.ts';
import { type Plan, toError, tooLarge, trailingJunk } from './plan.ts';

/** The most that is produced on the loop's thread in one go, unless the call is synchronous. */
export const LARGEST_INLINE_OUTPUT = 256 * 1024;

export interface Converted {
  buffer: Buffer;
  consumed: number;
}

export function toInput(data: unknown): Buffer {
  if (typeof data === 'string') return Buffer.from(data);
  if (ArrayBuffer.isView(data)) return asBuffer(data);
  if (isAnyArrayBuffer(data)) return new FastBuffer(data);
  throw invalidArgType('buffer', ['string', 'Buffer', 'TypedArray', 'DataView', 'ArrayBuffer'], data);
}

/** One byte beyond what is allowed shows that there is too much. */
export const limitOf = (plan: Plan) => Math.min(plan.maxOutputLength + 1, Number.MAX_SAFE_INTEGER);

export function conclude(whole: native.Whole, input: Uint8Array, plan: Plan): Converted {
  const { 0: output, 1: consumed, 3: failure } = whole;
  const buffer = typeof output === 'string' ? fromText(output, LATIN1) : new FastBuffer(output);
  if (buffer.length > plan.maxOutputLength) throw tooLarge(plan.maxOutputLength);
  if (failure) throw toError(failure, plan);
  if (plan.settings[1] && consumed < input.length) throw trailingJunk();
  return { buffer, consumed };
}

export function convertNow(input: Uint8Array, plan: Plan): Converted {
  return conclude(native.convert(plan.settings, input, plan.finishFlush, limitOf(plan)), input, plan);
}

export function convertSoon(
  input: Uint8Array,
  plan: Plan,
  callback: (error: unknown, result?: Converted) => void,
): void {
  const done: native.Done<native.Whole> = (error, progress) => {
    if (error) return callback(error);
    let result;
    try {
      result = conclude(progress, input, plan);
    } catch (refusal) {
      return callback(refusal);
    }
    callback(null, result);
  };
  const limit = limitOf(plan);
  if (input.length <= plan.smallInput) {
    const progress = native.convert(plan.settings, input, plan.finishFlush, Math.min(limit, LARGEST_INLINE_OUTPUT));
    if (!progress[2] || limit <= LARGEST_INLINE_OUTPUT) return void setImmediate(done, null, progress);
  }
  native.convertLater(plan.settings, input, plan.finishFlush, limit, done);
}
