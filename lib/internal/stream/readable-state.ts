import type { Buffer } from '../buffer/buffer.ts';
import defer * as decoding from '../buffer/string-decoder.ts';
import { Fifo } from '../fifo.ts';
import {
  AWAITING_DRAIN,
  DATA_EMITTED,
  DECODING,
  EMITTED_READABLE,
  END_EMITTED,
  ENDED,
  FLOWING,
  FRESH,
  HAS_CONSUMER,
  MULTI_AWAIT_DRAIN,
  nameFlags,
  NEED_READABLE,
  OBJECT_MODE,
  READABLE_LISTENING,
  READING,
  READING_MORE,
  RESUME_SCHEDULED,
  withFlag,
} from './flags.ts';
import { takeBytes, takePieces } from './pieces.ts';
import type { Pipe } from './pipe.ts';
import { chosenHighWaterMark, getDefaultHighWaterMark, SideState } from './side-state.ts';
import type { AnyStream, DuplexOptions } from './types.ts';

export interface Decoder {
  encoding: string;
  write(bytes: never): string;
  end(): string;
}

/** Outside object mode the queue holds only buffers or only strings. */
type Piece = Buffer | string;

const TEXT_PACE = FLOWING | DECODING;

export class ReadableState extends SideState {
  override flags = FRESH;
  override highWaterMark = getDefaultHighWaterMark();
  length = 0;
  queue = new Fifo<unknown>();
  /** Whether `pause()` is in force; `undefined` until it or `resume()` is called. */
  paused: boolean | undefined = undefined;
  pendingAnnouncements = 0;
  pipes: AnyStream[] = [];
  /** The newest pipe. While it is the only `data` listener, chunks go straight to it. */
  latestPipe: Pipe | null = null;
  /** The destinations whose `drain` is awaited: a Set once there are several pipes. */
  awaitDrainWriters: AnyStream | Set<AnyStream> | null = null;
  encoding: string | null = null;
  /** False for a side that was switched off. */
  readable: boolean | undefined = undefined;
  override defaultEncoding = 'utf8';
  protected override error: Error | null = null;
  private textDecoder: Decoder | null = null;

  declare reading: boolean;
  declare readingMore: boolean;
  declare ended: boolean;
  declare needReadable: boolean;
  declare emittedReadable: boolean;
  declare dataEmitted: boolean;
  declare endEmitted: boolean;
  declare readableListening: boolean;
  declare resumeScheduled: boolean;
  declare multiAwaitDrain: boolean;

  constructor(options?: DuplexOptions | null, _stream?: unknown, isDuplex?: boolean) {
    super();
    if (!options) return;
    const mark = chosenHighWaterMark(options, isDuplex ? 'readableHighWaterMark' : undefined);
    this.configure(options, isDuplex && options.readableObjectMode, mark);
    if (options.encoding) this.decodeAs(options.encoding);
  }

  /** `null` until something consumes the stream. */
  get flowing(): boolean | null {
    return (this.flags & HAS_CONSUMER) === 0 ? null : (this.flags & FLOWING) !== 0;
  }

  set flowing(value: boolean | null) {
    this.flags = withFlag(withFlag(this.flags, HAS_CONSUMER, value != null), FLOWING, value);
  }

  get decoder(): Decoder | null {
    return this.textDecoder;
  }

  set decoder(decoder: Decoder | null) {
    this.textDecoder = decoder || null;
    this.flags = withFlag(this.flags, DECODING, decoder);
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
    const decoder = new decoding.StringDecoder(encoding as never) as Decoder;
    this.encoding = decoder.encoding;
    return (this.decoder = decoder);
  }

  hasRoom(): boolean {
    return (this.flags & ENDED) === 0 && (this.length === 0 || this.length < this.highWaterMark);
  }

  /** How much a read of `wanted` would return now. `undefined` asks for whatever is at hand. */
  available(wanted: number | undefined): number {
    if (this.length === 0 || (wanted !== undefined && wanted <= 0)) return 0;
    const { flags } = this;
    if ((flags & OBJECT_MODE) !== 0) return 1;
    if (wanted === undefined) {
      const joinsText = (flags & TEXT_PACE) === DECODING;
      return joinsText ? this.length : (this.queue.first() as Piece).length;
    }
    if (wanted <= this.length) return wanted;
    return this.ended ? this.length : 0;
  }

  /** Removes `amount`, which `available` allowed. */
  take(amount: number): unknown {
    this.length -= amount;
    if ((this.flags & AWAITING_DRAIN) !== 0) this.forgetAwaitedDrains();
    const { queue } = this;
    return this.sizeOf(queue.first()) === amount ? queue.shift() : this.takeAcross(amount);
  }

  forgetAwaitedDrains(): void {
    this.flags &= ~AWAITING_DRAIN;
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

nameFlags(ReadableState.prototype, {
  reading: READING,
  readingMore: READING_MORE,
  ended: ENDED,
  needReadable: NEED_READABLE,
  emittedReadable: EMITTED_READABLE,
  dataEmitted: DATA_EMITTED,
  endEmitted: END_EMITTED,
  readableListening: READABLE_LISTENING,
  resumeScheduled: RESUME_SCHEDULED,
  multiAwaitDrain: MULTI_AWAIT_DRAIN,
});

/** For a stream whose state is first looked at when it is already over. Emits nothing. */
export function markFinished(state: ReadableState): void {
  state.ended = state.endEmitted = state.destroyed = state.closed = state.closeEmitted = true;
}
