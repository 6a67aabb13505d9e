// What messages need of the connection beneath them.

import type { Buffer } from '../buffer/buffer.ts';
import { nextTick } from '../loop/ticks.ts';
import { Socket } from '../net/socket.ts';
import { followWrite } from '../net/socket-io.ts';
import type { Duplex } from '../stream/duplex.ts';
import type { OutgoingMessage } from './outgoing.ts';

export type Done = (error?: Error | null) => void;
export type Piece = string | Uint8Array;

/** Where a message writes: a socket, or the `Wire` that stands in for one. */
export interface Sink {
  _httpMessage?: OutgoingMessage | null;
  /** The client has reported the socket's failure. */
  _hadError?: boolean;
  readonly writable: boolean;
  readonly destroyed: boolean;
  readonly writableLength: number;
  readonly writableCorked: number;
  readonly writableHighWaterMark: number;
  write(data: Piece, encoding?: string, done?: Done): boolean;
  cork(): void;
  uncork(): void;
}

/** Any Duplex will do; the rest is used where it is present. */
export interface HttpSocket extends Duplex {
  _httpMessage?: OutgoingMessage | null;
  _hadError?: boolean;
  _handle?: { id?: number } | null;
  parser?: object | null;
  server?: object;
  timeout?: number;
  connecting?: boolean;
  encrypted?: boolean;
  setTimeout(milliseconds: number, callback?: () => void): unknown;
  setNoDelay(isOn?: boolean): unknown;
  setKeepAlive(isOn?: boolean, delay?: number): unknown;
  destroySoon?(): void;
  _unrefTimer?(): void;
  ref(): unknown;
  unref(): unknown;
  read(size?: number): Buffer | null;
}

const { write: plainWrite, _write: plainWriteOne } = Socket.prototype;

/** Whether nothing has wrapped the methods that a direct write would pass by. */
export function writesPlainly(socket: { write: unknown; _write?: unknown }): boolean {
  return socket.write === plainWrite && socket._write === plainWriteOne;
}

/** Longer text goes through the stream, which counts it while it waits. */
const LONGEST_UNCOUNTED = 8 * 1024;

/** As `write`. A request's head usually finds a socket with nothing to do, whose stream it can pass by. */
export function writeAlone(sink: Sink, data: Piece, encoding: string | undefined, done?: Done): boolean {
  const isHead = encoding === 'latin1' && typeof data === 'string' && data.length <= LONGEST_UNCOUNTED;
  const isIdle = sink.writable && sink.writableLength === 0 && sink.writableCorked === 0;
  if (!isHead || !isIdle || !writesPlainly(sink) || data.length >= sink.writableHighWaterMark) {
    return sink.write(data, encoding, done);
  }
  const socket = sink as unknown as Socket;
  const handle = socket._handle;
  if (!handle || socket.connecting) return sink.write(data, encoding, done);
  socket._unrefTimer();
  // Another core may make the system call: the wait for the response meets any failure.
  const status = handle.write(data, encoding, true);
  if (status !== 0) followHead(socket, status, done);
  else if (done) nextTick(done, null);
  return true;
}

function followHead(socket: Socket, status: number, done: Done | undefined): void {
  followWrite(socket, socket._handle!, status, (error) => {
    if (done) nextTick(done, error ?? null);
    if (error) socket.destroy(error);
  });
}

/** The other end of a received message. */
export abstract class Peer {
  /** The socket, which is built now if it has been put off. */
  abstract reveal(): HttpSocket;
  /** The message's reader has room again. */
  abstract resumeBody(): void;
}
