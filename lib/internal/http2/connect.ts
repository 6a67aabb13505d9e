// http2.connect.

import net from '../../node/net.ts';
import defer * as tls from '../../node/tls.ts';
import { URL } from '../../whatwg/url.ts';
import { kCustomPromisify } from '../symbols.ts';
import { checkOptional } from './arguments.ts';
import { ClientHttp2Session } from './client-session.ts';
import { unsupportedProtocol } from './errors.ts';
import { type SessionOptions, copyOptions } from './options.ts';
import type { SessionSocket } from './session-core.ts';

interface Authority {
  protocol?: string;
  hostname?: string;
  host?: string;
  port?: string | number;
}

interface ConnectOptions extends SessionOptions {
  protocol?: string;
  servername?: string;
  allowHTTP1?: boolean;
  createConnection?(authority: Authority, options: ConnectOptions): SessionSocket;
}

type Listener = (session: ClientHttp2Session) => void;

function openSocket(protocol: string, host: string, port: string, options: ConnectOptions): unknown {
  if (protocol === 'http:') return net.connect({ port, host, ...options });
  if (protocol !== 'https:') throw unsupportedProtocol(protocol);
  const ALPNProtocols = options.allowHTTP1 ? ['h2', 'http/1.1'] : ['h2'];
  if (options.servername === undefined && !net.isIP(host)) options.servername = host;
  return tls.default.connect({ port, host, ...options, ALPNProtocols });
}

export function connect(
  target: string | Authority,
  given?: ConnectOptions | Listener,
  listener?: Listener,
): ClientHttp2Session {
  if (typeof given === 'function') [given, listener] = [undefined, given];
  const options = copyOptions(given);
  const authority: Authority = typeof target === 'string' ? new URL(target) : target;
  checkOptional(authority ?? null, 'authority', ['string', 'Object', 'URL']);
  const protocol = authority.protocol || options.protocol || 'https:';
  const port = `${authority.port || (protocol === 'http:' ? 80 : 443)}`;
  const host = (authority.hostname || authority.host || 'localhost').replace(/^\[(.*)\]$/, '$1');
  const socket =
    typeof options.createConnection === 'function'
      ? options.createConnection(authority, options)
      : (openSocket(protocol, host, port, options) as SessionSocket);
  const name = options.servername || (host.includes(':') ? `[${host}]` : host);
  const session = new ClientHttp2Session(options, socket, protocol.slice(0, -1), `${name}:${port}`);
  if (typeof listener === 'function') session.once('connect', listener);
  return session;
}

Object.defineProperty(connect, kCustomPromisify, {
  value: Object.defineProperty(connected, 'name', { value: 'connect' }),
});

function connected(target: string | Authority, options?: ConnectOptions): Promise<ClientHttp2Session> {
  return new Promise((resolve, reject) => {
    connect(target, options, (session) => resolve(session.removeListener('error', reject))).once('error', reject);
  });
}
