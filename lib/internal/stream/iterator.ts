// `for await` over a stream. A chunk that is at hand costs one resolved promise.

import { Fifo } from '../fifo.ts';
import { asyncIteratorPrototype } from '../values.ts';
import { destroy } from './abort.ts';
import { joinErrors } from './errors.ts';
import { finished } from './finished.ts';
import defer * as sources from './from.ts';
import { isThenable } from './probes.ts';
import type { AnyStream } from './types.ts';

type Step = IteratorResult<unknown>;

/** A call of `next`, `return` or `throw` that waits for its turn or for a chunk. */
interface Request extends PromiseWithResolvers<Step> {
  exit?: { value: unknown; isError: boolean };
}

class StreamIterator implements AsyncIterableIterator<unknown> {
  declare [Symbol.asyncIterator]: () => this;
  readonly stream: AnyStream;
  readonly #destroysOnReturn: boolean;
  readonly #requests = new Fifo<Request>();
  #unlisten: (() => void) | undefined;
  /** `undefined` while the stream lives, then its error or `null`. */
  #outcome: unknown;
  #isDone = false;
  /** A wake-up is on its way, or a chunk that is a promise is being awaited. */
  #isBusy = false;

  constructor(stream: AnyStream, destroysOnReturn: boolean) {
    this.stream = stream;
    this.#destroysOnReturn = destroysOnReturn;
  }

  next(): Promise<Step> {
    if (this.#unlisten === undefined || this.#requests.size > 0 || this.#isDone) return this.#enqueue();
    const value = this.#read();
    if (value !== null && !isThenable(value)) return Promise.resolve({ value, done: false });
    const request: Request = Promise.withResolvers();
    this.#requests.push(request);
    this.#answer(value);
    return request.promise;
  }

  return(value?: unknown): Promise<Step> {
    return this.#enqueue({ value, isError: false });
  }

  throw(error?: unknown): Promise<Step> {
    return this.#enqueue({ value: error, isError: true });
  }

  #enqueue(exit?: Request['exit']): Promise<Step> {
    const request: Request = Promise.withResolvers();
    request.exit = exit;
    this.#requests.push(request);
    if (this.#requests.size === 1) this.#serve();
    return request.promise;
  }

  #read(): unknown {
    if (this.stream.destroyed) return null;
    try {
      return this.stream.read!();
    } catch (error) {
      this.#outcome = joinErrors(this.#outcome, error);
      return null;
    }
  }

  #serve(): void {
    const requests = this.#requests;
    while (requests.size > 0 && !this.#isBusy) {
      const { exit } = requests.first();
      if (exit || this.#isDone) {
        if (exit?.isError) this.#outcome = joinErrors(this.#outcome, exit.value);
        this.#close();
        if (exit?.isError) requests.shift().reject(exit.value);
        else requests.shift().resolve({ value: exit?.value, done: true });
      } else {
        if (this.#unlisten === undefined) this.#listen();
        if (!this.#answer(this.#read())) return;
      }
    }
  }

  /** Settles the first request with what `read` gave, unless it has to wait. */
  #answer(value: unknown): boolean {
    if (value === null) {
      if (this.#outcome === undefined) return false;
      this.#close();
      if (this.#outcome) this.#requests.shift().reject(this.#outcome);
      else this.#requests.shift().resolve({ value: undefined, done: true });
    } else if (isThenable(value)) {
      void this.#unwrap(value);
    } else {
      this.#requests.shift().resolve({ value, done: false });
    }
    return true;
  }

  async #unwrap(chunk: PromiseLike<unknown>): Promise<void> {
    this.#isBusy = true;
    try {
      const value = await chunk;
      this.#requests.shift().resolve({ value, done: false });
    } catch (error) {
      this.#outcome = joinErrors(this.#outcome, error);
      this.#close();
      this.#requests.shift().reject(this.#outcome);
    }
    this.#isBusy = false;
    this.#serve();
  }

  #listen(): void {
    const resume = () => {
      this.#isBusy = false;
      this.#serve();
    };
    // Reading waits for a microtask, so that ticks already queued (an error, more data) come first.
    const wake = () => {
      if (this.#isBusy || this.#requests.size === 0) return;
      this.#isBusy = true;
      void Promise.resolve().then(resume);
    };
    this.stream.on('readable', wake);
    const stop = finished(this.stream, { writable: false }, (error) => {
      this.#outcome = error ? joinErrors(this.#outcome, error) : null;
      wake();
    });
    this.#unlisten = () => {
      this.stream.removeListener('readable', wake);
      stop();
    };
  }

  #close(): void {
    if (this.#isDone) return;
    this.#isDone = true;
    if (this.#unlisten === undefined) return;
    const { stream } = this;
    const outcome = this.#outcome;
    const isWanted = Boolean(outcome) || this.#destroysOnReturn;
    if (isWanted && (outcome === undefined || stream._readableState?.autoDestroy)) destroy(stream, null);
    else this.#unlisten();
  }
}
Object.setPrototypeOf(StreamIterator.prototype, asyncIteratorPrototype);

export function iterate(stream: AnyStream, destroysOnReturn: boolean): AsyncIterableIterator<unknown> {
  const source = typeof stream.read === 'function' ? stream : sources.wrapInReadable(stream, { objectMode: true });
  return new StreamIterator(source, destroysOnReturn);
}
