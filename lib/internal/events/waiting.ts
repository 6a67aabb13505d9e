// `events.once` and `events.on`: events as a promise and as an async iterator.

import { abortedBy, invalidArgType } from '../errors/common.ts';
import { Fifo } from '../fifo.ts';
import { validateAbortSignal, validateInteger, validateObject } from '../validators.ts';
import { asyncIteratorPrototype } from '../values.ts';
import { addAbortListener, kUnstoppable, type SignalLike } from './abort.ts';
import type { EventEmitter, EventName, Listener } from './emitter.ts';

type Source = (EventEmitter | SignalLike) & { pause?(): unknown; resume?(): unknown };

/** An option of `on`: yield each event's first value, not the array of them. */
const kFirstValue = Symbol.for('nodejs.kFirstEventParam');

const isEmitter = (source: Source): source is EventEmitter => typeof (source as EventEmitter)?.on === 'function';

interface Subscription {
  source: Source;
  name: EventName;
  listener: Listener;
  next: Subscription | undefined;
}

/** The listeners of one wait, on an emitter or an EventTarget, removed together. */
class Subscriptions {
  /** A list, in the order of adding; a wait has two or three. */
  #first: Subscription | undefined;
  #last: Subscription | undefined;
  #onAbort: Disposable | undefined;

  add(source: Source, name: EventName, listener: Listener, justOnce = false): void {
    if (isEmitter(source)) {
      if (justOnce) source.once(name, listener);
      else source.on(name, listener);
    } else if (typeof source?.addEventListener === 'function') {
      source.addEventListener(name as string, listener, { once: justOnce, [kUnstoppable]: justOnce });
    } else {
      throw invalidArgType('emitter', 'EventEmitter', source);
    }
    const added = { source, name, listener, next: undefined };
    if (this.#last === undefined) this.#first = added;
    else this.#last.next = added;
    this.#last = added;
  }

  onFailure(source: Source, name: EventName, signal: SignalLike | undefined, fail: (error: unknown) => void): void {
    if (name !== 'error' && isEmitter(source)) this.add(source, 'error', fail);
    if (signal) this.#failOnAbort(signal, fail);
  }

  #failOnAbort(signal: SignalLike, fail: (error: unknown) => void): void {
    this.#onAbort = addAbortListener(signal, () => fail(abortedBy(signal)));
  }

  cancel(): void {
    const first = this.#first;
    const onAbort = this.#onAbort;
    this.#first = this.#last = this.#onAbort = undefined;
    for (let each = first; each !== undefined; each = each.next) {
      const { source, name, listener } = each;
      if (isEmitter(source)) source.removeListener(name, listener);
      else source.removeEventListener(name as string, listener);
    }
    onAbort?.[Symbol.dispose]();
  }
}

function checkedSignal(options: { signal?: SignalLike }): SignalLike | undefined {
  validateObject(options, 'options');
  const { signal } = options;
  validateAbortSignal(signal, 'options.signal');
  if (signal?.aborted) throw abortedBy(signal);
  return signal;
}

export async function once(source: Source, name: EventName, options: { signal?: SignalLike } = {}): Promise<unknown[]> {
  const signal = checkedSignal(options);
  return new Promise((resolve, reject) => {
    const subscriptions = new Subscriptions();
    const arrive = (...values: unknown[]) => {
      subscriptions.cancel();
      resolve(values);
    };
    subscriptions.add(source, name, arrive, true);
    subscriptions.onFailure(source, name, signal, (error) => {
      subscriptions.cancel();
      reject(error);
    });
  });
}

export interface IterationOptions {
  signal?: SignalLike;
  close?: EventName[];
  highWaterMark?: number;
  lowWaterMark?: number;
  highWatermark?: number;
  lowWatermark?: number;
  [kFirstValue]?: boolean;
}

export function on(source: Source, name: EventName, options: IterationOptions = {}): AsyncIterableIterator<unknown> {
  const signal = checkedSignal(options);
  const high = options.highWaterMark ?? options.highWatermark ?? Number.MAX_SAFE_INTEGER;
  const low = options.lowWaterMark ?? options.lowWatermark ?? 1;
  validateInteger(high, 'options.highWaterMark', 1);
  validateInteger(low, 'options.lowWaterMark', 1);

  const backlog = new Fifo<unknown>();
  const readers = new Fifo<PromiseWithResolvers<IteratorResult<unknown>>>();
  const subscriptions = new Subscriptions();
  let state: 'flowing' | 'paused' | 'ended' = 'flowing';
  let failure: { error: unknown } | undefined;

  function receive(value: unknown): void {
    if (readers.size > 0) return readers.shift().resolve({ value, done: false });
    backlog.push(value);
    if (state !== 'flowing' || backlog.size <= high) return;
    state = 'paused';
    source.pause!();
  }

  function end(): Promise<IteratorResult<unknown>> {
    state = 'ended';
    subscriptions.cancel();
    const last = { value: undefined, done: true } as const;
    while (readers.size > 0) readers.shift().resolve(last);
    return Promise.resolve(last);
  }

  function fail(error: unknown): void {
    if (readers.size > 0) readers.shift().reject(error);
    else failure = { error };
    void end();
  }

  subscriptions.add(source, name, options[kFirstValue] ? receive : (...values: unknown[]) => receive(values));
  subscriptions.onFailure(source, name, signal, fail);
  for (const closing of options.close ?? []) subscriptions.add(source, closing, end);

  const iterator = {
    next(): Promise<IteratorResult<unknown>> {
      if (backlog.size > 0) {
        const value = backlog.shift();
        if (state === 'paused' && backlog.size < low) {
          state = 'flowing';
          source.resume!();
        }
        return Promise.resolve({ value, done: false });
      }
      if (failure) {
        const { error } = failure;
        failure = undefined;
        return Promise.reject(error);
      }
      if (state === 'ended') return end();
      const reader = Promise.withResolvers<IteratorResult<unknown>>();
      readers.push(reader);
      return reader.promise;
    },
    return: () => end(),
    throw(error: unknown): void {
      if (!(error instanceof Error)) throw invalidArgType('EventEmitter.AsyncIterator', 'Error', error);
      fail(error);
    },
    [Symbol.for('nodejs.watermarkData')]: {
      high,
      low,
      get size() {
        return backlog.size;
      },
      get isPaused() {
        return state === 'paused';
      },
    },
  };
  return Object.setPrototypeOf(iterator, asyncIteratorPrototype);
}
