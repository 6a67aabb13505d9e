import { callable } from '../callable.ts';
import { AbortError, methodNotImplemented } from '../errors/common.ts';
import { nextTick } from '../loop/ticks.ts';
import { ignore } from '../values.ts';
import { cannotPipe } from './errors.ts';
import { WritableEvents } from './event-tables.ts';
import defer * as finishing from './finished.ts';
import { Stream } from './legacy.ts';
import { destroyStream, fail, undestroy } from './lifecycle.ts';
import { initialize } from './readable.ts';
import { checkEncoding } from './side-state.ts';
import type { AnyStream, Callback, QueuedWrite, WritableOptions } from './types.ts';
import defer * as web from './web-adapters.ts';
import { WritableState } from './writable-state.ts';
import { createWritingSide, endWriting, rejectWaiting, startWriting, writeChunk, writeQueued } from './writing.ts';

const isInstance = Function.prototype[Symbol.hasInstance];

class WritableMembers extends Stream {
  declare _writableState: WritableState;
  _construct?(callback: Callback): void;
  _writev?(writes: QueuedWrite[], callback: Callback): void;
  _final?(callback: Callback): void;

  static WritableState = WritableState;

  static fromWeb(stream: unknown, options?: object): Writable {
    return web.writableFromWeb(stream, options);
  }

  static toWeb(stream: unknown): object {
    return web.writableToWeb(stream);
  }

  /** A Duplex is a Writable too, though it inherits only from Readable. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    if (isInstance.call(this, value)) return true;
    return (this as unknown) === Writable && (value as AnyStream | undefined)?._writableState instanceof WritableState;
  }

  _write(chunk: unknown, encoding: string, callback: Callback): void {
    if (!this._writev) throw methodNotImplemented('_write()');
    this._writev([{ chunk, encoding } as QueuedWrite], callback);
  }

  _destroy(error: Error | null, callback: Callback): void {
    callback(error);
  }

  _undestroy(): void {
    undestroy(this);
  }

  write(chunk: unknown, encoding?: string | Callback | null, callback?: Callback): boolean {
    if (typeof encoding === 'function') return writeChunk(this, chunk, null, encoding) === true;
    return writeChunk(this, chunk, encoding, typeof callback === 'function' ? callback : ignore) === true;
  }

  end(chunk?: unknown, encoding?: string | Callback | null, callback?: Callback): this {
    if (typeof chunk === 'function') endWriting(this, null, null, chunk);
    else if (typeof encoding === 'function') endWriting(this, chunk, null, encoding);
    else endWriting(this, chunk, encoding, callback);
    return this;
  }

  cork(): void {
    this._writableState.corked++;
  }

  uncork(): void {
    const state = this._writableState;
    if (state.corked > 0 && --state.corked === 0 && !state.writing) writeQueued(this, state);
  }

  setDefaultEncoding(encoding: string): this {
    if (typeof encoding === 'string') encoding = encoding.toLowerCase();
    checkEncoding(encoding);
    this._writableState.defaultEncoding = encoding;
    return this;
  }

  destroy(error?: unknown, callback?: Callback): this {
    const state = this._writableState;
    if (!state.destroyed && (state.queue.size > 0 || state.endCallbacks !== null)) nextTick(rejectWaiting, state);
    destroyStream(this, error, callback);
    return this;
  }

  override pipe(): never {
    return fail(this, cannotPipe()) as never;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (!this.destroyed) this.destroy(this.writableFinished ? null : new AbortError());
    const error = await new Promise<Error | null | undefined>((resolve) => finishing.finished(this, resolve));
    if (error && error.name !== 'AbortError') throw error;
  }

  [Symbol.for('nodejs.rejection')](error: unknown): void {
    this.destroy(error);
  }

  get writable(): boolean {
    const state = this._writableState;
    if (state === undefined || state.writable === false) return false;
    return !(state.ending || state.ended || state.destroyed) && state.errored === null;
  }

  set writable(value: boolean) {
    if (this._writableState) this._writableState.writable = Boolean(value);
  }

  get writableFinished(): boolean {
    return this._writableState?.finished ?? false;
  }

  get writableObjectMode(): boolean {
    return this._writableState?.objectMode ?? false;
  }

  get writableBuffer(): QueuedWrite[] {
    return this._writableState?.getBuffer();
  }

  get writableEnded(): boolean {
    return this._writableState?.ending ?? false;
  }

  get writableNeedDrain(): boolean {
    const state = this._writableState;
    return state !== undefined && state.needDrain && !state.destroyed && !state.ending;
  }

  get writableHighWaterMark(): number {
    return this._writableState?.highWaterMark;
  }

  get writableCorked(): number {
    return this._writableState?.corked ?? 0;
  }

  get writableLength(): number {
    return this._writableState?.length;
  }

  get writableAborted(): boolean {
    const state = this._writableState;
    return state.writable !== false && !state.finished && (state.destroyed || state.errored !== null);
  }

  get errored(): Error | null {
    return this._writableState?.errored ?? null;
  }

  get closed(): boolean {
    return this._writableState?.closed ?? false;
  }

  get destroyed(): boolean {
    return this._writableState?.destroyed ?? false;
  }

  set destroyed(value: boolean) {
    if (this._writableState) this._writableState.destroyed = Boolean(value);
  }
}

export type Writable = WritableMembers;
export const Writable = callable(WritableMembers, function Writable(this: Writable, options?: WritableOptions) {
  if (!(this instanceof Writable)) return Reflect.construct(Writable, [options]);
  this._events ??= new WritableEvents();
  createWritingSide(this, options, false);
  initialize(this, options, startWriting);
});

Object.assign(Writable.prototype, { _writev: null });
