// What collections and other built-in objects hold besides their properties.

import * as native from 'binding:util';
import { lengthOfTypedArray, sizeOfMap, sizeOfSet } from '../util/sizes.ts';
import type { TypedArray } from '../util/types.ts';
import { arrange } from './layout.ts';
import { counted } from './primitives.ts';
import type { Printer } from './printer.ts';

/** Prints the inner parts of `value`, which are at `level`. */
export type Contents = (printer: Printer, value: never, level: number) => string[];

const { hasOwn, keys: ownKeys } = Object;
const { entries: entriesOfMap } = Map.prototype;
const { values: valuesOfSet } = Set.prototype;

function withRemainder(entries: string[], remaining: number): string[] {
  if (remaining > 0) entries.push(`... ${counted(remaining, 'more item')}`);
  return entries;
}

/** Goes by the keys, as an array with holes may be billions long. */
function sparseItems(printer: Printer, array: unknown[], level: number, entries: string[], limit: number): string[] {
  let next = entries.length;
  const skipTo = (index: number) => {
    if (index > next) entries.push(printer.paint(`<${counted(index - next, 'empty item')}>`, 'undefined'));
    next = index;
  };
  for (const key of ownKeys(array)) {
    const index = Number(key);
    if (index < next) continue;
    if (entries.length >= limit || !(index < array.length) || `${index}` !== key) break;
    skipTo(index);
    if (entries.length === limit) break;
    entries.push(printer.printItem(array, next++, level));
  }
  if (entries.length < limit) skipTo(array.length);
  return withRemainder(entries, array.length - next);
}

export function arrayItems(printer: Printer, array: unknown[], level: number): string[] {
  const { length } = array;
  const limit = Math.min(printer.maxArrayLength, length);
  const entries: string[] = [];
  for (let index = 0; index < limit; index++) {
    if (!hasOwn(array, index)) return sparseItems(printer, array, level, entries, limit);
    entries.push(printer.printItem(array, index, level));
  }
  return withRemainder(entries, length - entries.length);
}

function attributes(printer: Printer, value: object, level: number, names: string[]): string[] {
  return names.map(
    (name) => `${printer.paint(`[${name}]`, 'string')}: ${printer.printIndented(Reflect.get(value, name), level, 2)}`,
  );
}

export function typedArrayItems(printer: Printer, array: TypedArray, level: number): string[] {
  const length = lengthOfTypedArray(array);
  const entries: string[] = [];
  for (let index = 0; index < length && index < printer.maxArrayLength; index++) {
    entries.push(printer.print(array[index], level));
  }
  withRemainder(entries, length - entries.length);
  if (!printer.showHidden) return entries;
  entries.push(...attributes(printer, array, level, ['BYTES_PER_ELEMENT', 'length', 'byteLength', 'byteOffset']));
  // The buffer's bytes would only repeat the items.
  const { buffer } = array;
  const summary =
    buffer && `${native.constructorName(buffer)} { [byteLength]: ${printer.print(buffer.byteLength, level)} }`;
  return [...entries, `${printer.paint('[buffer]', 'string')}: ${summary}`];
}

export function viewParts(printer: Printer, view: DataView, level: number): string[] {
  try {
    return attributes(printer, view, level, ['byteLength', 'byteOffset', 'buffer']);
  } catch {
    // The getters throw once the buffer is detached.
    return ['[byteLength]: 0', '[byteOffset]: undefined', ...attributes(printer, view, level, ['buffer'])];
  }
}

export function bufferBytes(printer: Printer, buffer: ArrayBuffer, level: number): string[] {
  const size = attributes(printer, buffer, level, ['byteLength']);

  if (buffer.detached) return [printer.paint('(detached)', 'special'), ...size];
  const bytes = new Uint8Array(buffer);
  const shown = bytes.slice(0, printer.maxArrayLength);
  const more = bytes.length > shown.length ? ` ... ${counted(bytes.length - shown.length, 'more byte')}` : '';
  return [
    `${printer.paint('[Uint8Contents]', 'special')}: <${shown.toHex().replace(/..(?=.)/g, '$& ')}${more}>`,
    ...size,
  ];
}

export function setItems(printer: Printer, set: Set<unknown>, level: number): string[] {
  const entries: string[] = [];
  for (const item of valuesOfSet.call(set)) {
    if (entries.length >= printer.maxArrayLength) break;
    entries.push(printer.printIndented(item, level, 2));
  }
  return withRemainder(entries, sizeOfSet(set) - entries.length);
}

function mapping(printer: Printer, key: unknown, item: unknown, level: number): string {
  return `${printer.printIndented(key, level, 2)} => ${printer.printIndented(item, level, 2)}`;
}

export function mapItems(printer: Printer, map: Map<unknown, unknown>, level: number): string[] {
  const entries: string[] = [];
  for (const pair of entriesOfMap.call(map)) {
    if (entries.length >= printer.maxArrayLength) break;
    entries.push(mapping(printer, pair[0], pair[1], level));
  }
  return withRemainder(entries, sizeOfMap(map) - entries.length);
}

function previewed(printer: Printer, value: object, level: number, isWeak: boolean): string[] {
  const [flat, arePairs] = native.previewEntries(value);
  const count = arePairs ? flat.length / 2 : flat.length;
  const entries = Array.from({ length: Math.min(count, printer.maxArrayLength) }, (_, index) => {
    if (!arePairs) return printer.printIndented(flat[index], level, 2);
    if (isWeak) return mapping(printer, flat[index * 2], flat[index * 2 + 1], level);
    printer.indent += 2;
    const pair = [printer.print(flat[index * 2], level), printer.print(flat[index * 2 + 1], level)];
    const shown = arrange(printer, level, '', '[', pair, ']');
    printer.indent -= 2;
    return shown;
  });
  // A weak collection has no order of its own.
  if (isWeak && !printer.sorted) entries.sort();
  return withRemainder(entries, count - entries.length);
}

export function iteratorItems(printer: Printer, iterator: object, level: number): string[] {
  return previewed(printer, iterator, level, false);
}

export function weakItems(printer: Printer, collection: object, level: number): string[] {
  return printer.showHidden
    ? previewed(printer, collection, level, true)
    : [printer.paint('<items unknown>', 'special')];
}

export function promiseOutcome(printer: Printer, promise: object, level: number): string[] {
  const [state, result] = native.promiseState(promise);
  if (state === 0) return [printer.paint('<pending>', 'special')];
  return [(state === 2 ? `${printer.paint('<rejected>', 'special')} ` : '') + printer.printIndented(result, level, 2)];
}
