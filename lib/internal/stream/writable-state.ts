import { Fifo } from './fifo.ts';
import { applyCommonOptions, chosenHighWaterMark, getDefaultHighWaterMark, type SideState } from './side-state.ts';
import { type Callback, type DuplexOptions, ignore, type QueuedWrite } from './types.ts';

/** Writes that finished at once and share a callback also share the tick that calls it. */
export interface Acknowledgement {
  callback: Callback;
  count: number;
}

export class WritableState implements SideState {
  objectMode = false;
  highWaterMark = getDefaultHighWaterMark();
  decodeStrings = true;
  defaultEncoding = 'utf8';
  /** What is queued or being written. */
  length = 0;
  corked = 0;
  queue = new Fifo<QueuedWrite>();
  writing = false;
  /** Inside `_write` or `_final`: callbacks must wait for a tick. */
  sync = true;
  /** The callback that `_write` is given: one for the life of the stream. */
  onwrite: Callback = ignore;
  writecb: Callback = ignore;
  writelen = 0;
  /** Callbacks that must run before `finish`. */
  pendingcb = 0;
  bufferProcessing = false;
  acknowledging = false;
  latestAcknowledgement: Acknowledgement | null = null;
  needDrain = false;
  ending = false;
  ended = false;
  finalCalled = false;
  prefinished = false;
  finished = false;
  endCallbacks: Callback[] | null = null;
  /** False for a side that was switched off. */
  writable: boolean | undefined = undefined;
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
    const mark = chosenHighWaterMark(options, isDuplex ? 'writableHighWaterMark' : undefined);
    applyCommonOptions(this, options, isDuplex && options.writableObjectMode, mark);
    this.decodeStrings = options.decodeStrings !== false;
  }

  get buffered(): QueuedWrite[] {
    return this.queue.toArray();
  }

  get bufferedRequestCount(): number {
    return this.queue.size;
  }

  getBuffer(): QueuedWrite[] {
    return this.queue.toArray();
  }

  sizeOf(chunk: unknown): number {
    return this.objectMode ? 1 : (chunk as string | Uint8Array).length;
  }
}
