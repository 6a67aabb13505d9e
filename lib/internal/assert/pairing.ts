// Pairing the members of two sets or maps that are alike but not the same objects.

import { isDate } from '../util/types.ts';
import { isObjectOrFunction } from '../values.ts';

type Matches = (spare: unknown, wanted: unknown) => boolean;

/** Up to this many, a search is faster than sorting them into groups. */
const FEW = 8;

const mix = (hash: number, part: number) => (Math.imul(hash, 31) + part) | 0;

function hashOf(text: string): number {
  let hash = text.length;
  // Long texts that differ mostly do so near their end.
  for (let at = Math.max(0, text.length - 64); at < text.length; at++) hash = mix(hash, text.charCodeAt(at));
  return hash;
}

/** The same for values that are strictly equal, and cheap whatever they refer to. */
function sketch(value: unknown, depth = 0): number {
  if (!isObjectOrFunction(value)) return typeof value === 'symbol' ? 0 : hashOf(`${value}`);
  if (isDate(value)) return hashOf(`${Date.prototype.getTime.call(value)}`);
  let hash = 0;
  if (depth > 1 || ArrayBuffer.isView(value)) return hash;
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length && index < FEW; index++) hash = mix(hash, sketch(value[index], depth + 1));
    return hash;
  }
  // A sum, since the keys may come in any order.
  for (const key of Object.keys(value)) {
    hash = (hash + Math.imul(hashOf(key) | 1, sketch((value as Record<string, unknown>)[key], 2))) | 0;
  }
  return hash;
}

/** Whether each wanted member matches a spare one of its own. */
export function pairBySearch(spare: unknown[], wanted: unknown[], matches: Matches): boolean {
  // Those that are paired gather at the start, so members in the same order cost one comparison each.
  return wanted.every((member, paired) => {
    let at = paired;
    while (at < spare.length && !matches(spare[at], member)) at++;
    spare.copyWithin(paired + 1, paired, at);
    return at < spare.length;
  });
}

/** The same where `matches` is strict equality, without searching them all for each. */
export function pairStrictly(spare: unknown[], wanted: unknown[], matches: Matches): boolean {
  // Members mostly come in the same order, or the opposite one.
  let start = 0;
  let end = spare.length;
  let paired = 0;
  for (let isFromEnd = false, misses = 0; paired < wanted.length && start < end && misses < 2;) {
    if (matches(spare[isFromEnd ? end - 1 : start], wanted[paired])) {
      if (isFromEnd) end--;
      else start++;
      paired++;
      misses = 0;
    } else {
      isFromEnd = !isFromEnd;
      misses++;
    }
  }
  if (wanted.length - paired <= FEW) return pairBySearch(spare.slice(start, end), wanted.slice(paired), matches);
  const group = (members: unknown[]) => Map.groupBy(members, (member) => sketch(member));
  const spares = group(spare.slice(start, end));
  return group(wanted.slice(paired))
    .entries()
    .every(([key, members]) => pairBySearch(spares.get(key) ?? [], members, matches));
}
