// respondWithFile and respondWithFD.

import fs from '../../node/fs.ts';
import { allocate } from '../buffer/memory.ts';
import { invalidArgType, invalidArgValue } from '../errors/common.ts';
import { INTERNAL_ERROR } from './constants.ts';
import { alreadyResponded, directoryNotSent, fileNotSeekable, payloadForbidden, streamDestroyed } from './errors.ts';
import { Block, type GivenHeaders, type Headers } from './headers.ts';
import { type ResponseOptions, type ServerHttp2Stream, isBodiless, responseBlock } from './server-stream.ts';
import { sendResponse, unansweredCore } from './server-stream.ts';
import { kCore } from './session-core.ts';

const READ_SIZE = 64 * 1024;

interface Stats {
  size: number;
  isFile(): boolean;
  isDirectory(): boolean;
}

interface Range {
  offset: number;
  length: number;
}

export interface FileOptions extends ResponseOptions, Partial<Range> {
  statCheck?(stats: Stats, headers: Headers, range: Range): unknown;
  onError?(error: Error): void;
}

function prepare(stream: ServerHttp2Stream, given: FileOptions | undefined): FileOptions {
  unansweredCore(stream, given);
  const options = { ...given };
  for (const [name, type] of [
    ['offset', 'number'],
    ['length', 'number'],
    ['statCheck', 'function'],
  ] as const) {
    if (options[name] !== undefined && typeof options[name] !== type)
      throw invalidArgValue(`options.${name}`, options[name]);
  }
  return options;
}

function headersFor(stream: ServerHttp2Stream, given: GivenHeaders, options: FileOptions): Headers {
  const headers = responseBlock(given, options).toObject();
  const status = Number(headers[':status']);
  if (isBodiless(status) || stream.headRequest) throw payloadForbidden(status);
  return headers;
}

/** Sends the headers and then the range; a negative offset or length is none. `release` runs when the file is done with. */
function transmit(
  stream: ServerHttp2Stream,
  fd: number,
  headers: Headers,
  options: FileOptions,
  release: () => void,
): void {
  const core = stream[kCore];
  let { offset = 0, length: left = -1 } = options;
  if (left < 0) left = Infinity;
  const finish = (error?: Error | null) => {
    release();
    core.isSendingFile = false;
    if (error) return stream.close(INTERNAL_ERROR);
    if (stream.destroyed || stream.closed) return;
    core.endBody();
    core.endIfDone();
  };
  const readNext = () => {
    if (left === 0 || stream.destroyed || stream.closed) return finish();
    const chunk = allocate(Math.min(left, READ_SIZE));
    fs.read(fd, chunk, 0, chunk.length, offset < 0 ? null : offset, (error: Error | null, length: number) => {
      if (error || length === 0 || stream.destroyed) return finish(error);
      left -= length;
      if (offset >= 0) offset += length;
      core.awaitWritten(core.add(chunk.subarray(0, length)), readNext);
    });
  };
  try {
    if (stream.destroyed || stream.closed) throw streamDestroyed();
    if (core.hasSentHeaders) throw alreadyResponded();
    sendResponse(core, new Block(headers), false, Boolean(options.waitForTrailers));
  } catch (error) {
    release();
    return void stream.destroy(error);
  }
  core.isSendingFile = true;
  stream.end();
  readNext();
}

/** False if the user's `statCheck` has declined, or has responded itself. */
function passesCheck(stream: ServerHttp2Stream, stats: Stats, headers: Headers, options: FileOptions): boolean {
  const { offset = 0, length = -1, statCheck } = options;
  return statCheck?.call(stream, stats, headers, { offset, length }) !== false && !stream.headersSent;
}

export function respondWithDescriptor(
  stream: ServerHttp2Stream,
  file: unknown,
  given: GivenHeaders,
  settings?: FileOptions,
): void {
  const options = prepare(stream, settings);
  const fd = typeof file === 'object' ? (file as { fd?: number } | null)?.fd : file;
  if (typeof fd !== 'number') throw invalidArgType('fd', ['number', 'FileHandle'], file);
  const headers = headersFor(stream, given, options);
  const send = () => transmit(stream, fd, headers, options, () => {});
  if (options.statCheck === undefined) return send();
  fs.fstat(fd, (error: Error | null, stats: Stats) => {
    if (error) stream.destroy(error);
    else if (!stream.destroyed && passesCheck(stream, stats, headers, options)) send();
  });
}

export function respondWithFile(
  stream: ServerHttp2Stream,
  path: unknown,
  given: GivenHeaders,
  settings?: FileOptions,
): void {
  const options = prepare(stream, settings);
  const headers = headersFor(stream, given, options);
  const fail = (error: Error) => void (options.onError ? options.onError(error) : stream.destroy(error));
  fs.open(path, 'r', (openError: Error | null, fd: number) => {
    if (openError) return fail(openError);
    const release = () => fs.close(fd, () => {});
    fs.fstat(fd, (error: Error | null, stats: Stats) => {
      const { offset, length = -1 } = options;
      const isRanged = (offset !== undefined && offset >= 0) || length >= 0;
      const fault =
        error ?? (stats.isDirectory() ? directoryNotSent() : isRanged && !stats.isFile() ? fileNotSeekable() : null);
      if (fault || stream.destroyed || !passesCheck(stream, stats, headers, options)) {
        release();
        return void (fault && fail(fault));
      }
      if (stats.isFile()) {
        const available = Math.max(0, stats.size - Math.max(0, offset ?? 0));
        headers['content-length'] = options.length = length < 0 ? available : Math.min(available, length);
      } else {
        options.offset = -1;
      }
      transmit(stream, fd, headers, options, release);
    });
  });
}
