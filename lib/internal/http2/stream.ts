// Http2Stream: what the streams of clients and of servers have in common.

import * as native from 'binding:http2';
import defer * as inspection from '../inspect/inspect.ts';
import { setImmediate } from '../loop/immediates.ts';
import { Duplex } from '../stream/duplex.ts';
import type { Callback, QueuedWrite } from '../stream/types.ts';
import { kInspect } from '../symbols.ts';
import { deprecate } from '../util/deprecate.ts';
import { validateFunction, validateInteger } from '../validators.ts';
import { checkOptional } from './arguments.ts';
import { bodyChunkSent, bodySent } from './channels.ts';
import { CANCEL, INTERNAL_ERROR, NO_ERROR } from './constants.ts';
import { libraryError, streamDestroyed, streamFailed, trailersSent, trailersTooEarly } from './errors.ts';
import { Block, type Headers, IN_TRAILERS } from './headers.ts';
import { setIdleTimeout } from './idle-timer.ts';
import { type SessionCore, kCore } from './session-core.ts';
import type { Http2Session } from './session.ts';
import { StreamCore } from './stream-core.ts';

const DUPLEX_OPTIONS = { allowHalfOpen: true, decodeStrings: false, autoDestroy: false };

const warnOfPriority = deprecate(
  () => {},
  'http2Stream.priority is longer supported after priority signalling was deprecated in RFC 9113',
  'DEP0194',
);

/** The core of a stream that can still send. */
export function openCore(stream: Http2Stream): StreamCore {
  if (stream.destroyed || stream.closed) throw streamDestroyed();
  return stream[kCore];
}

function onFinish(this: Http2Stream): void {
  this[kCore].endIfDone();
}

function send(stream: Http2Stream, writes: Pick<QueuedWrite, 'chunk' | 'encoding'>[], done: Callback): void {
  const core = stream[kCore];
  if (core.id === 0) return void stream.once('ready', () => send(stream, writes, done));
  if (!core.hasSentHeaders && !core.isClosed) stream._implicitHeader();
  let isOpen = true;
  let length = 0;
  for (const { chunk, encoding } of writes) {
    isOpen = core.add(chunk as string, encoding);
    length += (chunk as string).length;
  }
  core.awaitWritten(isOpen, done);
  // The last DATA frame can then carry END_STREAM.
  if (stream.writableEnded && stream.writableLength === length) core.endBody();
  if (!core.session.isServer && bodyChunkSent.hasSubscribers) {
    const writev = writes.length > 1;
    const chunks = writes.map(({ chunk }) => chunk);
    bodyChunkSent.publish({
      stream,
      writev,
      data: writev ? (chunks.some((chunk) => typeof chunk === 'string') ? writes : chunks) : chunks[0],
      encoding: writev ? '' : writes[0].encoding,
    });
  }
}

export class Http2Stream extends Duplex {
  declare timeout: number | undefined;
  readonly [kCore]: StreamCore;

  constructor(session: SessionCore, options?: object) {
    super(options ? { ...options, ...DUPLEX_OPTIONS } : DUPLEX_OPTIONS);
    this[kCore] = new StreamCore(this, session);
    // No reading ahead: a call of `_read` then shows that somebody wants the body.
    this._readableState.readingMore = true;
    this.on('finish', onFinish);
  }

  get id(): number | undefined {
    return this[kCore].id || undefined;
  }

  get pending(): boolean {
    return this[kCore].id === 0;
  }

  get session(): Http2Session | undefined {
    return this.destroyed ? undefined : this[kCore].session.session;
  }

  override get closed(): boolean {
    return this[kCore].isClosed;
  }

  get aborted(): boolean {
    return this[kCore].isAborted;
  }

  get rstCode(): number {
    return this[kCore].rstCode;
  }

  get headersSent(): boolean {
    return this[kCore].hasSentHeaders;
  }

  get headRequest(): boolean {
    return this[kCore].isHead;
  }

  get endAfterHeaders(): boolean {
    return this[kCore].endsAfterHeaders;
  }

  get sentHeaders(): Headers | undefined {
    return (this[kCore].sentHeaders ??= this[kCore].sent?.toObject());
  }

  get sentInfoHeaders(): Headers[] | undefined {
    return this[kCore].sentInfo;
  }

  get sentTrailers(): Headers | undefined {
    return this[kCore].sentTrailers;
  }

  get bufferSize(): number {
    return this.writableLength;
  }

  get state(): Record<string, number> {
    const { session, id } = this[kCore];
    const values = this.destroyed || id === 0 ? undefined : native.streamState(session.id, id);
    if (values === undefined) return {};
    const [state, localClose, remoteClose, localWindowSize] = values;
    return { state, weight: 16, sumDependencyWeight: 0, localClose, remoteClose, localWindowSize };
  }

  setTimeout(milliseconds: number, callback?: () => void): this {
    if (!this.destroyed) setIdleTimeout(this, this[kCore], milliseconds, callback);
    return this;
  }

  /** RFC 9113 has dropped priority signalling, and as in Node this only warns. */
  priority(): void {
    warnOfPriority();
    if (this.destroyed) throw streamDestroyed();
  }

  sendTrailers(headers?: Headers): void {
    const core = openCore(this);
    if (core.sentTrailers) throw trailersSent();
    if (!core.mayTrail) throw trailersTooEarly();
    checkOptional(headers, 'headers');
    const block = new Block(headers);
    const status = native.trailers(core.session.id, core.id, block.toFields(IN_TRAILERS, core.session.isStrict));
    core.sentTrailers = block.toObject();
    core.announcedTrailers = false;
    if (status < 0) this.destroy(libraryError(status));
    else setImmediate(() => core.endIfDone());
  }

  close(code: number = NO_ERROR, callback?: () => void): void {
    validateInteger(code, 'code', 0, 2 ** 32 - 1);
    if (callback !== undefined) validateFunction(callback, 'callback');
    if (this.closed) return;
    if (callback !== undefined) this.once('close', callback);
    this[kCore].close(code, 'orderly');
    if (code !== NO_ERROR && !this._readableState.ended) this.push(null);
  }

  override end(chunk?: unknown, encoding?: unknown, callback?: unknown): this {
    super.end(chunk, encoding as never, callback as never);
    const core = this[kCore];
    // Nothing waits behind the write in progress, so its last frame can carry END_STREAM.
    const isAllAdded = this._writableState.writing && this.writableBuffer.length === 0;
    if (isAllAdded && this.writableEnded && !this.destroyed && !core.isSendingFile) core.endBody();
    return this;
  }

  /** Sends default headers before the first of a body. */
  _implicitHeader(): void {}

  override _write(chunk: unknown, encoding: string, done: Callback): void {
    send(this, [{ chunk, encoding }], done);
  }

  override _writev(writes: QueuedWrite[], done: Callback): void {
    send(this, writes, done);
  }

  override _final(done: Callback): void {
    const core = this[kCore];
    if (core.id === 0) return void this.once('ready', () => this._final(done));
    if (!core.isSendingFile) core.endBody();
    if (!core.session.isServer && bodySent.hasSubscribers) bodySent.publish({ stream: this });
    done();
  }

  override _read(): void {
    if (!this[kCore].wasRead) this._readableState.readingMore = false;
    this[kCore].readMore();
  }

  override _destroy(cause: (Error & { code?: string }) | null, done: Callback): void {
    const core = this[kCore];
    const sessionCode = core.session.goaway?.code || core.session.destroyCode;
    const causeCode = cause?.code === 'ABORT_ERR' ? CANCEL : INTERNAL_ERROR;
    const code = cause ? sessionCode || causeCode : core.isClosed ? core.rstCode : sessionCode;
    if (!core.isClosed) core.close(code, core.id === 0 ? 'never' : 'now');
    if (!this._readableState.ended) this.push(null);
    core.forget();
    const error = cause ?? (code === NO_ERROR || code === CANCEL ? null : streamFailed(code));
    if (error && core.channels.error.hasSubscribers) core.channels.error.publish({ stream: this, error });
    done(error);
  }

  [kInspect](depth: number, options: object): unknown {
    if (depth < 0) return this;
    const {
      id = '<pending>',
      closed,
      destroyed,
      state,
      _readableState: readableState,
      _writableState: writableState,
    } = this;
    return `Http2Stream ${inspection.inspect({ id, closed, destroyed, state, readableState, writableState }, options)}`;
  }
}
