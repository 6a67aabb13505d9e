// What keeps the loop alive, for process.getActiveResourcesInfo() and its older relatives.

import { countImmediates } from '../loop/immediates.ts';
import { countTimers } from '../loop/timers.ts';

/** A resource's type as Node names it, and the object that the script knows. */
type Active = [type: string, owner: object];

/** A module that has handles or requests adds a function that lists the referenced ones. */
export const activeLists = { handles: [] as (() => Iterable<Active>)[], requests: [] as (() => Iterable<Active>)[] };

function gather(kind: keyof typeof activeLists): Active[] {
  const all: Active[] = [];
  for (const list of activeLists[kind]) for (const active of list()) all.push(active);
  return all;
}

export function activeOwners(kind: keyof typeof activeLists): object[] {
  return gather(kind).map(([, owner]) => owner);
}

export function activeTypes(): string[] {
  const types = [...gather('requests'), ...gather('handles')].map(([type]) => type);
  for (let left = countTimers(); left > 0; left--) types.push('Timeout');
  for (let left = countImmediates(); left > 0; left--) types.push('Immediate');
  return types;
}

/** In a worker, these hear of its descriptors, so that what it leaves open can be closed. */
export const unmanagedFds: Partial<Record<'opened' | 'closing' | 'passedOn', (fd: number) => void>> = {};
