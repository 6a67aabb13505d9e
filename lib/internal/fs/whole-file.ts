// readFile, writeFile and appendFile. Each is one job, unless a signal, a flush, the script's buffer or an
// iterable makes it go in steps.

import * as native from 'binding:fs';
import defer * as publicFs from '../../node/fs.ts';
import { Buffer } from '../buffer/buffer.ts';
import { FastBuffer, copyOf } from '../buffer/memory.ts';
import { defineError } from '../errors/coded.ts';
import { invalidArgType, invalidArgValue } from '../errors/common.ts';
import { validateBoolean, validateBytes } from '../validators.ts';
import {
  type Options,
  type Path,
  bytesOf,
  checkNotAborted,
  decode,
  decodeBytes,
  isFd,
  toDecoding,
  toFd,
  toFlags,
  toMode,
  toOptions,
  toPath,
} from './arguments.ts';
import { checkData, encode } from './descriptor-operations.ts';
import { type Done, run, runAs } from './forms.ts';
import { fstat } from './status-operations.ts';
import { type Steps, drive, settle, step } from './steps.ts';

/** A signal is looked at between steps of this many bytes. */
const STEP_SIZE = 512 * 1024;
const LARGEST_POOLED = 8 * 1024;
const LARGEST_FILE = 2 ** 31 - 1;

const fileTooLarge = defineError(
  RangeError,
  'ERR_FS_FILE_TOO_LARGE',
  (size: number) => `File size (${size}) is greater than 2 GiB`,
);

const toFile = (file: unknown) => (isFd(file) ? toFd(file) : toPath(file));

export function* withFile<T>(
  file: Path | number,
  flags: number,
  mode: number,
  options: Options,
  use: (fd: number) => Steps<T>,
): Steps<T> {
  checkNotAborted(options.signal);
  if (typeof file === 'number') return yield* use(file);
  const fd = yield* step(native.open, file, flags, mode);
  try {
    return yield* use(fd);
  } finally {
    yield* step(native.close, fd);
  }
}

/** Reads until `room` is full or the file ends. */
function* fill(fd: number, room: ArrayBufferView, options: Options): Steps<number> {
  let filled = 0;
  for (let count = -1; count !== 0 && filled < room.byteLength; filled += count) {
    checkNotAborted(options.signal);
    count = yield* step(native.read, fd, room, filled, Math.min(room.byteLength - filled, STEP_SIZE), -1);
  }
  checkNotAborted(options.signal);
  return filled;
}

function* readIntoGiven(fd: number, size: number, options: Options): Steps<Buffer> {
  const { buffer } = options;
  const name = typeof buffer === 'function' ? 'options.buffer()' : 'options.buffer';
  const room: unknown = typeof buffer === 'function' ? buffer(size) : buffer;
  validateBytes(room, name);
  const tooSmall = (why: string) => invalidArgValue(`${name}.byteLength`, room.byteLength, why);
  if (room.byteLength < size) throw tooSmall(`is smaller than the file size of ${size} bytes`);
  const filled = yield* fill(fd, room, options);
  if (filled === room.byteLength && (yield* fill(fd, new Uint8Array(1), options)) > 0) {
    throw tooSmall('is too small to contain the entire file');
  }
  return bytesOf(room, filled);
}

function* readInSteps(fd: number, options: Options): Steps<Buffer> {
  const stats = yield* step(fstat, fd);
  const size = stats.isFile() ? Number(stats.size) : 0;
  if (size > LARGEST_FILE) throw fileTooLarge(size);
  if (options.buffer !== undefined) return yield* readIntoGiven(fd, size, options);
  const parts = [];
  for (let total = 0; total <= LARGEST_FILE;) {
    const room = Buffer.allocUnsafeSlow(size || 64 * 1024);
    const filled = yield* fill(fd, room, options);
    if (filled === size) return size > 0 ? room : Buffer.concat(parts);
    parts.push(room.subarray(0, filled));
    if (filled < room.length) return Buffer.concat(parts);
    total += filled;
  }
  throw fileTooLarge(parts.length * 64 * 1024);
}

type Contents = string | Buffer;

const tray = { bytes: undefined as Uint8Array | undefined };

/** As in Node, a small file's Buffer is from the pool: an ArrayBuffer of its own would cost a quarter of the read. */
function readBytesNow(file: Path | number, flags: number): Buffer {
  const bytes = (tray.bytes ??= new Uint8Array(LARGEST_POOLED));
  const found = native.readToTray(file, flags, bytes);
  return typeof found === 'number' ? copyOf(bytes.subarray(0, found)) : new FastBuffer(found);
}

export function readFile(done: Done<Contents>, path: unknown, settings?: unknown): Contents {
  const options = toOptions(settings);
  const file = toFile(path);
  const flags = toFlags(options.flag);
  const decoding = toDecoding(options, 'buffer');
  const { buffer, signal } = options;
  if (buffer !== undefined && typeof buffer !== 'function' && !ArrayBuffer.isView(buffer)) {
    throw invalidArgType('options.buffer', ['Buffer', 'TypedArray', 'DataView', 'Function'], buffer);
  }
  if (buffer !== undefined || (signal !== undefined && done !== undefined)) {
    const steps = withFile(file, flags, 0o666, options, (fd) => readInSteps(fd, options));
    return runAs<[Steps<Buffer>], Buffer, Contents>((bytes) => decodeBytes(bytes, decoding), done, drive, steps);
  }
  if (decoding === 'utf8') return run(done as Done<native.Contents>, native.readFile, file, flags, true) as string;
  if (done === undefined) return decodeBytes(readBytesNow(file, flags), decoding);
  return runAs((contents) => decode(contents, decoding), done, native.readFile, file, flags, false);
}

type Chunks = Iterable<unknown> | AsyncIterable<unknown>;

function* writeInSteps(fd: number, chunk: unknown, options: Options): Steps<void> {
  const bytes = ArrayBuffer.isView(chunk)
    ? chunk
    : Buffer.from(chunk as string, (options.encoding || 'utf8') as 'utf8');
  for (let written = 0; written < bytes.byteLength;) {
    checkNotAborted(options.signal);
    written += yield* step(native.write, fd, bytes, written, Math.min(bytes.byteLength - written, STEP_SIZE), -1);
  }
}

function* writeChunks(fd: number, chunks: Chunks, options: Options): Steps<void> {
  const source = Symbol.asyncIterator in chunks ? chunks[Symbol.asyncIterator]() : chunks[Symbol.iterator]();
  const take = () => step<[ReturnType<typeof source.next>], IteratorResult<unknown>>(settle, source.next());
  for (let next = yield* take(); !next.done; next = yield* take()) {
    try {
      yield* writeInSteps(fd, next.value instanceof Promise ? yield* step(settle, next.value) : next.value, options);
    } catch (error) {
      yield* step(settle, source.return?.());
      throw error;
    }
  }
}

/** Through the public function, as in Node, where programs wrap it to watch or skip flushes. */
function flushPublicly(done: Done<void>, fd: number): void {
  if (done === undefined) publicFs.default.fsyncSync(fd);
  else publicFs.default.fsync(fd, done);
}

function isChunks(data: unknown): data is Chunks {
  const isObject = typeof data === 'object' && data !== null && !ArrayBuffer.isView(data);
  return isObject && (Symbol.asyncIterator in data || Symbol.iterator in data);
}

function store(
  done: Done<void>,
  path: unknown,
  data: unknown,
  settings: unknown,
  flag: string,
  takesChunks: boolean,
): void {
  const options = toOptions(settings);
  const flush = options.flush ?? false;
  validateBoolean(flush, 'options.flush');
  const chunks = takesChunks && isChunks(data) ? data : undefined;
  if (chunks === undefined) checkData(data, 'data');
  const [file, flags, mode] = [toFile(path), toFlags(options.flag || flag), toMode(options.mode, 0o666)];
  if (chunks === undefined && !flush && (options.signal === undefined || done === undefined)) {
    return run(done, native.writeFile, file, encode(data as string | ArrayBufferView, options.encoding), flags, mode);
  }
  function* fillFile(fd: number): Steps<void> {
    checkNotAborted(options.signal);
    yield* chunks === undefined ? writeInSteps(fd, data, options) : writeChunks(fd, chunks, options);
    if (flush) yield* step(flushPublicly, fd);
  }
  drive(done, withFile(file, flags, mode, options, fillFile));
}

export function writeFile(done: Done<void>, path: unknown, data: unknown, options?: unknown): void {
  store(done, path, data, options, 'w', false);
}

export function appendFile(done: Done<void>, path: unknown, data: unknown, options?: unknown): void {
  store(done, path, data, options, 'a', false);
}

/** The promise forms also take iterables and streams. */
export const fromAnySource = {
  writeFile: (done: Done<void>, path: unknown, data: unknown, options?: unknown) =>
    store(done, path, data, options, 'w', true),
  appendFile: (done: Done<void>, path: unknown, data: unknown, options?: unknown) =>
    store(done, path, data, options, 'a', true),
};
