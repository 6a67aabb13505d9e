// Many programs load this module and never use it, so all of it loads on first use.

import { loadInternal } from '../internal/bootstrap/loader.ts';
import defer * as settings from '../internal/http2/options.ts';
import defer * as secure from '../internal/http2/secure-server.ts';
import defer * as sessions from '../internal/http2/server-session.ts';
import defer * as plain from '../internal/http2/server.ts';
import type { SessionSocket } from '../internal/http2/session-core.ts';
import { defineLazy } from '../internal/lazy.ts';

function createServer(options?: plain.ServerOptions | Function, listener?: Function): plain.Http2Server {
  return typeof options === 'function' ? new plain.Http2Server({}, options) : new plain.Http2Server(options, listener);
}

function createSecureServer(options?: secure.SecureServerOptions, listener?: Function): secure.Http2SecureServer {
  return new secure.Http2SecureServer(options, listener);
}

function performServerHandshake(socket: SessionSocket, options?: plain.ServerOptions): sessions.ServerHttp2Session {
  return new sessions.ServerHttp2Session(settings.copyOptions(options), socket);
}

const http2 = { createSecureServer, createServer, performServerHandshake };

function expose(name: string, file: string, exported = name): void {
  defineLazy(http2, name, () => loadInternal(`internal/http2/${file}`)[exported]);
}

expose('Http2ServerRequest', 'compat-request');
expose('Http2ServerResponse', 'compat-response');
expose('connect', 'connect');
expose('constants', 'constants');
expose('getDefaultSettings', 'settings', 'defaultSettings');
expose('getPackedSettings', 'settings', 'packSettings');
expose('getUnpackedSettings', 'settings', 'unpackSettings');
expose('sensitiveHeaders', 'headers');

export default http2;
