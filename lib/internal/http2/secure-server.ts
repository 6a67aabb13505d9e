// The HTTP/2 server over TLS, which can also serve HTTP/1.

import type { IncomingMessage } from '../http/incoming.ts';
import type { ServerResponse } from '../http/response.ts';
import { type HttpServer, type HttpServerOptions, storeHttpOptions } from '../http/server-state.ts';
import { closeIdleConnectionsOf, prepareToClose, serveConnection, watchRequestTimes } from '../http/server.ts';
import { clearTimeout, setTimeout } from '../loop/timers.ts';
import { Server as TlsServer } from '../tls/server.ts';
import { validateUint32 } from '../validators.ts';
import { copyOptions } from './options.ts';
import { type AnyServer, type ServerOptions, configureServer, serveSession, serverMethods } from './server.ts';
import type { SessionSocket } from './session-core.ts';

export interface SecureServerOptions extends ServerOptions, HttpServerOptions {
  allowHTTP1?: boolean;
  http1Options?: HttpServerOptions;
  Http1IncomingMessage?: typeof IncomingMessage;
  Http1ServerResponse?: typeof ServerResponse;
  unknownProtocolTimeout?: number;
  ALPNCallback?: unknown;
  ALPNProtocols?: unknown;
}

const REFUSAL =
  'HTTP/1.0 403 Forbidden\r\nContent-Type: text/plain\r\n\r\n' +
  'Missing ALPN Protocol, expected `h2` to be available.\n' +
  'If this is a HTTP request: The server was not configured with the `allowHTTP1` option ' +
  'or a listener for the `unknownProtocol` event.\n';

function route(server: AnyServer & HttpServer, socket: SessionSocket, options: SecureServerOptions): void {
  if (socket.alpnProtocol !== false && socket.alpnProtocol !== 'http/1.1') return serveSession.call(server, socket);
  if (options.allowHTTP1 === true) return serveConnection.call(server, socket);
  if (server.emit('unknownProtocol', socket)) return;
  const timer = setTimeout(() => socket.destroy(), options.unknownProtocolTimeout ?? 10_000).unref();
  socket.once('close', () => clearTimeout(timer)).on('error', () => {});
  socket.resume().end(REFUSAL);
}

export class Http2SecureServer extends TlsServer {
  constructor(given: SecureServerOptions | undefined, listener: unknown) {
    const options = copyOptions(given);
    if (options.unknownProtocolTimeout !== undefined)
      validateUint32(options.unknownProtocolTimeout, 'options.unknownProtocolTimeout');
    if (!options.ALPNCallback) options.ALPNProtocols = options.allowHTTP1 === true ? ['h2', 'http/1.1'] : ['h2'];
    super(options as object);
    const server = this as unknown as AnyServer & HttpServer;
    configureServer(server, options, listener);
    server.on('secureConnection', (socket: SessionSocket) => route(server, socket, options));
    server.on('tlsClientError', (error: Error, socket: SessionSocket) => {
      if (!server.emit('clientError', error, socket)) socket.destroy(error);
    });
    if (options.allowHTTP1 !== true) return;
    const classes = { IncomingMessage: options.Http1IncomingMessage, ServerResponse: options.Http1ServerResponse };
    storeHttpOptions(server, { ...classes, ...options, ...options.http1Options });
    server.on('listening', watchRequestTimes);
  }

  closeIdleConnections(): void {
    closeIdleConnectionsOf(this);
  }
}

Object.assign(Http2SecureServer.prototype, serverMethods, {
  close(this: AnyServer & HttpServer, callback?: (error?: Error) => void) {
    prepareToClose(this);
    return serverMethods.close.call(this, callback);
  },
});
