// Readables that are fed by something else: an iterable, or a stream of Node's first versions.

import { Buffer } from '../buffer/buffer.ts';
import { invalidArgType } from '../errors/common.ts';
import { nextTick } from '../loop/ticks.ts';
import { destroy } from './abort.ts';
import { joinErrors, nullValues } from './errors.ts';
import { fail } from './lifecycle.ts';
import { isThenable } from './probes.ts';
import { Readable } from './readable.ts';
import type { AnyStream, DuplexOptions, Loose } from './types.ts';

type AnyIterator = Iterator<unknown> | AsyncIterator<unknown>;

export function readableFrom<Kind extends Readable = Readable>(
  iterable: unknown,
  options?: DuplexOptions,
  Kind: new (options: DuplexOptions) => Kind = Readable as never,
): Kind {
  if (typeof iterable === 'string' || iterable instanceof Buffer) {
    const read = function (this: Readable) {
      this.push(iterable);
      this.push(null);
    };
    return new Kind({ objectMode: true, ...options, read });
  }
  const source = (iterable ?? {}) as Partial<Iterable<unknown> & AsyncIterable<unknown>>;
  const isAsync = Boolean(source[Symbol.asyncIterator]);
  const iterator = isAsync ? source[Symbol.asyncIterator]!() : source[Symbol.iterator]?.();
  if (!iterator) throw invalidArgType('iterable', ['Iterable'], iterable);

  const stream = new Kind({ objectMode: true, highWaterMark: 1, ...options });
  stream._read = createPump(stream, iterator, isAsync);
  stream._destroy = (error, callback) => {
    closeIterator(iterator, error).then(
      () => nextTick(callback, error),
      (closeError) => nextTick(callback, joinErrors(closeError, error) as Error),
    );
  };
  return stream;
}

/** A `_read` that pushes until the stream is full, and waits only where there is a promise. */
function createPump(stream: Readable, iterator: AnyIterator, isAsync: boolean): () => void {
  let isPumping = false;
  const abandon = (error: unknown) => void stream.destroy(error);

  /** Like `takeStep`, returns whether to go on at once. */
  function takeValue(value: unknown): boolean {
    if (value !== null && stream.push(value)) return true;
    isPumping = false;
    if (value === null) throw nullValues();
    return false;
  }
  function takeStep({ value, done }: IteratorResult<unknown>): boolean {
    if (done) stream.push(null);
    else if (isAsync || !isThenable(value)) return takeValue(value);
    else Promise.resolve(value).then(afterValue, abandon);
    return false;
  }
  function pump(): void {
    if (isAsync) Promise.resolve(iterator.next()).then(afterStep, abandon);
    else while (takeStep(iterator.next() as IteratorResult<unknown>));
  }
  const continuing =
    <Input>(take: (input: Input) => boolean) =>
    (input: Input) => {
      try {
        if (take(input)) pump();
      } catch (error) {
        abandon(error);
      }
    };
  const afterValue = continuing(takeValue);
  const afterStep = continuing(takeStep);
  const start = continuing<void>(() => (isPumping = true));
  return () => {
    if (!isPumping) start();
  };
}

async function closeIterator(iterator: AnyIterator, error: unknown): Promise<void> {
  if (error != null && typeof iterator.throw === 'function') {
    const step = await iterator.throw(error);
    await step.value;
    if (step.done) return;
  }
  if (typeof iterator.return === 'function') await (await iterator.return()).value;
}

export function feedFromLegacy(stream: Readable, source: AnyStream): void {
  let isPaused = false;
  source.on('data', (chunk) => {
    if (stream.push(chunk) || !source.pause) return;
    isPaused = true;
    source.pause();
  });
  source.on('end', () => stream.push(null));
  source.on('error', (error) => fail(stream, error));
  for (const name of ['close', 'destroy']) source.on(name, () => stream.destroy());
  stream._read = () => {
    if (!isPaused || !source.resume) return;
    isPaused = false;
    source.resume();
  };
  const methods = stream as AnyStream as Loose;
  for (const [name, member] of Object.entries(source)) {
    if (typeof member === 'function' && methods[name] === undefined) methods[name] = member.bind(source);
  }
}

export function wrapInReadable(source: AnyStream, options?: DuplexOptions): Readable {
  const { readableObjectMode, objectMode } = source as DuplexOptions;
  return new Readable({
    objectMode: readableObjectMode ?? objectMode ?? true,
    ...options,
    destroy(error, callback) {
      destroy(source, error);
      callback(error);
    },
  }).wrap(source);
}
