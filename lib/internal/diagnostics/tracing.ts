// Groups of channels that follow one operation from its start to its end.

import { invalidArgType } from '../errors/common.ts';
import { emitWarning } from '../process/warnings.ts';
import { validateFunction } from '../validators.ts';
import { Channel, Scope, type Subscriber, channel } from './channel.ts';

const BOUNDS = ['start', 'end'] as const;
const STAGES = [...BOUNDS, 'asyncStart', 'asyncEnd', 'error'] as const;

type Stage = (typeof STAGES)[number];
type Source = string | Partial<Record<Stage, Channel>>;
type Subscribers = Partial<Record<Stage, Subscriber>>;
type Body<Result> = (...values: never[]) => Result;
type Trace = { result?: unknown; error?: unknown };

function adopt(group: object, source: Source, stages: readonly Stage[]): void {
  if (typeof source !== 'string' && (typeof source !== 'object' || source === null)) {
    throw invalidArgType('nameOrChannels', ['string', 'object', 'TracingChannel'], source);
  }
  for (const stage of stages) {
    const value = typeof source === 'string' ? channel(`tracing:${source}:${stage}`) : source[stage];
    if (!(value instanceof Channel)) throw invalidArgType(`nameOrChannels.${stage}`, ['Channel'], value);
    Object.defineProperty(group, stage, { value });
  }
}

function subscribeTo(group: Partial<Record<Stage, Channel>>, subscribers: Subscribers): void {
  for (const stage of STAGES) if (subscribers[stage]) group[stage]?.subscribe(subscribers[stage]);
}

function unsubscribeFrom(group: Partial<Record<Stage, Channel>>, subscribers: Subscribers): boolean {
  const outcomes = STAGES.map((stage) => subscribers[stage] && group[stage]?.unsubscribe(subscribers[stage]));
  return !outcomes.includes(false);
}

function close(closing: Channel, trace: unknown, stores: Scope): void {
  closing.publish(trace);
  stores[Symbol.dispose]();
}

function between<Result>(opening: Channel, closing: Channel, trace: unknown, body: () => Result): Result {
  const stores = opening.withStoreScope(trace);
  try {
    return body();
  } finally {
    close(closing, trace, stores);
  }
}

export class BoundedChannel {
  declare readonly start: Channel;
  declare readonly end: Channel;

  constructor(source: Source) {
    adopt(this, source, BOUNDS);
  }

  get hasSubscribers(): boolean {
    return this.start.hasSubscribers || this.end.hasSubscribers;
  }

  subscribe(subscribers: Subscribers): void {
    subscribeTo(this, subscribers);
  }

  unsubscribe(subscribers: Subscribers): boolean {
    return unsubscribeFrom(this, subscribers);
  }

  withScope(trace: object = {}): Scope {
    if (!this.hasSubscribers) return new Scope([]);
    const stores = this.start.withStoreScope(trace);
    return new Scope([() => close(this.end, trace, stores)]);
  }

  run<Result>(trace: object | undefined, body: Body<Result>, receiver?: unknown, ...values: unknown[]): Result {
    const call = () => Reflect.apply(body, receiver, values);
    return this.hasSubscribers ? between(this.start, this.end, trace ?? {}, call) : call();
  }
}

export class TracingChannel {
  declare readonly start: Channel;
  declare readonly end: Channel;
  declare readonly asyncStart: Channel;
  declare readonly asyncEnd: Channel;
  declare readonly error: Channel;

  constructor(source: Source) {
    adopt(this, source, STAGES);
  }

  get hasSubscribers(): boolean {
    const { start, end, asyncStart, asyncEnd, error } = this;
    return (
      start.hasSubscribers ||
      end.hasSubscribers ||
      asyncStart.hasSubscribers ||
      asyncEnd.hasSubscribers ||
      error.hasSubscribers
    );
  }

  subscribe(subscribers: Subscribers): void {
    subscribeTo(this, subscribers);
  }

  unsubscribe(subscribers: Subscribers): boolean {
    return unsubscribeFrom(this, subscribers);
  }

  // Each closure is in a method of its own, so that a call that nobody hears allocates nothing.
  traceSync<Result>(body: Body<Result>, trace: object = {}, receiver?: unknown, ...values: unknown[]): Result {
    if (!this.hasSubscribers) return Reflect.apply(body, receiver, values);
    return this.#aroundCall(body, trace, receiver, values);
  }

  #aroundCall<Result>(body: Body<Result>, trace: object, receiver: unknown, values: unknown[]): Result {
    return this.#begin(trace, () => ((trace as Trace).result = Reflect.apply(body, receiver, values)));
  }

  tracePromise<Result>(body: Body<Result>, trace: object = {}, receiver?: unknown, ...values: unknown[]): Result {
    if (!this.hasSubscribers) return Reflect.apply(body, receiver, values);
    return this.#aroundPromise(body, trace, receiver, values);
  }

  #aroundPromise<Result>(body: Body<Result>, trace: object, receiver: unknown, values: unknown[]): Result {
    const announceSettled = () => (this.asyncStart.publish(trace), this.asyncEnd.publish(trace));
    const settled = (result: unknown) => {
      (trace as Trace).result = result;
      announceSettled();
      return result;
    };
    const failed = (error: unknown) => {
      this.#fail(trace, error);
      announceSettled();
      throw error;
    };
    return this.#begin(trace, () => {
      const outcome = Reflect.apply(body, receiver, values);
      if (typeof outcome?.then === 'function') return outcome.then(settled, failed);
      emitWarning(
        `tracePromise was called with the function '${body.name || '<anonymous>'}', which returned a non-thenable.`,
      );
      return ((trace as Trace).result = outcome);
    });
  }

  traceCallback<Result>(
    body: Body<Result>,
    position = -1,
    trace: object = {},
    receiver?: unknown,
    ...values: unknown[]
  ): Result {
    if (!this.hasSubscribers) return Reflect.apply(body, receiver, values);
    return this.#aroundCallback(body, position, trace, receiver, values);
  }

  #aroundCallback<Result>(
    body: Body<Result>,
    position: number,
    trace: object,
    receiver: unknown,
    values: unknown[],
  ): Result {
    const callback = values.at(position);
    validateFunction(callback, 'callback');
    const group = this;
    values.splice(position, 1, function (this: unknown, ...outcome: unknown[]) {
      if (outcome[0]) group.#fail(trace, outcome[0]);
      else (trace as Trace).result = outcome[1];
      return between(group.asyncStart, group.asyncEnd, trace, () => Reflect.apply(callback, this, outcome));
    });
    return this.#begin(trace, () => Reflect.apply(body, receiver, values));
  }

  #begin<Result>(trace: Trace, body: () => Result): Result {
    const stores = this.start.withStoreScope(trace);
    try {
      return body();
    } catch (error) {
      this.#fail(trace, error);
      throw error;
    } finally {
      close(this.end, trace, stores);
    }
  }

  #fail(trace: Trace, error: unknown): void {
    trace.error = error;
    this.error.publish(trace);
  }
}

export function tracingChannel(source: Source): TracingChannel {
  return new TracingChannel(source);
}

export function boundedChannel(source: Source): BoundedChannel {
  return new BoundedChannel(source);
}
