// https.Agent: an HTTP agent whose sockets are TLS, and which remembers sessions.

import tls from '../../node/tls.ts';
import { Buffer } from '../buffer/buffer.ts';
import { asBuffer } from '../buffer/memory.ts';
import { callable } from '../callable.ts';
import { Agent as HttpAgent, type AgentOptions as HttpAgentOptions, kProxy } from '../http/agent.ts';
import type { ClientOptions } from './client.ts';
import { CONTEXT_OPTIONS } from './context.ts';
import type { TLSSocket } from './socket.ts';
import defer * as tunnels from './tunnel.ts';

export type AgentOptions = HttpAgentOptions & ClientOptions & { maxCachedSessions?: number; _agentKey?: string };
type Connected = (error: Error | null, socket?: TLSSocket) => void;

const DEFAULT_CACHED_SESSIONS = 100;
/** Whatever affects who the peer is taken to be, or who we are. Connections that differ in any are never shared. */
const DISTINGUISHING = [...CONTEXT_OPTIONS, 'rejectUnauthorized', 'secureContext', 'pskCallback', 'minDHSize'] as const;

const serialNumbers = new WeakMap<object, number>();
let lastSerialNumber = 0;

function spell(value: unknown): string {
  if (value === undefined || value === null) return '';
  if (Array.isArray(value)) return `[${value.map(spell)}]`;
  if (ArrayBuffer.isView(value)) {
    return spell(asBuffer(value).toString('latin1'));
  }
  if (typeof value !== 'object' && typeof value !== 'function') return String(value).replace(/[\\:,]/g, '\\$&');
  if ('pem' in value || 'buf' in value) return spell(Object.values(value));
  if (!serialNumbers.has(value)) serialNumbers.set(value, ++lastSerialNumber);
  return `#${serialNumbers.get(value)}`;
}

class AgentMembers extends HttpAgent {
  declare maxCachedSessions: number;
  declare _sessionCache: { map: Record<string, Buffer | undefined>; list: string[] };

  override getName(given: object = {}): string {
    const options = given as AgentOptions;
    const { servername, host, checkServerIdentity: check } = options;
    let name = `${super.getName(options)}:${spell(servername === host ? '' : servername)}`;
    name += `:${spell(check === tls.checkServerIdentity ? '' : check)}`;
    for (const option of DISTINGUISHING) name += `:${spell(options[option])}`;
    return `${name}:`;
  }

  override createConnection(...values: unknown[]): never {
    const [port, host] = values;
    const given = values.find((value) => typeof value === 'object' && value !== null);
    const callback = values.find((value) => typeof value === 'function') as Connected | undefined;
    const options = { ...given } as AgentOptions;
    if (typeof port === 'number') options.port = port;
    if (typeof host === 'string') options.host = host;
    const proxy = this[kProxy];
    if (!proxy || options.socketPath || !proxy.carries(options.host, options.port)) {
      return connectDirectly(this, options) as never;
    }
    tunnels.openTunnel(proxy, options, (error, socket) => {
      callback?.(error, socket && connectDirectly(this, { ...options, socket }));
    });
    return undefined as never;
  }

  _getSession(key: string): Buffer | undefined {
    return this._sessionCache.map[key];
  }

  _cacheSession(key: string, session: Buffer): void {
    if (this.maxCachedSessions === 0) return;
    const { map, list } = this._sessionCache;
    if (!map[key] && list.push(key) > this.maxCachedSessions) delete map[list.shift()!];
    map[key] = session;
  }

  _evictSession(key: string): void {
    const { map, list } = this._sessionCache;
    if (map[key]) list.splice(list.indexOf(key), 1);
    delete map[key];
  }
}

function connectDirectly(agent: Agent, options: AgentOptions): TLSSocket {
  const key = options._agentKey;
  if (!key) return tls.connect(options);
  const socket = tls.connect({ session: agent._getSession(key), ...options });
  socket.on('session', (session: Buffer) => agent._cacheSession(key, session));
  return socket.once('close', (hadError: boolean) => hadError && agent._evictSession(key));
}

export type Agent = AgentMembers;
export const Agent = callable(AgentMembers, function Agent(this: Agent, options?: AgentOptions) {
  if (!(this instanceof Agent)) return Reflect.construct(Agent, [options]);
  HttpAgent.call(this, {
    ...options,
    defaultPort: options?.defaultPort ?? 443,
    protocol: options?.protocol ?? 'https:',
  });
  this.maxCachedSessions = options?.maxCachedSessions ?? DEFAULT_CACHED_SESSIONS;
  this._sessionCache = { map: {}, list: [] };
});
