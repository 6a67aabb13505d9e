import defer * as decoding from '../../node/string_decoder.ts';
import type { Buffer } from '../buffer/buffer.ts';
import { Fifo } from './fifo.ts';
import { takeBytes, takePieces } from './pieces.ts';
import type { Pipe } from './pipe.ts';
import { applyCommonOptions, chosenHighWaterMark, getDefaultHighWaterMark, type SideState } from './side-state.ts';
import type { AnyStream, DuplexOptions } from './types.ts';

export interface Decoder {
  encoding: string;
  write(bytes: never): string;
  end(): string;
}

/** Outside object mode the queue holds only buffers or only strings. */
type Piece = Buffer | string;

export class ReadableState implements SideState {
  objectMode = false;
  highWaterMark = getDefaultHighWaterMark();
  length = 0;
  queue = new Fifo<unknown>();
  /** `null` until something consumes the stream. */
  flowing: boolean | null = null;
  /** Whether `pause()` is in force; `undefined` until it or `resume()` is called. */
  paused: boolean | undefined = undefined;
  /** `_read` was called and has not pushed yet. */
  reading = false;
  /** Inside `_read`, or before the first one: events must wait for a tick. */
  sync = true;
  ended = false;
  endEmitted = false;
  needReadable = false;
  emittedReadable = false;
  readableListening = false;
  resumeScheduled = false;
  readingMore = false;
  dataEmitted = false;
  pipes: AnyStream[] = [];
  /** The newest pipe. While it is the only `data` listener, chunks go straight to it. */
  latestPipe: Pipe | null = null;
  /** The destinations whose `drain` is awaited: a Set once there are several pipes. */
  awaitDrainWriters: AnyStream | Set<AnyStream> | null = null;
  multiAwaitDrain = false;
  decoder: Decoder | null = null;
  encoding: string | null = null;
  defaultEncoding = 'utf8';
  /** False for a side that was switched off. */
  readable: boolean | undefined = undefined;
  emitClose = true;
  autoDestroy = true;
  constructed = true;
  destroyed = false;
  errored: Error | null = null;
  errorEmitted = false;
  closed = false;
  closeEmitted = false;

  constructor(options?: DuplexOptions | null, _stream?: unknown, isDuplex?: boolean) {
    if (!options) return;
    const mark = chosenHighWaterMark(options, isDuplex ? 'readableHighWaterMark' : undefined);
    applyCommonOptions(this, options, isDuplex && options.readableObjectMode, mark);
    if (options.encoding) this.decodeAs(options.encoding);
  }

  get buffer(): unknown[] {
    return this.queue.toArray();
  }

  set buffer(chunks: Iterable<unknown>) {
    this.queue.clear();
    for (const chunk of chunks) this.queue.push(chunk);
  }

  get bufferIndex(): number {
    return 0;
  }

  get pipesCount(): number {
    return this.pipes.length;
  }

  decodeAs(encoding: string): Decoder {
    const decoder = new decoding.default.StringDecoder(encoding as never) as Decoder;
    this.encoding = decoder.encoding;
    return (this.decoder = decoder);
  }

  hasRoom(): boolean {
    return !this.ended && (this.length < this.highWaterMark || this.length === 0);
  }

  /** How much a read of `wanted` would return now. `undefined` asks for whatever is at hand. */
  available(wanted: number | undefined): number {
    if (this.length === 0) return 0;
    if (wanted === undefined) {
      if (this.objectMode) return 1;
      return this.flowing || this.decoder === null ? (this.queue.first() as Piece).length : this.length;
    }
    if (wanted <= 0) return 0;
    if (this.objectMode) return 1;
    if (wanted <= this.length) return wanted;
    return this.ended ? this.length : 0;
  }

  /** Removes `amount`, which `available` allowed. */
  take(amount: number): unknown {
    this.length -= amount;
    const { queue } = this;
    return this.objectMode || (queue.first() as Piece).length === amount ? queue.shift() : this.takeAcross(amount);
  }

  forgetAwaitedDrains(): void {
    if (this.awaitDrainWriters === null) return;
    if (this.multiAwaitDrain) (this.awaitDrainWriters as Set<AnyStream>).clear();
    else this.awaitDrainWriters = null;
  }

  private takeAcross(amount: number): Piece {
    const { queue } = this;
    return typeof queue.first() === 'string'
      ? takePieces(queue as Fifo<string>, amount).join('')
      : takeBytes(queue as Fifo<Buffer>, amount);
  }
}

/** For a stream whose state is first looked at when it is already over. Emits nothing. */
export function markFinished(state: ReadableState): void {
  state.ended = state.endEmitted = state.destroyed = state.closed = state.closeEmitted = true;
}
