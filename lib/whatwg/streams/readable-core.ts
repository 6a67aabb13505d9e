// The state behind a ReadableStream, its controller and its reader. The public classes only check and forward.

import { invalidStateType } from '../../internal/errors/common.ts';
import { Fifo } from '../../internal/fifo.ts';
import { ignore } from '../../internal/values.ts';
import { attempt, MeasuredQueue, Outcome, RESOLVED, type Strategy, whenSettled } from './support.ts';

/** Each is called without arguments or with one; each may return a promise. */
export interface Source {
  pull?(): unknown;
  cancel?(reason: unknown): unknown;
}

export interface ReadRequest {
  onChunk(chunk: unknown): void;
  /** A read into a view gets its memory back. */
  onClose(view?: ArrayBufferView): void;
  onError(error: unknown): void;
}

export class PromisedRead implements ReadRequest {
  private readonly resolvers = Promise.withResolvers<IteratorResult<unknown>>();
  readonly promise = this.resolvers.promise;

  onChunk(value: unknown): void {
    this.resolvers.resolve({ value, done: false });
  }

  onClose(value?: ArrayBufferView): void {
    this.resolvers.resolve({ value, done: true });
  }

  onError(error: unknown): void {
    this.resolvers.reject(error);
  }
}

/** One reader's hold on a stream. */
export class Lease {
  stream: ReadableCore | undefined;
  readonly bringsBuffers: boolean;
  readonly closed = new Outcome();
  readonly requests = new Fifo<ReadRequest>();

  constructor(stream: ReadableCore, bringsBuffers = false) {
    if (stream.lease) throw invalidStateType('ReadableStream is locked');
    this.stream = stream;
    this.bringsBuffers = bringsBuffers;
    stream.lease = this;
    if (stream.state === 'closed') this.closed.resolve();
    else if (stream.state === 'errored') this.closed.reject(stream.storedError);
  }

  /** Without a reason, none is made unless a script can see it. */
  release(reason?: Error): void {
    const { stream } = this;
    if (!stream) return;
    if (reason) this.closed.reject(reason);
    stream.onRelease();
    stream.lease = this.stream = undefined;
    if (this.requests.size > 0) this.failRequests(invalidStateType('Releasing reader'));
  }

  failRequests(error: unknown): void {
    for (const request of this.requests.takeAll()) request.onError(error);
  }
}

export abstract class ReadableCore {
  state: 'readable' | 'closed' | 'errored' = 'readable';
  storedError: unknown;
  isDisturbed = false;
  isCloseRequested = false;
  lease: Lease | undefined;
  readonly closed = new Outcome();
  protected source: Source | undefined;
  protected readonly highWaterMark: number;
  /** Until `start` is done, as during a pull, a wish to pull is only noted. */
  private isPulling = true;
  private pullsAgain = false;

  constructor(highWaterMark: number) {
    this.highWaterMark = highWaterMark;
  }

  abstract get queuedSize(): number;
  /** Whether `takeQueued` has something to give. */
  abstract hasQueued(): boolean;
  abstract takeQueued(): unknown;
  abstract enqueue(chunk: unknown): void;
  protected abstract clearQueue(): void;

  /** `started` is what the source's `start` returned. */
  begin(source: Source, started?: unknown): this {
    if (this.state === 'readable') this.source = source;
    this.pullsAgain = true;
    whenSettled(started, this.onPulled, this.onFailed);
    return this;
  }

  get desiredSize(): number | null {
    if (this.state === 'readable') return this.highWaterMark - this.queuedSize;
    return this.state === 'closed' ? 0 : null;
  }

  get isOpen(): boolean {
    return this.state === 'readable' && !this.isCloseRequested;
  }

  get waitingReads(): number {
    return this.lease === undefined ? 0 : this.lease.requests.size;
  }

  wantsMore(): boolean {
    return this.isOpen && (this.waitingReads > 0 || this.queuedSize < this.highWaterMark);
  }

  /** For the holder of the lease. */
  read(request: ReadRequest): void {
    this.isDisturbed = true;
    if (this.state === 'closed') request.onClose();
    else if (this.state === 'errored') request.onError(this.storedError);
    else if (this.hasQueued()) request.onChunk(this.takeQueued());
    else this.wait(request);
  }

  close(): void {
    if (!this.isOpen) return;
    this.isCloseRequested = true;
    if (!this.hasQueued()) this.becomeClosed();
  }

  error(error: unknown): void {
    if (this.state !== 'readable') return;
    this.clearQueue();
    this.source = undefined;
    this.state = 'errored';
    this.storedError = error;
    this.closed.reject(error);
    this.lease?.closed.reject(error);
    this.lease?.failRequests(error);
  }

  cancel(reason: unknown): Promise<void> {
    this.isDisturbed = true;
    if (this.state === 'closed') return RESOLVED.then();
    if (this.state === 'errored') return Promise.reject(this.storedError);
    const { source } = this;
    this.becomeClosed();
    this.closeRequests();
    this.clearQueue();
    return Promise.resolve(source?.cancel && attempt(source.cancel, source, reason)).then(ignore);
  }

  onRelease(): void {}

  protected wait(request: ReadRequest): void {
    this.lease!.requests.push(request);
    this.pullIfWanted();
  }

  protected afterTaking(): void {
    if (this.isCloseRequested && !this.hasQueued()) this.becomeClosed();
    else this.pullIfWanted();
  }

  protected becomeClosed(): void {
    this.source = undefined;
    this.state = 'closed';
    this.closed.resolve();
    this.lease?.closed.resolve();
    if (!this.lease?.bringsBuffers) this.closeRequests();
  }

  protected pullIfWanted(): void {
    if (!this.wantsMore()) return;
    const { source } = this;
    if (this.isPulling) {
      this.pullsAgain = true;
    } else if (source?.pull) {
      this.isPulling = true;
      whenSettled(attempt(source.pull, source, undefined), this.onPulled, this.onFailed);
    }
  }

  private closeRequests(): void {
    if (this.waitingReads > 0) for (const request of this.lease!.requests.takeAll()) request.onClose();
  }

  private readonly onFailed = (error: unknown) => this.error(error);

  private readonly onPulled = () => {
    this.isPulling = false;
    if (!this.pullsAgain) return;
    this.pullsAgain = false;
    this.pullIfWanted();
  };
}

/** A stream of any values. */
export class ValueCore extends ReadableCore {
  private readonly queue: MeasuredQueue;
  private readonly measure: Strategy['size'];

  constructor(strategy: Strategy) {
    super(strategy.highWaterMark);
    this.queue = new MeasuredQueue(strategy);
    this.measure = strategy.size;
  }

  get queuedSize(): number {
    return this.queue.total;
  }

  hasQueued(): boolean {
    return this.queue.chunks.size > 0;
  }

  takeQueued(): unknown {
    this.isDisturbed = true;
    const chunk = this.queue.shift();
    this.afterTaking();
    return chunk;
  }

  enqueue(chunk: unknown): void {
    if (!this.isOpen) return;
    if (this.waitingReads > 0) {
      this.lease!.requests.shift().onChunk(chunk);
    } else {
      const { measure } = this;
      try {
        this.queue.push(chunk, measure ? measure(chunk) : 1);
      } catch (error) {
        this.error(error);
        throw error;
      }
      // `size` may have errored the stream.
      if (this.state !== 'readable') this.queue.clear();
    }
    this.pullIfWanted();
  }

  protected clearQueue(): void {
    this.queue.clear();
  }
}
