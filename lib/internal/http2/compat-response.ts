// Http2ServerResponse: a stream in the shape of HTTP/1's ServerResponse.

import { invalidArgValue } from '../errors/common.ts';
import { invalidToken } from '../http/errors.ts';
import { fieldName } from '../http/fields.ts';
import { joinLinks } from '../http/link-header.ts';
import type { Done } from '../http/sink.ts';
import { nextTick } from '../loop/ticks.ts';
import { warnOnce } from '../process/warnings.ts';
import { writeAfterEnd } from '../stream/errors.ts';
import { Stream } from '../stream/legacy.ts';
import { validateFunction, validateObject, validateString } from '../validators.ts';
import { ignore } from '../values.ts';
import { type Http2ServerRequest, type ServedStream, kRequest, socketOf } from './compat-request.ts';
import { alreadyResponded, infoStatusNotAllowed, invalidStatus, missingValue, pseudoNotAllowed } from './errors.ts';
import { streamDestroyed } from './errors.ts';
import { type Headers, IN_REQUEST } from './headers.ts';
import type { ServerHttp2Stream } from './server-stream.ts';
import { kCore } from './session-core.ts';

type GivenHeaders = Headers | unknown[];

function warnOfStatusMessage(): void {
  warnOnce('Status message is not supported by HTTP/2 (RFC7540 8.1.2.4)', 'UnsupportedWarning');
}

function keyOf(name: unknown): string {
  validateString(name, 'name');
  return fieldName(name.trim()).lower;
}

/** False for a field that is dropped. */
function admit(key: string, value: unknown): boolean {
  if (IN_REQUEST.includes(key)) throw pseudoNotAllowed();
  if (!fieldName(key).isValid) throw invalidToken('Header name', key);
  if (value === undefined || value === null) throw missingValue(key, value);
  if (key !== 'connection') return true;
  warnOnce(
    'The provided connection header is not valid, the value will be dropped from the header and will never be in use.',
    'UnsupportedWarning',
  );
  return false;
}

function pairsOf(list: unknown[]): unknown[][] {
  if (Array.isArray(list[0])) return list as unknown[][];
  if (list.length % 2 !== 0) throw invalidArgValue('headers', list);
  return Array.from({ length: list.length / 2 }, (_, at) => list.slice(at * 2, at * 2 + 2));
}

export class Http2ServerResponse extends Stream {
  writable = true;
  readonly req: Http2ServerRequest | undefined;
  readonly #stream: ServerHttp2Stream;
  readonly #headers: Headers = Object.create(null);
  #trailers: Headers | undefined;
  #status = 200;
  #sendsDate = true;
  #isEnding = false;
  #isClosed = false;
  #isDestroyed = false;

  constructor(stream: ServedStream, options?: { captureRejections?: boolean }) {
    super(options);
    this.#stream = stream;
    this.req = stream[kRequest];
    stream.on('drain', () => this.emit('drain'));
    stream.on('timeout', () => this.emit('timeout'));
    stream.on('wantTrailers', () => stream.sendTrailers(this.#trailers));
    // The stream of a HEAD request closes with its headers, but the response only once it is ended.
    stream.on('close', () => void ((this.#isEnding || !stream.headRequest) && this.#close()));
  }

  get stream(): ServerHttp2Stream {
    return this.#stream;
  }

  get socket(): object | undefined {
    return this.#isClosed ? undefined : socketOf(this.#stream);
  }

  get connection(): object | undefined {
    return this.socket;
  }

  get statusCode(): number {
    return this.#status;
  }

  set statusCode(given: number) {
    const status = given | 0;
    if (status < 100 || status > 599) throw invalidStatus(status);
    if (status < 200) throw infoStatusNotAllowed();
    this.#status = status;
  }

  get statusMessage(): string {
    warnOfStatusMessage();
    return '';
  }

  set statusMessage(_: string) {
    warnOfStatusMessage();
  }

  get sendDate(): boolean {
    return this.#sendsDate;
  }

  set sendDate(isOn: boolean) {
    this.#sendsDate = Boolean(isOn);
  }

  get headersSent(): boolean {
    return this.#stream.headersSent;
  }

  get _header(): boolean {
    return this.headersSent;
  }

  get finished(): boolean {
    return this.#isEnding;
  }

  get writableEnded(): boolean {
    return this.#isEnding;
  }

  setHeader(name: string, value: unknown): this {
    const key = this.#unsentKey(name);
    if (admit(key, value)) this.#headers[key] = value;
    return this;
  }

  appendHeader(name: string, value: unknown): this {
    const key = this.#unsentKey(name);
    if (admit(key, value)) this.#headers[key] = key in this.#headers ? [this.#headers[key], value].flat() : value;
    return this;
  }

  removeHeader(name: string): void {
    const key = this.#unsentKey(name);
    if (key === 'date') this.#sendsDate = false;
    delete this.#headers[key];
  }

  getHeader(name: string): unknown {
    return this.#headers[keyOf(name)];
  }

  hasHeader(name: string): boolean {
    return keyOf(name) in this.#headers;
  }

  getHeaders(): Headers {
    return Object.assign(Object.create(null), this.#headers);
  }

  getHeaderNames(): string[] {
    return Object.keys(this.#headers);
  }

  setTrailer(name: string, value: unknown): void {
    const key = keyOf(name);
    if (admit(key, value)) (this.#trailers ??= Object.create(null))[key] = value;
  }

  addTrailers(trailers: Headers): void {
    for (const name of Object.keys(trailers)) this.setTrailer(name, trailers[name]);
  }

  writeHead(statusCode: number, reason?: string | GivenHeaders, headers?: GivenHeaders): this {
    const stream = this.#stream;
    if (stream.destroyed || stream.closed) return this;
    if (stream.headersSent) throw alreadyResponded();
    if (typeof reason === 'string') warnOfStatusMessage();
    else headers ??= reason;
    if (Array.isArray(headers)) {
      const pairs = pairsOf(headers) as [string, unknown][];
      for (const [name] of pairs) delete this.#headers[keyOf(name)];
      for (const [name, value] of pairs) this.appendHeader(name, value);
    } else if (typeof headers === 'object' && headers !== null) {
      for (const name of Object.keys(headers)) this.setHeader(name, headers[name]);
    }
    this.#headers[':status'] = this.#status = statusCode;
    const hasTrailers = this.#trailers !== undefined;
    stream.respond(this.#headers, {
      endStream: this.#isEnding && !hasTrailers,
      waitForTrailers: true,
      sendDate: this.#sendsDate,
    });
    return this;
  }

  _implicitHeader(): void {
    this.writeHead(this.#status);
  }

  flushHeaders(): void {
    if (!this.headersSent) this._implicitHeader();
  }

  writeInformation(statusCode: number, headers?: Headers | null): boolean {
    const stream = this.#stream;
    if (stream.headersSent || stream.destroyed || stream.closed) return false;
    stream.additionalHeaders({ ...headers, ':status': statusCode });
    return true;
  }

  writeContinue(): boolean {
    return this.writeInformation(100);
  }

  writeEarlyHints(hints: Headers): boolean {
    validateObject(hints, 'hints');
    const link = joinLinks(hints.link);
    return link !== '' && this.writeInformation(103, { ...hints, link });
  }

  write(chunk: unknown, encoding?: string | Done, callback?: Done): boolean {
    if (typeof encoding === 'function') [encoding, callback] = [undefined, encoding];
    const stream = this.#stream;
    if (this.#isClosed) {
      const error = this.#isEnding ? writeAfterEnd() : streamDestroyed();
      if (typeof callback === 'function') nextTick(callback, error);
      return false;
    }
    if (stream.destroyed) return false;
    this.flushHeaders();
    // A response that may have no body drops it, as in HTTP/1.
    if (!stream.writableEnded || this.#isEnding) return stream.write(chunk, encoding, callback);
    if (typeof callback === 'function') nextTick(callback);
    return true;
  }

  end(chunk?: unknown, encoding?: string | Done, callback?: Done): this {
    if (typeof chunk === 'function') [chunk, callback] = [undefined, chunk as Done];
    else if (typeof encoding === 'function') [encoding, callback] = [undefined, encoding];
    const stream = this.#stream;
    if (this.#isEnding || this.#isClosed) {
      if (typeof callback === 'function') nextTick(callback);
      return this;
    }
    if (chunk !== null && chunk !== undefined) this.write(chunk, encoding as string | undefined);
    this.#isEnding = true;
    if (typeof callback === 'function') (stream.writableEnded ? this : stream).once('finish', callback);
    this.flushHeaders();
    if (this.#trailers === undefined) stream[kCore].announcedTrailers = false;
    if (stream.destroyed) nextTick(() => this.#close());
    else stream.end();
    return this;
  }

  cork(): void {
    this.#stream.cork();
  }

  uncork(): void {
    this.#stream.uncork();
  }

  destroy(error?: Error): void {
    if (!this.#isDestroyed) this.#stream.destroy(error);
    this.#isDestroyed = true;
  }

  setTimeout(milliseconds: number, callback?: () => void): this {
    if (!this.#isClosed) this.#stream.setTimeout(milliseconds, callback);
    return this;
  }

  createPushResponse(headers: Headers, done: (error: Error | null, response?: Http2ServerResponse) => void): void {
    validateFunction(done, 'callback');
    if (this.#isClosed) return nextTick(done, streamDestroyed());
    this.#stream.pushStream(headers, {}, (error, pushed) => {
      if (error) return done(error);
      // As with a request's stream, a reset by the client must not end the process.
      pushed!.on('error', ignore);
      done(null, new Http2ServerResponse(pushed!));
    });
  }

  #unsentKey(name: unknown): string {
    const key = keyOf(name);
    if (this.headersSent) throw alreadyResponded();
    return key;
  }

  #close(): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    this.emit('finish');
    this.emit('close');
  }
}

for (const name of ['Corked', 'Finished', 'HighWaterMark', 'Length', 'NeedDrain', 'ObjectMode'] as const) {
  Object.defineProperty(Http2ServerResponse.prototype, `writable${name}`, {
    configurable: true,
    get(this: Http2ServerResponse) {
      return this.stream[`writable${name}`];
    },
  });
}
