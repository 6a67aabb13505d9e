// A client's request and its response, for as long as they have a socket.

import * as native from 'binding:http';
import { tracing } from '../async/tracing.ts';
import type { Buffer } from '../buffer/buffer.ts';
import { FastBuffer } from '../buffer/memory.ts';
import { connectionReset } from '../errors/common.ts';
import { type AsyncContext, getContext, setContext } from '../loop/context.ts';
import { nextTick } from '../loop/ticks.ts';
import { observerCounts } from '../performance/observed.ts';
import { resetsTimeouts } from './agent.ts';
import { clientRequestError, clientResponseFinish } from './channels.ts';
import type { ClientRequest } from './client-request.ts';
import { UPGRADE, persists, statusCodeOf } from './head.ts';
import { IncomingMessage, beginMessage, continueMessage, endMessage } from './incoming.ts';
import { kOutgoing } from './outgoing-state.ts';
import { announceClose } from './outgoing.ts';
import { Parser, type ParserListener, RESPONSE, createParser, defaultMaxHeaderSize, leniencyOf } from './parser.ts';
import { type HttpSocket, Peer } from './sink.ts';
import defer * as timing from './timing.ts';
import { type Client, catchResponses, kClient } from './whole-response.ts';
import { announceDrain } from './write-body.ts';
import defer * as traced from './traced.ts';

export const kExchange = Symbol('exchange');
type Busy = HttpSocket & { [kClient]?: Exchange };

export function reportError(request: ClientRequest, error: Error): void {
  if (clientRequestError.hasSubscribers) clientRequestError.publish({ request, error });
  request.emit('error', error);
}

function onData(this: Busy, chunk: Buffer): void {
  this[kClient]!.receive(chunk);
}

function onEnd(this: Busy): void {
  this[kClient]!.onSocketEnd();
}

function onClose(this: Busy): void {
  this[kClient]!.onSocketClose();
}

function onDrain(this: Busy): void {
  announceDrain(this._httpMessage);
}

function onTimeout(this: Busy): void {
  (this._httpMessage as ClientRequest | null)?.res?.emit('timeout');
}

/** Listens from the moment that a socket is promised to a request, a tick before the exchange begins. */
export function onSocketError(this: Busy, error: Error): void {
  const request = this._httpMessage as ClientRequest | null;
  if (request) {
    this._hadError = true;
    reportError(request, error);
  }
  this[kClient]?.finishParsing();
}

function onResponseEnd(this: IncomingMessage): void {
  (this.req as ClientRequest)[kExchange]!.onResponseRead();
}

function announceFree(request: ClientRequest, socket: Busy): void {
  announceClose(request);
  socket.removeListener('error', onSocketError);
  socket.emit('free');
}

export class Exchange extends Peer implements ParserListener, Client {
  readonly socket: Busy;
  /** The response being parsed, which may be an interim one. */
  incoming: IncomingMessage | null = null;
  private readonly request: ClientRequest;
  /** A response that comes whole needs none. */
  private parser: Parser | undefined = undefined;
  private isParsing = true;
  private readonly context: AsyncContext;
  private readonly resource: object | undefined;
  private isBodyPaused = false;
  private isResponseRead = false;

  constructor(request: ClientRequest, socket: Busy, context: AsyncContext) {
    super();
    this.request = request;
    this.socket = socket;
    this.context = context;
    this.resource = tracing.isOn ? traced.openExchange('HTTPCLIENTREQUEST', { req: request }, request) : undefined;
    socket[kClient] = socket.parser = request.parser = this;
    socket.on('data', onData).on('end', onEnd).on('close', onClose).on('drain', onDrain);
  }

  reveal(): HttpSocket {
    return this.socket;
  }

  resumeBody(): void {
    if (!this.isBodyPaused) return;
    this.isBodyPaused = false;
    if (this.socket.readable) this.socket.resume();
  }

  awaitsResponse(headLength: number): boolean {
    const { method, maxHeaderSize } = this.request;
    const isUsual = method !== 'HEAD' && method !== 'CONNECT' && headLength < (maxHeaderSize || defaultMaxHeaderSize());
    return isUsual && this.isParsing && this.parser === undefined;
  }

  receiveWhole(head: string, info: number, reasonLength: number, body: Buffer | undefined): void {
    setContext(this.context);
    try {
      this.onHead(head, info, reasonLength);
    } finally {
      if (body !== undefined) this.onBody(body);
      this.onEnd('');
      this.stopParsing();
    }
  }

  receive(chunk: Buffer): void {
    if (!this.isParsing) return;
    const { request, socket } = this;
    catchResponses(socket);
    const parser = (this.parser ??= new Parser(
      createParser(RESPONSE, request.maxHeaderSize, leniencyOf(request)),
      this,
    ));
    // A reused socket calls back in the context of the request that opened it.
    const outer = getContext();
    setContext(this.context);
    const error = parser.feed(chunk);
    if (error !== undefined) {
      this.stopParsing();
      socket.destroy();
      socket._hadError = true;
      reportError(request, error);
    } else if (request.res?.complete && parser.id !== 0) {
      if (request.res.upgrade) this.handOverSocket(request.res);
      // The start of an answer to no request.
      else if (!native.isBetweenMessages(parser.id)) request.shouldKeepAlive = false;
      this.stopParsing();
    }
    setContext(outer);
  }

  onHead(head: string, info: number, subjectLength: number): void {
    const { request, socket } = this;
    if (request.res !== null) {
      this.parser!.stop();
      return void socket.destroy();
    }
    const response = (this.incoming = new IncomingMessage(socket));
    beginMessage(response, this, head, info, request.maxHeadersCount);
    const status = (response.statusCode = statusCodeOf(info));
    response.statusMessage = head.slice(0, subjectLength);
    if (request.joinDuplicateHeaders) response.joinDuplicateHeaders = true;
    const isUpgrade = (info & UPGRADE) !== 0 || request.method === 'CONNECT';
    if (isUpgrade) response.upgrade = true;
    if (isUpgrade || request.method === 'HEAD') this.parser!.skipBody();
    if (!isUpgrade && status >= 100 && status < 200 && status !== 101) return this.inform(response);
    request.res = response;
    if (isUpgrade) return;

    if (!persists(info)) request.shouldKeepAlive = false;
    if (observerCounts.http > 0) timing.reportResponse(request, response);
    if (clientResponseFinish.hasSubscribers) clientResponseFinish.publish({ request, response });
    response.req = request;
    response.on('end', onResponseEnd);
    socket.on('timeout', onTimeout);
    if (request.aborted || !this.announce(response)) response._dump();
  }

  private announce(response: IncomingMessage): unknown {
    const { request, resource } = this;
    if (resource === undefined) return request.emit('response', response);
    return tracing.run(resource, request.emit, request, ['response', response]);
  }

  onBody(chunk: Buffer): void {
    if (this.incoming === null || continueMessage(this.incoming, chunk)) return;
    this.isBodyPaused = true;
    this.socket.pause();
  }

  onEnd(trailers: string): void {
    const response = this.incoming;
    if (response === null) return;
    endMessage(response, trailers);
    if (this.parser !== undefined && response.upgrade) this.parser.stop();
    this.resumeBody();
  }

  onResponseRead(): void {
    const { request, socket } = this;
    this.isResponseRead = request._ended = true;
    socket.removeListener('timeout', onTimeout);
    if (request.timeoutCb) socket.removeListener('timeout', request.timeoutCb);
    if (request[kOutgoing].shouldKeepAlive) {
      if (request.writableFinished) this.releaseSocket();
      else request.once('finish', () => this.releaseSocket());
    } else if (socket.writable) {
      if (typeof socket.destroySoon === 'function') socket.destroySoon();
      else socket.end();
    }
  }

  onSocketEnd(): void {
    setContext(this.context);
    this.reportHangup();
    this.finishParsing();
    this.socket.destroy();
  }

  onSocketClose(): void {
    const { request } = this;
    const response = request.res;
    setContext(this.context);
    request.destroyed = true;
    if (response === null) this.reportHangup();
    else if (!response.complete) response.destroy(connectionReset('aborted'));
    announceClose(request);
    request.outputData.length = 0;
    this.stopParsing();
  }

  /** The end of input is also the end of a body that has no length. */
  finishParsing(): void {
    this.parser?.finish();
    this.stopParsing();
  }

  private stopParsing(): void {
    if (!this.isParsing) return;
    this.isParsing = false;
    this.parser?.close();
    this.socket.removeListener('data', onData).removeListener('end', onEnd);
    this.socket.parser = this.request.parser = this.incoming = null;
  }

  private reportHangup(): void {
    if (this.request.res !== null || this.socket._hadError) return;
    this.socket._hadError = true;
    reportError(this.request, connectionReset('socket hang up'));
  }

  private inform(response: IncomingMessage): void {
    const { statusCode, statusMessage, httpVersion, httpVersionMajor, httpVersionMinor, headers, rawHeaders } =
      response;
    if (statusCode === 100) this.request.emit('continue');
    const details = { statusCode, statusMessage, httpVersion, httpVersionMajor, httpVersionMinor, headers, rawHeaders };
    this.request.emit('information', details);
  }

  private letGo(): void {
    const { request, socket } = this;
    this.stopParsing();
    socket.removeListener('close', onClose).removeListener('drain', onDrain);
    socket[kClient] = undefined;
    request.destroyed = true;
  }

  private releaseSocket(): void {
    const { request, socket } = this;
    if (request.destroyed || socket.destroyed || request.res!.aborted || !this.isResponseRead) return;
    if (request.timeoutCb && !resetsTimeouts(request.agent)) socket.setTimeout(0);
    request.timeoutCb = null;
    this.letGo();
    // Destroying the response must no longer reach a socket that serves another.
    request.res!.socket = null;
    nextTick(announceFree, request, socket);
  }

  private handOverSocket(response: IncomingMessage): void {
    const { request, socket } = this;
    const event = request.method === 'CONNECT' ? 'connect' : 'upgrade';
    const rest = this.parser!.rest ?? new FastBuffer();
    if (request.timeoutCb) socket.removeListener('timeout', request.timeoutCb);
    if (request.listenerCount(event) === 0) return void socket.destroy();
    request.upgradeOrConnect = true;
    socket.emit('agentRemove');
    this.letGo();
    socket.removeListener('error', onSocketError);
    socket._httpMessage = socket.readableFlowing = null;
    request.destroyed = false;
    request.emit(event, response, socket, rest);
    announceClose(request);
  }
}
