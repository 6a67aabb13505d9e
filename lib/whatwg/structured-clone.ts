import * as native from 'binding:serialize';
import { missingArgs, wrongType } from '../internal/errors/common.ts';
import { isIterable } from '../internal/values.ts';
import { connectCloning, sortTransfers } from '../internal/worker/cloning.ts';

function unconvertible(what: string, kind: string): Error {
  return wrongType(`Failed to execute 'structuredClone': ${what} cannot be converted to ${kind}`);
}

function readTransfer(options: { transfer?: Iterable<unknown> }): unknown[] {
  if (Object(options) !== options) throw unconvertible('Options', 'a dictionary');
  const { transfer = [] } = options;
  if (!isIterable(transfer)) throw unconvertible('transfer in Options', 'sequence.');
  return [...transfer];
}

export function structuredClone<T>(value: T, options: { transfer?: Iterable<unknown> } | null = null): T {
  if (arguments.length === 0) throw missingArgs('value');
  connectCloning();
  if (options !== null) return native.structuredClone(value, ...sortTransfers(readTransfer(options)));
  const needsCopy = typeof value === 'object' || typeof value === 'function' || typeof value === 'symbol';
  return needsCopy ? native.structuredClone(value) : value;
}
