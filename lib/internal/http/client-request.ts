// ClientRequest.

import net from '../../node/net.ts';
import { Buffer } from '../buffer/buffer.ts';
import { callable } from '../callable.ts';
import { connectionReset, invalidArgType } from '../errors/common.ts';
import type { Listener } from '../events/emitter.ts';
import { getContext } from '../loop/context.ts';
import { nextTick } from '../loop/ticks.ts';
import { checkedTimeout } from '../net/idle-timer.ts';
import defer * as aborting from '../stream/abort.ts';
import defer * as finishing from '../stream/finished.ts';
import { observerCounts } from '../performance/observed.ts';
import { validateBoolean, validateInteger } from '../validators.ts';
import { type Agent, type OnSocket, agents, kProxy } from './agent.ts';
import { clientRequestCreated, clientRequestStart } from './channels.ts';
import { Exchange, kExchange, onSocketError, reportError } from './client-exchange.ts';
import { type RequestOptions, authorityOf, checkPath, gatherArguments } from './client-options.ts';
import { hostOf, methodOf } from './client-options.ts';
import { headersSent, invalidProtocol } from './errors.ts';
import type { IncomingMessage } from './incoming.ts';
import { DEFAULT_SETTINGS, Settings, kOutgoing } from './outgoing-state.ts';
import { OutgoingMessage, announceClose } from './outgoing.ts';
import { STRICT, checkLeniency, leniencyOf } from './parser.ts';
import type { HttpSocket } from './sink.ts';
import defer * as timing from './timing.ts';

const kPath = Symbol('path');
const BODILESS_METHODS = new Set(['GET', 'HEAD', 'DELETE', 'OPTIONS', 'TRACE', 'CONNECT']);

function emitTimeout(this: HttpSocket): void {
  this._httpMessage?.emit('timeout');
}

function withSocket(request: ClientRequest, action: (socket: HttpSocket) => void): void {
  if (request.socket) action(request.socket);
  else request.once('socket', action);
}

function relayTimeout(request: ClientRequest): void {
  if (request.timeoutCb) return;
  request.timeoutCb = emitTimeout;
  withSocket(request, (socket) => socket.once('timeout', emitTimeout));
}

function beginExchange(request: ClientRequest, socket: HttpSocket): void {
  request.socket = socket;
  request[kExchange] = new Exchange(request, socket, getContext());
  if (request.timeout !== undefined || request.agent?.options?.timeout) relayTimeout(request);
  request.emit('socket', socket);
  request._flush();
}

/** The request was destroyed, or failed to get a socket, before it could begin. */
function abandon(request: ClientRequest, socket: HttpSocket | undefined, failure: Error | undefined): void {
  const reason = failure ?? request[kOutgoing].errored;
  const close = (error: Error | null | undefined) => {
    if (!socket?._hadError && (error || !request.aborted))
      reportError(request, error ?? connectionReset('socket hang up'));
    announceClose(request);
  };
  request.destroyed = true;
  if (!socket) return close(reason);
  socket.removeListener('error', onSocketError);
  if (!failure && request.agent && !socket.destroyed) {
    socket.emit('free');
    return close(reason);
  }
  finishing.finished(socket.destroy(reason), (error) => {
    close(
      (error as { code?: string } | undefined)?.code === 'ERR_STREAM_PREMATURE_CLOSE' ? failure : (error ?? failure),
    );
  });
}

function takeSocket(request: ClientRequest, socket: HttpSocket | undefined, failure: Error | undefined): void {
  if (request.destroyed || failure) abandon(request, socket, failure);
  else beginExchange(request, socket!);
}

class RequestMembers extends OutgoingMessage {
  declare agent: Agent | undefined;
  declare method: string;
  declare host: string;
  declare protocol: string;
  declare socketPath: string | undefined;
  declare timeout: number | undefined;
  declare maxHeaderSize: number | undefined;
  declare maxHeadersCount: number | null;
  declare insecureHTTPParser: boolean | undefined;
  declare httpValidation: string | undefined;
  declare joinDuplicateHeaders: boolean | undefined;
  declare res: IncomingMessage | null;
  declare parser: object | null;
  declare aborted: boolean;
  declare reusedSocket: boolean;
  declare upgradeOrConnect: boolean;
  declare timeoutCb: Listener | null;
  /** The response has been read. */
  declare _ended: boolean;
  declare [kPath]: string;
  declare [kExchange]: Exchange | undefined;

  get path(): string {
    return this[kPath];
  }

  set path(path: string) {
    checkPath(path);
    this[kPath] = path;
  }

  onSocket(socket: HttpSocket | undefined, error?: Error): void {
    if (socket && !error) {
      socket._httpMessage = this;
      socket.on('error', onSocketError);
    }
    nextTick(takeSocket, this, socket, error);
  }

  abort(): void {
    if (!this.aborted) nextTick(() => this.emit('abort'));
    this.aborted = true;
    this.destroy();
  }

  override destroy(error?: Error): this {
    if (this.destroyed) return this;
    this.destroyed = true;
    this[kOutgoing].errored = error ?? null;
    this.res?._dump();
    this.socket?.destroy(error);
    return this;
  }

  override setTimeout(milliseconds: number, callback?: () => void): this {
    if (this._ended) return this;
    relayTimeout(this);
    const limit = checkedTimeout(milliseconds, 'msecs');
    if (callback) this.once('timeout', callback);
    withSocket(this, (socket) => {
      if (socket.connecting) socket.once('connect', () => socket.setTimeout(limit));
      else socket.setTimeout(limit);
    });
    return this;
  }

  clearTimeout(callback?: () => void): void {
    this.setTimeout(0, callback);
  }

  setNoDelay(isOn?: boolean): void {
    this._deferToConnect('setNoDelay', [isOn]);
  }

  setSocketKeepAlive(isOn?: boolean, delay?: number): void {
    this._deferToConnect('setKeepAlive', [isOn, delay]);
  }

  _deferToConnect(method: 'setNoDelay' | 'setKeepAlive' | null, values: unknown[]): void {
    withSocket(this, (socket) => {
      const call = () => void (method && Reflect.apply(socket[method], socket, values));
      if (socket.writable) call();
      else socket.once('connect', call);
    });
  }

  override _implicitHeader(): void {
    const { _header, fields } = this[kOutgoing];
    if (_header) throw headersSent('render');
    this._storeHeader(requestLine(this), fields);
  }

  override _finish(): void {
    OutgoingMessage.prototype._finish.call(this);
    if (observerCounts.http > 0) timing.timeRequest(this);
    if (clientRequestStart.hasSubscribers) clientRequestStart.publish({ request: this });
  }
}

function requestLine({ method, path }: ClientRequest): string {
  return `${method} ${path} HTTP/1.1\r\n`;
}

function chooseAgent({ agent, createConnection }: RequestOptions, fallback: Agent): Agent | undefined {
  if (agent === false) return new (fallback.constructor as typeof Agent)();
  if (agent == null) return typeof createConnection === 'function' ? undefined : fallback;
  if (typeof agent.addRequest === 'function') return agent;
  throw invalidArgType('options.agent', ['Agent-like Object', 'undefined', 'false'], agent);
}

function settingsOf(options: RequestOptions): Settings {
  checkLeniency(options);
  const isRelaxed = leniencyOf(options) !== STRICT;
  const isUsual = !isRelaxed && options.highWaterMark === undefined && options.uniqueHeaders === undefined;
  return isUsual ? DEFAULT_SETTINGS : new Settings(options, isRelaxed);
}

/** A proxy of plain HTTP is asked for the whole URL. HTTPS goes through a tunnel, which is its agent's work. */
function addressProxy(request: ClientRequest, options: RequestOptions, authority: string): void {
  const proxy = request.agent?.[kProxy];
  if (!proxy || request.protocol !== 'http:' || options.socketPath || !proxy.carries(options.host, options.port))
    return;
  if (proxy.authorization) request.setHeader('proxy-authorization', proxy.authorization);
  request.setHeader('proxy-connection', request.shouldKeepAlive ? 'keep-alive' : 'close');
  if (request.path[0] === '/') request.path = `http://${authority}${request.path}`;
}

function setUpHeaders(request: ClientRequest, options: RequestOptions, authority: string): void {
  const { headers, auth, setDefaultHeaders = true, setHost = setDefaultHeaders } = options;
  if (setDefaultHeaders === false) {
    for (const name of ['connection', 'content-length', 'transfer-encoding']) request.removeHeader(name);
  }
  if (Array.isArray(headers)) {
    addressProxy(request, options, authority);
    const added = request.getRawHeaderNames().map((name) => [name, request.getHeader(name)]);
    return request._storeHeader(requestLine(request), [
      ...headers,
      ...(Array.isArray(headers[0]) ? added : added.flat()),
    ]);
  }
  if (headers) for (const name of Object.keys(headers)) request.setHeader(name, headers[name]);
  if (setHost && !request.getHeader('host')) request.setHeader('Host', authority);
  if (auth && !request.getHeader('authorization')) {
    request.setHeader('Authorization', `Basic ${Buffer.from(auth).toString('base64')}`);
  }
  addressProxy(request, options, authority);
  if (headers && request.getHeader('expect')) request._implicitHeader();
}

function connectAlone(request: ClientRequest, given: RequestOptions): void {
  const options = { ...given, path: given.socketPath };
  let isSettled = false;
  const settle: OnSocket = (error, socket) => {
    if (isSettled) return;
    isSettled = true;
    if (error) nextTick(reportError, request, error);
    else request.onSocket(socket);
  };
  try {
    const socket = options.createConnection ? options.createConnection(options, settle) : net.createConnection(options);
    if (socket) settle(null, socket as HttpSocket);
  } catch (error) {
    settle(error as Error);
  }
}

export type ClientRequest = RequestMembers;
export const ClientRequest = callable(
  RequestMembers,
  function ClientRequest(this: ClientRequest, first?: unknown, second?: unknown, third?: unknown) {
    const [options, callback] = gatherArguments(first, second, third);
    OutgoingMessage.call(this, settingsOf(options) as never);
    const fallback = options._defaultAgent || agents.globalAgent;
    const agent = (this.agent = chooseAgent(options, fallback));
    this.path = options.path || '/';
    const expected = agent?.protocol || fallback.protocol;
    this.protocol = options.protocol || fallback.protocol;
    if (this.protocol !== expected) throw invalidProtocol(this.protocol, expected);
    const defaultPort = options.defaultPort || agent?.defaultPort;
    const port = (options.port ||= defaultPort || 80);
    this.host = options.host = hostOf(options);
    this.method = methodOf(options);
    this.timeout = options.timeout === undefined ? undefined : checkedTimeout(options.timeout, 'timeout');
    const { maxHeaderSize, joinDuplicateHeaders, signal } = options;
    if (maxHeaderSize !== undefined) validateInteger(maxHeaderSize, 'maxHeaderSize', 0);
    if (joinDuplicateHeaders !== undefined) validateBoolean(joinDuplicateHeaders, 'options.joinDuplicateHeaders');
    this.joinDuplicateHeaders = joinDuplicateHeaders;
    this.maxHeaderSize = maxHeaderSize;
    this.socketPath = options.socketPath;
    this.httpValidation = options.httpValidation;
    this.insecureHTTPParser = options.insecureHTTPParser;
    this.maxHeadersCount = this.res = this.timeoutCb = this.parser = null;
    this.reusedSocket = this.aborted = this._ended = this.upgradeOrConnect = false;
    this[kExchange] = undefined;
    const state = this[kOutgoing];
    state.useChunkedEncodingByDefault = !BODILESS_METHODS.has(this.method);
    // With a limit on sockets, the next request in line may want this one.
    state.shouldKeepAlive = agent !== undefined && (Boolean(agent.keepAlive) || Number.isFinite(agent.maxSockets));
    if (signal) {
      aborting.addAbortSignal(signal, this);
      options.signal = undefined;
    }
    if (callback) this.once('response', callback as Listener);

    state._last = !state.shouldKeepAlive;
    setUpHeaders(this, options, authorityOf(this.host, port, defaultPort));
    if (agent) agent.addRequest(this, options);
    else connectAlone(this, options);
    if (clientRequestCreated.hasSubscribers) clientRequestCreated.publish({ request: this });
  },
);
