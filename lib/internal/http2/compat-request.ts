// Http2ServerRequest: a stream in the shape of HTTP/1's IncomingMessage.

import type { Buffer } from '../buffer/buffer.ts';
import { invalidArgValue } from '../errors/common.ts';
import { nextTick } from '../loop/ticks.ts';
import { Readable } from '../stream/readable.ts';
import { validateString } from '../validators.ts';
import { ignore } from '../values.ts';
import type { Headers } from './headers.ts';
import type { ServerHttp2Stream } from './server-stream.ts';
import { kCore } from './session-core.ts';
import { viewOfStream } from './socket-views.ts';

export const kRequest = Symbol('request');
export type ServedStream = ServerHttp2Stream & { [kRequest]?: Http2ServerRequest };

const READABLE_OPTIONS = { autoDestroy: false };

export function socketOf(stream: ServerHttp2Stream): object {
  return (stream[kCore].socketView ??= viewOfStream(stream, stream[kCore].session));
}

export class Http2ServerRequest extends Readable {
  readonly #stream: ServerHttp2Stream;
  readonly #headers: Headers;
  readonly #rawHeaders: string[];
  readonly #trailers: Headers = {};
  readonly #rawTrailers: string[] = [];
  #isAborted = false;
  #isClosed = false;
  #wasRead = false;

  constructor(stream: ServedStream, headers: Headers, options: object | undefined, rawHeaders: string[]) {
    super(options ? { ...READABLE_OPTIONS, ...options } : READABLE_OPTIONS);
    this.#stream = stream;
    this.#headers = headers;
    this.#rawHeaders = rawHeaders;
    stream[kRequest] = this;
    // As with HTTP/1, a stream's failure shows as `aborted` and `close`.
    stream.on('error', ignore);
    stream.on('end', () => this.push(null));
    stream.on('close', () => this.#onClose());
    stream.on('timeout', () => this.emit('timeout'));
    stream.on('trailers', (trailers: Headers, _flags: number, raw: string[]) => {
      Object.assign(this.#trailers, trailers);
      this.#rawTrailers.push(...raw);
    });
    stream.on('aborted', () => {
      this.#isAborted = true;
      this.emit('aborted');
    });
  }

  get stream(): ServerHttp2Stream {
    return this.#stream;
  }

  get socket(): object {
    return socketOf(this.#stream);
  }

  get connection(): object {
    return this.socket;
  }

  get method(): unknown {
    return this.#headers[':method'];
  }

  set method(method: unknown) {
    validateString(method, 'method');
    if (method.trim() === '') throw invalidArgValue('method', method);
    this.#headers[':method'] = method;
  }

  get url(): unknown {
    return this.#headers[':path'];
  }

  set url(url: unknown) {
    this.#headers[':path'] = url;
  }

  get scheme(): unknown {
    return this.#headers[':scheme'];
  }

  get authority(): unknown {
    return this.#headers[':authority'] ?? this.#headers.host;
  }

  get httpVersion(): string {
    return '2.0';
  }

  get httpVersionMajor(): number {
    return 2;
  }

  get httpVersionMinor(): number {
    return 0;
  }

  get headers(): Headers {
    return this.#headers;
  }

  get trailers(): Headers {
    return this.#trailers;
  }

  get rawHeaders(): string[] {
    return this.#rawHeaders;
  }

  get rawTrailers(): string[] {
    return this.#rawTrailers;
  }

  get complete(): boolean {
    return this.#isAborted || this.#isClosed || this.readableEnded || this.#stream.destroyed;
  }

  get aborted(): boolean {
    return this.#isAborted;
  }

  setTimeout(milliseconds: number, callback?: () => void): this {
    if (!this.#isClosed) this.#stream.setTimeout(milliseconds, callback);
    return this;
  }

  override _read(): void {
    const stream = this.#stream;
    if (this.#wasRead) return nextTick(() => stream.resume());
    this.#wasRead = true;
    stream.on('data', (chunk: Buffer) => this.push(chunk) || stream.pause());
  }

  #onClose(): void {
    this.#isClosed = true;
    if (!this._readableState.ended) this.push(null);
    if (!this.#wasRead && !this._readableState.resumeScheduled) this.resume();
    this.emit('close');
  }
}
