// Duplex.from: a Duplex for nearly anything that gives or takes data.

import defer * as aborts from '../../whatwg/abort.ts';
import defer * as blobs from '../../whatwg/blob.ts';
import { abortedBy, invalidArgType, invalidReturnValue } from '../errors/common.ts';
import { nextTick } from '../loop/ticks.ts';
import { ignore } from '../values.ts';
import { destroy } from './abort.ts';
import { Bridge, modesOf } from './bridge.ts';
import { Duplex } from './duplex.ts';
import { finished } from './finished.ts';
import { readableFrom, wrapInReadable } from './from.ts';
import * as probes from './probes.ts';
import type { AnyStream, Callback, DuplexOptions } from './types.ts';
import defer * as web from './web-adapters.ts';

const KINDS = [
  'function',
  'Blob',
  'ReadableStream',
  'WritableStream',
  'Stream',
  'Iterable',
  'AsyncIterable',
  'Promise',
  '{ readable, writable } pair',
];

function isDuplex(value: unknown): value is Duplex {
  const stream = value as AnyStream | undefined;
  return (
    Boolean(stream?._readableState) && [stream!.pipe, stream!.on, stream!.write].every((it) => typeof it === 'function')
  );
}

export function toDuplex(body: unknown, name: string): Duplex {
  if (isDuplex(body)) return body;
  if (probes.hasReadingSide(body)) return join(body, undefined);
  if (probes.hasWritingSide(body)) return join(undefined, body);
  if (probes.isNodeStream(body)) return join(undefined, undefined);
  if (probes.isWebReadable(body)) return join(web.readableFromWeb(body), undefined);
  if (probes.isWebWritable(body)) return join(undefined, web.writableFromWeb(body));
  if (typeof body === 'function') return fromFunction(body, name);
  if (probes.isIterable(body)) return readableFrom(body, { objectMode: true, writable: false }, Duplex);
  if (probes.isThenable(body)) return fromPromise(body);

  const { readable, writable } = (body ?? {}) as Record<string, unknown>;
  if (probes.isWebReadable(readable) && probes.isWebWritable(writable)) return web.duplexFromWeb(body);
  if (typeof readable === 'object' || typeof writable === 'object') {
    const source = !readable || probes.hasReadingSide(readable) ? readable : toDuplex(readable, name);
    const sink = !writable || probes.hasWritingSide(writable) ? writable : toDuplex(writable, name);
    return join(source as AnyStream | undefined, sink as AnyStream | undefined);
  }
  if (body instanceof blobs.Blob) return fromPromise(body.arrayBuffer());
  throw invalidArgType(name, KINDS, body);
}

function join(given: AnyStream | undefined, writable: AnyStream | undefined): Duplex {
  const readable = given && typeof given.read !== 'function' ? wrapInReadable(given) : given;
  const source = readable && probes.isReadable(readable) ? readable : undefined;
  const sink = writable && probes.isWritable(writable) ? writable : undefined;
  const tearDown = (error: unknown) => [writable, readable].forEach((stream) => destroy(stream, error));
  const bridge = new Bridge(sink, source, modesOf(writable, readable), tearDown);
  const onDone: Callback = (error) => {
    if (error) tearDown(error);
    Bridge.settle(bridge, error);
  };
  if (sink) {
    finished(sink, onDone);
    sink.on('finish', () => Bridge.sinkDone(bridge));
  }
  if (source) finished(source, onDone);
  if (!sink && !source) Bridge.settle(bridge, undefined);
  return bridge;
}

function fromPromise(promise: PromiseLike<unknown>): Duplex {
  const stream = new Duplex({ objectMode: true, writable: false, read: ignore });
  const onValue = (value: unknown) => {
    if (value != null) stream.push(value);
    stream.push(null);
  };
  promise.then(onValue, (error) => destroy(stream, error));
  return stream;
}

/** Hands writes, one at a time, to a function that iterates over them. */
class Inbox {
  readonly controller = new aborts.AbortController();
  #letter = Promise.withResolvers<{ callback: Callback; chunk?: unknown; isEnd?: boolean }>();

  async *chunks(): AsyncGenerator<unknown> {
    const { signal } = this.controller;
    for (;;) {
      const { callback, chunk, isEnd } = await this.#letter.promise;
      nextTick(callback);
      if (signal.aborted) throw abortedBy(signal);
      if (isEnd) return;
      this.#letter = Promise.withResolvers();
      yield chunk;
    }
  }

  asOptions(): Required<Pick<DuplexOptions, 'objectMode' | 'write' | 'final'>> {
    return {
      objectMode: true,
      write: (chunk, _encoding, callback) => this.#letter.resolve({ chunk, callback }),
      final: (callback) => this.#letter.resolve({ isEnd: true, callback }),
    };
  }

  abort(reason: unknown): void {
    this.controller.abort(reason ?? undefined);
    this.#letter.resolve({ callback: ignore });
  }
}

function fromFunction(body: Function, name: string): Duplex {
  const inbox = new Inbox();
  const options = inbox.asOptions();
  const result: unknown = body(inbox.chunks(), { signal: inbox.controller.signal });
  if (isDuplex(result)) return result;

  let stream: Duplex;
  if (probes.isIterable(result)) {
    stream = readableFrom(result, options, Duplex);
  } else if (probes.isThenable(result)) {
    const outcome = Promise.resolve(result).then(
      (value) => value != null && invalidReturnValue('nully', 'body', value),
      (error) => destroy(stream, error),
    );
    const final = (callback: Callback) => {
      options.final(() => void outcome.then((error) => nextTick(callback, error || undefined)));
    };
    stream = new Duplex({ ...options, readable: false, final });
  } else {
    throw invalidReturnValue('Iterable, AsyncIterable or AsyncFunction', name, result);
  }
  // The function may be waiting for input, and could not be closed until it gets some.
  const close = stream._destroy;
  stream._destroy = (error, callback) => {
    inbox.abort(error);
    close.call(stream, error, callback);
  };
  return stream;
}
