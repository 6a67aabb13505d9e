// What the language alone tells of values. Tests that ask V8 are in util/types.ts.

/** Not `null`, and not a function. */
export function isObject(value: unknown): value is Record<PropertyKey, unknown> {
  return typeof value === 'object' && value !== null;
}

export function isObjectOrFunction(value: unknown): value is Record<PropertyKey, unknown> {
  return typeof value === 'function' || isObject(value);
}

/** A string does not count. */
export function isIterable(value: unknown): value is Iterable<unknown> {
  return isObjectOrFunction(value) && typeof value[Symbol.iterator] === 'function';
}

export function isStackOverflow(error: unknown): boolean {
  return error instanceof RangeError && error.message === 'Maximum call stack size exceeded';
}

export function ignore(): void {}

/** JavaScript gives it no name. */
export const asyncIteratorPrototype: object = Object.getPrototypeOf(
  Object.getPrototypeOf(async function* () {}).prototype,
);

/** `Object.fromEntries` is ten times slower. The names must be the library's own. */
export function recordOf<Value>(names: readonly string[], values: ArrayLike<Value>): Record<string, Value> {
  const record: Record<string, Value> = {};
  for (let index = 0; index < names.length; index++) record[names[index]] = values[index];
  return record;
}
