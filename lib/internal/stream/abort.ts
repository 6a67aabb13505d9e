// Ending a stream from outside, whatever kind it is.

import { abortedBy, AbortError, invalidArgType } from '../errors/common.ts';
import { nextTick } from '../loop/ticks.ts';
import { notAStream } from './errors.ts';
import { finished, onAbort } from './finished.ts';
import * as probes from './probes.ts';
import type { AnyStream, Loose, SignalLike } from './types.ts';

export function addAbortSignal<Stream>(signal: SignalLike, stream: Stream): Stream {
  if (typeof signal !== 'object' || signal === null || !('aborted' in signal)) {
    throw invalidArgType('signal', 'AbortSignal', signal);
  }
  if (!probes.isNodeStream(stream) && !probes.isWebStream(stream)) throw notAStream(stream);
  destroyOnAbort(signal, stream);
  return stream;
}

export function destroyOnAbort(signal: SignalLike, stream: unknown): void {
  const abort = () => {
    const method = probes.isNodeStream(stream) ? 'destroy' : probes.kFailStream;
    (stream as Record<string | symbol, (error: Error) => void>)[method](abortedBy(signal));
  };
  if (signal.aborted) return abort();
  const listener = onAbort(signal, abort);
  finished(stream, () => listener[Symbol.dispose]());
}

/** Destroys a stream in the way that its kind understands. One that is not done fails with an AbortError. */
export function destroy(target: unknown, error?: unknown): void {
  const stream = target as Loose | null | undefined;
  if (!stream || probes.isDestroyed(stream)) return;
  if (!error && !probes.isSpent(stream)) error = new AbortError();
  const request = [stream, stream.req as Loose | undefined].find((it) => it && probes.isClientRequest(it));
  if (probes.isServerRequest(stream)) {
    // The socket stays, so that the response can still be sent.
    stream.socket = null;
    stream.destroy!(error);
  } else if (request) {
    (request.abort as () => void)();
  } else if (typeof stream.destroy === 'function') {
    stream.destroy(error);
  } else if (typeof stream.close === 'function') {
    stream.close();
  } else {
    nextTick(closeLegacy, stream, error);
  }
  if (!stream.destroyed) stream[probes.kIsDestroyed] = true;
}

function closeLegacy(stream: AnyStream, error: unknown): void {
  if (!error) return void stream.emit('close');
  stream.emit('error', error);
  nextTick(closeLegacy, stream, undefined);
}
