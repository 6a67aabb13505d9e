// The Transform that all compression streams are.

import type { Progress } from 'binding:zlib';
import { Buffer, FastBuffer } from '../buffer/buffer.ts';
import { callable } from '../callable.ts';
import { invalidState } from '../errors/common.ts';
import { nextTick } from '../loop/ticks.ts';
import { finished } from '../stream/finished.ts';
import { Transform } from '../stream/transform.ts';
import type { Callback, TransformCallback } from '../stream/types.ts';
import { ignore } from '../values.ts';
import { constants } from './constants.ts';
import { CodecHandle } from './handle.ts';
import { deflates, inRange, makePlan, type Plan, toError, trailingJunk, type ZlibOptions } from './plan.ts';
import { conclude, limitOf } from './whole.ts';

const kFlush = Symbol('kFlush');
const kJob = Symbol('kJob');
const EMPTY = new FastBuffer();

/** A flush waits its turn among the writes as an empty chunk with a mark. */
type Chunk = Buffer & { [kFlush]?: number };
const flushMarks: Chunk[] = [];

function flushFor(stream: CodecStream, chunk: Chunk): number {
  const isLast = stream.writableEnded && stream.writableLength === chunk.byteLength;
  return isLast ? stream._finishFlushFlag : (chunk[kFlush] ?? stream._plan.flush);
}

/** Takes one written chunk through the codec, and its output to the reader at the reader's pace. */
class Job {
  /** The reading side is full; `_read` goes on. */
  isHeld = false;
  /** The codec has the input and has not answered. */
  isInCodec = false;
  private readonly stream: CodecStream;
  private flush: number;
  private readonly callback: Callback;
  private input: Buffer;
  private progress!: Progress;
  private delivered = 0;

  constructor(stream: CodecStream, input: Buffer, flush: number, callback: Callback) {
    this.stream = stream;
    this.input = input;
    this.flush = flush;
    this.callback = callback;
  }

  /** `end(body)` writes before it ends. A tick later it shows that the body is whole, and whole is twice as fast. */
  start(): void {
    const { stream, input } = this;
    const isFirst = stream.bytesWritten === 0 && input.length > 0 && this.flush === stream._plan.flushes.none;
    if (!isFirst || !deflates(stream._plan.settings[0])) return this.feed();
    this.isInCodec = true;
    nextTick(() => {
      this.isInCodec = false;
      this.flush = flushFor(stream, input);
      if (stream._handle) this.feed();
      else this.finish();
    });
  }

  feed(): void {
    this.isInCodec = true;
    this.stream._handle!.feed(this.input, this.flush, (_, progress) => {
      this.isInCodec = false;
      const consumed = progress[1];
      if (!this.stream.destroyed) this.stream.bytesWritten += consumed;
      this.input = consumed === this.input.length ? EMPTY : this.input.subarray(consumed);
      this.progress = progress;
      this.delivered = 0;
      this.deliver();
    });
  }

  deliver(): void {
    const { stream } = this;
    const [output, , isCutShort, failure] = this.progress;
    const total = output.byteLength;
    this.isHeld = false;
    while (this.delivered < total && !stream.destroyed) {
      const size = Math.min(stream._chunkSize, total - this.delivered);
      const hasRoom = stream.push(new FastBuffer(output, (this.delivered += size) - size, size));
      if (!hasRoom && !failure && !stream.destroyed && (this.delivered < total || isCutShort)) {
        this.isHeld = true;
        return;
      }
    }
    if (stream.destroyed) this.finish();
    else if (failure) this.fail(toError(failure, stream._plan));
    else if (isCutShort) this.feed();
    else if (this.input.length > 0 && stream._plan.settings[1]) this.fail(trailingJunk());
    else this.finish();
  }

  finish(): void {
    // Input is left over only after the end of the compressed data.
    if (this.input.length > 0 && !this.stream.destroyed) this.stream.push(null);
    this.stream[kJob] = undefined;
    this.callback();
  }

  /** The write is never called back: packages such as ws would take that for success. */
  private fail(error: Error): void {
    this.stream[kJob] = undefined;
    this.stream.destroy(error);
  }
}

function handleOf(stream: CodecStream): CodecHandle {
  if (!stream._handle) throw invalidState('zlib binding closed');
  return stream._handle;
}

function closeHandle(stream: CodecStream): void {
  stream._handle?.close();
  stream._handle = null;
}

class CodecMembers extends Transform {
  declare _handle: CodecHandle | null;
  declare _plan: Plan;
  declare _chunkSize: number;
  declare _finishFlushFlag: number;
  declare _outOffset: number;
  declare bytesWritten: number;
  declare [kJob]: Job | undefined;

  get _closed(): boolean {
    return !this._handle;
  }

  // For packages that call `_handle.writeSync`.
  get _writeState(): number[] | undefined {
    return this._handle?.leftOver;
  }

  get _outBuffer(): Buffer {
    return Buffer.allocUnsafe(this._chunkSize);
  }

  reset(): void {
    if (this[kJob]?.isInCodec) throw new Error('Cannot reset zlib stream while a write is in progress');
    handleOf(this).reset();
  }

  flush(kind?: number | Callback, callback?: Callback): void {
    if (typeof kind === 'function') [kind, callback] = [undefined, kind];
    const { full, highest } = this._plan.flushes;
    const flush = inRange(kind, 'kind', 0, highest, full);
    if (!this.writableEnded)
      this.write((flushMarks[flush] ??= Object.assign(new FastBuffer(), { [kFlush]: flush })), '', callback);
    else if (callback && this.writableFinished) nextTick(callback);
    else if (callback) this.once('end', callback);
  }

  close(callback?: Callback): void {
    if (callback) finished(this, callback);
    this.destroy();
  }

  override _transform(chunk: Chunk, _encoding: string, callback: TransformCallback): void {
    this._processChunk(chunk, flushFor(this, chunk), callback);
  }

  override _flush(callback: TransformCallback): void {
    this._transform(EMPTY, '', callback);
  }

  /** So `finish` does not wait for the last output to be read. */
  override _final(callback: Callback): void {
    callback();
  }

  override _read(size: number): void {
    if (this[kJob]?.isHeld) this[kJob].deliver();
    else Transform.prototype._read.call(this, size);
  }

  override _destroy(error: Error | null, callback: Callback): void {
    closeHandle(this);
    if (this[kJob]?.isHeld) nextTick(() => this[kJob]?.deliver());
    callback(error);
  }

  /** Without a callback it returns the output and closes the handle, which `tar` prevents in order to go on. */
  _processChunk(chunk: Buffer, flush: number, callback?: Callback): Buffer | undefined {
    if (typeof callback === 'function') {
      if (this._handle) (this[kJob] = new Job(this, chunk, flush, callback)).start();
      else nextTick(callback);
      return undefined;
    }
    try {
      const { buffer, consumed } = conclude(
        handleOf(this).feedNow(chunk, flush, limitOf(this._plan)),
        chunk,
        this._plan,
      );
      this.bytesWritten = consumed;
      return buffer;
    } finally {
      closeHandle(this);
    }
  }
}

export type CodecStream = CodecMembers;
export const CodecStream = callable(
  CodecMembers,
  function ZlibBase(this: CodecStream, options: ZlibOptions | undefined, mode: number) {
    const plan = makePlan(mode, options);
    const handle = new CodecHandle(plan);
    // `flush` means something else to a Transform, and the data is always bytes.
    const overrides = { flush: undefined, encoding: null, objectMode: false, writableObjectMode: false };
    Transform.call(this, options ? { ...options, ...overrides } : undefined);
    this._handle = handle;
    this._plan = plan;
    this._chunkSize = plan.chunkSize;
    this._finishFlushFlag = plan.finishFlush;
    this._outOffset = 0;
    this.bytesWritten = 0;
    this[kJob] = undefined;
    if (this.destroyed) closeHandle(this);
  },
);

class DeflateMembers extends CodecStream {
  declare _level: number;
  declare _strategy: number;

  params(newLevel: number, newStrategy: number, callback: Callback = ignore): void {
    const level = inRange(newLevel, 'level', constants.Z_MIN_LEVEL, constants.Z_MAX_LEVEL, this._level);
    const strategy = inRange(newStrategy, 'strategy', constants.Z_DEFAULT_STRATEGY, constants.Z_FIXED, this._strategy);
    if (level === this._level && strategy === this._strategy) return nextTick(callback);
    this.flush(constants.Z_SYNC_FLUSH, () => {
      if (!this._handle) return;
      this._handle.setLevel((this._level = level), (this._strategy = strategy));
      callback();
    });
  }
}

export const DeflateStream = callable(
  DeflateMembers,
  function Zlib(this: DeflateMembers, options: ZlibOptions | undefined, mode: number) {
    CodecStream.call(this, options, mode);
    ({ 5: this._level, 7: this._strategy } = this._plan.settings);
  },
);
