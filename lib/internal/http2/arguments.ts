import { invalidArgType } from '../errors/common.ts';

/** Accepts `undefined`, and any object that is not an array. */
export function checkOptional(value: unknown, name: string, expected: string | string[] = 'Object'): void {
  const isObject = typeof value === 'object' && value !== null && !Array.isArray(value);
  if (!isObject && value !== undefined) throw invalidArgType(name, expected, value);
}
