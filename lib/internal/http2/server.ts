// What the plain and the secure HTTP/2 server have in common, and the plain one.

import { type EventEmitter, type Listener, captureRejectionSymbol } from '../events/emitter.ts';
import { STATUS_CODES } from '../http/status-codes.ts';
import { Server as NetServer } from '../net/server.ts';
import { validateFunction } from '../validators.ts';
import { checkOptional } from './arguments.ts';
import { Http2ServerRequest } from './compat-request.ts';
import { Http2ServerResponse } from './compat-response.ts';
import type { Headers } from './headers.ts';
import { type SessionOptions, copyOptions } from './options.ts';
import { ServerHttp2Session } from './server-session.ts';
import type { ServerHttp2Stream } from './server-stream.ts';
import type { SessionSocket } from './session-core.ts';
import { type Settings, checkSettings } from './settings.ts';

export interface ServerOptions extends SessionOptions {
  Http2ServerRequest?: typeof Http2ServerRequest;
  Http2ServerResponse?: typeof Http2ServerResponse;
}

const kOptions = Symbol('options');
const kSessions = Symbol('sessions');

export interface AnyServer extends EventEmitter {
  timeout: number;
  [kOptions]: ServerOptions;
  [kSessions]: Set<ServerHttp2Session>;
}

/** Turns a stream into a `request` event, as HTTP/1 would have it. */
function onStream(this: AnyServer, stream: ServerHttp2Stream, headers: Headers, _flags: number, raw: string[]): void {
  const options = this[kOptions];
  const request = new (options.Http2ServerRequest ?? Http2ServerRequest)(stream, headers, undefined, raw);
  const response = new (options.Http2ServerResponse ?? Http2ServerResponse)(stream);
  const emitOr = (event: string, status: number) => {
    if (this.emit(event, request, response)) return;
    response.statusCode = status;
    response.end();
  };
  if (headers[':method'] === 'CONNECT') return emitOr('connect', 405);
  if (headers.expect !== undefined) {
    if (headers.expect !== '100-continue') return emitOr('checkExpectation', 417);
    if (this.emit('checkContinue', request, response)) return;
    response.writeContinue();
  }
  this.emit('request', request, response);
}

function onNewListener(this: AnyServer, event: unknown): void {
  if (event === 'request') this.removeListener('newListener', onNewListener).on('stream', onStream);
}

export function serveSession(this: AnyServer, socket: SessionSocket): void {
  const { [kOptions]: options, [kSessions]: sessions } = this;
  const session = new ServerHttp2Session(options, socket, this);
  sessions.add(session);
  session.on('stream', (...values: unknown[]) => this.emit('stream', ...values));
  session.on('error', (error: Error) => this.emit('sessionError', error, session));
  session.on('close', () => sessions.delete(session));
  if (this.timeout) session.setTimeout(this.timeout);
  session.on('timeout', () => {
    if (this.timeout && !session.closed && !this.emit('timeout', session)) session.destroy();
  });
  socket.server = this;
  this.emit('session', session);
}

export function configureServer(target: object, options: ServerOptions, listener: unknown): void {
  const server = target as AnyServer;
  server[kOptions] = options;
  server[kSessions] = new Set();
  server.timeout = 0;
  server.on('newListener', onNewListener);
  if (typeof listener === 'function') server.on('request', listener as Listener);
}

/** For the prototypes of both servers. */
export const serverMethods = {
  setTimeout(this: AnyServer, milliseconds: number, callback?: Listener) {
    this.timeout = milliseconds;
    if (callback === undefined) return this;
    validateFunction(callback, 'callback');
    return this.on('timeout', callback);
  },

  updateSettings(this: AnyServer, settings: Settings): void {
    checkOptional(settings, 'settings');
    checkSettings(settings);
    const options = this[kOptions];
    options.settings = { ...options.settings, ...settings };
  },

  close(this: AnyServer, callback?: (error?: Error) => void) {
    NetServer.prototype.close.call(this, callback);
    for (const session of this[kSessions]) session.close();
    return this;
  },

  [captureRejectionSymbol](this: AnyServer, error: Error, event: string, first: unknown, second: unknown): void {
    if (event === 'stream') {
      const stream = first as ServerHttp2Stream;
      if (stream.headersSent || stream.closed) stream.destroy(error);
      else stream.respond({ ':status': 500 }, { endStream: true });
    } else if (event === 'request') {
      const response = second as Http2ServerResponse;
      if (response.headersSent || response.finished) return response.destroy();
      for (const name of response.getHeaderNames()) response.removeHeader(name);
      response.statusCode = 500;
      response.end(STATUS_CODES[500]);
    } else {
      Reflect.apply(Reflect.get(NetServer.prototype, captureRejectionSymbol), this, [error, event, first]);
    }
  },
};

export class Http2Server extends NetServer {
  constructor(given: ServerOptions | undefined, listener: unknown) {
    const options = copyOptions(given);
    super(options as object, serveSession as never);
    configureServer(this, options, listener);
  }
}
Object.assign(Http2Server.prototype, serverMethods);
