// The two functions through which Rust reaches the connections of this thread's servers.

import * as native from 'binding:http';
import { FastBuffer } from '../buffer/memory.ts';
import { setContext } from '../loop/context.ts';
import { parseError } from './errors.ts';
import { IS_WHOLE } from './head.ts';
import { bodyOf } from './parser.ts';
import { idsOf } from './roster.ts';
import { ServerConnection, connectionFor } from './server-connection.ts';
import type { HttpServer } from './server-state.ts';
import type { HttpSocket } from './sink.ts';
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
/** After `endOutput`. */
const SENT = 6;

let isConnected = false;

/** Without a socket, the connection is bare and Rust attaches its transport. */
export function openConnection(server: HttpServer, socket: HttpSocket | null): ServerConnection {
  if (!isConnected) native.connect(onHead, onNotice, isDraining);
  isConnected = true;
  return new ServerConnection(server, socket);
}

function onHead(id: number, head: string, info: number, subjectLength: number, body: number | ArrayBuffer): void {
  const connection = connectionFor(id);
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
  if (notice === CLOSE_IDLE) return idsOf().forEach((each) => connectionFor(each)?.closeIfIdle());
  const connection = connectionFor(id);
  if (connection === undefined) return;
  if (connection.context !== undefined) setContext(connection.context);
  if (notice === BODY) {
    connection.onBody(bodyOf(detail as number | ArrayBuffer));
  } else if (notice === END) {
    connection.onEnd(detail as string);
  } else if (notice === HANGUP) {
    connection.onHangup(detail as number);
  } else if (notice === SENT) {
    connection.onLastSent();
  } else if (notice === IDLE_TIMEOUT) {
    connection.onIdleTimeout();
  } else if (notice === REFUSED) {
    const [code, reason, place, bytes] = detail as [string, string, number, ArrayBuffer];
    connection.onError(parseError(code, reason, place, new FastBuffer(bytes)));
  }
}
