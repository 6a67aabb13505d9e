// What the web streams' classes share: lazy promises, measured queues and their outward look.

import { invalidArgType, invalidArgValueRange } from '../../internal/errors/common.ts';
import { Fifo } from '../../internal/fifo.ts';
import { validateFunction } from '../../internal/validators.ts';
import { ignore } from '../../internal/values.ts';

export const RESOLVED: Promise<void> = Promise.resolve();

/** Reacts to what a script's callback returned, always in a later microtask. */
export function whenSettled(result: unknown, onDone: () => void, onFailed: (error: unknown) => void): void {
  if (result === undefined) void RESOLVED.then(onDone);
  else Promise.resolve(result).then(onDone, onFailed);
}

/** Calls `action`, with a throw turned into a rejection. */
export function attempt<Subject, Value>(
  action: (this: Subject, value: Value) => unknown,
  subject: Subject,
  value: Value,
): unknown {
  try {
    return action.call(subject, value);
  } catch (error) {
    return Promise.reject(error);
  }
}

/** A promise that is made only if someone asks for it, and whose rejection needs no handler. */
export class Outcome {
  state: 'pending' | 'fulfilled' | 'rejected' = 'pending';
  reason: unknown;
  /** Runs in a microtask, each time that this settles. */
  watcher: (() => void) | undefined;
  private resolvers: PromiseWithResolvers<void> | undefined;

  get promise(): Promise<void> {
    if (this.resolvers) return this.resolvers.promise;
    const { promise } = (this.resolvers = Promise.withResolvers());
    promise.catch(ignore);
    this.notifyPromise();
    return promise;
  }

  resolve(): void {
    if (this.state === 'pending') this.settle('fulfilled');
  }

  /** One that has already settled starts afresh, with a new promise. */
  reject(reason: unknown): void {
    this.renew();
    this.reason = reason;
    this.settle('rejected');
  }

  renew(): void {
    if (this.state === 'pending') return;
    this.state = 'pending';
    this.resolvers = undefined;
  }

  private settle(state: 'fulfilled' | 'rejected'): void {
    this.state = state;
    if (this.resolvers) this.notifyPromise();
    if (this.watcher) void RESOLVED.then(this.watcher);
  }

  private notifyPromise(): void {
    if (this.state === 'fulfilled') this.resolvers!.resolve();
    else if (this.state === 'rejected') this.resolvers!.reject(this.reason);
  }
}

export interface Strategy {
  highWaterMark: number;
  /** Without it, each chunk counts as one. */
  size?: (chunk: unknown) => unknown;
}

export function asDictionary(value: unknown, name: string, allowsNull = true): Record<string, unknown> {
  if (value === undefined || (value === null && allowsNull)) return {};
  if (Object(value) !== value) throw invalidArgType(name, 'Object', value);
  return value as Record<string, unknown>;
}

function optionalFunction(value: unknown, name: string): ((...values: unknown[]) => unknown) | undefined {
  if (value !== undefined) validateFunction(value, name);
  return value as (() => unknown) | undefined;
}

/** A script's optional callback, bound to the object that holds it. */
export function methodOf(holder: Record<string, unknown>, name: string, holderName: string) {
  return optionalFunction(holder[name], `${holderName}.${name}`)?.bind(holder);
}

export function readStrategy(given: unknown, defaultMark: number, name = 'strategy'): Strategy {
  const { highWaterMark: mark, size } = asDictionary(given, name);
  const highWaterMark = mark === undefined ? defaultMark : +(mark as number);
  if (!(highWaterMark >= 0)) throw invalidArgValueRange('strategy.highWaterMark', mark);
  return { highWaterMark, size: optionalFunction(size, 'strategy.size') };
}

export class MeasuredQueue {
  total = 0;
  readonly chunks = new Fifo<unknown>();
  private readonly sizes: Fifo<number> | undefined;

  constructor(strategy: Strategy) {
    this.sizes = strategy.size && new Fifo();
  }

  push(chunk: unknown, measured: unknown): void {
    const size = +(measured as number);
    if (!(size >= 0 && size < Infinity)) throw invalidArgValueRange('size', size);
    this.chunks.push(chunk);
    this.sizes?.push(size);
    this.total += size;
  }

  shift(): unknown {
    // Rounding can take the sum below zero.
    this.total = Math.max(0, this.total - (this.sizes ? this.sizes.shift() : 1));
    return this.chunks.shift();
  }

  clear(): void {
    this.total = 0;
    this.chunks.clear();
    this.sizes?.clear();
  }
}
