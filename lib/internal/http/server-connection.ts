// One connection of a server: its requests as they arrive, and its responses in their order.
// It begins bare, with no net.Socket, whenever nobody could tell; `reveal` then builds the socket on demand.

import * as native from 'binding:http';
import { tracing } from '../async/tracing.ts';
import type { Buffer } from '../buffer/buffer.ts';
import { connectionReset } from '../errors/common.ts';
import { errnoError } from '../errors/system.ts';
import { type AsyncContext, getContext } from '../loop/context.ts';
import { nextTick } from '../loop/ticks.ts';
import { type Server as NetServer, kAdopt } from '../net/server.ts';
import { Socket } from '../net/socket.ts';
import { observerCounts } from '../performance/observed.ts';
import { serverRequestStart, serverResponseFinish } from './channels.ts';
import { KEEP_ALIVE, UPGRADE, methodIndexOf } from './head.ts';
import {
  type IncomingMessage,
  abortSignal,
  beginMessage,
  fieldLimit,
  continueMessage,
  endMessage,
  isBeingRead,
} from './incoming.ts';
import { kOutgoing } from './outgoing-state.ts';
import { type OutgoingMessage, announceClose } from './outgoing.ts';
import { Parser, type ParserListener, SERVED_REQUEST, createParser, knownMethods, leniencyOf } from './parser.ts';
import { ServerResponse } from './response.ts';
import { type Parked, enrol, findAwake, isCrowded, park, strikeOff, unpark } from './roster.ts';
import { isEmptyRequest, routeRequest } from './route-request.ts';
import { ignoreLaterErrors, unwatchSocket, watchSocket } from './server-socket.ts';
import { type HttpServer, kIncomingMessage, kServerResponse, kServing } from './server-state.ts';
import type { HttpSocket } from './sink.ts';
import { STATUS_CODES } from './status-codes.ts';
import defer * as timing from './timing.ts';
import defer * as upgrading from './upgrade.ts';
import { Wire } from './wire.ts';
import { announceDrain } from './write-body.ts';
import defer * as traced from './traced.ts';

const STATUS_OF_ERROR = new Map([
  ['HPE_HEADER_OVERFLOW', 431],
  ['HPE_CHUNK_EXTENSIONS_OVERFLOW', 413],
  ['ERR_HTTP_REQUEST_TIMEOUT', 408],
]);

/** Reading stops while this many pipelined requests await their responses. */
const MOST_UNANSWERED = 1024;

const plainAssignSocket = ServerResponse.prototype.assignSocket;

let latestSerial = 0;

/** The open connection with this id, which is woken if it was parked. */
export function connectionFor(id: number): ServerConnection | undefined {
  const connection = findAwake(id);
  if (connection !== undefined) return connection;
  const parked = unpark(id);
  return parked && new ServerConnection(parked.server, null, parked);
}

function newParser(server: HttpServer): number {
  return createParser(SERVED_REQUEST, server.maxHeaderSize, leniencyOf(server), fieldLimit(server.maxHeadersCount));
}

export class ServerConnection extends Wire implements ParserListener {
  readonly server: HttpServer;
  readonly parser: Parser;
  readonly context: AsyncContext;
  private readonly serial: number;
  /** The latest request, until it has both arrived and been answered. */
  incoming: IncomingMessage | null = null;
  /** The ends of the line of unfinished responses. */
  private first: ServerResponse | null = null;
  private last: ServerResponse | null = null;
  private upgrade: upgrading.Upgrade | null = null;
  private requestCount: number;
  private answerCount: number;
  private queuedBytes = 0;
  /** The socket's handle, while Rust does its reading. */
  private lentHandle = 0;
  private isBodyPaused = false;
  /** The client sends requests faster than it reads responses. */
  private isThrottled = false;
  /** The last response has gone. */
  private isEnding = false;
  private hasKeepAliveTimer = false;
  /** Only earlier requests still know this object. */
  private isParked = false;

  constructor(server: HttpServer, socket: HttpSocket | null, parked?: Parked) {
    super();
    this.server = server;
    this.parser = new Parser(parked?.id ?? newParser(server), this);
    this.context = parked ? undefined : getContext();
    this.serial = parked?.serial ?? ++latestSerial;
    this.requestCount = this.answerCount = parked?.requestCount ?? 0;
    enrol(this.parser.id, this);
    if (socket === null) {
      this.isDirect = true;
      if (!parked) server[kServing].bareCount++;
      return;
    }
    const isUnread = socket.listenerCount('data') + socket.listenerCount('readable') === 0;
    const handle = socket instanceof Socket && isUnread ? (socket as HttpSocket)._handle?.id : undefined;
    watchSocket((this.socket = socket), this);
    if (typeof handle === 'number' && native.takeOver(this.parser.id, handle)) {
      this.isDirect = true;
      this.lentHandle = handle;
      if (socket.isPaused()) this.followSocketFlow();
    }
  }

  get writableHighWaterMark(): number {
    return this.socket?.writableHighWaterMark ?? (this.server as unknown as NetServer).highWaterMark;
  }

  get readableHighWaterMark(): number {
    return this.writableHighWaterMark;
  }

  reveal(): HttpSocket {
    if (this.socket !== null) return this.socket;
    const server = this.server as HttpServer & NetServer;
    const successor = this.isParked ? connectionFor(this.parser.id) : undefined;
    if (successor?.serial === this.serial) return (this.socket = successor.reveal());
    if (this.destroyed)
      return (this.socket = Object.assign(new Socket().destroy(), { server }) as unknown as HttpSocket);
    this.flush();
    const handle = native.adopt(this.parser.id);
    const socket = (this.socket = server[kAdopt](handle) as unknown as HttpSocket);
    server[kServing].bareCount--;
    watchSocket(socket, this);
    this.lentHandle = handle;
    if (this.isBodyPaused || this.isThrottled) socket.pause();
    for (; this.writableCorked > 0; this.writableCorked--) socket.cork();
    socket._httpMessage = this._httpMessage;
    if (this._httpMessage !== null) this._httpMessage[kOutgoing].sink = socket;
    this._httpMessage = null;
    return socket;
  }

  /** Parses bytes that came through JavaScript. */
  receive(chunk: Buffer): void {
    const error = this.parser.feed(chunk);
    if (error !== undefined) this.onError(error);
    else if (this.upgrade !== null && !this.destroyed) this.upgrade.proceed(this);
  }

  onHead(head: string, info: number, subjectLength: number): void {
    const { server } = this;
    const request = this.makeRequest(head, info, subjectLength);
    if (this.hasKeepAliveTimer) {
      this.hasKeepAliveTimer = false;
      this.socket!.setTimeout(server.timeout || 0);
    }
    if (info & UPGRADE && (request.method === 'CONNECT' || server.shouldUpgradeCallback!(request))) {
      request.upgrade = true;
      this.upgrade = new upgrading.Upgrade(request);
      return;
    }
    if (this.first !== null && !this.isThrottled && this.isBackedUp()) {
      this.isThrottled = true;
      this.updateFlow();
    }
    const { responses, optimizesEmptyRequests } = server[kServing];
    const response = new server[kServerResponse](request, responses as never);
    const state = response[kOutgoing];
    state.settings = responses;
    state.request = request;
    state.wire = this;
    state._keepAliveTimeout = server.keepAliveTimeout;
    state.shouldKeepAlive = (info & KEEP_ALIVE) !== 0;
    if (serverRequestStart.hasSubscribers)
      serverRequestStart.publish({ request, response, socket: this.reveal(), server });
    if (observerCounts.http > 0) timing.timeResponse(request, response);
    if (optimizesEmptyRequests && isEmptyRequest(request, info)) request._dumpAndCloseReadable();

    if (this.last !== null) this.last[kOutgoing].next = response;
    this.last = response;
    if (this.first === null) this.giveTurn((this.first = response));
    if (!tracing.isOn) return routeRequest(server, request, response, info, ++this.requestCount);
    const resource = traced.openExchange('HTTPINCOMINGMESSAGE', { socket: this.reveal() }, response);
    tracing.run(resource, routeRequest, undefined, [server, request, response, info, ++this.requestCount]);
  }

  onBody(chunk: Buffer): void {
    if (this.incoming === null || continueMessage(this.incoming, chunk) || this.isBodyPaused) return;
    this.isBodyPaused = true;
    this.updateFlow();
  }

  onEnd(trailers: string): void {
    const request = this.incoming;
    if (request === null) return;
    if (this.upgrade !== null) this.parser.stop();
    else if (this.first === null) this.incoming = null;
    endMessage(request, trailers);
    this.resumeBody();
  }

  resumeBody(): void {
    if (!this.isBodyPaused) return;
    this.isBodyPaused = false;
    this.updateFlow();
  }

  countQueued(change: number): void {
    this.queuedBytes += change;
    if (change < 0) this.onDrain();
  }

  responseFinished(response: OutgoingMessage): void {
    const { server, socket } = this;
    const state = response[kOutgoing];
    const request = state.request as IncomingMessage;
    if (serverResponseFinish.hasSubscribers) {
      serverResponseFinish.publish({ request, response, socket: this.reveal(), server });
    }
    const next = (this.first = state.next as ServerResponse | null);
    if (next === null) this.last = null;
    state.wire = state.next = null;
    if (!isBeingRead(request)) request._dump();
    if (this.socket === null) state.sink = this._httpMessage = null;
    else (response as ServerResponse).detachSocket(this.socket);
    if (this.incoming === request && request.complete) this.forgetRequest(request);
    nextTick(announceClose, response);
    this.answerCount++;
    this.onDrain();

    if (state._last) return this.endAfterFlush();
    if (next !== null) return this.giveTurn(next);
    if (server.keepAliveTimeout && (socket === null || typeof socket.setTimeout === 'function')) this.awaitNext();
    if (isCrowded()) this.parkIfIdle();
  }

  /** Rust has read the end of input, or an error. */
  onHangup(status: number): void {
    const isUnremarkable = this.socket === null && this.first === null && this.incoming === null;
    if (isUnremarkable && (status === 0 ? native.isBetweenMessages(this.parser.id) : !this.hears('clientError'))) {
      return this.onClose();
    }
    const socket = this.reveal();
    if (status !== 0) return void socket.destroy(errnoError(status, 'read'));
    socket.push(null);
    socket.read(0);
  }

  onSocketEnd(): void {
    const error = this.parser.finish();
    if (error !== undefined) this.onError(error);
    else if (this.server.httpAllowHalfOpen && this.last !== null) this.last._last = true;
    else this.socket!.end();
  }

  onSocketDrain(): void {
    this.onDrain();
    announceDrain(this.socket!._httpMessage);
  }

  onError(error: Error & { code?: string }): void {
    const socket = this.reveal();
    ignoreLaterErrors(socket);
    if (this.server.emit('clientError', error, socket)) return;
    if (socket.writable && !socket._httpMessage?._headerSent) {
      const status = STATUS_OF_ERROR.get(error.code!) ?? 400;
      socket.write(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\n\r\n`);
    }
    socket.destroy(error);
  }

  onLastSent(): void {
    if (this.socket === null && this.first === null && this.incoming?.complete !== false) this.onClose();
    else this.reveal().destroySoon!();
  }

  onIdleTimeout(): void {
    if (this.socket === null && this.incoming === null && !this.hears('timeout')) this.onClose();
    else this.reveal().emit('timeout');
  }

  onTimeout(): void {
    const { incoming, socket } = this;
    const listeners = [incoming?.complete === false ? incoming : null, socket!._httpMessage, this.server];
    if (!listeners.map((listener) => listener?.emit('timeout', socket)).includes(true)) socket!.destroy();
  }

  /** The socket has closed; or there is none, and this closes the connection. */
  onClose(): void {
    if (this.destroyed) return;
    const { socket } = this;
    this.free();
    this.close();
    if (socket === null) {
      this.server[kServing].bareCount--;
      (this.server as unknown as NetServer)._emitCloseIfDrained();
    } else {
      socket.parser = null;
    }
    this.abortUnanswered();
  }

  private abortUnanswered(): void {
    const { first, socket } = this;
    for (let response: OutgoingMessage | null = first; response !== null; response = response[kOutgoing].next) {
      const request = response[kOutgoing].request as IncomingMessage;
      request.destroy(connectionReset('aborted'));
      abortSignal(request);
    }
    if (first !== null && socket?._httpMessage === first) announceClose(first);
  }

  destroy(): void {
    if (this.socket === null && this.first === null && this.incoming === null) this.onClose();
    else this.reveal().destroy();
  }

  /** A response that has ended is let out first. */
  closeIfIdle(): void {
    if (this.incoming?.complete === false || !native.isBetweenMessages(this.parser.id)) return;
    if (this.first === null) this.destroy();
    else if (this.first === this.last && this.first.finished) this.first._last = true;
  }

  /** With `close`, what Node's parsers offer as `socket.parser`. */
  free(): void {
    this.incoming = null;
  }

  close(): void {
    if (this.parser.id !== 0) strikeOff(this.parser.id);
    this.parser.close();
    this.destroyed = true;
    this.isDirect = false;
    this.lentHandle = 0;
  }

  /** Lets go of the socket and leaves it open. */
  release(): void {
    this.giveBackReads();
    unwatchSocket(this.socket!);
    if (this.first !== null) this.socket!.once('close', () => this.abortUnanswered());
    this.free();
    this.close();
  }

  giveBackReads(): void {
    if (this.lentHandle !== 0) native.giveBack(this.lentHandle);
    this.lentHandle = 0;
  }

  followSocketFlow(): void {
    const socket = this.socket!;
    if (this.isThrottled && !socket.isPaused()) socket.pause();
    else if (this.lentHandle !== 0) native.setReading(this.parser.id, !socket.isPaused());
  }

  protected onDrain(): void {
    if (!this.isThrottled || this.isBackedUp()) return;
    this.isThrottled = false;
    this.updateFlow();
  }

  private makeRequest(head: string, info: number, subjectLength: number): IncomingMessage {
    const { server } = this;
    const Request = server[kIncomingMessage];
    // A constructor of the user's may look at its argument.
    const isPlain = Request === server[kServing].plainRequest;
    const request = (this.incoming = new Request(this.socket ?? (isPlain ? this : this.reveal())));
    beginMessage(request, this, head, info, server.maxHeadersCount);
    request.method = knownMethods()[methodIndexOf(info)];
    request.url = head.slice(0, subjectLength);
    if (server.joinDuplicateHeaders) request.joinDuplicateHeaders = true;
    return request;
  }

  private forgetRequest(request: IncomingMessage): void {
    if (request._eventsCount === 0 || request.readableEnded) this.incoming = null;
    else request.once('end', () => void (this.incoming === request && (this.incoming = null)));
  }

  private giveTurn(response: ServerResponse): void {
    if (this.isEnding) return;
    const isWatched = response._eventsCount !== 0 || response.assignSocket !== plainAssignSocket;
    if (this.socket !== null || isWatched) return response.assignSocket(this.reveal());
    this._httpMessage = response;
    const state = response[kOutgoing];
    state.sink = this;
    this.writableCorked += state.corks;
    if (state.outputData.length > 0) response._flush();
  }

  private awaitNext(): void {
    const { keepAliveTimeout, keepAliveTimeoutBuffer: buffer } = this.server;
    const limit = keepAliveTimeout + (Number.isFinite(buffer) && buffer >= 0 ? buffer : 1000);
    if (!this.socket?.timeout) return native.setIdleTimeout(this.parser.id, limit);
    this.socket.setTimeout(limit);
    this.hasKeepAliveTimer = true;
  }

  private endAfterFlush(): void {
    const { socket } = this;
    this.isEnding = true;
    if (socket !== null) return void (typeof socket.destroySoon === 'function' ? socket.destroySoon() : socket.end());
    // Until the loop turns, listeners of `finish` may still ask the socket for its address.
    native.endOutput(this.parser.id);
  }

  private parkIfIdle(): void {
    const isQuiet = this.socket === null && this.incoming === null && this.writableLength + this.writableCorked === 0;
    const isFlowing = !(this.isBodyPaused || this.isThrottled || this.isEnding || this.destroyed);
    if (!isQuiet || !isFlowing || this.context !== undefined) return;
    park(this.server, { id: this.parser.id, serial: this.serial, requestCount: this.requestCount });
    this.isParked = this.destroyed = true;
  }

  private updateFlow(): void {
    if (this.destroyed) return;
    const isPaused = this.isBodyPaused || this.isThrottled;
    if (this.socket === null) native.setReading(this.parser.id, !isPaused);
    else if (isPaused) this.socket.pause();
    else this.socket.resume();
  }

  private isBackedUp(): boolean {
    if (this.requestCount - this.answerCount >= MOST_UNANSWERED) return true;
    const unsent = this.queuedBytes + this.writableLength + (this.socket?.writableLength ?? 0);
    return unsent > 0 && unsent >= this.writableHighWaterMark;
  }

  private hears(event: string): boolean {
    return this.server.listenerCount(event) > 0;
  }
}
