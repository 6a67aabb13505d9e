// Checks of users' arguments, with Node's messages.

import { invalidArgType, invalidArgValue, outOfRange } from './errors/common.ts';

export function validateString(value: unknown, name: string): asserts value is string {
  if (typeof value !== 'string') throw invalidArgType(name, 'string', value);
}

export function validateBoolean(value: unknown, name: string): asserts value is boolean {
  if (typeof value !== 'boolean') throw invalidArgType(name, 'boolean', value);
}

export function validateFunction(value: unknown, name: string): asserts value is Function {
  if (typeof value !== 'function') throw invalidArgType(name, 'Function', value);
}

/** Refuses `null`, arrays and functions. */
export function validateObject(value: unknown, name: string): asserts value is object {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) throw invalidArgType(name, 'Object', value);
}

export function validateArray(value: unknown, name: string): asserts value is unknown[] {
  if (!Array.isArray(value)) throw invalidArgType(name, 'Array', value);
}

export function validateStringArray(value: unknown, name: string): asserts value is string[] {
  validateArray(value, name);
  const index = value.findIndex((item) => typeof item !== 'string');
  if (index >= 0) validateString(value[index], `${name}[${index}]`);
}

export function validateBytes(value: unknown, name = 'buffer'): asserts value is ArrayBufferView {
  if (!ArrayBuffer.isView(value)) throw invalidArgType(name, ['Buffer', 'TypedArray', 'DataView'], value);
}

export function validateNumber(value: unknown, name: string, min?: number, max?: number): asserts value is number {
  if (typeof value !== 'number') throw invalidArgType(name, 'number', value);
  if ((min === undefined || value >= min) && (max === undefined || value <= max)) return;
  const bounds = max === undefined ? `>= ${min}` : min === undefined ? `<= ${max}` : `>= ${min} && <= ${max}`;
  throw outOfRange(name, bounds, value);
}

export function validateInteger(
  value: unknown,
  name: string,
  min = Number.MIN_SAFE_INTEGER,
  max = Number.MAX_SAFE_INTEGER,
): asserts value is number {
  if (typeof value === 'number' && !Number.isInteger(value)) throw outOfRange(name, 'an integer', value);
  validateNumber(value, name, min, max);
}

export function validateInt32(
  value: unknown,
  name: string,
  min = -(2 ** 31),
  max = 2 ** 31 - 1,
): asserts value is number {
  validateInteger(value, name, min, max);
}

export function validateUint32(value: unknown, name: string, min = 0): asserts value is number {
  validateInteger(value, name, min, 2 ** 32 - 1);
}

export function validateOneOf<T>(value: unknown, name: string, allowed: readonly T[]): asserts value is T {
  if (allowed.includes(value as T)) return;
  const shown = allowed.map((item) => (typeof item === 'string' ? `'${item}'` : String(item)));
  throw invalidArgValue(name, value, `must be one of: ${shown.join(', ')}`);
}

/** Accepts `undefined`, and any object that looks like a signal. */
export function validateAbortSignal(value: unknown, name: string): void {
  const isSignal = typeof value === 'object' && value !== null && 'aborted' in value;
  if (!isSignal && value !== undefined) throw invalidArgType(name, 'AbortSignal', value);
}
