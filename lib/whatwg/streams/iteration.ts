// From a ReadableStream to an async iterator, and back.

import { defineError } from '../../internal/errors/coded.ts';
import { invalidStateType } from '../../internal/errors/common.ts';
import { asyncIteratorPrototype } from '../../internal/values.ts';
import { Lease, type ReadableCore, type ReadRequest, ValueCore } from './readable-core.ts';

type Step = IteratorResult<unknown>;

const notIterable = defineError(
  TypeError,
  'ERR_ARG_NOT_ITERABLE',
  (value: unknown) => `${String(value)} must be iterable`,
);

export class ValuesIterator implements AsyncIterableIterator<unknown> {
  declare [Symbol.asyncIterator]: () => this;
  readonly #lease: Lease;
  readonly #preventsCancel: boolean;
  /** The latest call that has not finished. Later ones wait for it. */
  #ongoing: Promise<Step> | undefined;
  #waitingCalls = 0;
  #resolvers: PromiseWithResolvers<Step> | undefined;

  readonly #request: ReadRequest = {
    onChunk: (value) => this.#endRead().resolve({ value, done: false }),
    onClose: () => {
      this.#lease.release();
      this.#endRead().resolve({ value: undefined, done: true });
    },
    onError: (error) => {
      this.#lease.release();
      this.#endRead().reject(error);
    },
  };

  constructor(core: ReadableCore, preventsCancel: boolean) {
    this.#lease = new Lease(core);
    this.#preventsCancel = preventsCancel;
  }

  next(): Promise<Step> {
    return this.#ongoing ? this.#inTurn(() => this.#read()) : this.#read();
  }

  return(value?: unknown): Promise<Step> {
    const finish = async (): Promise<Step> => {
      const cancelled = this.#preventsCancel || this.#lease.stream?.cancel(value);
      this.#lease.release();
      await cancelled;
      return { value, done: true };
    };
    return this.#inTurn(finish);
  }

  #inTurn(call: () => Promise<Step>): Promise<Step> {
    this.#waitingCalls++;
    const result = this.#ongoing ? this.#ongoing.then(call, call) : call();
    const onSettled = () => --this.#waitingCalls === 0 && (this.#ongoing = undefined);
    result.then(onSettled, onSettled);
    return (this.#ongoing = result);
  }

  #read(): Promise<Step> {
    const core = this.#lease.stream;
    if (!core) return Promise.resolve({ value: undefined, done: true });
    if (core.hasQueued()) return Promise.resolve({ value: core.takeQueued(), done: false });
    const { promise } = (this.#resolvers = Promise.withResolvers());
    this.#ongoing ??= promise;
    core.read(this.#request);
    return promise;
  }

  #endRead(): PromiseWithResolvers<Step> {
    if (this.#waitingCalls === 0) this.#ongoing = undefined;
    return this.#resolvers!;
  }
}
Object.setPrototypeOf(ValuesIterator.prototype, asyncIteratorPrototype);
Object.defineProperty(ValuesIterator.prototype, Symbol.toStringTag, {
  value: 'ReadableStream AsyncIterator',
  configurable: true,
});

function checked<Result>(result: Result, what: string): Result {
  if (Object(result) !== result) throw invalidStateType(`${what} must return an object`);
  return result;
}

export function coreFromIterable(iterable: unknown): ValueCore {
  const source = iterable as Partial<Iterable<unknown> & AsyncIterable<unknown>> | undefined;
  const openAsync = source?.[Symbol.asyncIterator];
  const open: Function | undefined = openAsync ?? source?.[Symbol.iterator];
  if (typeof open !== 'function') throw notIterable(iterable);
  const iterator: AsyncIterator<unknown> = checked(open.call(source), 'The iterator method');
  const { next } = iterator;
  const core = new ValueCore({ highWaterMark: 0 });
  const enqueue = (chunk: unknown) => core.enqueue(chunk);
  const onStep = (step: Step) => {
    if (checked(step, 'The iterator.next() method').done) return core.close();
    const { value } = step;
    // The items of a synchronous iterator are awaited.
    const isPending = !openAsync && typeof (value as PromiseLike<unknown> | undefined)?.then === 'function';
    return isPending ? Promise.resolve(value).then(enqueue) : enqueue(value);
  };
  return core.begin({
    pull() {
      const step = next.call(iterator);
      return openAsync ? Promise.resolve(step).then(onStep) : onStep(step as unknown as Step);
    },
    async cancel(reason) {
      const close = iterator.return;
      if (close != null) checked(await close.call(iterator, reason), 'The iterator.return() method');
    },
  });
}
