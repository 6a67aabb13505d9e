// A file that is piped to an HTTP response, and to nothing else, goes there without becoming Buffers.

import * as native from 'binding:fs';
import { kOutgoing } from '../http/outgoing-state.ts';
import defer * as outgoing from '../http/outgoing.ts';
import type { OutgoingMessage } from '../http/outgoing.ts';
import { Readable } from '../stream/readable.ts';
import { kFile } from './file-stream.ts';
import { read } from './irregular-forms.ts';
import type { ReadStream } from './read-stream.ts';

const { push, emit } = Readable.prototype;

/** The response that `stream` flows into, if nobody sees the chunks on their way. */
function soleDestination(stream: ReadStream): OutgoingMessage | undefined {
  const state = stream._readableState;
  const destination = state.pipes[0] as unknown as OutgoingMessage | undefined;
  if (destination?.[kOutgoing] === undefined || state.pipes.length > 1) return undefined;
  const isUnwatched = stream.listenerCount('data') === 1 && stream.push === push && stream.emit === emit;
  const isPlain = (stream[kFile].system.read as unknown) === read && !state.decoder;
  return state.flowing && state.length === 0 && isUnwatched && isPlain ? destination : undefined;
}

/** The connection of `response`, if a write would go straight to it. */
function connectionOf(response: OutgoingMessage): number | undefined {
  const { wire, corks } = response[kOutgoing];
  const { write, _send } = outgoing.OutgoingMessage.prototype;
  const isPlain = response.write === write && response._send === _send && !response.strictContentLength;
  const isOpen = response._hasBody && !response.finished && !response.destroyed && corks === 0;
  return isPlain && isOpen && wire?.writableLength === 0 && wire.isClearFor(response, '') ? wire.parser.id : undefined;
}

/** Does the work of one `_read` of up to `wanted` bytes, or gives false. */
export function relay(stream: ReadStream, wanted: number): boolean {
  const response = soleDestination(stream);
  if (response === undefined || connectionOf(response) === undefined) return false;
  const position = stream.pos ?? -1;
  const left = Math.min(native.bytesLeft(stream.fd!, position), wanted);
  if (left === 0) return false;
  let count = 0;
  const goOn = (error: Error | null) => {
    if (error !== null) response.destroy(error);
    if (stream.destroyed) return;
    if (count === left) stream.push(null);
    else stream._read(stream.readableHighWaterMark);
  };
  try {
    if (!response._header) response._implicitHeader();
    // Making the head runs the hooks of middleware, which may have wrapped the response since.
    const connection = stream.destroyed ? undefined : connectionOf(response);
    if (connection === undefined) return stream.destroyed;
    const head = response._headerSent ? '' : response._header!;
    count = native.relay(goOn, connection, head, stream.fd!, position, left, response.chunkedEncoding);
  } catch (error) {
    // As after any write that fails in a pipe.
    response.destroy(error as Error);
  }
  if (count === 0) return false;
  response._headerSent = stream._readableState.dataEmitted = true;
  if (stream.pos !== undefined) stream.pos += count;
  stream.bytesRead += count;
  return true;
}
