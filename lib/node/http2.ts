import { Http2ServerRequest } from '../internal/http2/compat-request.ts';
import { Http2ServerResponse } from '../internal/http2/compat-response.ts';
import { connect } from '../internal/http2/connect.ts';
import { constants } from '../internal/http2/constants.ts';
import { sensitiveHeaders } from '../internal/http2/headers.ts';
import { copyOptions } from '../internal/http2/options.ts';
import defer * as secure from '../internal/http2/secure-server.ts';
import { ServerHttp2Session } from '../internal/http2/server-session.ts';
import { Http2Server, type ServerOptions } from '../internal/http2/server.ts';
import type { SessionSocket } from '../internal/http2/session-core.ts';
import { defaultSettings, packSettings, unpackSettings } from '../internal/http2/settings.ts';

function createServer(options?: ServerOptions | Function, listener?: Function): Http2Server {
  return typeof options === 'function' ? new Http2Server({}, options) : new Http2Server(options, listener);
}

function createSecureServer(options?: secure.SecureServerOptions, listener?: Function): secure.Http2SecureServer {
  return new secure.Http2SecureServer(options, listener);
}

function performServerHandshake(socket: SessionSocket, options?: ServerOptions): ServerHttp2Session {
  return new ServerHttp2Session(copyOptions(options), socket);
}

export default {
  Http2ServerRequest,
  Http2ServerResponse,
  connect,
  constants,
  createSecureServer,
  createServer,
  getDefaultSettings: defaultSettings,
  getPackedSettings: packSettings,
  getUnpackedSettings: unpackSettings,
  performServerHandshake,
  sensitiveHeaders,
};
