import { TextDecoderStream } from '../encoding-streams.ts';
import { ByteCore } from '../streams/byte-core.ts';
import { type ReadableStream, wrapReadable } from '../streams/readable.ts';
import type { ByteSource } from './content.ts';

/** A byte stream that asks `source` for a chunk only when one is being read. */
export function streamBytes(source: ByteSource): ReadableStream {
  const core = new ByteCore();
  const onChunk = (chunk: Uint8Array | undefined) => {
    if (chunk === undefined) return core.end();
    // A reader may transfer the memory, so it must not hold other bytes.
    const isAlone = chunk.length === chunk.buffer.byteLength;
    core.enqueueOwned(isAlone ? new Uint8Array(chunk.buffer) : new Uint8Array(chunk));
  };
  source.onFailure = (error) => core.error(error);
  return wrapReadable(
    core.begin({ pull: () => source.next().then(onChunk), cancel: (reason) => source.cancel?.(reason) }),
  );
}

export function decodeStream(bytes: ReadableStream): ReadableStream {
  return bytes.pipeThrough(new TextDecoderStream());
}
