// Moving bytes between a socket's stream and its handle.

import { Buffer } from '../buffer/buffer.ts';
import { errnoError } from '../errors/system.ts';
import { nextTick } from '../loop/ticks.ts';
import { Duplex } from '../stream/duplex.ts';
import { ENDING, HAS_CALLBACK, NEED_DRAIN } from '../stream/flags.ts';
import type { Callback, QueuedWrite } from '../stream/types.ts';
import { closedBeforeConnection, socketClosed } from './errors.ts';
import { EOF, type Piece, QUEUED, type StreamHandle } from './handle.ts';
import type { IdleTimer } from './idle-timer.ts';
import type { AddressInfo } from './ip.ts';
import type { OwnBuffer } from './own-buffer.ts';
import type { Socket } from './socket.ts';
import { Tuning, type TuningOptions } from './tuning.ts';

export const kState = Symbol('state');

/** What a socket keeps to itself. */
export class SocketState extends Tuning {
  timer: IdleTimer | null = null;
  ownBuffer: OwnBuffer | null = null;
  blockList: { check(address: string, family: string): boolean } | undefined = undefined;
  peer: Partial<AddressInfo> | null = null;
  /** The totals of a handle that has been closed. */
  bytesRead = 0;
  bytesWritten = 0;
  closesWithReset = false;

  // oxlint-disable-next-line no-useless-constructor -- spares each socket a spread of arguments
  constructor(options: TuningOptions) {
    super(options);
  }
}

function onRead(this: StreamHandle, status: number, chunk?: Buffer): void {
  const socket = this.owner as Socket;
  socket._unrefTimer();
  if (socket.destroyed) return;
  if (chunk !== undefined) {
    if (socket[kState].ownBuffer !== null) deliverToOwnBuffer(socket, this, chunk);
    else if (!socket.push(chunk)) stopReading(this);
  } else if (status !== EOF) {
    socket.destroy(errnoError(status, 'read'));
  } else if (!socket._readableState.ended) {
    socket.push(null);
    // With nothing buffered this emits `end`, even if nobody is reading.
    socket.read(0);
  }
}

function deliverToOwnBuffer(socket: Socket, handle: StreamHandle, chunk?: Uint8Array): boolean {
  const wantsMore = () => handle.reading && !socket.destroyed;
  const goesOn = wantsMore() && socket[kState].ownBuffer!.deliver(socket, wantsMore, chunk);
  if (!goesOn) stopReading(handle);
  return goesOn;
}

export function attachHandle(socket: Socket, handle: StreamHandle): void {
  socket._handle = handle;
  handle.owner = socket;
  handle.onread = onRead;
}

export function startReading(socket: Socket): void {
  const handle = socket._handle;
  if (!handle || handle.reading || socket.connecting) return;
  handle.reading = true;
  if (socket[kState].ownBuffer?.isHolding) {
    return nextTick(() => deliverToOwnBuffer(socket, handle) && handle.readStart());
  }
  const status = handle.readStart();
  if (status) socket.destroy(errnoError(status, 'read'));
}

export function stopReading(handle: StreamHandle): void {
  handle.reading = false;
  handle.readStop();
}

/** Sends one piece, or with `encoding` undefined a batch. */
export function send(socket: Socket, data: Piece | QueuedWrite[], encoding: string | undefined, done: Callback): void {
  if (socket.connecting) return sendOnceConnected(socket, data, encoding, done);
  const handle = socket._handle;
  if (!handle) return done(socketClosed());
  socket._unrefTimer();
  const status =
    encoding === undefined
      ? handle.writeAll(data as QueuedWrite[], isUnwatched(socket, done))
      : handle.write(data as Piece, encoding, isUnwatched(socket, done));
  followWrite(socket, handle, status, done);
}

/** Calls `done` once the write that gave `status` is over. */
export function followWrite(socket: Socket, handle: StreamHandle, status: number, done: Callback): void {
  if (status === 0) done();
  else if (status === QUEUED) waitForFlush(socket, handle, done);
  else done(errnoError(status, 'write'));
}

const WATCHED = HAS_CALLBACK | NEED_DRAIN | ENDING;

/** Whether no callback and no event will tell the script that the present write is done. */
function isUnwatched({ _writableState: state }: Socket, done: Callback): boolean {
  return done === state.onwrite && (state.flags & WATCHED) === 0;
}

function waitForFlush(socket: Socket, handle: StreamHandle, done: Callback): void {
  handle.whenFlushed((status) => {
    if (status < 0) return done(errnoError(status, 'write'));
    socket._unrefTimer();
    done(null);
  });
}

function sendOnceConnected(socket: Socket, data: Piece | QueuedWrite[], encoding: string | undefined, done: Callback) {
  socket._pendingData = data;
  socket._pendingEncoding = encoding ?? '';
  const giveUp = () => done(closedBeforeConnection());
  socket.once('close', giveUp);
  socket.once('connect', () => {
    socket.removeListener('close', giveUp);
    socket._pendingData = null;
    socket._pendingEncoding = '';
    send(socket, data, encoding, done);
  });
}

/** How many bytes the stream holds that its handle has not been given. */
export function unsentBytes(socket: Socket): number {
  const { _pendingData: pending, _pendingEncoding: encoding } = socket;
  const waiting = Array.isArray(pending) ? pending : pending ? [{ chunk: pending, encoding }] : [];
  let total = 0;
  for (const write of [...waiting, ...socket._writableState.getBuffer()]) {
    total += Buffer.byteLength(write.chunk as Piece, write.encoding as never);
  }
  return total;
}

/** Replaces `write` once the peer's end has ended our side too, to say why writing fails. */
export function writeAfterPeerEnded(
  this: Socket,
  chunk: unknown,
  encoding?: string | Callback | null,
  done?: Callback,
) {
  if (!this.writableEnded) return Duplex.prototype.write.call(this, chunk, encoding, done);
  const error = Object.assign(new Error('This socket has been ended by the other party'), { code: 'EPIPE' });
  const callback = typeof encoding === 'function' ? encoding : done;
  if (typeof callback === 'function') nextTick(callback, error);
  this.destroy(error);
  return false;
}
