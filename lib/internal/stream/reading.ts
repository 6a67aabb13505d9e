// The reading side's engine: chunks come in by `push`, and go out by `read` or as `data` events.

import { Buffer, isPlainBuffer } from '../buffer/buffer.ts';
import { asBuffer } from '../buffer/memory.ts';
import { outOfRange } from '../errors/common.ts';
import { EventEmitter } from '../events/emitter.ts';
import { nextTick } from '../loop/ticks.ts';
import { invalidChunk, pushAfterEof, unshiftAfterEnd } from './errors.ts';
import {
  AWAITING_DRAIN,
  CLOSE_EMITTED,
  CONSTRUCTED,
  DATA_EMITTED,
  DECODING,
  DESTROYED,
  EMITTED_READABLE,
  ENDED,
  ERROR_EMITTED,
  ERRORED,
  FLOWING,
  NEED_READABLE,
  OBJECT_MODE,
  READING,
  READING_MORE,
  SYNC,
} from './flags.ts';
import { fail } from './lifecycle.ts';
import type { ReadableState } from './readable-state.ts';
import type { Readable } from './readable.ts';
import type { AnyStream } from './types.ts';

const LARGEST_READ = 2 ** 30;
const MOST_PENDING_ANNOUNCEMENTS = 16;
// Joined here because each constant that a function names counts against V8's budget for inlining it.
const UNUSUAL_PUSH = ENDED | DESTROYED | ERRORED | DECODING;
const DELIVERY = FLOWING | SYNC;
const REFILL_GATE = READING_MORE | READING | CONSTRUCTED;
const READ_GATE = READING | DESTROYED | ERRORED | CONSTRUCTED;
const IN_READ = READING | SYNC;
const SILENCED = ERROR_EMITTED | CLOSE_EMITTED;
/** In mid-flow a chunk passes through, and no flag changes. */
const PASSING = FLOWING | DATA_EMITTED;
const PASSING_GATE = PASSING | UNUSUAL_PUSH | SYNC | READING | AWAITING_DRAIN;
const TAKING_GATE = PASSING | ENDED | SILENCED | AWAITING_DRAIN;

const plainEmit = EventEmitter.prototype.emit;

function emitData(stream: Readable, state: ReadableState, chunk: unknown): void {
  state.flags |= DATA_EMITTED;
  deliver(stream, state, chunk);
}

function deliver(stream: Readable, state: ReadableState, chunk: unknown): void {
  const pipe = state.latestPipe;
  if (pipe !== null && stream._events.data === pipe.onData && stream.emit === plainEmit) pipe.forward(chunk);
  else stream.emit('data', chunk);
}

/** Whether a push of `chunk` would only `pass` it. */
export function isPassable(stream: Readable, state: ReadableState, chunk: unknown): boolean {
  const { flags } = state;
  if ((flags & PASSING_GATE) !== PASSING || state.length !== 0 || stream._events.data === undefined) return false;
  return (flags & OBJECT_MODE) !== 0 ? chunk !== null : isPlainBuffer(chunk) && chunk.length > 0;
}

export function pass(stream: Readable, state: ReadableState, chunk: unknown): void {
  deliver(stream, state, chunk);
  scheduleRefill(stream, state);
}

export function pushChunk(stream: Readable, state: ReadableState, chunk: unknown, encoding?: string): boolean {
  const { flags } = state;
  if (isPassable(stream, state, chunk)) {
    pass(stream, state, chunk);
    return state.hasRoom();
  }
  if (chunk === null || ((flags & OBJECT_MODE) === 0 && (!isPlainBuffer(chunk) || chunk.length === 0))) {
    return pushUnusual(stream, state, chunk, encoding);
  }
  if ((flags & UNUSUAL_PUSH) !== 0) return pushUnusual(stream, state, chunk, encoding);
  state.flags = flags & ~READING;
  return accept(stream, state, chunk, state.sizeOf(chunk), false);
}

function pushUnusual(stream: Readable, state: ReadableState, chunk: unknown, encoding?: string): boolean {
  if (chunk === null) return pushEnd(stream, state);
  let isDecoded = Boolean(encoding);
  if (!state.objectMode) {
    isDecoded = false;
    if (typeof chunk === 'string') {
      encoding ||= state.defaultEncoding;
      isDecoded = encoding === state.encoding;
      if (!isDecoded) chunk = Buffer.from(chunk, encoding as never);
    } else if (!(chunk instanceof Buffer)) {
      if (chunk === undefined) return pushNothing(stream, state);
      if (!ArrayBuffer.isView(chunk)) return refuse(stream, invalidChunk(chunk));
      chunk = asBuffer(chunk);
    }
    if ((chunk as Buffer).length === 0) return pushNothing(stream, state);
  }
  if (state.ended) return refuse(stream, pushAfterEof());
  if (state.destroyed || state.errored !== null) return false;
  state.reading = false;
  if (state.decoder !== null && !isDecoded) {
    chunk = state.decoder.write(chunk as never);
    if (chunk === '' && !state.objectMode) return pushNothing(stream, state);
  }
  return accept(stream, state, chunk, state.sizeOf(chunk), false);
}

export function unshiftChunk(stream: Readable, state: ReadableState, chunk: unknown, encoding?: string): boolean {
  if (chunk === null) return pushEnd(stream, state);
  if (!state.objectMode) {
    if (typeof chunk === 'string') {
      encoding ||= state.defaultEncoding;
      if (encoding !== state.encoding) {
        const bytes = Buffer.from(chunk, encoding as never);
        chunk = state.encoding ? bytes.toString(state.encoding as never) : bytes;
      }
    } else if (ArrayBuffer.isView(chunk)) {
      chunk = asBuffer(chunk);
    } else if (chunk !== undefined) {
      return refuse(stream, invalidChunk(chunk));
    }
    if (!(chunk as Buffer | undefined)?.length) return state.hasRoom();
  }
  if (state.endEmitted) {
    fail(stream, unshiftAfterEnd());
    return state.hasRoom();
  }
  return !state.destroyed && state.errored === null && accept(stream, state, chunk, state.sizeOf(chunk), true);
}

function refuse(stream: Readable, error: Error): false {
  fail(stream, error);
  return false;
}

function pushNothing(stream: Readable, state: ReadableState): boolean {
  state.reading = false;
  scheduleRefill(stream, state);
  return state.hasRoom();
}

function accept(stream: Readable, state: ReadableState, chunk: unknown, size: number, atFront: boolean): boolean {
  const { flags } = state;
  if ((flags & DELIVERY) === FLOWING && state.length === 0 && stream._events.data !== undefined) {
    if ((flags & AWAITING_DRAIN) !== 0) state.forgetAwaitedDrains();
    emitData(stream, state, chunk);
  } else {
    state.length += size;
    if (atFront) state.queue.unshift(chunk);
    else state.queue.push(chunk);
    if ((flags & NEED_READABLE) !== 0) scheduleReadable(stream, state);
  }
  scheduleRefill(stream, state);
  return state.hasRoom();
}

function pushEnd(stream: Readable, state: ReadableState): false {
  state.reading = false;
  if (state.ended) return false;
  const tail = state.decoder?.end();
  if (tail) {
    state.queue.push(tail);
    state.length += state.objectMode ? 1 : tail.length;
  }
  state.ended = true;
  if (state.sync) {
    scheduleReadable(stream, state);
  } else {
    state.needReadable = false;
    state.emittedReadable = true;
    announceReadable(stream, state);
  }
  return false;
}

export function scheduleReadable(stream: Readable, state: ReadableState): void {
  const { flags } = state;
  state.flags = (flags & ~NEED_READABLE) | EMITTED_READABLE;
  // A loop of microtasks over a source that never waits would otherwise queue a tick for each chunk.
  if ((flags & EMITTED_READABLE) !== 0 || state.pendingAnnouncements >= MOST_PENDING_ANNOUNCEMENTS) return;
  state.pendingAnnouncements++;
  nextTick(announceInTurn, stream, state);
}

function announceInTurn(stream: Readable, state: ReadableState): void {
  state.pendingAnnouncements--;
  announceReadable(stream, state);
}

function announceReadable(stream: Readable, state: ReadableState): void {
  if (!state.destroyed && state.errored === null && (state.length > 0 || state.ended)) {
    stream.emit('readable');
    state.emittedReadable = false;
  }
  if (!state.flowing && !state.ended && state.length <= state.highWaterMark) state.needReadable = true;
  flow(stream, state);
}

/** Reads ahead, up to the high-water mark, once the current call is over. */
export function scheduleRefill(stream: Readable, state: ReadableState): void {
  if ((state.flags & REFILL_GATE) !== CONSTRUCTED) return;
  state.flags |= READING_MORE;
  nextTick(refill, stream, state);
}

function refill(stream: Readable, state: ReadableState): void {
  let before = -1;
  while (state.length !== before && !state.ended && !state.reading) {
    before = state.length;
    if (before < state.highWaterMark || (before === 0 && state.flowing)) stream.read(0);
  }
  state.readingMore = false;
}

function flow(stream: Readable, state: ReadableState): void {
  while ((state.flags & FLOWING) !== 0 && stream.read() !== null);
}

export function scheduleResume(stream: Readable, state: ReadableState): void {
  if (state.resumeScheduled) return;
  state.resumeScheduled = true;
  nextTick(startFlowing, stream, state);
}

function startFlowing(stream: Readable, state: ReadableState): void {
  if (!state.reading) stream.read(0);
  state.resumeScheduled = false;
  stream.emit('resume');
  flow(stream, state);
  if (state.flowing && !state.reading) stream.read(0);
}

/** Turns the argument of `read` into an integer or `undefined`, and makes room for that much. */
export function admitSize(state: ReadableState, size: unknown): number | undefined {
  const wanted = Number.isInteger(size) ? (size as number) : Number.parseInt(size as string, 10);
  if (wanted > state.highWaterMark) {
    if (wanted > LARGEST_READ) throw outOfRange('size', '<= 1GiB', wanted);
    state.highWaterMark = 2 ** (32 - Math.clz32(wanted - 1));
  }
  return Number.isNaN(wanted) ? undefined : wanted;
}

/** `read()`, with a short way for a stream in mid-flow, which gives its chunks one by one. */
export function readNext(stream: Readable, state: ReadableState): unknown {
  const { flags, length, queue } = state;
  if ((flags & TAKING_GATE) !== PASSING) return readChunk(stream, state, undefined);
  if ((flags & EMITTED_READABLE) !== 0) state.flags = flags & ~EMITTED_READABLE;
  const asks = length < state.highWaterMark || needsSource(state, state.available(undefined));
  if (!(asks && askSource(stream, state)))
    return handOver(stream, state, undefined, length && state.available(undefined));
  if ((state.flags & TAKING_GATE) !== PASSING || queue.size === 0) {
    return handOver(stream, state, undefined, state.available(undefined));
  }
  const chunk = queue.shift();
  if ((state.length -= state.sizeOf(chunk)) === 0) state.flags |= NEED_READABLE;
  deliver(stream, state, chunk);
  return chunk;
}

export function readChunk(stream: Readable, state: ReadableState, wanted: number | undefined): unknown {
  if (wanted !== 0) state.flags &= ~EMITTED_READABLE;
  else if (announcesAtOnce(stream, state)) return null;

  let amount = state.available(wanted);
  if ((state.flags & ENDED) !== 0) {
    if (amount === 0) return readNothingAfterEnd(stream, state);
  } else if (needsSource(state, amount) && askSource(stream, state)) {
    amount = state.available(wanted);
  }
  return handOver(stream, state, wanted, amount);
}

function needsSource({ length, highWaterMark, flags }: ReadableState, amount: number): boolean {
  return length - amount < highWaterMark || length === 0 || (flags & NEED_READABLE) !== 0;
}

function handOver(stream: Readable, state: ReadableState, wanted: number | undefined, amount: number): unknown {
  const chunk = amount > 0 ? state.take(amount) : null;
  if (chunk === null || state.length === 0) noteShortage(stream, state, wanted !== amount);
  if (chunk !== null && (state.flags & SILENCED) === 0) emitData(stream, state, chunk);
  return chunk;
}

function readNothingAfterEnd(stream: Readable, state: ReadableState): null {
  if (state.length === 0) scheduleEnd(stream, state);
  return null;
}

/** After a read that got nothing, or got the last of what was buffered. */
function noteShortage(stream: Readable, state: ReadableState, wantedMore: boolean): void {
  if (state.length === 0 && (state.flags & ENDED) !== 0) {
    if (wantedMore) scheduleEnd(stream, state);
  } else if (state.length <= state.highWaterMark) {
    state.flags |= NEED_READABLE;
  }
}

/** `read(0)` on a full or ended stream only repeats the event that a consumer waits for. */
function announcesAtOnce(stream: Readable, state: ReadableState): boolean {
  const isFull = state.length > 0 && state.length >= state.highWaterMark;
  if (!state.needReadable || !(isFull || state.ended)) return false;
  if (state.length > 0) scheduleReadable(stream, state);
  else scheduleEnd(stream, state);
  return true;
}

/** Calls `_read` if it may be called. Returns whether it pushed at once. */
function askSource(stream: Readable, state: ReadableState): boolean {
  const { flags } = state;
  if ((flags & READ_GATE) !== CONSTRUCTED) return false;
  state.flags = flags | IN_READ | (state.length === 0 ? NEED_READABLE : 0);
  try {
    stream._read(state.highWaterMark);
  } catch (error) {
    fail(stream, error);
  }
  return ((state.flags &= ~SYNC) & READING) === 0;
}

function scheduleEnd(stream: Readable, state: ReadableState): void {
  if (!state.endEmitted) nextTick(announceEnd, stream, state);
}

function announceEnd(stream: Readable & { allowHalfOpen?: boolean }, state: ReadableState): void {
  // `unshift` may have put something back since.
  if (state.endEmitted || state.length > 0 || state.errored !== null || state.closeEmitted) return;
  state.endEmitted = true;
  stream.emit('end');
  const { _writableState: output } = stream as AnyStream;
  if (stream.allowHalfOpen === false && (stream as AnyStream).writable) {
    nextTick(endWritingSide, stream);
  } else if (state.autoDestroy) {
    if (!output || (output.autoDestroy && (output.finished || output.writable === false))) stream.destroy();
  }
}

function endWritingSide(stream: AnyStream & { writableEnded?: boolean }): void {
  if (stream.writable && !stream.writableEnded && !stream.destroyed) stream.end!();
}
