import * as native from 'binding:serialize';
import { missingArgs, wrongType } from '../internal/errors/common.ts';
import { isDate } from '../internal/util/types.ts';
import { isIterable, isObject } from '../internal/values.ts';
import { connectCloning, sortTransfers } from '../internal/worker/cloning.ts';

const { isArray } = Array;
const TrueArray = Array;
const TrueDate = Date;
const { getTime } = Date.prototype;
const { toSpliced } = Array.prototype;
const { hasOwnProperty } = Object.prototype;

const FEW_ITEMS = 8;

function unconvertible(what: string, kind: string): Error {
  return wrongType(`Failed to execute 'structuredClone': ${what} cannot be converted to ${kind}`);
}

function readTransfer(options: { transfer?: Iterable<unknown> }): unknown[] {
  if (Object(options) !== options) throw unconvertible('Options', 'a dictionary');
  const { transfer = [] } = options;
  if (!isIterable(transfer)) throw unconvertible('transfer in Options', 'sequence.');
  return [...transfer];
}

/** Several times faster than writing the data out and reading it back, and its strings are shared. */
function copyTree(tree: object): object {
  if (isArray(tree)) {
    const { length } = tree;
    // `toSpliced` keeps numbers unboxed, but is slow to start.
    const items: unknown[] = length > FEW_ITEMS ? toSpliced.call(tree, 0, 0) : new TrueArray(length);
    for (let index = 0; index < length; index++) {
      const item = tree[index];
      if (isObject(item)) items[index] = copyTree(item);
      else if (length <= FEW_ITEMS) items[index] = item;
    }
    return items;
  }
  const record: Record<string, unknown> = { ...tree };
  let isEmpty = true;
  for (const key in record) {
    if (!hasOwnProperty.call(record, key)) continue;
    isEmpty = false;
    const item = record[key];
    if (isObject(item)) record[key] = copyTree(item);
  }
  return isEmpty && isDate(tree) ? new TrueDate(getTime.call(tree)) : record;
}

export function structuredClone<T>(value: T, options: { transfer?: Iterable<unknown> } | null = null): T {
  if (arguments.length === 0) throw missingArgs('value');
  connectCloning();
  if (options !== null) return native.structuredClone(value, ...sortTransfers(readTransfer(options)));
  const needsCopy = isObject(value) || typeof value === 'function' || typeof value === 'symbol';
  if (!needsCopy) return value;
  return native.isPlainTree(value) ? (copyTree(value as object) as T) : native.structuredClone(value);
}
