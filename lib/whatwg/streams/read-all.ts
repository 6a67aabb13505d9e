// Reads a stream of bytes to its end, with no promise for a chunk that is already there.

import { isUint8Array } from '../../internal/util/types.ts';
import { Lease, type ReadableCore, type ReadRequest } from './readable-core.ts';
import { RESOLVED } from './support.ts';

/** The stream stays locked. */
export function readAllBytes(core: ReadableCore): Promise<Uint8Array[]> {
  const { promise, resolve, reject } = Promise.withResolvers<Uint8Array[]>();
  const chunks: Uint8Array[] = [];
  const keep = (chunk: unknown) => {
    if (!isUint8Array(chunk)) return void reject(new TypeError('Received non-Uint8Array chunk'));
    return chunk.length === 0 || chunks.push(chunk);
  };
  const pump = () => {
    while (core.hasQueued()) if (!keep(core.takeQueued())) return;
    core.read(request);
  };
  const request: ReadRequest = {
    // The source's `enqueue` is still running, and must not be asked for more.
    onChunk: (chunk) => keep(chunk) && RESOLVED.then(pump),
    onClose: () => resolve(chunks),
    onError: reject,
  };
  void new Lease(core);
  pump();
  return promise;
}
