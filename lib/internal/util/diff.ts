// The shortest edit between two sequences, after Myers (1986).

import { invalidArgType } from '../errors/common.ts';
import { validateStringArray } from '../validators.ts';

/** 1: only in the actual sequence; -1: only in the expected one; 0: in both. */
export type Edit = [side: 1 | 0 | -1, item: string];

type Sequence = ArrayLike<string>;

/** The search keeps the square of this many numbers. Sequences further apart get a longer edit than needed. */
const MOST_EDITS = 5000;

/** For each number of edits, how far into `actual` each diagonal reaches. The last row holds the end. */
function search(actual: Sequence, expected: Sequence, matches: (one: string, other: string) => boolean): Int32Array[] {
  const rows: Int32Array[] = [];
  for (let edits = 0; edits <= MOST_EDITS; edits++) {
    const row = new Int32Array(edits + 1);
    rows.push(row);
    for (let taken = 0; taken <= edits; taken++) {
      const before = rows[edits - 1];
      let at = edits === 0 ? 0 : tookActual(before, taken) ? before[taken - 1] + 1 : before[taken];
      const shift = edits - 2 * taken;
      while (at < actual.length && at + shift < expected.length && matches(actual[at], expected[at + shift])) at++;
      row[taken] = at;
      if (at >= actual.length && at + shift >= expected.length) return rows;
    }
  }
  return [];
}

function tookActual(before: Int32Array, taken: number): boolean {
  return taken === before.length || (taken > 0 && before[taken - 1] >= before[taken]);
}

export function shortestEdit(
  actual: Sequence,
  expected: Sequence,
  matches = (one: string, other: string) => one === other,
): Edit[] {
  const rows = search(actual, expected, matches);
  const all = (items: Sequence, side: 1 | -1) =>
    Array.from({ length: items.length }, (_, at): Edit => [side, items[at]]);
  if (rows.length === 0) return [...all(actual, 1), ...all(expected, -1)];
  const backwards: Edit[] = [];
  let at = actual.length;
  let taken = (rows.length - 1 + actual.length - expected.length) / 2;
  for (let edits = rows.length - 1; edits >= 0; edits--) {
    const shift = edits - 2 * taken;
    const isActual = edits > 0 && tookActual(rows[edits - 1], taken);
    const runStart = edits === 0 ? 0 : isActual ? rows[edits - 1][--taken] + 1 : rows[edits - 1][taken];
    for (; at > runStart; at--) {
      const [one, other] = [actual[at - 1], expected[at - 1 + shift]];
      backwards.push([0, one.length >= other.length ? one : other]);
    }
    if (edits > 0) backwards.push(isActual ? [1, actual[--at]] : [-1, expected[at + shift - 1]]);
  }
  return backwards.reverse();
}

function checkSequence(value: unknown, name: string): void {
  if (Array.isArray(value)) validateStringArray(value, name);
  else if (typeof value !== 'string') throw invalidArgType(name, 'string', value);
}

export function diff(actual: string | string[], expected: string | string[]): Edit[] {
  if (actual === expected) return [];
  checkSequence(actual, 'actual');
  checkSequence(expected, 'expected');
  return shortestEdit(actual, expected);
}
