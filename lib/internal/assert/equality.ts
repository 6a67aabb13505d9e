// Deep comparison: loose, strict, or of a whole with a part of it.

import * as native from 'binding:util';
import type { KeyObject } from '../crypto/key-object.ts';
import { kComparable } from '../symbols.ts';
import { lengthOfTypedArray } from '../util/sizes.ts';
import * as kinds from '../util/kinds.ts';
import { isKeyObject, type TypedArray, typedArrayName } from '../util/types.ts';
import { isObject } from '../values.ts';
import { pairBySearch, pairStrictly } from './pairing.ts';

export const LOOSE = 0;
export const STRICT = 1;
export const STRICT_ANY_PROTOTYPE = 2;
export const PARTIAL = 3;

type Key = string | symbol;
/** A map, or a set, of which `get` is then not used. */
type Members = Map<unknown, unknown>;
type Bag = Record<Key | number, unknown>;

const { getOwnPropertySymbols, getPrototypeOf, hasOwn, is, keys: enumerableKeys } = Object;
const { propertyIsEnumerable, toString } = Object.prototype;
const { isArray } = Array;
const { includes } = Array.prototype;
// What `native.likeness` knows of two objects.
const ONE_PROTOTYPE = 1;
const NO_SYMBOLS = 2;
const BARE_LISTS = 4;
const BOXES = [Number, String, Boolean, BigInt, Symbol];

function withSymbols(keys: Key[], value: object): Key[] {
  const symbols = getOwnPropertySymbols(value);
  for (let index = 0; index < symbols.length; index++) {
    if (propertyIsEnumerable.call(value, symbols[index])) keys.push(symbols[index]);
  }
  return keys;
}

function haveSameClass(actual: object, expected: object): boolean {
  if (getPrototypeOf(actual) === getPrototypeOf(expected)) return true;
  const maker = actual.constructor;
  return maker !== undefined && maker === expected.constructor && !hasOwn(actual, 'constructor');
}

function bytesOf(value: ArrayBufferView | ArrayBufferLike): Uint8Array {
  if (value.byteLength === 0) return new Uint8Array();
  return ArrayBuffer.isView(value)
    ? new Uint8Array(value.buffer, value.byteOffset, value.byteLength)
    : new Uint8Array(value);
}

function kindOf(value: object): number {
  const kind = native.kindOf(value);
  return kind <= kinds.PROXY ? (value instanceof Error ? kinds.ERROR : kinds.ORDINARY) : kind;
}

/** Asks the prototype, since a proxy may answer for any key. */
function privateStateOf(value: object): unknown {
  return getPrototypeOf(value)?.[kComparable]?.call(value);
}

class Comparison {
  readonly #mode: number;
  /** The objects that are being compared, from each side by turns. There are few, so a list is faster than a set. */
  readonly #ancestors: object[] = [];
  /** A native walk that gives up has been wasted, and those of the parts may repeat it. */
  #walksToWaste = 8;

  constructor(mode: number) {
    this.#mode = mode;
  }

  same(actual: unknown, expected: unknown): boolean {
    if (actual === expected) return actual !== 0 || this.#mode === LOOSE || is(actual, expected);
    if (!isObject(actual) || !isObject(expected)) {
      if (is(actual, expected)) return true;
      // oxlint-disable-next-line eqeqeq
      return this.#mode === LOOSE && !isObject(actual) && !isObject(expected) && actual == expected;
    }
    if (this.#walksToWaste > 0) {
      if (native.isSamePlainData(actual, expected)) return true;
      this.#walksToWaste--;
    }
    const ancestors = this.#ancestors;
    let repeats = 0;
    for (let index = 0; index < ancestors.length; index += 2) {
      if (ancestors[index] === actual) repeats |= 1;
      if (ancestors[index + 1] === expected) repeats |= 2;
    }
    // Cycles are alike only if both close at the same step.
    if (repeats !== 0) return repeats === 3;
    ancestors.push(actual, expected);
    const result = this.#sameObjects(actual, expected);
    ancestors.pop();
    ancestors.pop();
    return result;
  }

  #sameObjects(actual: object, expected: object): boolean {
    const likeness = native.likeness(actual, expected);
    if (this.#mode === STRICT && !(likeness & ONE_PROTOTYPE) && !haveSameClass(actual, expected)) return false;
    const tag = toString.call(actual);
    if (tag !== toString.call(expected) || isArray(actual) !== isArray(expected)) return false;
    if (isArray(actual))
      return this.#sameItems(actual, expected as unknown[]) && this.#sameNamedProperties(actual, expected, likeness);
    if (ArrayBuffer.isView(actual) || ArrayBuffer.isView(expected)) {
      return this.#sameViews(actual, expected) && this.#sameNamedProperties(actual, expected, likeness);
    }
    const isPlain = tag === '[object Object]' && getPrototypeOf(actual) === Object.prototype;
    if (!isPlain && !this.#sameInsides(actual, expected, tag)) return false;
    const actualKeys = enumerableKeys(actual);
    const expectedKeys = enumerableKeys(expected);
    if (this.#mode === LOOSE || likeness & NO_SYMBOLS)
      return this.#sameProperties(actual, expected, actualKeys, expectedKeys);
    return this.#sameProperties(actual, expected, withSymbols(actualKeys, actual), withSymbols(expectedKeys, expected));
  }

  #namedKeys(list: object): Key[] {
    const keys = native.namedKeys(list, false);
    return this.#mode === LOOSE ? keys.filter((key) => typeof key === 'string') : keys;
  }

  #sameNamedProperties(actual: object, expected: object, likeness: number): boolean {
    if (likeness & BARE_LISTS) return true;
    return this.#sameProperties(actual, expected, this.#namedKeys(actual), this.#namedKeys(expected));
  }

  #sameProperties(actual: object, expected: object, actualKeys: Key[], expectedKeys: Key[]): boolean {
    if (actualKeys.length !== expectedKeys.length && this.#mode !== PARTIAL) return false;
    for (let index = 0; index < expectedKeys.length; index++) {
      const key = expectedKeys[index];
      if (key !== actualKeys[index] && !propertyIsEnumerable.call(actual, key)) return false;
      if (!this.same((actual as Bag)[key], (expected as Bag)[key])) return false;
    }
    return true;
  }

  #sameItems(actual: unknown[], expected: unknown[]): boolean {
    if (this.#mode === PARTIAL) {
      return actual.length >= expected.length && this.#holdsInOrder(presentItems(actual), presentItems(expected));
    }
    if (actual.length !== expected.length) return false;
    for (let index = 0; index < actual.length; index++) {
      const item = actual[index];
      const other = expected[index];
      if ((item === undefined || other === undefined) && !(hasOwn(actual, index) && hasOwn(expected, index))) {
        // With holes an array may be billions long.
        return this.#sameProperties(actual, expected, enumerableKeys(actual), enumerableKeys(expected));
      }
      if (!this.same(item, other)) return false;
    }
    return true;
  }

  #holdsInOrder(whole: ArrayLike<unknown>, part: ArrayLike<unknown>): boolean {
    let found = 0;
    for (let index = 0; found < part.length && whole.length - index >= part.length - found; index++) {
      if (this.same(whole[index], part[found])) found++;
    }
    return found === part.length;
  }

  #sameViews(actual: object, expected: object): boolean {
    if (!ArrayBuffer.isView(actual) || !ArrayBuffer.isView(expected)) return false;
    const name = typedArrayName(actual);
    if (name !== typedArrayName(expected)) return false;
    if (this.#mode !== LOOSE || !name?.startsWith('Float')) return this.#sameBytes(actual, expected);
    const [items, others] = [actual as TypedArray, expected as TypedArray];
    return (
      Int8Array.prototype.every.call(items, (item, index) => item === others[index]) &&
      others[lengthOfTypedArray(items)] === undefined
    );
  }

  #sameBytes(actual: ArrayBufferView | ArrayBufferLike, expected: ArrayBufferView | ArrayBufferLike): boolean {
    const [bytes, others] = [bytesOf(actual), bytesOf(expected)];
    if (this.#mode !== PARTIAL || bytes.length <= others.length) return native.sameBytes(bytes, others);
    if (typedArrayName(actual) === undefined) return this.#holdsInOrder(bytes, others);
    return this.#holdsInOrder(actual as TypedArray, expected as TypedArray);
  }

  /** What the objects hold outside their properties. */
  #sameInsides(actual: object, expected: object, tag: string): boolean {
    const kind = kindOf(actual);
    if (kind !== kindOf(expected)) return false;
    switch (kind) {
      case kinds.DATE:
        return is(Date.prototype.getTime.call(actual), Date.prototype.getTime.call(expected));
      case kinds.REGEXP:
        return ['source', 'flags', 'lastIndex'].every((key) => (actual as Bag)[key] === (expected as Bag)[key]);
      case kinds.ERROR:
        return this.#sameErrors(actual as Bag, expected as Bag);
      case kinds.SET:
      case kinds.MAP:
        return this.#sameMembers(actual as Members, expected as Members, kind === kinds.MAP);
      case kinds.ARRAY_BUFFER:
      case kinds.SHARED_ARRAY_BUFFER:
        return this.#sameBytes(actual as ArrayBuffer, expected as ArrayBuffer);
      case kinds.PROMISE:
      case kinds.WEAK_MAP:
      case kinds.WEAK_SET:
        return false;
    }
    if (kind >= kinds.BOXED_NUMBER) {
      const unbox = BOXES[kind - kinds.BOXED_NUMBER].prototype.valueOf as () => unknown;
      return is(unbox.call(actual), unbox.call(expected));
    }
    if (tag === '[object URL]') return (actual as Bag).href === (expected as Bag).href;
    if (isKeyObject(actual)) return isKeyObject(expected) && (actual as KeyObject).equals(expected as KeyObject);
    return this.same(privateStateOf(actual), privateStateOf(expected));
  }

  #sameErrors(actual: Bag, expected: Bag): boolean {
    const isPartial = this.#mode === PARTIAL;
    for (const key of ['message', 'name', 'cause', 'errors']) {
      const wanted = expected[key];
      if (isPartial && (wanted === undefined || (key === 'message' && wanted === ''))) continue;
      if (!propertyIsEnumerable.call(expected, key) && !this.same(actual[key], wanted)) return false;
    }
    return hasOwn(expected, 'cause') ? hasOwn(actual, 'cause') : isPartial || !hasOwn(actual, 'cause');
  }

  /** Members that the other side has under the same key are paired at once, and the rest by search. */
  #sameMembers(actual: Members, expected: Members, isMap: boolean): boolean {
    if (this.#mode === PARTIAL ? actual.size < expected.size : actual.size !== expected.size) return false;
    const valueOf = (members: Members, key: unknown) => (isMap ? members.get(key) : undefined);
    const wanted = new Set<unknown>();
    for (const { 0: key, 1: value } of expected.entries()) {
      const found = valueOf(actual, key);
      if ((found !== undefined || actual.has(key)) && (!isMap || this.same(found, value))) continue;
      if (!isObject(key) && this.#mode !== LOOSE) return false;
      wanted.add(key);
    }
    if (wanted.size === 0) return true;
    const mayBeWanted = (key: unknown) =>
      (isObject(key) || this.#mode === LOOSE) && (wanted.has(key) || !expected.has(key));
    const spare = [...actual.keys()].filter(mayBeWanted);
    const matches = (other: unknown, key: unknown) =>
      this.same(other, key) && this.same(valueOf(actual, other), valueOf(expected, key));
    const pair = this.#mode === LOOSE || this.#mode === PARTIAL ? pairBySearch : pairStrictly;
    return pair(spare, [...wanted], matches);
  }
}

function presentItems(array: unknown[]): unknown[] {
  if (!includes.call(array, undefined)) return array;
  return enumerableKeys(array).flatMap((key) => (`${Number(key) >>> 0}` === key ? [array[Number(key)]] : []));
}

export function isDeepEqual(actual: unknown, expected: unknown, mode: number): boolean {
  return new Comparison(mode).same(actual, expected);
}
