// A small response that comes in one read goes from Rust's parser to its client, unless the socket is watched.

import * as native from 'binding:http';
import type { Buffer } from '../buffer/buffer.ts';
import { openHandles } from '../net/handle.ts';
import { Socket } from '../net/socket.ts';
import { DECODING, DESTROYED, FLOWING } from '../stream/flags.ts';
import { bodyOf } from './parser.ts';

export const kClient = Symbol('client');

/** Whoever has the socket's `data` listener. */
export interface Client {
  /** Whether nothing of a response has come yet, and this one needs no special framing. */
  awaitsResponse(headLength: number): boolean;
  receiveWhole(head: string, info: number, reasonLength: number, body: Buffer | undefined): void;
}

const { push, emit } = Socket.prototype;
const watchedHandles = new WeakSet<object>();

function isUnobserved(socket: Socket): boolean {
  const { flags, length } = socket._readableState;
  const isPassing = (flags & (FLOWING | DECODING | DESTROYED)) === FLOWING && length === 0;
  return isPassing && typeof socket._events.data === 'function' && socket.push === push && socket.emit === emit;
}

function onResponse(handleId: number, head: string, info: number, reasonLength: number, bodyLength: number): boolean {
  const socket = openHandles.get(handleId)?.owner as (Socket & { [kClient]?: Client }) | undefined;
  const client = socket?.[kClient];
  if (client === undefined || !client.awaitsResponse(head.length) || !isUnobserved(socket!)) return false;
  socket!._unrefTimer();
  client.receiveWhole(head, info, reasonLength, bodyLength === 0 ? undefined : bodyOf(bodyLength));
  return true;
}

/** Call it with bytes that have come through the socket's stream: later responses need not. */
export function catchResponses(socket: object): void {
  const handle = socket instanceof Socket ? socket._handle : null;
  if (typeof handle?.id !== 'number' || watchedHandles.has(handle)) return;
  watchedHandles.add(handle);
  native.catchResponses(handle.id, onResponse);
}
