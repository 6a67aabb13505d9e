// HTTP's content codings, best first.

import type { Transform } from '../internal/stream/transform.ts';
import { constants } from '../internal/zlib/constants.ts';
import zlib from '../node/zlib.ts';

export type Compressor = Transform & { flush(kind: number): void };

/** `level` applies to gzip and deflate. */
export interface Coding {
  compress(body: string | Uint8Array, level: number | undefined): Uint8Array;
  compressor(level: number | undefined): Compressor;
  decompressor(): Transform;
  /** The kind of flush after which the client can decode all that it has. */
  flush: number;
}

function coding(name: string, inverse: string, flush: number, tune = (level?: number): object => ({ level })): Coding {
  const call = <T>(method: string, ...values: unknown[]) => (zlib as Record<string, Function>)[method](...values) as T;
  return {
    compress: (body, level) => call(`${name[0].toLowerCase()}${name.slice(1)}Sync`, body, tune(level)),
    compressor: (level) => call(`create${name}`, tune(level)),
    decompressor: () => call(`create${inverse}`),
    flush,
  };
}

/** Brotli's defaults are meant for files that are compressed once. */
const BROTLI = { params: { [constants.BROTLI_PARAM_QUALITY]: 4, [constants.BROTLI_PARAM_LGWIN]: 18 } };

export const CODINGS = new Map([
  ['br', coding('BrotliCompress', 'BrotliDecompress', constants.BROTLI_OPERATION_FLUSH, () => BROTLI)],
  ['gzip', coding('Gzip', 'Gunzip', constants.Z_SYNC_FLUSH)],
  ['zstd', coding('ZstdCompress', 'ZstdDecompress', constants.ZSTD_e_flush, () => ({}))],
  ['deflate', coding('Deflate', 'Inflate', constants.Z_SYNC_FLUSH)],
]);
