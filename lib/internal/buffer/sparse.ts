// Lists that are nearly all holes. V8 would look for each of up to four billion items in turn.

import { isProxy, isTypedArray } from '../util/types.ts';
import type { Buffer } from './buffer.ts';
import { FastBuffer } from './memory.ts';

/** V8 holds no longer array without holes. */
const LONGEST_DENSE = 2 ** 27;
const SAMPLES = 16;

/** The object and its prototypes, unless one of them has items that it does not list cheaply. */
function chainOf(items: object): object[] | undefined {
  const chain: object[] = [];
  for (let link: object | null = items; link !== null; link = Object.getPrototypeOf(link)) {
    if (isProxy(link) || isTypedArray(link)) return undefined;
    chain.push(link);
  }
  return chain;
}

export function isSparse(items: ArrayLike<number>): boolean {
  if (chainOf(items) === undefined) return false;
  const step = Math.floor(items.length / SAMPLES);
  let found = 0;
  for (let sample = 0; sample < SAMPLES; sample++) if (sample * step in items) found++;
  return found < SAMPLES / 2 || items.length > LONGEST_DENSE;
}

/** A hole becomes a zero, so only the items that are there need be read. */
export function copyPresent(items: ArrayLike<number>): Buffer {
  const buffer = new FastBuffer(items.length);
  const indexes = (chainOf(items) ?? [])
    .flatMap((link) => Object.getOwnPropertyNames(link))
    .filter((name) => /^(0|[1-9]\d*)$/.test(name))
    .map(Number);
  for (const index of Float64Array.from(new Set(indexes)).sort()) {
    if (index < buffer.length) buffer[index] = items[index];
  }
  return buffer;
}
