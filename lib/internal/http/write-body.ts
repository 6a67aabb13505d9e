// The way of an outgoing body: checks, framing, the queue of a message without a socket, and its end.

import { Buffer } from '../buffer/buffer.ts';
import { utf8Length } from '../buffer/memory.ts';
import { invalidArgType } from '../errors/common.ts';
import { nextTick } from '../loop/ticks.ts';
import { nullValues, streamDestroyed, writeAfterEnd } from '../stream/errors.ts';
import { isUint8Array } from '../util/types.ts';
import { bodyNotAllowed, lengthMismatch } from './errors.ts';
import { CONTENT_LENGTH } from './fields.ts';
import { isHeard } from './lean-message.ts';
import { type OutgoingState, kOutgoing } from './outgoing-state.ts';
import type { OutgoingMessage } from './outgoing.ts';
import { type Done, Peer, type Piece, type Sink, writeAlone, writesPlainly } from './sink.ts';

export interface Queued {
  data: Piece;
  encoding: string | undefined;
  callback: Done | undefined;
}

/** Up to this size, joining text to its framing costs less than writing them apart. */
const LONGEST_JOINED = 8 * 1024;
const SIZE_LINES: (string | undefined)[] = Array.from({ length: 1024 });

function sizeLine(length: number): string {
  return length < 1024 ? (SIZE_LINES[length] ??= `${length.toString(16)}\r\n`) : `${length.toString(16)}\r\n`;
}

export function isUtf8(encoding: string | undefined): boolean {
  return !encoding || encoding === 'utf8' || encoding === 'utf-8';
}

function sizeOf(chunk: Piece, encoding: string | undefined): number {
  if (typeof chunk !== 'string') return chunk.byteLength;
  return isUtf8(encoding) ? utf8Length(chunk) : Buffer.byteLength(chunk, encoding as never);
}

export function checkChunk(chunk: unknown): asserts chunk is Piece {
  if (typeof chunk === 'string' || isUint8Array(chunk)) return;
  throw chunk === null ? nullValues() : invalidArgType('chunk', ['string', 'Buffer', 'Uint8Array'], chunk);
}

/** Fails a write to a message that has ended or been destroyed. Only the former is also an `error` event. */
export function refuseWrite(message: OutgoingMessage, done: Done | undefined): void {
  const error = message.finished ? writeAfterEnd() : streamDestroyed('write');
  const isQuiet = message.destroyed;
  nextTick(() => {
    done?.(error);
    if (!isQuiet && !message._closed) message.emit('error', error);
  });
}

function holdToLength(message: OutgoingMessage, state: OutgoingState, added: number, isLast: boolean): void {
  const total = state.bodyLength + added;
  const promised = state._contentLength;
  const isBound = state._hasBody && !state.chunkedEncoding && !(state.removed & CONTENT_LENGTH);
  if (promised !== null && isBound && !message.hasHeader('transfer-encoding')) {
    if (isLast ? total !== promised : total > promised) throw lengthMismatch(total, promised);
  }
  state.bodyLength = total;
}

const uncork = (sink: Sink) => sink.uncork();

function sendChunk(message: OutgoingMessage, chunk: Piece, encoding: string | undefined, done?: Done): boolean {
  const { chunkedEncoding, sink } = message[kOutgoing];
  if (!chunkedEncoding || chunk.length === 0) return message._send(chunk, encoding, done);
  const size = sizeOf(chunk, encoding);
  if (sink && !(sink instanceof Peer) && !writesPlainly(sink)) {
    // Whoever has wrapped the socket sees the same writes as in Node.
    message._send(size.toString(16), 'latin1');
    message._send('\r\n', 'latin1');
  } else if (typeof chunk === 'string' && size <= LONGEST_JOINED && isUtf8(encoding)) {
    return message._send(sizeLine(size) + chunk + '\r\n', encoding, done);
  } else {
    message._send(sizeLine(size), 'latin1');
  }
  message._send(chunk, encoding);
  return message._send('\r\n', 'latin1', done);
}

export function writeBody(message: OutgoingMessage, chunk: Piece, encoding: string | undefined, done?: Done): boolean {
  const state = message[kOutgoing];
  if (!state._header) message._implicitHeader();
  if (message.strictContentLength) holdToLength(message, state, sizeOf(chunk, encoding), false);
  if (!state._hasBody) {
    if (state.settings.rejectNonStandardBodyWrites) throw bodyNotAllowed();
    if (done) nextTick(done);
    return true;
  }
  // The writes of one tick leave together.
  const { sink } = state;
  if (sink && !sink.writableCorked) {
    sink.cork();
    nextTick(uncork, sink);
  }
  return sendChunk(message, chunk, encoding, done);
}

/** Sends the last of a message, and all of it at once where it can. `plainSend` is the unpatched `_send`. */
export function endBody(message: OutgoingMessage, last: Piece, encoding: string | undefined, plainSend: unknown): void {
  const state = message[kOutgoing];
  const isRefused = message.destroyed && last.length > 0;
  let size = -1;
  if (!state._header && !isRefused) {
    state._contentLength = size = sizeOf(last, encoding);
    message._implicitHeader();
  }
  if (message.strictContentLength && !isRefused) holdToLength(message, state, sizeOf(last, encoding), true);
  const hasBody = state._hasBody;
  if (!hasBody && last.length > 0 && state.settings.rejectNonStandardBodyWrites) throw bodyNotAllowed();
  const body = hasBody && !isRefused ? last : '';
  const isChunked = hasBody && state.chunkedEncoding;
  const { wire, sink } = state;

  if (wire !== null && isUtf8(encoding) && message._send === plainSend && wire.isClearFor(message, body)) {
    let prefix = state._headerSent ? '' : (state._header ?? '');
    let suffix = '';
    if (isChunked) {
      if (body.length > 0) prefix += sizeLine(size < 0 ? sizeOf(body, encoding) : size);
      suffix = (body.length > 0 ? '\r\n0\r\n' : '0\r\n') + message._trailer + '\r\n';
    }
    state._headerSent = true;
    return wire.sendLast(message, prefix, body, suffix);
  }

  const done: Done = (error) => void (error || announceFinish(message));
  sink?.cork();
  if (body.length > 0) sendChunk(message, body, encoding);
  message._send(isChunked ? `0\r\n${message._trailer}\r\n` : '', 'latin1', done);
  for (let corks = sink?.writableCorked ?? 0; corks > 0; corks--) sink!.uncork();
  state.corks = 0;
}

/** All of the message is with the kernel. */
export function announceFinish(message: OutgoingMessage): void {
  const state = message[kOutgoing];
  if (state.sink?._hadError) return;
  state.isFlushed = true;
  state.wire?.responseFinished(message);
  if (isHeard(message)) message.emit('finish');
}

/** Writes to the socket if it is this message's turn, and to its own queue if not. */
export function writeRaw(message: OutgoingMessage, data: Piece, encoding: string | undefined, done?: Done): boolean {
  const state = message[kOutgoing];
  const { sink } = state;
  if (sink?.destroyed) return false;
  if (sink && sink._httpMessage === message && sink.writable) {
    if (state.outputData.length > 0) flushQueue(message, sink);
    return sink.write(data, encoding, done);
  }
  state.outputData.push({ data, encoding, callback: done });
  state.outputSize += data.length;
  state.wire?.countQueued(data.length);
  return state.outputSize < state.highWaterMark;
}

export function flushQueue(message: OutgoingMessage, sink: Sink): boolean | undefined {
  const state = message[kOutgoing];
  const { outputData, outputSize } = state;
  if (outputData.length === 0) return undefined;
  state.outputData = [];
  state.outputSize = 0;
  let hasRoom = true;
  if (outputData.length === 1) {
    const { data, encoding, callback } = outputData[0];
    hasRoom = writeAlone(sink, data, encoding, callback);
  } else {
    sink.cork();
    for (const { data, encoding, callback } of outputData) hasRoom = sink.write(data, encoding, callback);
    sink.uncork();
  }
  state.wire?.countQueued(-outputSize);
  return hasRoom;
}

/** Passes on a socket's `drain`. */
export function announceDrain(message: OutgoingMessage | null | undefined): void {
  if (!message || message.finished || !message[kOutgoing].needsDrain) return;
  message[kOutgoing].needsDrain = false;
  message.emit('drain');
}
