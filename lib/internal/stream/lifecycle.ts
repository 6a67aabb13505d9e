// Construction, failure and destruction, which concern both sides of a stream.

import { nextTick } from '../loop/ticks.ts';
import { joinErrors, multipleCallback } from './errors.ts';
import type { SideState } from './side-state.ts';
import type { AnyStream, Callback } from './types.ts';

export interface Destroyable extends AnyStream {
  _destroy(error: Error | null, callback: Callback): void;
  _construct?(callback: Callback): void;
}

/** For a stream destroyed while `_construct` runs: the rest of its destruction. */
const postponed = new WeakMap<object, (constructError: unknown) => void>();

type Side = NonNullable<AnyStream['_readableState'] | AnyStream['_writableState']>;

/** `set` names its property: V8 cannot cache a computed store that meets a setter. */
function mark(stream: AnyStream, set: (side: Side) => unknown): void {
  if (stream._readableState) set(stream._readableState);
  if (stream._writableState) set(stream._writableState);
}

const hasDestroyedSide = (stream: AnyStream) => stream._writableState?.destroyed || stream._readableState?.destroyed;

/** Each side keeps its first error. */
export function recordError(stream: AnyStream, error: unknown): void {
  if (!error) return;
  // Formatting the stack lets go of the frames, and so of the objects that they hold.
  void (error as Error).stack;
  if (stream._readableState) stream._readableState.errored ||= error as Error;
  if (stream._writableState) stream._writableState.errored ||= error as Error;
}

function announceError(stream: AnyStream, error: unknown): void {
  if (stream._writableState?.errorEmitted || stream._readableState?.errorEmitted) return;
  mark(stream, (side) => (side.errorEmitted = true));
  stream.emit('error', error);
}

function announceClose(stream: AnyStream, error: unknown): void {
  if (error) announceError(stream, error);
  mark(stream, (side) => (side.closeEmitted = true));
  if (stream._writableState?.emitClose || stream._readableState?.emitClose) stream.emit('close');
}

/** Destroys the stream with `error` or, without `autoDestroy`, only reports it. */
export function fail(stream: AnyStream, error: unknown, isInUserCall = false): void {
  if (hasDestroyedSide(stream)) return;
  if (stream._readableState?.autoDestroy || stream._writableState?.autoDestroy) {
    stream.destroy!(error);
  } else if (error) {
    recordError(stream, error);
    if (isInUserCall) nextTick(announceError, stream, error);
    else announceError(stream, error);
  }
}

export function destroyStream(stream: Destroyable, error: unknown, callback?: Callback): void {
  if (hasDestroyedSide(stream)) {
    if (typeof callback === 'function') callback();
    return;
  }
  recordError(stream, error);
  mark(stream, (side) => (side.destroyed = true));
  if ((stream._writableState ?? stream._readableState)!.constructed) release(stream, error, callback);
  else postponed.set(stream, (constructError) => release(stream, joinErrors(constructError, error), callback));
}

function release(stream: Destroyable, reason: unknown, callback?: Callback): void {
  let isReleased = false;
  const onReleased: Callback = (error) => {
    if (isReleased) return;
    isReleased = true;
    recordError(stream, error);
    mark(stream, (side) => (side.closed = true));
    if (typeof callback === 'function') callback(error);
    nextTick(announceClose, stream, error);
  };
  try {
    stream._destroy((reason as Error) || null, onReleased);
  } catch (error) {
    onReleased(error as Error);
  }
}

function revive(side: SideState): void {
  side.constructed = true;
  side.destroyed = side.closed = side.closeEmitted = side.errorEmitted = false;
  side.errored = null;
}

/** Makes a destroyed stream new again, as a socket that reconnects needs. */
export function undestroy({ _readableState: input, _writableState: output }: AnyStream): void {
  if (input) {
    revive(input);
    input.reading = false;
    input.ended = input.endEmitted = input.readable === false;
  }
  if (output) {
    revive(output);
    output.finalCalled = output.prefinished = false;
    output.ending = output.ended = output.finished = output.writable === false;
  }
}

function setConstructed(stream: AnyStream, constructed: boolean): void {
  if (stream._readableState) stream._readableState.constructed = constructed;
  if (stream._writableState) stream._writableState.constructed = constructed;
}

/** Holds reads, writes and destruction back until `_construct` is done, then calls `start`. */
export function construct<Stream extends Destroyable>(stream: Stream, start: (stream: Stream) => void): void {
  if (typeof stream._construct !== 'function') return;
  // An old-style duplex runs the constructors of both sides.
  const earlier = starters.get(stream);
  setConstructed(stream, false);
  if (earlier) {
    earlier.push(() => start(stream));
  } else {
    starters.set(stream, [() => start(stream)]);
    nextTick(runConstruct, stream);
  }
}

const starters = new WeakMap<object, (() => void)[]>();

function runConstruct(stream: Destroyable): void {
  const done = (error: unknown) => nextTick(onConstructed, stream, error);
  try {
    stream._construct!(done);
  } catch (error) {
    done(error);
  }
}

function onConstructed(stream: Destroyable, error: unknown): void {
  const waiting = starters.get(stream);
  if (!waiting) return fail(stream, error ?? multipleCallback());
  starters.delete(stream);
  setConstructed(stream, true);
  if (hasDestroyedSide(stream)) postponed.get(stream)?.(error);
  else if (error) fail(stream, error, true);
  else for (const start of waiting) start();
}
