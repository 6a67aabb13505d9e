import { callable } from '../callable.ts';
import { AbortError, illegalConstructor, methodNotImplemented } from '../errors/common.ts';
import type { EventName, Listener } from '../events/emitter.ts';
import { nextTick } from '../loop/ticks.ts';
import { validateAbortSignal, validateObject } from '../validators.ts';
import defer * as aborting from './abort.ts';
import defer * as composing from './compose.ts';
import { ReadableEvents } from './event-tables.ts';
import defer * as finishing from './finished.ts';
import defer * as sources from './from.ts';
import defer * as iteration from './iterator.ts';
import { Stream } from './legacy.ts';
import { construct, type Destroyable, destroyStream, undestroy } from './lifecycle.ts';
import defer * as operators from './operators.ts';
import { Pipe, isStandardOutput } from './pipe.ts';
import { ReadableState } from './readable-state.ts';
import {
  admitSize,
  pushChunk,
  readChunk,
  readNext,
  scheduleReadable,
  scheduleRefill,
  scheduleResume,
  unshiftChunk,
} from './reading.ts';
import type { AnyStream, Callback, CommonOptions, ReadableOptions, SignalLike } from './types.ts';
import defer * as web from './web-adapters.ts';

/** After `readable` listeners were removed, the stream goes back to what its other consumers want. */
function reviewListeners(stream: Readable): void {
  const state = stream._readableState;
  state.readableListening = stream.listenerCount('readable') > 0;
  if (state.resumeScheduled && state.paused === false) state.flowing = true;
  else if (stream.listenerCount('data') > 0) stream.resume();
  else if (!state.readableListening) state.flowing = null;
}

function onReadableListener(stream: Readable, state: ReadableState): void {
  if (state.endEmitted || state.readableListening) return;
  state.readableListening = state.needReadable = true;
  state.flowing = state.emittedReadable = false;
  if (state.length > 0) scheduleReadable(stream, state);
  else if (!state.reading) nextTick(prime, stream);
}

const prime = (stream: Readable) => void stream.read(0);

/** Goes on with what waited for `_construct`. */
export function startReading(stream: Readable): void {
  const state = stream._readableState;
  if (!state.needReadable) return;
  // A stream that buffers nothing is not refilled.
  if (state.highWaterMark === 0) nextTick(prime, stream);
  else scheduleRefill(stream, state);
}

class ReadableMembers extends Stream {
  declare _readableState: ReadableState;
  _construct?(callback: Callback): void;

  static ReadableState = ReadableState;

  static from(iterable: unknown, options?: ReadableOptions): Readable {
    return sources.readableFrom(iterable, options);
  }

  static fromWeb(stream: unknown, options?: object): Readable {
    return web.readableFromWeb(stream, options);
  }

  static toWeb(stream: unknown, options?: object): object {
    return web.readableToWeb(stream, options);
  }

  static wrap(source: AnyStream, options?: ReadableOptions): Readable {
    return sources.wrapInReadable(source, options);
  }

  _read(_size: number): void {
    throw methodNotImplemented('_read()');
  }

  _destroy(error: Error | null, callback: Callback): void {
    callback(error);
  }

  _undestroy(): void {
    undestroy(this);
  }

  destroy(error?: unknown, callback?: Callback): this {
    destroyStream(this, error, callback);
    return this;
  }

  push(chunk: unknown, encoding?: string): boolean {
    return pushChunk(this, this._readableState, chunk, encoding);
  }

  unshift(chunk: unknown, encoding?: string): boolean {
    return unshiftChunk(this, this._readableState, chunk, encoding);
  }

  read(size?: number): unknown {
    const state = this._readableState;
    if (size === undefined) return readNext(this, state);
    return readChunk(this, state, size === 0 ? size : admitSize(state, size));
  }

  setEncoding(encoding: string): this {
    const state = this._readableState;
    const decoder = state.decodeAs(encoding);
    if (state.queue.size === 0) return this;
    const text = state.queue.takeAll().reduce((start: string, chunk) => start + decoder.write(chunk as never), '');
    if (text !== '') state.queue.push(text);
    state.length = state.objectMode ? state.queue.size : text.length;
    return this;
  }

  isPaused(): boolean {
    return this._readableState.paused === true || this._readableState.flowing === false;
  }

  pause(): this {
    const state = this._readableState;
    if (state.destroyed) return this;
    if (state.flowing !== false) {
      state.flowing = false;
      this.emit('pause');
    }
    state.paused = true;
    return this;
  }

  resume(): this {
    const state = this._readableState;
    if (state.destroyed) return this;
    if (!state.flowing) {
      // A `readable` listener sets the pace itself.
      state.flowing = !state.readableListening;
      scheduleResume(this, state);
    }
    state.paused = false;
    return this;
  }

  override pipe<Destination extends AnyStream>(destination: Destination, options?: { end?: boolean }): Destination {
    new Pipe(this, destination).connect(options?.end !== false && !isStandardOutput(destination));
    return destination;
  }

  unpipe(destination?: AnyStream): this {
    const { pipes } = this._readableState;
    const index = destination ? pipes.indexOf(destination) : 0;
    if (index < 0 || pipes.length === 0) return this;
    const leaving = pipes.splice(index, destination ? 1 : pipes.length);
    if (pipes.length === 0) this.pause();
    for (const stream of leaving) stream.emit('unpipe', this, { hasUnpiped: false });
    return this;
  }

  override addListener(name: EventName, listener: Listener): this {
    Stream.prototype.on.call(this, name, listener);
    const state = this._readableState;
    if (name === 'data') {
      state.readableListening ||= this._events.readable !== undefined;
      if (state.flowing !== false) this.resume();
    } else if (name === 'readable') {
      onReadableListener(this, state);
    }
    return this;
  }

  override removeListener(name: EventName, listener: Listener): this {
    Stream.prototype.removeListener.call(this, name, listener);
    if (name === 'readable') nextTick(reviewListeners, this);
    return this;
  }

  override removeAllListeners(...names: [name?: string | symbol]): this {
    Stream.prototype.removeAllListeners.apply(this, names);
    if (names[0] === 'readable' || names[0] === undefined) nextTick(reviewListeners, this);
    return this;
  }

  wrap(source: AnyStream): this {
    sources.feedFromLegacy(this, source);
    return this;
  }

  iterator(options?: { destroyOnReturn?: boolean }): AsyncIterableIterator<unknown> {
    if (options !== undefined) validateObject(options, 'options');
    return iteration.iterate(this, options?.destroyOnReturn !== false);
  }

  compose(stream: unknown, options?: { signal?: SignalLike }): Readable {
    if (options != null) validateObject(options, 'options');
    if (options?.signal != null) validateAbortSignal(options.signal, 'options.signal');
    const composed = composing.compose(this, stream);
    if (options?.signal) aborting.destroyOnAbort(options.signal, composed);
    return composed;
  }

  [Symbol.asyncIterator](): AsyncIterableIterator<unknown> {
    return iteration.iterate(this, true);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    let reason: Error | null | undefined;
    if (!this.destroyed) this.destroy((reason = this.readableEnded ? null : new AbortError()));
    const error = await new Promise((resolve) => finishing.finished(this, resolve));
    if (error && error !== reason) throw error;
  }

  [Symbol.for('nodejs.rejection')](error: unknown): void {
    this.destroy(error);
  }

  get readable(): boolean {
    const state = this._readableState;
    return (
      state !== undefined && state.readable !== false && !(state.destroyed || state.errorEmitted || state.endEmitted)
    );
  }

  set readable(value: boolean) {
    if (this._readableState) this._readableState.readable = Boolean(value);
  }

  get readableDidRead(): boolean {
    return this._readableState.dataEmitted;
  }

  get readableAborted(): boolean {
    const state = this._readableState;
    return state.readable !== false && !state.endEmitted && (state.destroyed || state.errored !== null);
  }

  get readableHighWaterMark(): number {
    return this._readableState.highWaterMark;
  }

  get readableBuffer(): unknown[] {
    return this._readableState?.buffer;
  }

  get readableFlowing(): boolean | null {
    return this._readableState.flowing;
  }

  set readableFlowing(value: boolean | null) {
    if (this._readableState) this._readableState.flowing = value == null ? null : Boolean(value);
  }

  get readableLength(): number {
    return this._readableState.length;
  }

  get readableObjectMode(): boolean {
    return this._readableState?.objectMode ?? false;
  }

  get readableEncoding(): string | null {
    return this._readableState?.encoding ?? null;
  }

  get readableEnded(): boolean {
    return this._readableState?.endEmitted ?? false;
  }

  get errored(): Error | null {
    return this._readableState?.errored ?? null;
  }

  get closed(): boolean {
    return this._readableState?.closed ?? false;
  }

  get destroyed(): boolean {
    return this._readableState?.destroyed ?? false;
  }

  set destroyed(value: boolean) {
    if (this._readableState) this._readableState.destroyed = Boolean(value);
  }
}

/** The last step of every stream's constructor. `start` runs when `_construct`, if any, is done. */
export function initialize<Kind extends Destroyable>(
  stream: Kind,
  options: CommonOptions | undefined,
  start: (stream: Kind) => void,
): void {
  if (options) {
    if (typeof options.destroy === 'function') stream._destroy = options.destroy;
    if (typeof options.construct === 'function') stream._construct = options.construct;
  }
  Stream.call(stream, options);
  if (stream._construct != null) construct(stream, start);
  if (options?.signal) aborting.addAbortSignal(options.signal, stream);
}

export type Readable = ReadableMembers;
export const Readable = callable(ReadableMembers, function Readable(this: Readable, options?: ReadableOptions) {
  if (!(this instanceof Readable)) return Reflect.construct(Readable, [options]);
  this._events ??= new ReadableEvents();
  this._readableState = new ReadableState(options, this, false);
  if (typeof options?.read === 'function') this._read = options.read;
  initialize(this, options, startReading);
});

const { prototype } = Readable;
Object.assign(prototype, { on: prototype.addListener, off: prototype.removeListener });

const OPERATOR_ARITIES = {
  drop: 1,
  filter: 2,
  flatMap: 2,
  map: 2,
  take: 1,
  every: 1,
  forEach: 2,
  reduce: 3,
  toArray: 1,
  some: 1,
  find: 2,
};
for (const [name, length] of Object.entries(OPERATOR_ARITIES)) {
  const value = function (this: Readable, ...values: unknown[]) {
    if (new.target) throw illegalConstructor();
    return (operators[name as keyof typeof OPERATOR_ARITIES] as Function)(this, ...values);
  };
  Object.defineProperties(value, { name: { value: name }, length: { value: length } });
  Object.defineProperty(prototype, name, { value, writable: true, configurable: true });
}

export const plainPush = ReadableMembers.prototype.push;
