// The writing side of a server's connection. Until somebody asks for the socket, it stands in for one.

import * as native from 'binding:http';
import { Buffer } from '../buffer/buffer.ts';
import { errnoError } from '../errors/system.ts';
import { nextTick } from '../loop/ticks.ts';
import { kOutgoing } from './outgoing-state.ts';
import type { OutgoingMessage } from './outgoing.ts';
import type { Parser } from './parser.ts';
import { type Done, type HttpSocket, Peer, type Piece, type Sink, writesPlainly } from './sink.ts';
import { announceDrain, announceFinish, isUtf8 } from './write-body.ts';

const SENT = 0;
/** A longer body goes through a socket that has been revealed, so that its `writableLength` is true. */
const LONGEST_UNSEEN = 64 * 1024;

/** Writes that leave together. */
class Batch {
  /** Latin-1 text and a body, by turns. */
  readonly pieces: Piece[] = [];
  /** Latin-1 text after the last body. */
  tail = '';
  length = 0;
  readonly callbacks: Done[] = [];

  add(data: Piece, encoding: string | undefined): void {
    this.length += data.length;
    if (typeof data === 'string' && encoding === 'latin1') {
      this.tail += data;
    } else if (data.length > 0) {
      this.pieces.push(
        this.tail,
        typeof data !== 'string' || isUtf8(encoding) ? data : Buffer.from(data, encoding as never),
      );
      this.tail = '';
    }
  }

  sendTo(id: number): number {
    const { pieces, tail } = this;
    const last = pieces.length - 2;
    if (last < 0) return native.send(id, tail, '', '', false);
    for (let at = 0; at < last; at += 2) {
      const status = native.send(id, pieces[at] as string, pieces[at + 1], '', true);
      if (status < 0) return status;
    }
    return native.send(id, pieces[last] as string, pieces[last + 1], tail, false);
  }
}

export abstract class Wire extends Peer implements Sink {
  abstract readonly parser: Parser;
  socket: HttpSocket | null = null;
  _httpMessage: OutgoingMessage | null = null;
  destroyed = false;
  writableCorked = 0;
  writableLength = 0;
  /** Rust has the transport, and can write to it. */
  protected isDirect = false;
  private batch: Batch | null = null;

  abstract get writableHighWaterMark(): number;
  abstract responseFinished(response: OutgoingMessage): void;
  /** Responses that wait for their turn have queued, or let go of, this many bytes. */
  abstract countQueued(change: number): void;
  protected abstract onDrain(): void;

  get writable(): boolean {
    return !this.destroyed;
  }

  write(data: Piece, encoding?: string, done?: Done): boolean {
    const batch = (this.batch ??= new Batch());
    batch.add(data, encoding);
    if (typeof done === 'function') batch.callbacks.push(done);
    this.writableLength += data.length;
    const hasRoom = this.writableLength < this.writableHighWaterMark;
    if (this.writableCorked === 0) this.flush();
    return hasRoom;
  }

  cork(): void {
    if (this.socket === null) this.writableCorked++;
    else this.socket.cork();
  }

  uncork(): void {
    if (this.socket !== null) this.socket.uncork();
    else if (this.writableCorked > 0 && --this.writableCorked === 0) this.flush();
  }

  /** Whether `message` can send its end with `sendLast`, and nobody could tell. */
  isClearFor(message: OutgoingMessage, body: Piece): boolean {
    const { sink, outputData } = message[kOutgoing];
    if (!this.isDirect || sink?._httpMessage !== message || outputData.length > 0) return false;
    const { socket } = this;
    if (socket === null) return !this.destroyed;
    const isQuiet = sink === socket && socket.writable && socket.writableLength === 0 && socket.writableCorked === 0;
    return isQuiet && body.length <= LONGEST_UNSEEN && writesPlainly(socket);
  }

  sendLast(message: OutgoingMessage, prefix: string, body: Piece, suffix: string): void {
    this.writableCorked = message[kOutgoing].corks = 0;
    const isAlone = this.batch === null && this.writableLength === 0;
    const status = isAlone ? native.send(this.parser.id, prefix, body, suffix, false) : undefined;
    if (status === SENT) nextTick(announceFinish, message);
    else this.sendLastLater(message, prefix, body, suffix, status);
  }

  /** Sends what was gathered. */
  flush(): void {
    const { batch } = this;
    this.batch = null;
    if (batch !== null) this.follow(batch, batch.sendTo(this.parser.id));
  }

  /** `status` is that of the write, if it has been made. */
  private sendLastLater(message: OutgoingMessage, prefix: string, body: Piece, suffix: string, status?: number): void {
    const batch = this.batch ?? new Batch();
    this.batch = null;
    batch.add(prefix, 'latin1');
    batch.add(body, 'utf8');
    batch.add(suffix, 'latin1');
    batch.callbacks.push((error) => void (error || announceFinish(message)));
    this.writableLength += prefix.length + body.length + suffix.length;
    this.follow(batch, status ?? batch.sendTo(this.parser.id));
  }

  private follow({ length, callbacks }: Batch, status: number): void {
    if (status > SENT || (status === SENT && this.writableLength > length)) {
      native.whenFlushed(this.parser.id, (outcome) => {
        this.writableLength -= length;
        this.settle(callbacks, outcome);
      });
    } else {
      this.writableLength -= length;
      nextTick(() => this.settle(callbacks, status));
    }
  }

  private settle(callbacks: Done[], status: number): void {
    const error = status === SENT ? null : errnoError(status, 'write');
    if (error !== null) {
      if (!this.destroyed) this.reveal().destroy(error);
    } else if (this.writableLength === 0 && !this.destroyed && !this.socket?.writableNeedDrain) {
      this.onDrain();
      announceDrain((this.socket ?? this)._httpMessage);
    }
    for (const done of callbacks) done(error);
  }
}
