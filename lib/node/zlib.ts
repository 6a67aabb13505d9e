import * as native from 'binding:zlib';
import { Buffer } from '../internal/buffer/buffer.ts';
import { invalidArgType, unbuilt } from '../internal/errors/common.ts';
import { defineLazy } from '../internal/lazy.ts';
import { validateFunction, validateUint32 } from '../internal/validators.ts';
import defer * as classes from '../internal/zlib/classes.ts';
import { codes, constants } from '../internal/zlib/constants.ts';
import { makePlan, type ZlibOptions } from '../internal/zlib/plan.ts';
import { type Converted, convertNow, convertSoon, toInput } from '../internal/zlib/whole.ts';

type ResultCallback = (error: unknown, result?: unknown) => void;

const FORMATS = {
  Deflate: constants.DEFLATE,
  Inflate: constants.INFLATE,
  Gzip: constants.GZIP,
  Gunzip: constants.GUNZIP,
  DeflateRaw: constants.DEFLATERAW,
  InflateRaw: constants.INFLATERAW,
  Unzip: constants.UNZIP,
  BrotliCompress: constants.BROTLI_ENCODE,
  BrotliDecompress: constants.BROTLI_DECODE,
  ZstdCompress: constants.ZSTD_COMPRESS,
  ZstdDecompress: constants.ZSTD_DECOMPRESS,
};
/** Each with its static methods. */
const ZIP_API: Record<string, string[]> = {
  ZipEntry: ['read', 'create', 'createSync', 'createStream', 'createSymlink'],
  ZipFile: ['open', 'openSync'],
  ZipBuffer: [],
  createZipArchive: [],
  createZipArchiveSync: [],
  zipFiles: [],
  getMaxZipContentSize: [],
  setMaxZipContentSize: [],
};

function checksum(compute: typeof native.crc32, data: unknown, start: unknown): number {
  if (typeof data !== 'string' && !ArrayBuffer.isView(data)) {
    throw invalidArgType('data', ['Buffer', 'TypedArray', 'DataView', 'string'], data);
  }
  validateUint32(start, 'value');
  return compute(typeof data === 'string' ? Buffer.from(data) : data, start);
}

const zlib: Record<string, unknown> = {
  crc32: (data: unknown, value: unknown = 0) => checksum(native.crc32, data, value),
  crc32c: (data: unknown, value: unknown = 0) => checksum(native.crc32c, data, value),
};

function addFormat(name: string, mode: number): void {
  // Streams are loaded only by a program that uses them.
  let Class: classes.CodecClass | undefined;
  const getClass = () => (Class ??= classes.defineCodecClass(name, mode));
  const create = (options?: ZlibOptions) => new (getClass())(options);

  function present({ buffer, consumed }: Converted, options: ZlibOptions | undefined): unknown {
    return options?.info
      ? { buffer, engine: Object.assign(create(options).destroy(), { bytesWritten: consumed }) }
      : buffer;
  }
  function convert(data: unknown, options: ZlibOptions | undefined | ResultCallback, callback?: ResultCallback): void {
    if (typeof options === 'function') [options, callback] = [undefined, options];
    const plan = makePlan(mode, options);
    validateFunction(callback, 'callback');
    convertSoon(toInput(data ?? ''), plan, (error, result) =>
      error ? callback(error) : callback(null, present(result!, options)),
    );
  }
  function convertSync(data: unknown, options?: ZlibOptions): unknown {
    const plan = makePlan(mode, options);
    return present(convertNow(toInput(data), plan), options);
  }

  const verb = name[0].toLowerCase() + name.slice(1);
  defineLazy(zlib, name, getClass);
  Object.assign(zlib, { [verb]: convert, [`${verb}Sync`]: convertSync, [`create${name}`]: create });
}

for (const [name, mode] of Object.entries(FORMATS)) addFormat(name, mode);
for (const [name, statics] of Object.entries(ZIP_API)) {
  zlib[name] = Object.assign(
    unbuilt(`zlib.${name}`),
    ...statics.map((method) => ({ [method]: unbuilt(`zlib.${name}.${method}`) })),
  );
}
Object.defineProperties(zlib, {
  constants: { value: constants, enumerable: true },
  codes: { value: codes, enumerable: true },
});
for (const [name, value] of Object.entries(constants)) {
  if (!name.startsWith('BROTLI')) Object.defineProperty(zlib, name, { value });
}

export default zlib;
