// http.Server, and the parts of it that https.Server shares.

import * as native from 'binding:http';
import { callable } from '../callable.ts';
import { EventEmitter, type Listener, captureRejectionSymbol } from '../events/emitter.ts';
import { clearInterval, setInterval } from '../loop/timers.ts';
import { Server as NetServer, kNativeConnections, kOnListen } from '../net/server.ts';
import { Socket } from '../net/socket.ts';
import { kMessageClasses } from '../symbols.ts';
import { validateObject } from '../validators.ts';
import { socketAccepted } from './channels.ts';
import { openConnection } from './dispatch.ts';
import { requestTimeout } from './errors.ts';
import type { ServerResponse } from './response.ts';
import { idsOf } from './roster.ts';
import { connectionFor } from './server-connection.ts';
import { type HttpServer, type HttpServerOptions, kConnectionsCheckingInterval, kServing } from './server-state.ts';
import { storeHttpOptions } from './server-state.ts';
import { type HttpSocket, writesPlainly } from './sink.ts';
import { STATUS_CODES } from './status-codes.ts';

export type { HttpServer, HttpServerOptions };

export interface ServerOptions extends HttpServerOptions {
  noDelay?: boolean;
  keepAlive?: boolean;
  keepAliveInitialDelay?: number;
}

const { emit } = EventEmitter.prototype;

/** The listener that serves HTTP on a socket, or on any Duplex. */
export function serveConnection(this: HttpServer, socket: HttpSocket): void {
  if (this[kServing] === undefined) storeHttpOptions(this, {});
  socket.server = this;
  if (this.timeout && typeof socket.setTimeout === 'function') socket.setTimeout(this.timeout);
  const connection = openConnection(this, socket);
  if (socket.closed) connection.onClose();
}

function expireSlowRequests(server: HttpServer): void {
  const { headersTimeout, requestTimeout: wholeTimeout } = server;
  for (const id of idsOf(server)) {
    if (native.isOverdue(id, +headersTimeout, +wholeTimeout)) connectionFor(id)?.onError(requestTimeout());
  }
}

/** The listener of `listening` that starts the sweep for `headersTimeout` and `requestTimeout`. */
export function watchRequestTimes(this: HttpServer): void {
  clearInterval(this[kConnectionsCheckingInterval]);
  this[kConnectionsCheckingInterval] = setInterval(expireSlowRequests, this.connectionsCheckingInterval, this).unref();
}

export function closeIdleConnectionsOf(server: object): void {
  for (const id of idsOf(server)) connectionFor(id)?.closeIfIdle();
}

/** What `close` does before it stops listening. */
export function prepareToClose(server: HttpServer): void {
  closeIdleConnectionsOf(server);
  clearInterval(server[kConnectionsCheckingInterval]);
}

/** Makes a net.Server or a tls.Server, already constructed, serve HTTP on the sockets of `event`. */
export function configureHttpServer(server: object, options: HttpServerOptions, event = 'connection'): void {
  const http = server as HttpServer;
  storeHttpOptions(http, options);
  http.timeout = http.maxRequestsPerSocket = 0;
  http.maxHeadersCount = null;
  http.httpAllowHalfOpen = false;
  http.on(event, serveConnection).on('listening', watchRequestTimes);
}

/** For the prototype of such a server. */
export const httpServerMethods = {
  close(this: HttpServer, callback?: (error?: Error) => void) {
    prepareToClose(this);
    NetServer.prototype.close.call(this, callback);
    return this;
  },

  closeAllConnections(this: HttpServer): void {
    for (const id of idsOf(this)) connectionFor(id)?.destroy();
  },

  closeIdleConnections(this: HttpServer): void {
    closeIdleConnectionsOf(this);
  },

  setTimeout(this: HttpServer, milliseconds: number, callback?: Listener) {
    this.timeout = milliseconds;
    return callback ? this.on('timeout', callback) : this;
  },

  async [Symbol.asyncDispose](this: NetServer): Promise<void> {
    await new Promise<void>((resolve, reject) => this.close((error?: Error) => (error ? reject(error) : resolve())));
  },

  [captureRejectionSymbol](this: HttpServer, error: Error, event: string, ...values: unknown[]): void {
    if (event !== 'request') {
      return Reflect.apply(Reflect.get(NetServer.prototype, captureRejectionSymbol), this, [error, event, ...values]);
    }
    const response = values[1] as ServerResponse;
    if (response.headersSent || response.writableEnded) return void response.destroy();
    // They were meant for another answer, and may give something away.
    for (const name of response.getHeaderNames()) response.removeHeader(name);
    response.statusCode = 500;
    response.end(STATUS_CODES[500]);
  },
};

/** Whether a new connection can do without its socket: nobody would have seen or screened it. */
function admitsBare(server: Server & HttpServer): boolean {
  const isOnlyOurs = server._events.connection === serveConnection && server.emit === emit;
  const isScreened = server.maxConnections != null || server.blockList || server.pauseOnConnect;
  return (
    isOnlyOurs && !isScreened && !server.timeout && !socketAccepted.hasSubscribers && writesPlainly(Socket.prototype)
  );
}

class ServerMembers extends NetServer {
  override [kOnListen](handle: { id?: number }): void {
    const server = this as unknown as Server & HttpServer;
    if (typeof handle.id !== 'number') return;
    native.acceptFrom(handle.id, () => (admitsBare(server) ? openConnection(server, null).parser.id : 0));
  }

  override [kNativeConnections](): number {
    return (this as unknown as HttpServer)[kServing].bareCount;
  }
}

export type Server = ServerMembers;
export const Server = callable(
  ServerMembers,
  function Server(this: Server, given?: ServerOptions | Listener | null, listener?: Listener) {
    if (!(this instanceof Server)) return Reflect.construct(Server, [given, listener]);
    if (typeof given === 'function') [given, listener] = [undefined, given];
    const options: ServerOptions = given ?? {};
    validateObject(options, 'options');
    const { noDelay = true, keepAlive, keepAliveInitialDelay, highWaterMark } = options;
    NetServer.call(this, { allowHalfOpen: true, noDelay, keepAlive, keepAliveInitialDelay, highWaterMark });
    const classes = listener && Reflect.get(Object(listener), kMessageClasses);
    if (listener) this.on('request', listener);
    configureHttpServer(this, classes ? { ...classes, ...options } : options);
    if (classes?.IncomingMessage) (this as unknown as HttpServer)[kServing].plainRequest = classes.IncomingMessage;
  },
);
Object.assign(Server.prototype, httpServerMethods);
