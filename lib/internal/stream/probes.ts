// Questions about anything that may be a stream: ours, a package's, an HTTP message or a web stream.
// `null` means that the object does not tell.

import type { ReadableStream } from '../../whatwg/streams/readable.ts';
import type { WritableStream } from '../../whatwg/streams/writable.ts';
import type { AnyStream, Loose } from './types.ts';

// Web streams answer through these; the readable-stream package uses the same symbols.
export const kIsDestroyed: unique symbol = Symbol.for('nodejs.stream.destroyed');
export const kIsDisturbed: unique symbol = Symbol.for('nodejs.stream.disturbed');
export const kIsErrored: unique symbol = Symbol.for('nodejs.stream.errored');
export const kIsReadable: unique symbol = Symbol.for('nodejs.stream.readable');
export const kIsWritable: unique symbol = Symbol.for('nodejs.stream.writable');
export const kClosed: unique symbol = Symbol.for('nodejs.webstream.isClosedPromise');
export const kFailStream: unique symbol = Symbol.for('nodejs.webstream.controllerErrorFunction');

export interface WebPair {
  readable: ReadableStream;
  writable: WritableStream;
}

const loose = (value: unknown) => (value ?? {}) as Loose;

function has(value: unknown, ...methods: (string | symbol)[]): boolean {
  return methods.every((name) => typeof loose(value)[name] === 'function');
}

export function isNodeStream(value: unknown): value is AnyStream {
  const stream = loose(value);
  if (stream._readableState || stream._writableState) return true;
  return typeof stream.on === 'function' && (typeof stream.write === 'function' || typeof stream.pipe === 'function');
}

export function hasReadingSide(value: unknown): value is AnyStream {
  const { pipe, on, _readableState: input, _writableState: output } = loose(value);
  if (typeof pipe !== 'function' || typeof on !== 'function') return false;
  return !output || (Boolean(input) && input!.readable !== false);
}

export function hasWritingSide(value: unknown): value is AnyStream {
  const { write, on, _readableState: input, _writableState: output } = loose(value);
  return typeof write === 'function' && typeof on === 'function' && (!input || output?.writable !== false);
}

export function isWebReadable(value: unknown): value is ReadableStream {
  return !isNodeStream(value) && has(value, 'pipeThrough', 'getReader', 'cancel');
}

export function isWebWritable(value: unknown): value is WritableStream {
  return !isNodeStream(value) && has(value, 'getWriter', 'abort');
}

export function isWebPair(value: unknown): value is WebPair {
  const { readable, writable } = loose(value) as Record<string, unknown>;
  return !isNodeStream(value) && typeof readable === 'object' && typeof writable === 'object';
}

export const isWebStream = (value: unknown) => isWebReadable(value) || isWebWritable(value) || isWebPair(value);

export function isIterable(value: unknown): value is Iterable<unknown> | AsyncIterable<unknown> {
  return has(value, Symbol.asyncIterator) || has(value, Symbol.iterator);
}

export function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as PromiseLike<unknown> | undefined)?.then === 'function';
}

export function isClientRequest(stream: AnyStream): boolean {
  return Boolean(loose(stream).setHeader) && typeof loose(stream).abort === 'function';
}

/** A server's response or a client's request. */
function isOutgoingMessage(stream: AnyStream): boolean {
  const { _closed, _defaultKeepAlive, _removedConnection } = loose(stream);
  return (
    typeof _closed === 'boolean' && typeof _defaultKeepAlive === 'boolean' && typeof _removedConnection === 'boolean'
  );
}

export function isServerRequest(stream: AnyStream): boolean {
  const { _consuming, _dumped } = loose(stream);
  return (
    typeof _consuming === 'boolean' &&
    typeof _dumped === 'boolean' &&
    loose(loose(stream).req).upgradeOrConnect === undefined
  );
}

export function isDestroyed(value: unknown): boolean | null {
  if (!isNodeStream(value)) return null;
  return Boolean(
    value.destroyed || loose(value)[kIsDestroyed] || (value._writableState ?? value._readableState)?.destroyed,
  );
}

export function isClosed(stream: AnyStream): boolean {
  const { closed, _readableState: input, _writableState: output } = loose(stream);
  if (typeof closed === 'boolean') return closed;
  if (typeof (input?.closed ?? output?.closed) === 'boolean') return Boolean(input?.closed || output?.closed);
  return isOutgoingMessage(stream) && loose(stream)._closed === true;
}

/** Whether `end` was emitted or, with `orIsAboutTo`, is all that is left. */
export function hasEnded(stream: unknown, orIsAboutTo = false): boolean | null {
  if (!hasReadingSide(stream)) return null;
  const state = stream._readableState;
  if (state?.errored) return false;
  if (typeof state?.endEmitted !== 'boolean') return null;
  return state.endEmitted || (orIsAboutTo && state.ended && state.length === 0);
}

/** Whether `finish` was emitted or, with `orIsAboutTo`, is all that is left. */
export function hasFinished(stream: unknown, orIsAboutTo = false): boolean | null {
  if (!hasWritingSide(stream)) return null;
  if (loose(stream).writableFinished === true) return true;
  const state = stream._writableState;
  if (state?.errored) return false;
  if (typeof state?.finished !== 'boolean') return null;
  return state.finished || (orIsAboutTo && state.ended && state.length === 0);
}

export function wasEndCalled(stream: unknown): boolean {
  if (!hasWritingSide(stream)) return false;
  return (
    loose(stream).writableEnded === true || (!stream._writableState?.errored && stream._writableState?.ended === true)
  );
}

export function isReadable(value: unknown): boolean | null {
  const stream = loose(value);
  if (stream[kIsReadable] != null) return stream[kIsReadable] as boolean;
  if (typeof stream.readable !== 'boolean') return null;
  return !isDestroyed(stream) && hasReadingSide(stream) && stream.readable && !hasEnded(stream);
}

export function isWritable(value: unknown): boolean | null {
  const stream = loose(value);
  if (stream[kIsWritable] != null) return stream[kIsWritable] as boolean;
  if (typeof stream.writable !== 'boolean') return null;
  return !isDestroyed(stream) && hasWritingSide(stream) && stream.writable && !wasEndCalled(stream);
}

/** Whether nothing more can be read or written. */
export function isSpent(stream: AnyStream): boolean {
  return isDestroyed(stream) || !(isReadable(stream) || isWritable(stream));
}

export function errorOf(stream: AnyStream): unknown {
  const { readableErrored, writableErrored } = loose(stream);
  return readableErrored || stream._readableState?.errored || writableErrored || stream._writableState?.errored;
}

export function isErrored(value: unknown): boolean {
  const stream = loose(value);
  const { _readableState: input, _writableState: output } = stream;
  const told = stream[kIsErrored] ?? stream.readableErrored ?? stream.writableErrored;
  return Boolean(told ?? input?.errorEmitted ?? output?.errorEmitted ?? input?.errored ?? output?.errored);
}

export function isDisturbed(value: unknown): boolean {
  const stream = loose(value);
  return Boolean(stream[kIsDisturbed] ?? (stream.readableDidRead || stream.readableAborted));
}

/** Whether the stream's end is sure to be followed by `close`. */
export function promisesClose(stream: AnyStream): boolean {
  const side = stream._writableState ?? stream._readableState;
  if (!side) return typeof loose(stream)._sent100 === 'boolean' && isOutgoingMessage(stream);
  return Boolean(side.autoDestroy && side.emitClose) && side.closed === false;
}
