// map, filter, reduce and the like. Each takes the stream first; Readable passes `this`.

import defer * as aborts from '../../whatwg/abort.ts';
import { defineError } from '../errors/coded.ts';
import { abortedBy, outOfRange } from '../errors/common.ts';
import { Fifo } from '../fifo.ts';
import { validateAbortSignal, validateFunction, validateInteger, validateObject } from '../validators.ts';
import { ignore } from '../values.ts';
import { finishedPromise, onAbort } from './finished.ts';
import { readableFrom } from './from.ts';
import { isThenable } from './probes.ts';
import type { Readable } from './readable.ts';
import type { SignalLike } from './types.ts';

interface Options {
  signal?: SignalLike;
  concurrency?: number;
  highWaterMark?: number;
}
type Visitor = (chunk: unknown, options: { signal: SignalLike }) => unknown;

const SKIP = Symbol('skip');
const END = Symbol('end');
const emptyReduce = defineError(TypeError, 'ERR_MISSING_ARGS', 'Reduce of an empty stream requires an initial value');

function signalOf(options: Options | null | undefined): SignalLike | undefined {
  if (options == null) return undefined;
  validateObject(options, 'options');
  if (options.signal != null) validateAbortSignal(options.signal, 'options.signal');
  return options.signal ?? undefined;
}

function stopIfAborted(signal: SignalLike | undefined): void {
  if (signal?.aborted) throw abortedBy(signal);
}

/** The results of `visit` in order, with up to `concurrency` calls under way. */
function mapped(stream: Readable, visit: Visitor, options?: Options): AsyncGenerator<unknown> {
  validateFunction(visit, 'fn');
  const signal = signalOf(options);
  const concurrency = Math.floor(options?.concurrency ?? 1);
  const backlog = Math.floor(options?.highWaterMark ?? concurrency - 1);
  validateInteger(concurrency, 'options.concurrency', 1);
  validateInteger(backlog, 'options.highWaterMark', 0);
  return mapAhead(stream, visit, concurrency, concurrency + backlog, signal);
}

async function* mapAhead(stream: Readable, visit: Visitor, concurrency: number, capacity: number, outer?: SignalLike) {
  const signal = aborts.AbortSignal.any((outer ? [outer] : []) as never);
  const visitOptions = { signal };
  const results = new Fifo<unknown>();
  let running = 0;
  let isStopped = false;
  let wakeProducer: (() => void) | undefined;
  let wakeConsumer = ignore;
  const isSaturated = () => !isStopped && (running >= concurrency || results.size >= capacity);
  const makeRoom = () => isSaturated() || wakeProducer?.();
  const onResolved = () => (running--, makeRoom());
  const onRejected = () => ((isStopped = true), onResolved());
  const deliver = (result: unknown) => {
    results.push(result);
    wakeConsumer();
  };

  async function produce(): Promise<void> {
    try {
      for await (const chunk of stream) {
        if (isStopped) return;
        stopIfAborted(signal);
        let result;
        try {
          result = visit(chunk, visitOptions);
          if (result === SKIP) continue;
        } catch (error) {
          result = Promise.reject(error);
        }
        if (isThenable(result)) {
          running++;
          (result = Promise.resolve(result)).then(onResolved, onRejected);
        }
        deliver(result);
        if (isSaturated()) await new Promise<void>((resolve) => (wakeProducer = resolve));
      }
      deliver(END);
    } catch (error) {
      const failure = Promise.reject(error);
      failure.catch(ignore);
      deliver(failure);
    }
  }

  void produce();
  try {
    for (;;) {
      if (results.size === 0) await new Promise<void>((resolve) => (wakeConsumer = resolve));
      const result = await results.first();
      if (result === END) return;
      stopIfAborted(signal);
      if (result !== SKIP) yield result;
      results.shift();
      makeRoom();
    }
  } finally {
    isStopped = true;
    makeRoom();
  }
}

function filtered(stream: Readable, test: Visitor, options?: Options, wanted = true): AsyncGenerator<unknown> {
  validateFunction(test, 'fn');
  const choose: Visitor = (chunk, visitOptions) => {
    const verdict = test(chunk, visitOptions);
    if (!isThenable(verdict)) return Boolean(verdict) === wanted ? chunk : SKIP;
    return verdict.then((passes) => (Boolean(passes) === wanted ? chunk : SKIP));
  };
  return mapped(stream, choose, options);
}

function toCount(number: unknown): number {
  const count = Number(number) || 0;
  if (count < 0) throw outOfRange('number', '>= 0', count);
  return count;
}

async function* slice(stream: Readable, skipped: number, taken: number, signal?: SignalLike): AsyncGenerator<unknown> {
  stopIfAborted(signal);
  for await (const chunk of stream) {
    stopIfAborted(signal);
    if (skipped-- > 0) continue;
    if (taken-- > 0) yield chunk;
    if (taken <= 0) return;
  }
}

async function* flatten(groups: AsyncIterable<unknown>): AsyncGenerator<unknown> {
  for await (const group of groups) yield* group as AsyncIterable<unknown>;
}

export function map(stream: Readable, visit: Visitor, options?: Options): Readable {
  return readableFrom(mapped(stream, visit, options));
}

export function flatMap(stream: Readable, visit: Visitor, options?: Options): Readable {
  return readableFrom(flatten(mapped(stream, visit, options)));
}

export function filter(stream: Readable, test: Visitor, options?: Options): Readable {
  return readableFrom(filtered(stream, test, options));
}

export function drop(stream: Readable, count: unknown, options?: Options): Readable {
  const signal = signalOf(options);
  return readableFrom(slice(stream, toCount(count), Infinity, signal));
}

export function take(stream: Readable, count: unknown, options?: Options): Readable {
  const signal = signalOf(options);
  return readableFrom(slice(stream, 0, toCount(count), signal));
}

export async function find(stream: Readable, test: Visitor, options?: Options): Promise<unknown> {
  for await (const chunk of filtered(stream, test, options)) return chunk;
  return undefined;
}

export async function some(stream: Readable, test: Visitor, options?: Options): Promise<boolean> {
  for await (const _ of filtered(stream, test, options)) return true;
  return false;
}

export async function every(stream: Readable, test: Visitor, options?: Options): Promise<boolean> {
  for await (const _ of filtered(stream, test, options, false)) return false;
  return true;
}

export async function forEach(stream: Readable, visit: Visitor, options?: Options): Promise<void> {
  validateFunction(visit, 'fn');
  const discard: Visitor = (chunk, visitOptions) => {
    const result = visit(chunk, visitOptions);
    return isThenable(result) ? result.then(() => SKIP) : SKIP;
  };
  await mapped(stream, discard, options).next();
}

export async function toArray(stream: Readable, options?: Options): Promise<unknown[]> {
  const signal = signalOf(options);
  const chunks = [];
  for await (const chunk of stream) {
    stopIfAborted(signal);
    chunks.push(chunk);
  }
  return chunks;
}

export async function reduce(
  stream: Readable,
  reducer: (total: unknown, chunk: unknown, options: { signal: SignalLike }) => unknown,
  ...rest: [initial?: unknown, options?: Options]
): Promise<unknown> {
  validateFunction(reducer, 'reducer');
  const outer = signalOf(rest[1]);
  if (outer?.aborted) {
    const error = abortedBy(outer);
    await finishedPromise(stream.on('error', ignore).destroy(error)).catch(ignore);
    throw error;
  }
  const controller = new aborts.AbortController();
  const listener = outer && onAbort(outer, () => controller.abort());
  const reducerOptions = { signal: controller.signal };
  let total = rest.length > 0 ? rest[0] : SKIP;
  try {
    for await (const chunk of stream) {
      stopIfAborted(outer);
      total = total === SKIP ? chunk : await reducer(total, chunk, reducerOptions);
    }
  } finally {
    listener?.[Symbol.dispose]();
    controller.abort();
  }
  if (total === SKIP) throw emptyReduce();
  return total;
}
