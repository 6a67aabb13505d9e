// Agent: sockets in use, sockets kept for later and requests that wait, each under the name of an origin.

import net from '../../node/net.ts';
import defer * as tls from '../../node/tls.ts';
import { callable } from '../callable.ts';
import { EventEmitter } from '../events/emitter.ts';
import { type AsyncContext, getContext, inContext } from '../loop/context.ts';
import { getOption } from '../options.ts';
import { process } from '../process/process.ts';
import { debuglog } from '../util/debuglog.ts';
import { validateNumber, validateOneOf, validateString } from '../validators.ts';
import { append, firstOf, type Lists, takeFirst, takeOut } from './agent-lists.ts';
import type { RequestOptions } from './client-options.ts';
import type { ClientRequest } from './client-request.ts';
import { intern } from './fields.ts';
import { type IncomingMessage, unreadHead } from './incoming.ts';
import defer * as proxying from './proxy.ts';
import type { Proxy, ProxyEnv } from './proxy.ts';
import type { HttpSocket } from './sink.ts';

export interface AgentOptions extends RequestOptions {
  keepAlive?: boolean;
  keepAliveMsecs?: number;
  agentKeepAliveTimeoutBuffer?: number;
  maxSockets?: number;
  maxTotalSockets?: number;
  maxFreeSockets?: number;
  scheduling?: string;
  noDelay?: boolean;
  proxyEnv?: ProxyEnv;
}

export type OnSocket = (error: Error | null, socket?: HttpSocket) => void;

export const kProxy = Symbol('proxy');
const kWaiting = Symbol('waiting');
const kHasQueued = Symbol('hasQueued');
const kReadWhenFreed = Symbol('readWhenFreed');
const debug = debuglog('http');

type Waiting = ClientRequest & { [kWaiting]?: { options: RequestOptions; context: AsyncContext } };
type Pooled = HttpSocket & { [kReadWhenFreed]?: number; bytesRead?: number };

let latestKey = '';

/** V8 looks up a string that was just joined far more slowly than one that has served as a key. */
function asKey(name: string): string {
  return name === latestKey ? latestKey : (latestKey = name);
}

function hostForTls(request: ClientRequest, options: RequestOptions): string {
  const header = request.getHeader('host');
  let name = options.host ?? '';
  if (header) {
    validateString(header, 'options.headers.host');
    name = /^\[(.*?)\]/.exec(header)?.[1] ?? (header[0] === '[' ? header : header.split(':', 1)[0]);
  }
  // An address is no server name (RFC 6066).
  return net.isIP(name) ? '' : name;
}

/** The agent's options win over the request's. */
function withAgentOptions(agent: Agent, request: ClientRequest, given: RequestOptions): RequestOptions {
  const options: RequestOptions = Object.assign({ ...given }, agent.options);
  if (options.socketPath) options.path = options.socketPath;
  if (!options.servername && options.servername !== '') options.servername = hostForTls(request, options);
  return options;
}

/** Whether a request's own options name its origin, so that a kept socket is found without merging in the agent's. */
function namesOriginAlone({ getName, options }: Agent): boolean {
  const names = options.host ?? options.port ?? options.localAddress ?? options.family ?? options.socketPath;
  return getName === plainGetName && names === undefined;
}

function handOver(agent: Agent, request: ClientRequest, socket: HttpSocket): void {
  request.onSocket(socket);
  if (request.timeout !== undefined && request.timeout !== (agent.options.timeout || 0))
    socket.setTimeout(request.timeout);
}

/** Bytes that came while no request was out would be taken for the answer to the next one. */
function isReusable(socket: Pooled): boolean {
  const read = socket[kReadWhenFreed];
  if (read !== undefined && (socket.bytesRead !== read || socket.readableLength > 0)) socket.destroy();
  return !socket.destroyed;
}

function takeFreeSocket(agent: Agent, name: string): HttpSocket | undefined {
  const free = agent.freeSockets[name];
  if (free === undefined) return undefined;
  let socket;
  do socket = agent.scheduling === 'fifo' ? free.shift() : free.pop();
  while (socket !== undefined && !isReusable(socket));
  if (free.length === 0) delete agent.freeSockets[name];
  return socket;
}

/** How long the server says that it keeps the connection. */
function promisedSeconds(response: IncomingMessage): string | undefined {
  const head = unreadHead(response);
  if (head === undefined) return /^timeout=(\d+)/.exec(response.headers['keep-alive'] as string)?.[1];
  return /\nkeep-alive:[ \t]*(?:timeout=(\d+))?/i.exec(head)?.[1];
}

/** Whether `agent` sets the timeout of a freed socket itself, so that its timer need not be stopped meanwhile. */
export function resetsTimeouts(agent: Agent | undefined): boolean {
  return agent?.keepSocketAlive === plainKeepSocketAlive && agent._events.free === onFree;
}

function onIdleError(this: HttpSocket): void {
  this.destroy();
  this.emit('agentRemove');
}

/** Gives a socket that has served its request to the next in line, or keeps it, or closes it. */
function onFree(this: Agent, socket: Pooled, options: RequestOptions): void {
  if (!socket.writable) return void socket.destroy();
  const name = options._agentKey ?? this.getName(options);
  const next: Waiting | undefined = firstOf(this.requests, name);
  if (next !== undefined) {
    takeFirst(this.requests, name);
    const hasServed = (socket._httpMessage as ClientRequest | null)?._ended;
    if (hasServed && socket.timeout && resetsTimeouts(this)) socket.setTimeout(0);
    return inContext(next[kWaiting]?.context, () => handOver(this, next, socket));
  }
  const freeCount = this.freeSockets[name]?.length ?? 0;
  const hasRoom =
    freeCount < this.maxFreeSockets &&
    freeCount + (this.sockets[name]?.length ?? 0) <= this.maxSockets &&
    this.totalSocketCount <= this.maxTotalSockets;
  if (!socket._httpMessage?.shouldKeepAlive || !this.keepAlive || !hasRoom || !this.keepSocketAlive(socket)) {
    return void socket.destroy();
  }
  socket._httpMessage = null;
  this.removeSocket(socket, options);
  socket[kReadWhenFreed] = socket.bytesRead;
  socket.on('error', onIdleError);
  (this.freeSockets[name] ??= []).push(socket);
}

function track(agent: Agent, socket: HttpSocket, options: RequestOptions): void {
  const forget = (): void => {
    agent.totalSocketCount--;
    agent.removeSocket(socket, options);
  };
  const listeners: [string, () => void][] = Object.entries({
    free: (): void => void agent.emit('free', socket, options),
    close: forget,
    timeout() {
      if (Object.values(agent.freeSockets).some((free) => free?.includes(socket))) socket.destroy();
    },
    agentRemove() {
      for (const [event, listener] of listeners) socket.removeListener(event, listener);
      forget();
    },
  });
  agent.totalSocketCount++;
  for (const [event, listener] of listeners) socket.on(event, listener);
}

/** A request of this origin, or else of one that has no socket to wait for. */
function nextInLine(agent: Agent, name: string): Waiting | undefined {
  const own = firstOf(agent.requests, name);
  if (own !== undefined || !agent[kHasQueued]) return own;
  for (const other in agent.requests) if (!agent.sockets[other]?.length) return firstOf(agent.requests, other);
  return undefined;
}

class AgentMembers extends EventEmitter {
  declare options: AgentOptions;
  declare protocol: string;
  declare defaultPort: number;
  declare keepAlive: boolean;
  declare keepAliveMsecs: number;
  declare agentKeepAliveTimeoutBuffer: number;
  declare scheduling: string;
  declare maxSockets: number;
  declare maxFreeSockets: number;
  declare maxTotalSockets: number;
  declare totalSocketCount: number;
  declare sockets: Lists<HttpSocket>;
  declare freeSockets: Lists<HttpSocket>;
  declare requests: Lists<ClientRequest>;
  declare [kProxy]: Proxy | undefined;
  declare [kHasQueued]: boolean;

  static defaultMaxSockets = Infinity;

  getName({ host, port, localAddress, family, socketPath }: RequestOptions = {}): string {
    const origin = `${host || 'localhost'}:${port || ''}:${localAddress || ''}`;
    return origin + (family === 4 || family === 6 ? `:${family}` : '') + (socketPath ? `:${socketPath}` : '');
  }

  createConnection(...values: unknown[]): HttpSocket | undefined {
    const proxy = this[kProxy];
    const target = values[0] as RequestOptions;
    if (
      proxy === undefined ||
      typeof target !== 'object' ||
      target.socketPath ||
      !proxy.carries(target.host, target.port)
    ) {
      return Reflect.apply(net.createConnection, net, values) as unknown as HttpSocket;
    }
    const connect = proxy.isSecure ? tls.default.connect : net.createConnection;
    return Reflect.apply(connect, undefined, [
      { host: proxy.host, port: proxy.port, timeout: target.timeout },
      values[1],
    ]) as unknown as HttpSocket;
  }

  addRequest(request: ClientRequest, given: RequestOptions | string, port?: number, localAddress?: string): void {
    const own = typeof given === 'string' ? { host: given, port, localAddress } : given;
    const isPlain = namesOriginAlone(this) && typeof request.getHeader('host') === 'string';
    let options = isPlain ? own : withAgentOptions(this, request, own);
    const name = asKey(this.getName(options));
    const busy = (this.sockets[name] ??= []);
    const free = takeFreeSocket(this, name);
    if (free !== undefined) {
      this.reuseSocket(free, request);
      handOver(this, request, free);
      return void busy.push(free);
    }
    if (isPlain) options = withAgentOptions(this, request, own);
    if (busy.length < this.maxSockets && this.totalSocketCount < this.maxTotalSockets) {
      this.createSocket(request, options, (error, socket) => {
        if (error) request.onSocket(socket, error);
        else handOver(this, request, socket!);
      });
    } else {
      (request as Waiting)[kWaiting] = { options, context: getContext() };
      append(this.requests, name, request);
      this[kHasQueued] = true;
      // Idle sockets of other origins must not keep this request waiting.
      if (busy.length === 0) Object.values(this.freeSockets)[0]?.[0]?.destroy();
    }
  }

  createSocket(request: ClientRequest, given: RequestOptions, done: OnSocket): void {
    const options = withAgentOptions(this, request, given);
    const timeout = request.timeout || this.options.timeout;
    if (timeout) options.timeout = timeout;
    const name = this.getName(options);
    debug('createConnection', name);
    Object.assign(options, { _agentKey: intern(name), encoding: null });
    if (this.keepAlive) Object.assign(options, { keepAlive: true, keepAliveInitialDelay: this.keepAliveMsecs });
    let isSettled = false;
    const settle: OnSocket = (error, socket) => {
      if (isSettled) return;
      isSettled = true;
      if (error) return done(error);
      (this.sockets[name] ??= []).push(socket!);
      track(this, socket!, options);
      done(null, socket);
    };
    const socket = this.createConnection(options, settle);
    if (socket) settle(null, socket);
  }

  removeSocket(socket: HttpSocket, options: RequestOptions): void {
    const name = options._agentKey ?? this.getName(options);
    takeOut(this.sockets, name, socket);
    if (!socket.writable) takeOut(this.freeSockets, name, socket);
    const next = nextInLine(this, name);
    if (next === undefined || this.totalSocketCount > this.maxTotalSockets) return;
    if (this.totalSocketCount === this.maxTotalSockets && !socket.destroyed) return void socket.destroy();
    this.createSocket(next, next[kWaiting]?.options ?? options, (error, fresh) => {
      if (!error) return void fresh!.emit('free');
      takeOut(this.requests, this.getName(next[kWaiting]?.options ?? options), next);
      next.onSocket(fresh, error);
    });
  }

  keepSocketAlive(socket: HttpSocket): boolean {
    socket.setKeepAlive(true, this.keepAliveMsecs);
    socket.unref();
    let timeout = this.options.timeout || 0;
    const response = (socket._httpMessage as ClientRequest | null)?.res;
    const seconds = response && promisedSeconds(response);
    // Give the socket up a little before the server does, or a request could cross its FIN.
    const allowed = seconds ? Math.max(0, Number(seconds) * 1000 - this.agentKeepAliveTimeoutBuffer) : Infinity;
    if (allowed > 0 && allowed < timeout) timeout = allowed;
    if (socket.timeout !== timeout) socket.setTimeout(timeout);
    else socket._unrefTimer?.();
    return allowed > 0;
  }

  reuseSocket(socket: HttpSocket, request: ClientRequest): void {
    socket.removeListener('error', onIdleError);
    socket.ref();
    request.reusedSocket = true;
  }

  destroy(): void {
    for (const socket of [this.freeSockets, this.sockets].flatMap(Object.values).flat()) socket.destroy();
  }
}

export type Agent = AgentMembers;
export const Agent = callable(AgentMembers, function Agent(this: Agent, given?: AgentOptions) {
  if (!(this instanceof Agent)) return Reflect.construct(Agent, [given]);
  EventEmitter.call(this);
  const options: AgentOptions = (this.options = Object.setPrototypeOf({ ...given }, null));
  if (options.noDelay === undefined) options.noDelay = true;
  // To net, a path means a Unix socket.
  options.path = null;
  const { maxTotalSockets = Infinity, agentKeepAliveTimeoutBuffer: buffer } = options;
  this.protocol = options.protocol || 'http:';
  this.defaultPort = options.defaultPort || 80;
  this.scheduling = options.scheduling || 'lifo';
  validateOneOf(this.scheduling, 'scheduling', ['fifo', 'lifo']);
  validateNumber(maxTotalSockets, 'maxTotalSockets', 1);
  this.maxTotalSockets = maxTotalSockets;
  this.maxFreeSockets = options.maxFreeSockets || 256;
  this.maxSockets = options.maxSockets || (Agent as unknown as typeof AgentMembers).defaultMaxSockets;
  this.keepAlive = options.keepAlive || false;
  this.agentKeepAliveTimeoutBuffer = Number.isFinite(buffer) && buffer! >= 0 ? buffer! : 1000;
  this.keepAliveMsecs = options.keepAliveMsecs || 1000;
  this.totalSocketCount = 0;
  this[kHasQueued] = false;
  for (const lists of ['requests', 'sockets', 'freeSockets'] as const) this[lists] = Object.create(null);
  const { proxyEnv } = options;
  this[kProxy] = typeof proxyEnv === 'object' && proxyEnv ? proxying.proxyFrom(proxyEnv, this.protocol) : undefined;
  this.on('free', onFree);
});

const { getName: plainGetName, keepSocketAlive: plainKeepSocketAlive } = Agent.prototype;

/** The options of a module's `globalAgent`. */
export function globalAgentOptions(): AgentOptions {
  const usesProxy = getOption('--use-env-proxy') || process.env.NODE_USE_ENV_PROXY === '1';
  return { keepAlive: true, scheduling: 'lifo', timeout: 5000, proxyEnv: usesProxy ? process.env : undefined };
}

let globalAgent: Agent | undefined;

/** `_http_agent`, whose `globalAgent` is `http.globalAgent`. */
export const agents = {
  Agent,
  get globalAgent(): Agent {
    return (globalAgent ??= new Agent(globalAgentOptions()));
  },
  set globalAgent(agent: Agent) {
    globalAgent = agent;
  },
};
