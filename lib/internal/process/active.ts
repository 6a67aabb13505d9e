// What keeps the loop alive, for process.getActiveResourcesInfo() and its older relatives.

import { countImmediates } from '../loop/immediates.ts';
import { countTimers } from '../loop/timers.ts';

/** A resource's type as Node names it, and the object that the script knows. */
type Active = [type: string, owner: object];

/** A module that has handles or requests adds a function that lists the referenced ones. */
export const activeLists = { handles: [] as (() => Iterable<Active>)[], requests: [] as (() => Iterable<Active>)[] };

const gather = (kind: keyof typeof activeLists) => activeLists[kind].flatMap((list) => [...list()]);

export function activeOwners(kind: keyof typeof activeLists): object[] {
  return gather(kind).map(([, owner]) => owner);
}

export function activeTypes(): string[] {
  return [...gather('requests'), ...gather('handles')]
    .map(([type]) => type)
    .concat(Array(countTimers()).fill('Timeout'), Array(countImmediates()).fill('Immediate'));
}

/** In a worker, these hear of its descriptors, so that what it leaves open can be closed. */
export const unmanagedFds: Partial<Record<'opened' | 'closing' | 'passedOn', (fd: number) => void>> = {};
