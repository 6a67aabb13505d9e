// A codec between a WritableStream and a ReadableStream.

import { FastBuffer } from '../../internal/buffer/buffer.ts';
import { asBuffer } from '../../internal/buffer/memory.ts';
import { invalidArgType, wrongValue } from '../../internal/errors/common.ts';
import { nullValues } from '../../internal/stream/errors.ts';
import { isArrayBuffer, isSharedArrayBuffer } from '../../internal/util/types.ts';
import { constants } from '../../internal/zlib/constants.ts';
import { CodecHandle } from '../../internal/zlib/handle.ts';
import { makePlan, toError, trailingJunk } from '../../internal/zlib/plan.ts';
import { toInput } from '../../internal/zlib/whole.ts';
import { ValueCore } from '../streams/readable-core.ts';
import { type ReadableStream, wrapReadable } from '../streams/readable.ts';
import { WritableCore } from '../streams/writable-core.ts';
import { type WritableStream, wrapWritable } from '../streams/writable.ts';

/** The mode that compresses, and the one that decompresses. */
const FORMATS = new Map([
  ['deflate', [constants.DEFLATE, constants.INFLATE]],
  ['deflate-raw', [constants.DEFLATERAW, constants.INFLATERAW]],
  ['gzip', [constants.GZIP, constants.GUNZIP]],
  ['brotli', [constants.BROTLI_ENCODE, constants.BROTLI_DECODE]],
]);
/** How much output may wait for the reader before the codec does. */
const BUFFERED_BYTES = 64 * 1024;

export interface Sides {
  readable: ReadableStream;
  writable: WritableStream;
}

function toBytes(chunk: unknown): Uint8Array {
  if (chunk === null) throw nullValues();
  if (ArrayBuffer.isView(chunk) && !isSharedArrayBuffer(chunk.buffer)) return asBuffer(chunk);
  if (typeof chunk === 'string' || isArrayBuffer(chunk)) return toInput(chunk);
  throw invalidArgType('chunk', ['ArrayBuffer', 'Buffer', 'TypedArray', 'DataView'], chunk);
}

export function createSides(name: string, format: unknown, direction: 0 | 1): Sides {
  const mode = FORMATS.get(`${format}`)?.[direction];
  if (mode === undefined) {
    const why = `1st argument '${format}' is not a valid enum value of type CompressionFormat.`;
    throw wrongValue(`Failed to construct '${name}': ${why}`);
  }
  const plan = makePlan(mode, { rejectGarbageAfterEnd: true });
  const codec = new CodecHandle(plan);
  const input = new WritableCore({ highWaterMark: 1 });
  const output = new ValueCore({ highWaterMark: BUFFERED_BYTES, size: (chunk) => (chunk as Uint8Array).length });
  let onWanted: (() => void) | undefined;

  function stop(reason: unknown): void {
    codec.close();
    input.error(reason);
    output.error(reason);
    onWanted?.();
  }

  async function feed(chunk: unknown, flush: number): Promise<void> {
    try {
      let bytes = toBytes(chunk);
      for (let hasMore = true; hasMore;) {
        if (output.isOpen && !output.wantsMore()) await new Promise<void>((resolve) => (onWanted = resolve));
        if (!output.isOpen) throw input.storedError;
        const [produced, consumed, isCutShort, failure] = await codec.feedAsync(bytes, flush);
        if (produced.byteLength > 0) output.enqueue(new Uint8Array(produced));
        if (failure) {
          const cause = toError(failure, plan);
          throw Object.assign(new TypeError(cause.message, { cause }), { code: (cause as { code?: string }).code });
        }
        bytes = bytes.subarray(consumed);
        hasMore = isCutShort;
      }
      if (bytes.length > 0) throw trailingJunk();
    } catch (error) {
      stop(error);
      throw error;
    }
  }

  async function close(): Promise<void> {
    await feed(new FastBuffer(), plan.finishFlush);
    codec.close();
    output.close();
  }

  input.begin({ write: (chunk) => feed(chunk, plan.flush), close, abort: stop });
  output.begin({ pull: () => onWanted?.(), cancel: stop });
  return { readable: wrapReadable(output), writable: wrapWritable(input) };
}
