// The private side of a stream: its body in both directions, and the ways in which it closes.

import * as native from 'binding:http2';
import { Buffer } from '../buffer/buffer.ts';
import { isUtf8 } from '../http/write-body.ts';
import { getContext } from '../loop/context.ts';
import { setImmediate } from '../loop/immediates.ts';
import { nextTick } from '../loop/ticks.ts';
import type { Callback } from '../stream/types.ts';
import { clientStreams, serverStreams } from './channels.ts';
import { NO_ERROR } from './constants.ts';
import type { Block, Headers } from './headers.ts';
import type { IdleTimer } from './idle-timer.ts';
import type { SessionCore } from './session-core.ts';
import type { Http2Stream } from './stream.ts';
import { StreamTiming } from './timing.ts';

export class StreamCore {
  readonly stream: Http2Stream;
  readonly session: SessionCore;
  readonly context = getContext();
  /** 0 while pending. */
  id = 0;
  sent: Block | undefined = undefined;
  sentHeaders: Headers | undefined = undefined;
  sentTrailers: Headers | undefined = undefined;
  sentInfo: Headers[] | undefined = undefined;
  /** The scheme and the authority of the request. */
  scheme: unknown = undefined;
  authority: unknown = undefined;
  rstCode = NO_ERROR;
  timer: IdleTimer | undefined = undefined;
  timing: StreamTiming | undefined = undefined;
  socketView: object | undefined = undefined;
  hasSentHeaders = false;
  isHead = false;
  endsAfterHeaders = false;
  announcedTrailers = false;
  mayTrail = false;
  /** The body comes from a file, whose reader ends it. */
  isSendingFile = false;
  isClosed = false;
  /** It closed without an error, and all that is left is to read it. */
  isComplete = false;
  isAborted = false;
  wasRead = false;
  private hasEndedBody = false;
  private isReading = false;
  /** Bytes received that the peer may not yet replace. */
  private unconsumed = 0;
  private onWritten: Callback | undefined = undefined;

  constructor(stream: Http2Stream, session: SessionCore) {
    this.stream = stream;
    this.session = session;
  }

  get channels(): typeof clientStreams {
    return this.session.isServer ? serverStreams : clientStreams;
  }

  open(id: number): void {
    const { session } = this;
    this.id = id;
    session.pendingStreams.delete(this);
    session.streams.set(id, this);
    if (session.timing) this.timing = new StreamTiming(session.timing, id, session.streams.size);
  }

  touch(): void {
    this.timer?.touch();
    this.session.timer?.touch();
  }

  writeProgress(): number | undefined {
    return this.onWritten && this.session.writeProgress();
  }

  add(chunk: string | Uint8Array, encoding?: string): boolean {
    const data = typeof chunk !== 'string' || isUtf8(encoding) ? chunk : Buffer.from(chunk, encoding as never);
    this.timing?.noteWritten(Buffer.byteLength(data));
    return native.write(this.session.id, this.id, data);
  }

  /** Calls `done` once all that was added has been sent. A stream that has closed takes bytes and drops them. */
  awaitWritten(isOpen: boolean, done: Callback): void {
    this.touch();
    if (!isOpen || this.hasEndedBody) return nextTick(done);
    this.onWritten = done;
    this.session.writesInFlight++;
  }

  settleWrite(): void {
    const done = this.onWritten;
    if (done === undefined) return;
    this.onWritten = undefined;
    this.session.writesInFlight--;
    this.touch();
    done();
  }

  /** The headers ended the stream. */
  omitBody(): void {
    this.hasEndedBody = true;
    this.announcedTrailers = false;
  }

  endBody(): void {
    // END_STREAM before a reset would pass off part of a body as the whole.
    if (this.hasEndedBody || this.id === 0 || this.rstCode !== NO_ERROR) return;
    this.hasEndedBody = true;
    native.end(this.session.id, this.id, !this.announcedTrailers);
  }

  receive(chunk: Buffer): void {
    this.touch();
    this.timing?.noteRead(chunk.length);
    this.unconsumed += chunk.length;
    if (this.stream._readableState.ended) return;
    if (!this.stream.push(chunk)) this.isReading = false;
    else if (this.isReading) this.readMore();
  }

  readMore(): void {
    this.isReading = this.wasRead = true;
    if (this.unconsumed > 0 && !this.isClosed) native.consume(this.session.id, this.id, this.unconsumed);
    this.unconsumed = 0;
  }

  /** `reset` says when to tell the peer: once the body is out, at once, or not at all. */
  close(code: number, reset: 'orderly' | 'now' | 'never'): void {
    const { stream } = this;
    const hadEnded = stream.writableEnded;
    this.isClosed = true;
    this.rstCode = code;
    this.timer?.cancel();
    this.timer = undefined;
    stream.removeAllListeners('timeout');
    if (!hadEnded) {
      this.isAborted = true;
      stream.emit('aborted');
      stream.end();
    }
    if (reset === 'orderly' && hadEnded && code === NO_ERROR && !stream.writableFinished) {
      stream.once('finish', () => this.reset(code));
    } else if (reset !== 'never') {
      this.reset(code);
    }
    if (this.channels.close.hasSubscribers) this.channels.close.publish({ stream });
  }

  /** nghttp2 has finished with the stream. */
  onClosed(code: number): void {
    const { stream } = this;
    if (!this.isClosed) this.close(code, 'never');
    if (code !== NO_ERROR) return void stream.destroy();
    this.isComplete = true;
    this.settleWrite();
    if (!stream.readable) return this.endIfDone();
    stream.on('end', () => this.endIfDone());
    stream.push(null);
    // A server need not read a request's body, but a client's stream lives until its response is read.
    if (this.isIgnored()) stream.resume();
    else stream.read(0);
  }

  endIfDone(): void {
    const { stream } = this;
    if (stream.destroyed || !(stream.writableFinished || stream.errored)) return;
    if (this.isClosed) {
      if (!stream.readable) stream.destroy();
    } else if (this.hasSentHeaders && this.isIgnored() && !this.announcedTrailers && !this.isSendingFile) {
      // The response is complete, so the client can stop sending. Pushed streams get out first.
      if (!stream._readableState.ended) setImmediate(() => stream.close());
    }
  }

  forget(): void {
    const { session } = this;
    session.streams.delete(this.id);
    session.pendingStreams.delete(this);
    this.timing?.report();
    this.settleWrite();
    if (session.isClosed) setImmediate(() => session.endIfDone());
  }

  private isIgnored(): boolean {
    return this.session.isServer && !this.wasRead && this.stream.readableFlowing === null;
  }

  private reset(code: number): void {
    if (this.id === 0) this.stream.once('ready', () => this.reset(code));
    else if (!this.session.isDestroyed) native.reset(this.session.id, this.id, code);
  }
}
