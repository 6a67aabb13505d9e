// The state behind a WritableStream, its controller and its writer.

import { invalidStateType } from '../../internal/errors/common.ts';
import { Fifo } from '../../internal/fifo.ts';
import defer * as aborts from '../abort.ts';
import { attempt, MeasuredQueue, Outcome, RESOLVED, type Strategy, whenSettled } from './support.ts';

/** Each may return a promise. */
export interface Sink {
  write?(chunk: unknown): unknown;
  close?(): unknown;
  abort?(reason: unknown): unknown;
}

/** A sink's `write` returns this to say that it will call `resumeWrite` itself. */
export const POSTPONED = Symbol('postponed');

export interface WriteRequest {
  resolve(): void;
  reject(error: unknown): void;
}

interface PendingAbort extends PromiseWithResolvers<void> {
  reason: unknown;
  /** An error came first, so the sink is not told. */
  cameLate: boolean;
}

/** One writer's hold on a stream. */
export class WriteLease {
  stream: WritableCore | undefined;
  readonly ready = new Outcome();
  readonly closed = new Outcome();
  /** For a pipe: called after each write. */
  onRoom: (() => void) | undefined;

  constructor(stream: WritableCore) {
    if (stream.lease) throw invalidStateType('WritableStream is locked');
    this.stream = stream;
    stream.lease = this;
    const { state, storedError } = stream;
    if (state === 'erroring' || state === 'errored') this.ready.reject(storedError);
    else if (state === 'closed' || stream.isClosing || !stream.hasBackpressure) this.ready.resolve();
    if (state === 'closed') this.closed.resolve();
    else if (state === 'errored') this.closed.reject(storedError);
  }

  release(reason?: Error): void {
    if (!this.stream) return;
    this.stream.lease = undefined;
    this.stream = undefined;
    if (!reason) return;
    this.ready.reject(reason);
    this.closed.reject(reason);
  }
}

export class WritableCore {
  state: 'writable' | 'erroring' | 'errored' | 'closed' = 'writable';
  storedError: unknown;
  hasBackpressure: boolean;
  lease: WriteLease | undefined;
  readonly closed = new Outcome();
  private sink: Sink | undefined;
  private readonly strategy: Strategy;
  private readonly queue: MeasuredQueue;
  private readonly requests = new Fifo<WriteRequest>();
  private closeRequest: PromiseWithResolvers<void> | undefined;
  private pendingAbort: PendingAbort | undefined;
  /** Whether the sink is in `start`, `write` or `close`. */
  private isBusy = true;
  private controller: InstanceType<typeof aborts.AbortController> | undefined;

  constructor(strategy: Strategy) {
    this.strategy = strategy;
    this.queue = new MeasuredQueue(strategy);
    this.hasBackpressure = strategy.highWaterMark <= 0;
  }

  /** `started` is what the sink's `start` returned. */
  begin(sink: Sink, started?: unknown): this {
    this.sink = sink;
    const onStarted = () => {
      this.isBusy = false;
      this.advance();
    };
    whenSettled(started, onStarted, (error) => this.onSinkFailed(error));
    return this;
  }

  get isClosing(): boolean {
    return this.closeRequest !== undefined;
  }

  get desiredSize(): number | null {
    if (this.state === 'writable') return this.strategy.highWaterMark - this.queue.total;
    return this.state === 'closed' ? 0 : null;
  }

  get abortController(): InstanceType<typeof aborts.AbortController> {
    return (this.controller ??= new aborts.AbortController());
  }

  write(chunk: unknown, request: WriteRequest): void {
    const { lease, strategy } = this;
    let size: unknown = 1;
    try {
      if (strategy.size && this.sink) size = strategy.size.call(undefined, chunk);
    } catch (error) {
      this.error(error);
    }
    if (lease !== this.lease) return request.reject(invalidStateType('Mismatched WritableStreams'));
    if (this.state === 'errored') return request.reject(this.storedError);
    if (this.isClosing || this.state === 'closed') return request.reject(invalidStateType('WritableStream is closed'));
    if (this.state === 'erroring') return request.reject(this.storedError);
    this.requests.push(request);
    try {
      this.queue.push(chunk, size);
    } catch (error) {
      return this.error(error);
    }
    this.updateBackpressure();
    this.advance();
  }

  close(): Promise<void> {
    if (this.isClosing) return Promise.reject(invalidStateType('Failure closing WritableStream'));
    if (this.state === 'closed' || this.state === 'errored')
      return Promise.reject(invalidStateType('WritableStream is closed'));
    const { promise } = (this.closeRequest = Promise.withResolvers());
    if (this.state === 'writable') this.lease?.ready.resolve();
    this.advance();
    return promise;
  }

  abort(reason: unknown): Promise<void> {
    if (!this.isOver()) this.abortController.abort(reason);
    if (this.isOver()) return RESOLVED.then();
    if (this.pendingAbort) return this.pendingAbort.promise;
    const cameLate = this.state === 'erroring';
    const { promise } = (this.pendingAbort = { ...Promise.withResolvers(), reason, cameLate });
    this.error(reason);
    return promise;
  }

  /** Takes full effect when the sink has finished what it is doing. */
  error(error: unknown): void {
    if (this.state !== 'writable') return;
    this.state = 'erroring';
    this.storedError = error;
    this.lease?.ready.reject(error);
    this.advance();
  }

  /** Takes the result of a postponed write. Only for a caller that runs in a microtask of its own. */
  resumeWrite(result: unknown): void {
    if (result === undefined) this.onWritten();
    else whenSettled(result, this.onWritten, this.onWriteFailed);
  }

  private isOver(): boolean {
    return this.state === 'closed' || this.state === 'errored';
  }

  private updateBackpressure(): void {
    const isFull = this.queue.total >= this.strategy.highWaterMark;
    if (isFull === this.hasBackpressure || this.isClosing || this.state !== 'writable') return;
    this.hasBackpressure = isFull;
    if (isFull) this.lease?.ready.renew();
    else this.lease?.ready.resolve();
  }

  private advance(): void {
    if (this.isBusy || this.isOver()) return;
    const sink = this.sink!;
    if (this.state === 'erroring') {
      this.finishErroring(sink);
    } else if (this.queue.chunks.size > 0) {
      this.isBusy = true;
      const result = sink.write && attempt(sink.write, sink, this.queue.chunks.first());
      if (result !== POSTPONED) whenSettled(result, this.onWritten, this.onWriteFailed);
    } else if (this.isClosing) {
      this.isBusy = true;
      const result = sink.close && attempt(sink.close, sink, undefined);
      whenSettled(
        result,
        () => this.onClosed(),
        (error) => this.onCloseFailed(error),
      );
    }
  }

  private readonly onWritten = () => {
    this.isBusy = false;
    this.requests.shift().resolve();
    this.queue.shift();
    this.updateBackpressure();
    this.advance();
    this.lease?.onRoom?.();
  };

  private readonly onWriteFailed = (error: unknown) => {
    this.requests.shift().reject(error);
    this.onSinkFailed(error);
  };

  private onSinkFailed(error: unknown): void {
    this.isBusy = false;
    this.error(error);
    this.advance();
  }

  private onClosed(): void {
    this.closeRequest!.resolve();
    this.pendingAbort?.resolve();
    this.sink = this.closeRequest = this.pendingAbort = this.storedError = undefined;
    this.state = 'closed';
    this.lease?.closed.resolve();
    this.closed.resolve();
  }

  private onCloseFailed(error: unknown): void {
    this.closeRequest!.reject(error);
    this.pendingAbort?.reject(error);
    this.closeRequest = this.pendingAbort = undefined;
    this.onSinkFailed(error);
  }

  private finishErroring(sink: Sink): void {
    const { storedError, pendingAbort: abort } = this;
    this.state = 'errored';
    this.sink = this.pendingAbort = undefined;
    this.queue.clear();
    for (const request of this.requests.takeAll()) request.reject(storedError);
    const rejectClosed = () => {
      this.closeRequest?.reject(storedError);
      this.closeRequest = undefined;
      this.lease?.closed.reject(storedError);
      this.closed.reject(storedError);
    };
    if (!abort || abort.cameLate) {
      abort?.reject(storedError);
      return rejectClosed();
    }
    whenSettled(
      sink.abort && attempt(sink.abort, sink, abort.reason),
      () => (abort.resolve(), rejectClosed()),
      (error) => (abort.reject(error), rejectClosed()),
    );
  }
}
