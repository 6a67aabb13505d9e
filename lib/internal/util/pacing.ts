// `util.debounce` and `util.throttle`. Each call returns a promise of the result of the run that serves it.

import type { AbortSignal } from '../../whatwg/abort.ts';
import { defineError } from '../errors/coded.ts';
import { AbortError } from '../errors/common.ts';
import { addAbortListener } from '../events/abort.ts';
import { Fifo } from '../fifo.ts';
import { clearTimeout, MAX_TIMEOUT, setTimeout, type Timeout } from '../loop/timers.ts';
import { now } from '../performance/clock.ts';
import {
  validateAbortSignal,
  validateBoolean,
  validateFunction,
  validateInteger,
  validateObject,
  validateOneOf,
} from '../validators.ts';

type Call = PromiseWithResolvers<unknown> & { values: unknown[] };

const dropped = defineError(Error, 'ERR_THROTTLED', 'The call was dropped by the throttled function');
const aborted = (cause: unknown) => new AbortError(undefined, cause === undefined ? undefined : { cause });

/** What the two have in common: the calls that wait, one timer, and the members that control them. */
class Pacer {
  readonly waiting = new Fifo<Call>();
  readonly paced: (...values: unknown[]) => Promise<unknown>;
  readonly #original: Function;
  #timer: Timeout | undefined;
  #isReferenced = true;

  constructor(original: Function, signal: AbortSignal | undefined, take: (call: Call) => void) {
    validateAbortSignal(signal, 'options.signal');
    if (signal?.aborted) throw aborted(signal.reason);
    if (signal) addAbortListener(signal, () => this.#cancel(signal.reason));
    this.#original = original;
    const paced = (...values: unknown[]) => {
      const call = { ...Promise.withResolvers(), values };
      if (signal?.aborted) call.reject(aborted(signal.reason));
      else take(call);
      return call.promise;
    };
    this.paced = Object.assign(paced, {
      cancel: (reason?: unknown) => this.#cancel(reason),
      ref: () => this.#hold(true),
      unref: () => this.#hold(false),
    });
    Object.defineProperties(paced, {
      name: { value: original.name },
      length: { value: original.length },
      pending: { get: () => this.waiting.last()?.promise ?? null },
      pendingCount: { get: () => this.waiting.size },
    });
  }

  get isTiming(): boolean {
    return this.#timer !== undefined;
  }

  stopTimer(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  startTimer(delay: number, onTime: () => void): void {
    this.stopTimer();
    this.#timer = setTimeout(() => {
      this.#timer = undefined;
      onTime();
    }, delay);
    this.#hold(this.#isReferenced);
  }

  /** Runs the function once, with the arguments of the last call, for all of them. */
  serve(calls: Call[]): Promise<unknown> {
    const result = Promise.try(() => Reflect.apply(this.#original, this.paced, calls.at(-1)!.values));
    for (const call of calls) result.then(call.resolve, call.reject);
    return result;
  }

  #hold(isReferenced: boolean): Function {
    this.#isReferenced = isReferenced;
    this.#timer?.[isReferenced ? 'ref' : 'unref']();
    return this.paced;
  }

  #cancel(reason: unknown): void {
    this.stopTimer();
    for (const call of this.waiting.takeAll()) call.reject(aborted(reason));
  }
}

interface DebounceOptions {
  leading?: unknown;
  rejectOnCancel?: unknown;
  signal?: AbortSignal;
}

export function debounce(fn: unknown, wait: unknown, options: DebounceOptions = {}): Function {
  validateFunction(fn, 'fn');
  validateInteger(wait, 'wait', 0, MAX_TIMEOUT);
  validateObject(options, 'options');
  const { leading = false, rejectOnCancel = false } = options;
  validateBoolean(leading, 'options.leading');
  validateBoolean(rejectOnCancel, 'options.rejectOnCancel');
  const pacer: Pacer = new Pacer(fn, options.signal, (call) => {
    const leads = leading && !pacer.isTiming;
    pacer.startTimer(wait, flush);
    if (leads) return void pacer.serve([call]);
    if (rejectOnCancel && pacer.waiting.size > 0)
      pacer.waiting.shift().reject(new AbortError('The debounced call was superseded'));
    pacer.waiting.push(call);
  });
  function flush(): Promise<unknown> | undefined {
    const calls = pacer.waiting.takeAll();
    pacer.stopTimer();
    return calls.length > 0 ? pacer.serve(calls) : undefined;
  }
  return Object.assign(pacer.paced, { flush });
}

interface ThrottleOptions {
  concurrency?: number;
  maxPending?: number;
  overflow?: unknown;
  signal?: AbortSignal;
  /** Count the calls of the last `interval` at every moment, not those of fixed periods. */
  strict?: unknown;
}

export function throttle(fn: unknown, limit: unknown, interval: unknown, options: ThrottleOptions = {}): Function {
  validateFunction(fn, 'fn');
  validateInteger(limit, 'limit', 1);
  validateInteger(interval, 'interval', 0, MAX_TIMEOUT);
  validateObject(options, 'options');
  const { concurrency = Infinity, maxPending = Infinity, overflow = 'queue', strict = false } = options;
  if (concurrency !== Infinity) validateInteger(concurrency, 'options.concurrency', 1);
  if (maxPending !== Infinity) validateInteger(maxPending, 'options.maxPending', 0);
  validateOneOf(overflow, 'options.overflow', ['queue', 'drop']);
  validateBoolean(strict, 'options.strict');
  /** When each recent run stops counting against the limit. */
  const expiries = new Fifo<number>();
  let activeCount = 0;

  const hasRoom = () => {
    while (expiries.size > 0 && expiries.first() <= now()) expiries.shift();
    return expiries.size < limit && activeCount < concurrency;
  };
  const onSettled = () => {
    activeCount--;
    startWaiting();
  };
  const start = (call: Call) => {
    expiries.push(strict || expiries.size === 0 ? now() + interval : expiries.first());
    activeCount++;
    pacer.serve([call]).then(onSettled, onSettled);
  };
  function startWaiting(): void {
    while (pacer.waiting.size > 0 && hasRoom()) start(pacer.waiting.shift());
    if (pacer.waiting.size === 0) pacer.stopTimer();
    else if (activeCount < concurrency)
      pacer.startTimer(Math.max(Math.ceil(expiries.first() - now()), 1), startWaiting);
  }
  const hasImmediateCapacity = () => pacer.waiting.size === 0 && hasRoom();
  const pacer: Pacer = new Pacer(fn, options.signal, (call) => {
    if (hasImmediateCapacity()) return start(call);
    if (overflow === 'drop' || pacer.waiting.size >= maxPending) return call.reject(dropped());
    pacer.waiting.push(call);
    if (!pacer.isTiming) startWaiting();
  });
  Object.defineProperty(pacer.paced, 'activeCount', { get: () => activeCount });
  return Object.assign(pacer.paced, { hasImmediateCapacity });
}
