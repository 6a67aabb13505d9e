// The writing side's engine: one `_write` at a time, a queue behind it, and the way to `finish`.

import { Buffer, isPlainBuffer } from '../buffer/buffer.ts';
import { asBuffer } from '../buffer/memory.ts';
import { nextTick } from '../loop/ticks.ts';
import { ignore } from '../values.ts';
import {
  alreadyFinished,
  invalidChunk,
  multipleCallback,
  nullValues,
  streamDestroyed,
  writeAfterEnd,
} from './errors.ts';
import {
  ACKNOWLEDGING,
  CONSTRUCTED,
  CORKED,
  DESTROYED,
  ENDING,
  ERRORED,
  HAS_CALLBACK,
  NEED_DRAIN,
  OBJECT_MODE,
  QUEUED,
  RELAYING,
  SYNC,
  WRITING,
} from './flags.ts';
import { fail, recordError } from './lifecycle.ts';
import { checkEncoding } from './side-state.ts';
import type { AnyStream, Callback, DuplexOptions, QueuedWrite } from './types.ts';
import { type Acknowledgement, WritableState } from './writable-state.ts';

// Joined here because each constant that a function names counts against V8's budget for inlining it.
const SHUT = ENDING | DESTROYED;
const BROKEN = DESTROYED | ERRORED;
const BUSY_OR_BROKEN = WRITING | QUEUED | BROKEN;
const WRITE_GATE = SHUT | WRITING | CORKED | ERRORED | CONSTRUCTED;
const IN_WRITE = WRITING | SYNC;
const WRITE_UNDER_WAY = WRITING | HAS_CALLBACK;
const AFTER_WRITE = SYNC | HAS_CALLBACK | QUEUED | NEED_DRAIN | ENDING | DESTROYED | OBJECT_MODE;

export interface Sink extends AnyStream {
  _writableState: WritableState;
  _write(chunk: unknown, encoding: string, callback: Callback): void;
  _writev?: ((writes: QueuedWrite[], callback: Callback) => void) | null;
  _final?(callback: Callback): void;
}

export function createWritingSide(stream: Sink, options: DuplexOptions | undefined, isDuplex: boolean): void {
  const state = new WritableState(options, stream, isDuplex);
  state.onwrite = (error) => onWritten(stream, state, error);
  stream._writableState = state;
  if (!options) return;
  if (typeof options.write === 'function') stream._write = options.write;
  if (typeof options.writev === 'function') stream._writev = options.writev;
  if (typeof options.final === 'function') stream._final = options.final;
}

/** Returns whether there is room for more, or the error with which the write was refused. */
export function writeChunk(stream: Sink, chunk: unknown, encoding: unknown, callback: Callback): boolean | Error {
  const state = stream._writableState;
  if ((state.flags & OBJECT_MODE) !== 0) {
    if (chunk === null) throw nullValues();
    return submit(stream, state, chunk, 1, encoding as string, callback);
  }
  if (encoding !== undefined || !isPlainBuffer(chunk)) return writeConverted(stream, state, chunk, encoding, callback);
  return submit(stream, state, chunk, chunk.length, 'buffer', callback);
}

function writeConverted(
  stream: Sink,
  state: WritableState,
  chunk: unknown,
  given: unknown,
  callback: Callback,
): boolean | Error {
  if (chunk === null) throw nullValues();
  if (given && given !== 'utf8' && given !== 'buffer') checkEncoding(given);
  let bytes: Buffer;
  if (typeof chunk === 'string') {
    const encoding = (given as string | undefined) || state.defaultEncoding;
    if (!state.decodeStrings) return submit(stream, state, chunk, chunk.length, encoding, callback);
    bytes = Buffer.from(chunk, encoding as never);
  } else if (ArrayBuffer.isView(chunk)) {
    bytes = asBuffer(chunk);
  } else {
    throw invalidChunk(chunk);
  }
  return submit(stream, state, bytes, bytes.length, 'buffer', callback);
}

function submit(
  stream: Sink,
  state: WritableState,
  chunk: unknown,
  size: number,
  encoding: string,
  callback: Callback,
): boolean | Error {
  const { flags } = state;
  if ((flags & WRITE_GATE) === CONSTRUCTED) {
    state.pendingcb++;
    beginWrite(state, size, callback);
    // Transforms share one `_write`. With a call of their own V8 can inline it, and a sink's too.
    if ((flags & RELAYING) !== 0) stream._write(chunk, encoding, state.onwrite);
    else stream._write(chunk, encoding, state.onwrite);
    if (((state.flags &= ~SYNC) & BUSY_OR_BROKEN) === 0) return true;
  } else if ((flags & SHUT) === 0) {
    state.enqueue(chunk, size, encoding, callback);
  } else {
    return refuse(stream, state, callback);
  }
  const { length } = state;
  if (length === 0 || length < state.highWaterMark) return (state.flags & BROKEN) === 0;
  state.flags |= NEED_DRAIN;
  return false;
}

function refuse(stream: Sink, state: WritableState, callback: Callback): Error {
  const error = state.ending ? writeAfterEnd() : streamDestroyed('write');
  nextTick(callback, error);
  fail(stream, error, true);
  return error;
}

function beginWrite(state: WritableState, size: number, callback: Callback): void {
  state.writelen = size;
  state.flags |= IN_WRITE;
  if (callback === ignore) return;
  state.flags |= HAS_CALLBACK;
  state.writecb = callback;
}

export function onWritten(stream: Sink, state: WritableState, error?: Error | null): void {
  const { flags } = state;
  if ((flags & WRITING) === 0) return fail(stream, multipleCallback());
  state.flags = flags & ~WRITE_UNDER_WAY;
  // Nobody can tell whether such a write took a tick.
  if ((flags & AFTER_WRITE) === SYNC && !error) state.pendingcb--;
  else followUp(stream, state, (flags & SYNC) !== 0, error);
}

function followUp(stream: Sink, state: WritableState, isSync: boolean, error?: Error | null): void {
  const callback = state.writecb;
  state.writecb = ignore;
  if (error) {
    recordError(stream, error);
    if (isSync) nextTick(onWriteFailed, stream, state, error, callback);
    else onWriteFailed(stream, state, error, callback);
    return;
  }
  if ((state.flags & QUEUED) !== 0) writeQueued(stream, state);
  const { flags } = state;
  if (!isSync) {
    acknowledge(stream, state, callback, 1);
  } else if (callback !== ignore || (flags & OBJECT_MODE) !== 0) {
    acknowledgeLater(stream, state, callback);
  } else if ((flags & ACKNOWLEDGING) === 0 && (flags & DESTROYED || (flags & NEED_DRAIN && state.length === 0))) {
    state.flags |= ACKNOWLEDGING;
    nextTick(acknowledge, stream, state, callback, 1);
  } else {
    state.pendingcb--;
    if ((flags & ENDING) !== 0) tryToFinish(stream, state, true);
  }
}

function acknowledgeLater(stream: Sink, state: WritableState, callback: Callback): void {
  if (state.latestAcknowledgement?.callback === callback) {
    state.latestAcknowledgement.count++;
    return;
  }
  state.flags |= ACKNOWLEDGING;
  nextTick(acknowledgeBatch, stream, state, (state.latestAcknowledgement = { callback, count: 1 }));
}

function acknowledgeBatch(stream: Sink, state: WritableState, batch: Acknowledgement): void {
  state.latestAcknowledgement = null;
  acknowledge(stream, state, batch.callback, batch.count);
}

function acknowledge(stream: Sink, state: WritableState, callback: Callback, count: number): void {
  state.flags &= ~ACKNOWLEDGING;
  if ((state.flags & (NEED_DRAIN | ENDING | DESTROYED)) === NEED_DRAIN && state.length === 0) {
    state.needDrain = false;
    stream.emit('drain');
  }
  for (let i = 0; i < count; i++) {
    state.pendingcb--;
    callback(null);
  }
  if (state.destroyed) rejectWaiting(state);
  if (state.ending) tryToFinish(stream, state, true);
}

function onWriteFailed(stream: Sink, state: WritableState, error: Error, callback: Callback): void {
  state.pendingcb--;
  callback(error);
  rejectWaiting(state);
  fail(stream, error);
}

/** Tells queued writes and callbacks of `end` that their turn will not come. */
export function rejectWaiting(state: WritableState): void {
  if (state.writing) return;
  while (state.queue.size > 0) {
    const { chunk, callback } = state.queue.shift();
    state.queuedLength -= state.sizeOf(chunk);
    if (callback !== ignore) callback(state.errored ?? streamDestroyed('write'));
  }
  if (state.endCallbacks !== null) callEndCallbacks(state, state.errored ?? streamDestroyed('end'));
}

function callEndCallbacks(state: WritableState, outcome: Error | null): void {
  const callbacks = state.endCallbacks;
  if (callbacks === null) return;
  state.endCallbacks = null;
  for (const callback of callbacks) callback(outcome);
}

export function writeQueued(stream: Sink, state: WritableState): void {
  const { queue } = state;
  if (queue.size === 0 || state.corked !== 0 || state.bufferProcessing || state.destroyed || !state.constructed) return;
  state.bufferProcessing = true;
  if (queue.size > 1 && stream._writev) {
    writeTogether(stream, state, queue.takeAll());
  } else {
    do {
      const { chunk, encoding, callback } = queue.shift();
      const size = state.sizeOf(chunk);
      state.queuedLength -= size;
      beginWrite(state, size, callback);
      if (state.destroyed) state.onwrite(streamDestroyed('write'));
      else stream._write(chunk, encoding, state.onwrite);
      state.sync = false;
    } while (queue.size > 0 && !state.writing);
  }
  state.bufferProcessing = false;
  if (queue.size === 0) state.flags &= ~QUEUED;
}

function writeTogether(stream: Sink, state: WritableState, writes: QueuedWrite[] & { allBuffers?: boolean }): void {
  // `_writev` may change the array that it is given.
  let callbacks: Callback[] | undefined;
  let allBuffers = true;
  for (const { callback, encoding } of writes) {
    if (callback !== ignore) (callbacks ??= []).push(callback);
    allBuffers &&= encoding === 'buffer';
  }
  writes.allBuffers = allBuffers;
  const size = state.queuedLength;
  state.queuedLength = 0;
  state.pendingcb -= writes.length - 1;
  beginWrite(state, size, callbacks ? (error) => callbacks.forEach((callback) => callback(error)) : ignore);
  stream._writev!(writes, state.onwrite);
  state.sync = false;
}

export function endWriting(
  stream: Sink & { uncork(): void },
  chunk: unknown,
  encoding: unknown,
  callback: unknown,
): void {
  const state = stream._writableState;
  const written = chunk == null || writeChunk(stream, chunk, encoding, ignore);
  let error = typeof written === 'boolean' ? undefined : written;
  if (state.corked !== 0) {
    state.corked = 1;
    stream.uncork();
  }
  if (error === undefined && !state.ending && state.errored === null) {
    state.ending = true;
    tryToFinish(stream, state, true);
    state.ended = true;
  } else if (typeof callback === 'function') {
    if (state.finished) error ??= alreadyFinished('end');
    else if (state.destroyed) error ??= streamDestroyed('end');
  }
  if (typeof callback !== 'function') return;
  error ??= state.errored ?? undefined;
  if (error !== undefined || state.finished) nextTick(callback as Callback, error ?? null);
  else (state.endCallbacks ??= []).push(callback as Callback);
}

/** Goes on with what waited for `_construct`. */
export function startWriting(stream: Sink): void {
  const state = stream._writableState;
  if (!state.writing) writeQueued(stream, state);
  if (state.ending) tryToFinish(stream, state, false);
}

function isReadyToFinish(state: WritableState): boolean {
  if (!state.ending || state.finished || !state.constructed) return false;
  if (state.writing || state.length > 0 || state.queue.size > 0) return false;
  return !state.destroyed && state.errored === null && !state.errorEmitted && !state.closeEmitted;
}

function tryToFinish(stream: Sink, state: WritableState, needsTick: boolean): void {
  if (!isReadyToFinish(state)) return;
  if (!state.finalCalled && !state.prefinished) {
    state.finalCalled = true;
    if (typeof stream._final === 'function') runFinal(stream, state);
    else announcePrefinish(stream, state);
  }
  if (state.pendingcb !== 0) return;
  state.pendingcb++;
  if (needsTick) nextTick(finishIfStillReady, stream, state);
  else finishIfStillReady(stream, state);
}

function announcePrefinish(stream: Sink, state: WritableState): void {
  state.prefinished = true;
  stream.emit('prefinish');
}

function runFinal(stream: Sink, state: WritableState): void {
  const onFinal: Callback = (error) => {
    if (state.prefinished) return fail(stream, error ?? multipleCallback());
    state.pendingcb--;
    if (error) {
      callEndCallbacks(state, error);
      fail(stream, error, state.sync);
    } else if (isReadyToFinish(state)) {
      announcePrefinish(stream, state);
      state.pendingcb++;
      nextTick(announceFinish, stream, state);
    }
  };
  state.sync = true;
  state.pendingcb++;
  try {
    stream._final!(onFinal);
  } catch (error) {
    onFinal(error as Error);
  }
  state.sync = false;
}

function finishIfStillReady(stream: Sink, state: WritableState): void {
  if (isReadyToFinish(state)) announceFinish(stream, state);
  else state.pendingcb--;
}

function announceFinish(stream: Sink, state: WritableState): void {
  state.pendingcb--;
  state.finished = true;
  callEndCallbacks(state, null);
  stream.emit('finish');
  if (!state.autoDestroy) return;
  const input = stream._readableState;
  if (!input || (input.autoDestroy && (input.endEmitted || input.readable === false))) stream.destroy!();
}
