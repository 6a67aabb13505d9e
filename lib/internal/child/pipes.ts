// A child's pipes. Most are never looked at, or carry only a few bytes for exec, so each becomes a socket on first use.

import * as native from 'binding:net';
import { Buffer } from '../buffer/buffer.ts';
import { nextTick } from '../loop/ticks.ts';
import { EOF, Pipe } from '../net/handle.ts';
import defer * as socketIo from '../net/socket-io.ts';
import defer * as sockets from '../net/socket.ts';
import type { Socket } from '../net/socket.ts';
import defer * as readableState from '../stream/readable-state.ts';

/** Sockets that another child reads or writes directly, so this process must leave them alone. */
const lentSockets = new WeakSet<object>();

/** Takes output without a socket for as long as it can. */
export interface Collector {
  /** More bytes than this need the socket. */
  readonly capacity: number;
  /** `earlier` came before there was a socket, which will not give it again. */
  attach(socket: Socket, earlier: Buffer): void;
}

export class ChildPipe {
  readonly #handle: Pipe | undefined;
  readonly #onClose: (() => void) | undefined;
  #socket: Socket | undefined = undefined;
  #collector: Collector | undefined = undefined;
  #collected: Buffer[] = [];
  #length = 0;
  #isAbandoned = false;

  /** An output has `onClose`. A child that failed to start has no `fd`, but its streams exist and end at once. */
  constructor(fd: number | undefined, onClose?: () => void) {
    this.#onClose = onClose;
    const handle = (this.#handle = fd === undefined ? undefined : new Pipe(native.openUnix(fd)));
    if (handle === undefined) {
      const socket = this.socket();
      if (onClose !== undefined) nextTick(() => socket.push(null));
    } else if (onClose !== undefined) {
      handle.onread = (status, chunk) => this.#read(status, chunk);
      handle.reading = true;
      handle.readStart();
    }
  }

  collectWith(collector: Collector): void {
    this.#collector = collector;
    if (this.#socket !== undefined) collector.attach(this.#socket, this.collected());
  }

  /** All that came before there was a socket. */
  collected(): Buffer {
    return Buffer.concat(this.#collected, this.#length);
  }

  socket(): Socket {
    if (this.#socket !== undefined) return this.#socket;
    const isOver = this.#handle?.id === 0;
    const readable = this.#onClose !== undefined;
    const socket = (this.#socket = new sockets.Socket({ handle: isOver ? undefined : this.#handle, readable }));
    if (isOver) markClosed(socket, readable, this.#length);
    else if (readable) socket.on('close', this.#onClose!);
    this.#collector?.attach(socket, this.collected());
    if (this.#isAbandoned) this.abandon();
    return socket;
  }

  destroy(): void {
    if (this.#socket !== undefined) this.#socket.destroy();
    else this.#handle!.close(this.#onClose);
  }

  /** Output that nobody reads must still end, or the child's `close` would never come. */
  abandon(): void {
    this.#isAbandoned = true;
    if (this.#socket?.readable && !lentSockets.has(this.#socket)) this.#socket.resume();
  }

  #read(status: number, chunk?: Buffer): void {
    if (status === EOF) return this.destroy();
    if (chunk !== undefined && this.#length + chunk.length <= (this.#collector?.capacity ?? 0)) {
      this.#collected.push(chunk);
      this.#length += chunk.length;
    } else {
      this.socket();
      this.#handle!.onread!(status, chunk);
    }
  }
}

/** Leaves a new socket as it would be had it seen its pipe close. */
function markClosed(socket: Socket, hasFinished: boolean, bytesRead: number): void {
  const writing = socket._writableState;
  readableState.markFinished(socket._readableState);
  writing.destroyed = writing.closed = writing.closeEmitted = true;
  writing.ending = writing.ended = writing.finished = hasFinished;
  socket[socketIo.kState].bytesRead = bytesRead;
}

/** If an entry of `stdio` is a socket that this process reads, it stops. */
export function lend(entry: object): void {
  if (!(entry instanceof sockets.Socket) || !entry.readable || 'fd' in entry) return;
  lentSockets.add(entry);
  entry.pause();
  entry._readableState.reading = false;
  if (entry._handle !== null) socketIo.stopReading(entry._handle);
}
