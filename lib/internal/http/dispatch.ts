// The connections of this thread's servers, and the two functions through which Rust reaches them.

import * as native from 'binding:http';
import type { Buffer } from '../buffer/buffer.ts';
import { FastBuffer, allocate } from '../buffer/memory.ts';
import { setContext } from '../loop/context.ts';
import { parseError } from './errors.ts';
import { IS_WHOLE } from './head.ts';
import type { ServerConnection } from './server-connection.ts';
import { isDraining } from './write-head.ts';

/** A length for `takeBody`, or an ArrayBuffer. */
const BODY = 0;
/** The trailers. */
const END = 1;
/** `[code, reason, place, the bytes read]`. */
const REFUSED = 2;
/** 0 at the end of input, or a negative errno. */
const HANGUP = 3;
const IDLE_TIMEOUT = 4;
/** For all connections. */
const CLOSE_IDLE = 5;

/** By the ids of their parsers. */
export const connections = new Map<number, ServerConnection>();
let isConnected = false;

export function register(connection: ServerConnection): void {
  if (!isConnected) native.connect(onHead, onNotice, isDraining);
  isConnected = true;
  connections.set(connection.parser.id, connection);
}

function bodyOf(body: number | ArrayBuffer): Buffer {
  if (typeof body !== 'number') return new FastBuffer(body);
  const chunk = allocate(body);
  native.takeBody(chunk);
  return chunk;
}

function onHead(id: number, head: string, info: number, subjectLength: number, body: number | ArrayBuffer): void {
  const connection = connections.get(id);
  if (connection === undefined) return;
  if (connection.context !== undefined) setContext(connection.context);
  const bytes = body === 0 ? undefined : bodyOf(body);
  try {
    connection.onHead(head, info, subjectLength);
  } finally {
    // The parser has moved on, even if the handler threw.
    if (typeof body !== 'number') connection.receive(bytes!);
    else if (bytes !== undefined) connection.onBody(bytes);
    if (info & IS_WHOLE) connection.onEnd('');
  }
}

function onNotice(id: number, notice: number, detail: unknown): void {
  if (notice === CLOSE_IDLE) return connections.forEach((connection) => connection.closeIfIdle());
  const connection = connections.get(id);
  if (connection === undefined) return;
  if (connection.context !== undefined) setContext(connection.context);
  if (notice === BODY) {
    connection.onBody(bodyOf(detail as number | ArrayBuffer));
  } else if (notice === END) {
    connection.onEnd(detail as string);
  } else if (notice === HANGUP) {
    connection.onHangup(detail as number);
  } else if (notice === IDLE_TIMEOUT) {
    connection.onIdleTimeout();
  } else if (notice === REFUSED) {
    const [code, reason, place, bytes] = detail as [string, string, number, ArrayBuffer];
    connection.onError(parseError(code, reason, place, new FastBuffer(bytes)));
  }
}
