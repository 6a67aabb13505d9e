// fetch's HTTP/1.1 client: connections that carry one exchange at a time, and the pool of idle ones.

import type { Buffer } from '../../internal/buffer/buffer.ts';
import { persists, statusCodeOf } from '../../internal/http/head.ts';
import {
  createParser,
  defaultMaxHeaderSize,
  type ParseError,
  Parser,
  type ParserListener,
  RESPONSE,
} from '../../internal/http/parser.ts';
import { writeAlone } from '../../internal/http/sink.ts';
import { type Client, catchResponses, kClient } from '../../internal/http/whole-response.ts';
import { clearInterval, setInterval, type Timeout } from '../../internal/loop/timers.ts';
import type { Socket } from '../../internal/net/socket.ts';
import { ignore } from '../../internal/values.ts';
import type { ByteSource } from '../blob/content.ts';
import { Dialing } from './dial.ts';
import { bodyTimeout, headersOverflow, headersTimeout, lengthMismatch, socketClosed } from './errors.ts';
import type { Carrier, Exchange } from './exchange.ts';
import { ResponseState } from './response.ts';
import { formatHead, type WireRequest } from './wire.ts';

// In seconds. One sweep a second serves all connections, so that a request arms no timer.
const SILENCE_TIMEOUT = 300;
const IDLE_TIMEOUT = 4;
const LONGEST_IDLE = 600;
/** An idle connection is given up this long before the server says that it will. */
const IDLE_MARGIN = 2;

const IDEMPOTENT = ['GET', 'HEAD', 'PUT', 'DELETE', 'OPTIONS'];

const idleByOrigin = new Map<string, Connection[]>();
const everyConnection = new Set<Connection>();
let sweeper: Timeout | undefined;

function sweep(): void {
  for (const connection of everyConnection) connection.tick();
  if (everyConnection.size > 0) return;
  clearInterval(sweeper);
  sweeper = undefined;
}

class Connection implements Carrier, ParserListener, Client {
  private readonly origin: string;
  private readonly socket: Socket;
  private readonly parser = new Parser(createParser(RESPONSE), this);
  private request: WireRequest | undefined;
  private exchange: Exchange | undefined;
  private secondsLeft = SILENCE_TIMEOUT;
  private idleTimeout: number | undefined;
  private isReused = false;
  private hasAnswered = false;
  private isInterim = false;
  private mayPersist = false;
  private isSent = false;
  private isPaused = false;
  private onDrain: (() => void) | undefined;

  constructor(origin: string, socket: Socket) {
    this.origin = origin;
    this.socket = Object.assign(socket, { [kClient]: this });
    this.socket.on('data', (chunk: Buffer) => this.onData(chunk)).resume();
    this.socket.on('drain', () => this.onDrain?.());
    this.socket.on('error', (error: Error) => this.onLost(error));
    this.socket.on('end', () => this.onLost());
    this.socket.on('close', () => this.onLost());
    everyConnection.add(this);
    sweeper ??= setInterval(sweep, 1000).unref();
  }

  send(request: WireRequest, exchange: Exchange): void {
    const { socket } = this;
    const { body } = request;
    this.request = request;
    this.exchange = exchange;
    this.hasAnswered = false;
    this.isSent = body === undefined || body instanceof Uint8Array;
    exchange.carrier = this;
    if (this.isReused) {
      this.secondsLeft = SILENCE_TIMEOUT;
      socket.ref();
    }
    const isJoined = body instanceof Uint8Array;
    if (isJoined) socket.cork();
    writeAlone(socket, formatHead(request), 'latin1');
    if (isJoined) {
      socket.write(body);
      socket.uncork();
    } else if (body) {
      this.upload(body, request.length, exchange).catch((error) => {
        body.cancel?.(error);
        if (this.exchange === exchange) this.fail(error);
      });
    }
  }

  tick(): void {
    if (this.isPaused || this.secondsLeft-- > 0) return;
    if (!this.exchange) this.abort();
    else this.fail(this.exchange.hasHead ? bodyTimeout() : headersTimeout());
  }

  pause(): void {
    this.isPaused = true;
    this.socket.pause();
  }

  resume(): void {
    this.isPaused = false;
    this.socket.resume();
  }

  abort(): void {
    if (!everyConnection.delete(this)) return;
    const idle = idleByOrigin.get(this.origin);
    const index = idle?.indexOf(this) ?? -1;
    if (index >= 0) idle!.splice(index, 1);
    if (idle?.length === 0) idleByOrigin.delete(this.origin);
    this.request = this.exchange = undefined;
    this.parser.close();
    this.socket.destroy();
    this.onDrain?.();
  }

  onHead(head: string, info: number, subjectLength: number): void {
    const status = statusCodeOf(info);
    if (status === 101) return this.fail(socketClosed('bad upgrade'));
    this.isInterim = status < 200;
    if (!this.isInterim) {
      if (this.request!.method === 'HEAD') this.parser.skipBody();
      this.mayPersist = persists(info) && !this.request!.wantsClose;
      this.idleTimeout ??= idleTimeoutOf(head);
      this.exchange!.receiveHead(new ResponseState(status, head.slice(0, subjectLength), head));
    }
  }

  onBody(chunk: Buffer): void {
    this.exchange?.receive(chunk);
  }

  onEnd(): void {
    const { exchange } = this;
    if (this.isInterim || !exchange) return;
    this.request = this.exchange = undefined;
    this.parser.stop();
    exchange.receiveEnd();
  }

  awaitsResponse(headLength: number): boolean {
    const { request } = this;
    return (
      request !== undefined && request.method !== 'HEAD' && !this.hasAnswered && headLength < defaultMaxHeaderSize()
    );
  }

  receiveWhole(head: string, info: number, reasonLength: number, body: Buffer | undefined): void {
    this.hasAnswered = true;
    this.onHead(head, info, reasonLength);
    if (body !== undefined) this.onBody(body);
    this.onEnd();
    this.becomeIdle();
  }

  private onData(chunk: Buffer): void {
    // Bytes that nobody asked for would be taken for the answer to the next request.
    if (!this.exchange) return this.abort();
    this.hasAnswered = true;
    this.secondsLeft = SILENCE_TIMEOUT;
    catchResponses(this.socket);
    const error = this.parser.feed(chunk);
    if (error) this.fail(causeOf(error));
    else if (this.exchange) return;
    else if (this.parser.rest?.length) this.abort();
    else this.becomeIdle();
  }

  private becomeIdle(): void {
    if (!this.mayPersist || !this.isSent || this.socket.destroyed || this.idleTimeout! <= 0) return this.abort();
    if (this.isPaused) this.resume();
    this.isReused = true;
    this.secondsLeft = this.idleTimeout! - 1;
    this.socket.unref();
    const idle = idleByOrigin.get(this.origin);
    if (idle) idle.push(this);
    else idleByOrigin.set(this.origin, [this]);
  }

  private onLost(error?: Error): void {
    const { request, exchange } = this;
    if (!request || !exchange) return this.abort();
    // The server may have closed an idle connection just as it was taken again.
    const isRepeatable = IDEMPOTENT.includes(request.method) && (!request.body || request.body instanceof Uint8Array);
    if (this.isReused && !this.hasAnswered && isRepeatable) {
      this.abort();
      return sendAfresh(request, exchange);
    }
    if (!error && exchange.hasHead) this.parser.finish();
    this.fail(error ?? socketClosed());
  }

  private fail(cause: unknown): void {
    const { exchange } = this;
    this.abort();
    exchange?.receiveError(cause);
  }

  private async upload(body: ByteSource, length: number | undefined, exchange: Exchange): Promise<void> {
    const { socket } = this;
    let sent = 0;
    for (let chunk; (chunk = await body.next());) {
      if (this.exchange !== exchange) throw socketClosed();
      sent += chunk.length;
      if (length !== undefined && sent > length) throw lengthMismatch();
      socket.cork();
      if (length === undefined) socket.write(`${chunk.length.toString(16)}\r\n`, 'latin1');
      socket.write(chunk);
      if (length === undefined) socket.write('\r\n', 'latin1');
      socket.uncork();
      this.secondsLeft = SILENCE_TIMEOUT;
      if (socket.writableNeedDrain) await new Promise<void>((resolve) => (this.onDrain = resolve));
    }
    if (this.exchange !== exchange) return;
    if (length === undefined) socket.write('0\r\n\r\n', 'latin1');
    else if (sent < length) throw lengthMismatch();
    this.isSent = true;
  }
}

function idleTimeoutOf(head: string): number {
  const promised = /\nkeep-alive:[^\r]*timeout=(\d+)/i.exec(head)?.[1];
  return promised === undefined ? IDLE_TIMEOUT : Math.min(Number(promised) - IDLE_MARGIN, LONGEST_IDLE);
}

function causeOf(error: ParseError): Error {
  return error.code === 'HPE_HEADER_OVERFLOW' ? headersOverflow() : Object.assign(error, { name: 'HTTPParserError' });
}

function sendAfresh(request: WireRequest, exchange: Exchange): void {
  const dialing = new Dialing(request.url);
  exchange.carrier = { pause: ignore, resume: ignore, abort: () => dialing.abort() };
  const onConnected = (socket: Socket) => {
    if (exchange.isOver || socket.destroyed) throw socket.destroy().errored ?? socketClosed();
    new Connection(request.origin, socket).send(request, exchange);
  };
  dialing.connected.then(onConnected).catch((error) => {
    if (!(request.body instanceof Uint8Array)) request.body?.cancel?.(error);
    exchange.receiveError(error);
  });
}

export function sendDirectly(request: WireRequest, exchange: Exchange): void {
  const connection = idleByOrigin.get(request.origin)?.pop();
  if (connection) connection.send(request, exchange);
  else sendAfresh(request, exchange);
}
