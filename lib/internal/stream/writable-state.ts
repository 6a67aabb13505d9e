import { Fifo } from '../fifo.ts';
import { ignore } from '../values.ts';
import {
  BUFFER_PROCESSING,
  CORKED,
  DECODES_STRINGS,
  ENDING,
  FINAL_CALLED,
  FINISHED,
  FRESH,
  nameFlags,
  NEED_DRAIN,
  PREFINISHED,
  QUEUED,
  withFlag,
  WRITES_ENDED,
  WRITING,
} from './flags.ts';
import { chosenHighWaterMark, getDefaultHighWaterMark, SideState } from './side-state.ts';
import type { Callback, DuplexOptions, QueuedWrite } from './types.ts';

/** Writes that finished at once and share a callback also share the tick that calls it. */
export interface Acknowledgement {
  callback: Callback;
  count: number;
}

/** Stands for the queue until a write has to wait, which in most streams none does. */
const NO_WRITES = new Fifo<QueuedWrite>();

export class WritableState extends SideState {
  override flags = FRESH | DECODES_STRINGS;
  override highWaterMark = getDefaultHighWaterMark();
  /** It leaves out the write under way, so that one which completes at once need not touch it. */
  queuedLength = 0;
  /** The size of the latest write to begin. */
  writelen = 0;
  /** Callbacks that must run before `finish`. */
  pendingcb = 0;
  /** The callback that `_write` is given: one for the life of the stream. */
  onwrite: Callback = ignore;
  writecb: Callback = ignore;
  queue = NO_WRITES;
  latestAcknowledgement: Acknowledgement | null = null;
  endCallbacks: Callback[] | null = null;
  /** False for a side that was switched off. */
  writable: boolean | undefined = undefined;
  override defaultEncoding = 'utf8';
  protected override error: Error | null = null;
  private corks = 0;

  declare writing: boolean;
  declare ending: boolean;
  declare needDrain: boolean;
  declare decodeStrings: boolean;
  declare bufferProcessing: boolean;
  declare ended: boolean;
  declare finalCalled: boolean;
  declare prefinished: boolean;
  declare finished: boolean;

  constructor(options?: DuplexOptions | null, _stream?: unknown, isDuplex?: boolean) {
    super();
    if (!options) return;
    const mark = chosenHighWaterMark(options, isDuplex ? 'writableHighWaterMark' : undefined);
    this.configure(options, isDuplex && options.writableObjectMode, mark);
    if (options.decodeStrings === false) this.flags &= ~DECODES_STRINGS;
  }

  /** What is queued or being written. */
  get length(): number {
    return (this.flags & WRITING) === 0 ? this.queuedLength : this.queuedLength + this.writelen;
  }

  set length(length: number) {
    this.queuedLength += length - this.length;
    this.flags |= QUEUED;
  }

  get corked(): number {
    return this.corks;
  }

  set corked(count: number) {
    this.corks = count;
    this.flags = withFlag(this.flags, CORKED, count !== 0);
  }

  get buffered(): QueuedWrite[] {
    return this.queue.toArray();
  }

  get bufferedRequestCount(): number {
    return this.queue.size;
  }

  enqueue(chunk: unknown, size: number, encoding: string, callback: Callback): void {
    this.queuedLength += size;
    this.pendingcb++;
    this.flags |= QUEUED;
    if (this.queue === NO_WRITES) this.queue = new Fifo();
    this.queue.push({ chunk, encoding, callback });
  }

  getBuffer(): QueuedWrite[] {
    return this.queue.toArray();
  }
}

nameFlags(WritableState.prototype, {
  writing: WRITING,
  ending: ENDING,
  needDrain: NEED_DRAIN,
  decodeStrings: DECODES_STRINGS,
  bufferProcessing: BUFFER_PROCESSING,
  ended: WRITES_ENDED,
  finalCalled: FINAL_CALLED,
  prefinished: PREFINISHED,
  finished: FINISHED,
});
