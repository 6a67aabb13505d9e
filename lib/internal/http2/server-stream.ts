// ServerHttp2Stream.

import * as native from 'binding:http2';
import { currentDate } from '../http/write-head.ts';
import { nextTick } from '../loop/ticks.ts';
import { validateFunction } from '../validators.ts';
import { checkOptional } from './arguments.ts';
import { serverStreams } from './channels.ts';
import { alreadyResponded, informedTooLate, invalidInfoStatus, invalidStatus, libraryError } from './errors.ts';
import { nestedPush, pushDisabled, switchingForbidden } from './errors.ts';
import { Block, type GivenHeaders, type Headers, IN_REQUEST, IN_RESPONSE } from './headers.ts';
import defer * as files from './send-file.ts';
import { type SessionCore, kCore } from './session-core.ts';
import type { StreamCore } from './stream-core.ts';
import { Http2Stream, openCore } from './stream.ts';

export interface ResponseOptions {
  endStream?: boolean;
  waitForTrailers?: boolean;
  sendDate?: boolean;
}

type OnPush = (error: Error | null, stream?: ServerHttp2Stream, headers?: Headers) => void;

export function isBodiless(status: number): boolean {
  return status === 204 || status === 205 || status === 304;
}

/** The core of a stream that has yet to respond. */
export function unansweredCore(stream: ServerHttp2Stream, options: unknown): StreamCore {
  const core = openCore(stream);
  if (core.hasSentHeaders) throw alreadyResponded();
  checkOptional(options, 'options');
  core.touch();
  return core;
}

/** A response's headers, with a status and a date. */
export function responseBlock(headers: GivenHeaders, options: ResponseOptions | undefined): Block {
  const block = new Block(headers);
  const status = (block.get(':status') as number) | 0 || 200;
  if (status < 200 || status > 599) throw invalidStatus(status);
  if (!Array.isArray(headers) || Number(block.get(':status')) !== status) block.set(':status', status);
  if (options?.sendDate !== false && block.get('date') == null) block.set('date', currentDate());
  return block;
}

export function sendResponse(core: StreamCore, block: Block, ends: boolean, waitsForTrailers: boolean): void {
  const { session, stream } = core;
  const fields = block.toFields(IN_RESPONSE, session.isStrict);
  core.sent = block;
  core.hasSentHeaders = true;
  core.announcedTrailers = waitsForTrailers;
  if (ends) core.omitBody();
  const status = native.respond(session.id, core.id, fields, ends, waitsForTrailers);
  if (status < 0) return void stream.destroy(libraryError(status));
  if (ends) stream.end();
  if (serverStreams.finish.hasSubscribers) {
    serverStreams.finish.publish({ stream, headers: stream.sentHeaders, flags: Number(ends) });
  }
}

export class ServerHttp2Stream extends Http2Stream {
  constructor(session: SessionCore, id: number, headers: Headers, options?: object) {
    super(session, options);
    const core = this[kCore];
    core.open(id);
    core.scheme = headers[':scheme'];
    core.authority = headers[':authority'] ?? headers.host;
    core.isHead = headers[':method'] === 'HEAD';
    if (core.isHead) this.end();
    if (serverStreams.created.hasSubscribers) serverStreams.created.publish({ stream: this, headers });
    if (serverStreams.start.hasSubscribers) serverStreams.start.publish({ stream: this, headers });
  }

  get pushAllowed(): boolean {
    return !this.destroyed && !this.closed && !this.session!.closed && this.session!.remoteSettings.enablePush === true;
  }

  respond(headers?: GivenHeaders, options?: ResponseOptions): void {
    const core = unansweredCore(this, options);
    const block = responseBlock(headers, options);
    const isEmpty = this.writableEnded && this.writableLength === 0;
    const ends = Boolean(options?.endStream) || isEmpty || isBodiless(Number(block.get(':status')));
    sendResponse(core, block, ends, Boolean(options?.waitForTrailers));
  }

  respondWithFile(path: unknown, headers?: GivenHeaders, options?: files.FileOptions): void {
    files.respondWithFile(this, path, headers, options);
  }

  respondWithFD(file: unknown, headers?: GivenHeaders, options?: files.FileOptions): void {
    files.respondWithDescriptor(this, file, headers, options);
  }

  additionalHeaders(headers?: Headers): void {
    const core = openCore(this);
    if (core.hasSentHeaders) throw informedTooLate();
    checkOptional(headers, 'headers');
    const block = new Block(headers);
    if (block.get(':status') != null) {
      const status = (block.get(':status') as number) | 0;
      if (status === 101) throw switchingForbidden();
      if (status < 100 || status >= 200) throw invalidInfoStatus(status);
      block.set(':status', status);
    }
    core.touch();
    const outcome = native.inform(core.session.id, core.id, block.toFields(IN_RESPONSE, core.session.isStrict));
    (core.sentInfo ??= []).push(block.toObject());
    if (outcome < 0) this.destroy(libraryError(outcome));
  }

  pushStream(headers?: Headers, given?: ResponseOptions | OnPush, callback?: OnPush): void {
    if (!this.pushAllowed) throw pushDisabled();
    const { session, id, scheme, authority } = this[kCore];
    if (id % 2 === 0) throw nestedPush();
    const [options, done] = typeof given === 'function' ? [undefined, given] : [given, callback];
    validateFunction(done, 'callback');
    checkOptional(options, 'options');
    checkOptional(headers, 'headers');
    const block = new Block(headers);
    block.setDefault(':method', 'GET');
    if (block.get('host') === undefined) block.setDefault(':authority', authority);
    block.setDefault(':scheme', scheme);
    block.setDefault(':path', '/');
    const promised = native.push(session.id, id, block.toFields(IN_REQUEST, session.isStrict));
    if (promised < 0) return nextTick(done, libraryError(promised));
    const request = block.toObject();
    const stream = new ServerHttp2Stream(session, promised, request);
    stream[kCore].sent = block;
    stream.push(null);
    if (options?.endStream) stream.end();
    nextTick(done, null, stream, request);
  }

  override _implicitHeader(): void {
    this.respond();
  }
}
