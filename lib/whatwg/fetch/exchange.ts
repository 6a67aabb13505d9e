// One request's answer, as it comes in from whatever carries it.

import defer * as aborting from '../../internal/events/abort.ts';
import type { AbortSignal } from '../abort.ts';
import type { Arriving } from './body.ts';
import { fetchFailed } from './errors.ts';
import type { ResponseState } from './response.ts';

export interface Carrier {
  pause(): void;
  resume(): void;
  abort(reason: unknown): void;
}

export interface Client {
  onResponse(response: ResponseState, exchange: Exchange): void;
  onNoResponse(error: unknown): void;
}

/** With this much unread, the carrier is paused. */
const BUFFERED_BYTES = 64 * 1024;

/** A body that nobody can read any more must not hold its connection. */
let unread: FinalizationRegistry<Exchange> | undefined;

export class Exchange implements Arriving {
  carrier: Carrier | undefined;
  hasHead = false;
  isOver = false;
  /** Gone once the head is in, since it holds the response. */
  private client: Client | undefined;
  /** The body as scripts reach it, until it is read or is handed to the garbage collector's watch. */
  private unclaimed: object | null = null;
  private isClaimed = false;
  private readonly signal: AbortSignal | null;
  private readonly abortListener: Disposable | undefined;
  private failureListener: ((error: unknown) => void) | undefined;
  private chunks: Uint8Array[] = [];
  private taken = 0;
  private buffered = 0;
  private isPaused = false;
  private failure: { error: unknown } | undefined;
  private reader: PromiseWithResolvers<Uint8Array | undefined> | undefined;

  constructor(signal: AbortSignal | null, client: Client) {
    this.signal = signal;
    this.client = client;
    if (signal) this.abortListener = aborting.addAbortListener(signal, () => this.cancel(signal.reason));
  }

  set onFailure(listener: (error: unknown) => void) {
    this.isClaimed = true;
    this.failureListener = listener;
  }

  receiveHead(response: ResponseState): void {
    if (this.isOver) return;
    this.hasHead = true;
    const client = this.client!;
    this.client = undefined;
    client.onResponse(response, this);
    this.unclaimed = response.body;
  }

  /** Returns whether there is room for more. */
  receive(chunk: Uint8Array): boolean {
    if (this.isOver || chunk.length === 0) return true;
    if (this.reader) {
      this.takeReader().resolve(chunk);
      return true;
    }
    this.chunks.push(chunk);
    this.buffered += chunk.length;
    if (this.buffered >= BUFFERED_BYTES && !this.isPaused) {
      this.isPaused = true;
      this.carrier?.pause();
      this.watchUnclaimed();
    }
    return !this.isPaused;
  }

  receiveEnd(): void {
    this.conclude();
    if (this.reader) this.takeReader().resolve(undefined);
  }

  receiveError(cause: unknown): void {
    if (!this.isOver) this.fail(this.hasHead ? new TypeError('terminated', { cause }) : fetchFailed(cause));
  }

  cancel(reason: unknown): void {
    if (this.isOver) return;
    const { carrier } = this;
    this.chunks.length = this.taken = 0;
    this.fail(reason);
    carrier?.abort(reason);
  }

  takeIfWhole(): Uint8Array[] | undefined {
    return this.isOver && !this.failure && !this.signal?.aborted ? this.chunks.splice(0) : undefined;
  }

  next(): Promise<Uint8Array | undefined> {
    this.isClaimed = true;
    if (this.signal?.aborted) return Promise.reject(this.signal.reason);
    if (this.taken < this.chunks.length) return Promise.resolve(this.takeChunk());
    if (this.failure) return Promise.reject(this.failure.error);
    return this.isOver ? Promise.resolve(undefined) : (this.reader = Promise.withResolvers()).promise;
  }

  private watchUnclaimed(): void {
    if (this.unclaimed && !this.isClaimed) {
      unread ??= new FinalizationRegistry((exchange) => exchange.isClaimed || exchange.cancel(undefined));
      unread.register(this.unclaimed, this);
    }
    this.unclaimed = null;
  }

  private takeChunk(): Uint8Array {
    const chunk = this.chunks[this.taken++];
    if (this.taken < this.chunks.length) return chunk;
    this.chunks.length = this.taken = this.buffered = 0;
    if (this.isPaused) {
      this.isPaused = false;
      this.carrier?.resume();
    }
    return chunk;
  }

  private takeReader(): PromiseWithResolvers<Uint8Array | undefined> {
    const reader = this.reader!;
    this.reader = undefined;
    return reader;
  }

  private fail(error: unknown): void {
    this.conclude();
    this.failure = { error };
    if (!this.hasHead) this.client!.onNoResponse(error);
    else if (this.reader) this.takeReader().reject(error);
    else if (this.chunks.length === 0) this.failureListener?.(error);
  }

  private conclude(): void {
    this.isOver = true;
    this.carrier = undefined;
    this.abortListener?.[Symbol.dispose]();
  }
}
