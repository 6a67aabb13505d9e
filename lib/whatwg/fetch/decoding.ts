// Undoes a response's Content-Encoding, no faster than the result is read.

import { constants } from '../../internal/zlib/constants.ts';
import { CodecHandle } from '../../internal/zlib/handle.ts';
import { makePlan, toError } from '../../internal/zlib/plan.ts';
import type { ByteSource } from '../blob/content.ts';

const MODES = new Map([
  ['gzip', constants.GUNZIP],
  ['x-gzip', constants.GUNZIP],
  ['deflate', constants.INFLATE],
  ['br', constants.BROTLI_DECODE],
  ['zstd', constants.ZSTD_DECOMPRESS],
] as [string, number][]);
const MOST_CODINGS = 5;

/** Some servers leave out the zlib wrapper, whose first byte names the method 8. */
const isRaw = (mode: number, start: Uint8Array) => mode === constants.INFLATE && (start[0] & 0x0f) !== 8;

function decoder(source: ByteSource, mode: number): ByteSource {
  let codec: CodecHandle | undefined;
  /** Input that has more output in it. */
  let unfinished: Uint8Array | undefined;
  const decoded: ByteSource = {
    async next() {
      for (let input; (input = unfinished ?? (await source.next()));) {
        codec ??= new CodecHandle(makePlan(isRaw(mode, input) ? constants.INFLATERAW : mode, undefined));
        const [output, consumed, isCutShort, failure] = await codec.feedAsync(input, codec.plan.flush);
        unfinished = isCutShort ? input.subarray(consumed) : undefined;
        if (failure) {
          const error = new TypeError('terminated', { cause: toError(failure, codec.plan) });
          decoded.cancel!(error);
          throw error;
        }
        if (output.byteLength > 0) return new Uint8Array(output);
      }
      codec?.close();
      return undefined;
    },
    cancel(reason) {
      codec?.close();
      source.cancel?.(reason);
    },
  };
  return decoded;
}

/** With a coding that is unknown, the body stays as it is. */
export function decode(source: ByteSource, contentEncoding: string): ByteSource {
  const modes = contentEncoding
    .toLowerCase()
    .split(',')
    .map((name) => MODES.get(name.trim()));
  if (modes.length > MOST_CODINGS) {
    throw new Error(`too many content-encodings in response: ${modes.length}, maximum allowed is ${MOST_CODINGS}`);
  }
  return modes.includes(undefined) ? source : (modes as number[]).reduceRight(decoder, source);
}
