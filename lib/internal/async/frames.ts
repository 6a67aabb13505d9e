// Stores in the async context, each found by its owner.

import { type AsyncContext, type Frame, getContext, setContext } from '../loop/context.ts';

export function findFrame(owner: object, context = getContext()): Frame | undefined {
  while (context !== undefined && context.owner !== owner) context = context.outer;
  return context;
}

export function without(owner: object, context: AsyncContext): AsyncContext {
  const found = context && findFrame(owner, context);
  if (found === undefined) return context;
  let rest = found.outer;
  for (let frame = context!; frame !== found; frame = frame.outer!) {
    rest = { owner: frame.owner, store: frame.store, outer: rest };
  }
  return rest;
}

export function enterStore(owner: object, store: unknown): void {
  setContext({ owner, store, outer: without(owner, getContext()) });
}
