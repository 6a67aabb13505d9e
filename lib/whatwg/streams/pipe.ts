// pipeTo: moves chunks between two cores with no promise for each.

import { invalidStateType } from '../../internal/errors/common.ts';
import defer * as aborts from '../../internal/events/abort.ts';
import type { SignalLike } from '../../internal/stream/types.ts';
import { Lease, type ReadableCore, type ReadRequest } from './readable-core.ts';
import { RESOLVED } from './support.ts';
import { type WritableCore, WriteLease, type WriteRequest } from './writable-core.ts';

export interface PipeOptions {
  preventAbort?: boolean;
  preventCancel?: boolean;
  preventClose?: boolean;
  signal?: SignalLike;
}

type Failure = { error: unknown } | undefined;

class Piping implements ReadRequest, WriteRequest {
  readonly outcome = Promise.withResolvers<void>();
  private readonly source: ReadableCore;
  private readonly sink: WritableCore;
  private readonly reader: Lease;
  private readonly writer: WriteLease;
  private readonly options: PipeOptions;
  private abortListener: Disposable | undefined;
  private isReading = false;
  private held: unknown;
  private isHolding = false;
  private unwritten = 0;
  private isStopping = false;
  private afterWrites: (() => void) | undefined;

  constructor(source: ReadableCore, sink: WritableCore, options: PipeOptions) {
    this.source = source;
    this.sink = sink;
    this.options = options;
    this.reader = new Lease(source);
    this.writer = new WriteLease(sink);
    source.isDisturbed = true;
  }

  start(): void {
    const { signal } = this.options;
    if (signal?.aborted) return this.abort();
    if (signal) this.abortListener = aborts.addAbortListener(signal as never, () => this.abort());
    this.reader.closed.watcher = this.writer.closed.watcher = this.writer.onRoom = this.pump;
    if (!this.stopIfOver() && !this.sink.hasBackpressure) this.read();
    void RESOLVED.then(this.pump);
  }

  /** The source's `enqueue` must not run the sink's `write`, so the chunk waits for a microtask. */
  onChunk(chunk: unknown): void {
    this.held = chunk;
    this.isHolding = true;
    void RESOLVED.then(this.pump);
  }

  onClose(): void {}

  onError(): void {}

  resolve(): void {
    if (--this.unwritten === 0 && this.afterWrites) void RESOLVED.then(this.afterWrites);
  }

  reject(): void {
    this.resolve();
  }

  private readonly pump = (): void => {
    const { source, sink } = this;
    this.writeHeld();
    while (!this.stopIfOver() && !this.isReading && sink.state === 'writable' && !sink.hasBackpressure) {
      if (source.hasQueued()) this.write(source.takeQueued());
      else this.read();
    }
  };

  private read(): void {
    this.isReading = true;
    this.source.read(this);
  }

  private write(chunk: unknown): void {
    this.unwritten++;
    this.sink.write(chunk, this);
  }

  private writeHeld(): void {
    if (!this.isHolding) return;
    const chunk = this.held;
    this.held = undefined;
    this.isHolding = this.isReading = false;
    if (this.writer.stream) this.write(chunk);
  }

  private stopIfOver(): boolean {
    if (this.isStopping) return true;
    const { source, sink, options } = this;
    if (source.state === 'errored') {
      const error = source.storedError;
      this.stop({ error }, () => options.preventAbort || sink.abort(error));
    } else if (sink.state === 'errored') {
      const error = sink.storedError;
      this.stop({ error }, () => options.preventCancel || source.cancel(error));
    } else if (source.state === 'closed') {
      this.stop(undefined, () => options.preventClose || this.closeSink());
    } else if (sink.state === 'closed' || sink.isClosing) {
      const error = invalidStateType('Destination WritableStream is closed');
      this.stop({ error }, () => options.preventCancel || source.cancel(error));
    }
    return this.isStopping;
  }

  private closeSink(): unknown {
    const { sink } = this;
    if (sink.state === 'errored') return Promise.reject(sink.storedError);
    return sink.state === 'closed' || sink.isClosing || sink.close();
  }

  private abort(): void {
    const { source, sink, options } = this;
    const error = options.signal!.reason;
    this.stop({ error }, () => {
      const aborted = !options.preventAbort && sink.state === 'writable' && sink.abort(error);
      const cancelled = !options.preventCancel && source.state === 'readable' && source.cancel(error);
      return Promise.all([aborted, cancelled]);
    });
  }

  /** Whatever was read is still written before `action` runs. */
  private stop(failure: Failure, action: () => unknown): void {
    if (this.isStopping) return;
    this.isStopping = true;
    this.reader.requests.clear();
    const act = () => {
      this.writeHeld();
      if (this.unwritten > 0 && isWritable) return;
      if (!this.afterWrites) return;
      this.afterWrites = undefined;
      Promise.resolve(action()).then(
        () => this.finish(failure),
        (error) => this.finish({ error }),
      );
    };
    const isWritable = this.sink.state === 'writable' && !this.sink.isClosing;
    this.afterWrites = act;
    void RESOLVED.then(act);
  }

  private finish(failure: Failure): void {
    this.reader.closed.watcher = this.writer.closed.watcher = undefined;
    this.writer.release();
    this.reader.release();
    this.abortListener?.[Symbol.dispose]();
    if (failure) this.outcome.reject(failure.error);
    else this.outcome.resolve();
  }
}

export function pipeCores(source: ReadableCore, sink: WritableCore, options: PipeOptions): Promise<void> {
  if (source.lease) throw invalidStateType('The ReadableStream is locked');
  if (sink.lease) throw invalidStateType('The WritableStream is locked');
  const piping = new Piping(source, sink, options);
  piping.start();
  return piping.outcome.promise;
}
