// What ReadStream and WriteStream share: getting a descriptor, and closing it.

import defer * as publicFs from '../../node/fs.ts';
import { invalidArgType, invalidThis, methodNotImplemented } from '../errors/common.ts';
import { validateFunction, validateInteger } from '../validators.ts';
import { type Options, type Path, toFd, toOptions, toPath } from './arguments.ts';
import defer * as handles from './file-handle.ts';

export type Finish = (error?: Error | null) => void;
type Reply = (error: (Error & { code?: string }) | null, count: number) => void;

/** Looked up on each call, so that a stream sees what packages have wrapped. */
export interface FileSystem {
  open(path: Path, flags: unknown, mode: unknown, done: Reply): void;
  close(fd: number, done: Finish): void;
  fsync(fd: number, done: Finish): void;
  read(fd: number, buffer: Uint8Array, offset: number, length: number, position: number | undefined, done: Reply): void;
  write(
    fd: number,
    buffer: Uint8Array,
    offset: number,
    length: number,
    position: number | undefined,
    done: Reply,
  ): void;
  writev(fd: number, buffers: Uint8Array[], position: number | undefined, done: Reply): void;
}

export const kFile = Symbol('kFile');

export interface FileState {
  system: FileSystem;
  /** A descriptor is not closed while the pool may be using it. */
  isBusy: boolean;
  whenIdle: Finish | undefined;
}

/** The members that both classes have. */
export interface FileMembers {
  fd: number | null;
  path?: Path;
  flags?: unknown;
  mode?: unknown;
  start: number | undefined;
  pos: number | undefined;
  readonly pending: boolean;
  autoClose: boolean;
  [kFile]: FileState;
  open?: () => void;
}

interface FileStream extends FileMembers {
  emit(name: string | symbol, ...values: unknown[]): boolean;
  close(): void;
}

function report(transfer: Promise<{ bytesRead?: number; bytesWritten?: number }>, done: Reply): void {
  transfer.then(
    (result) => done(null, (result.bytesRead ?? result.bytesWritten)!),
    (error) => done(error, 0),
  );
}

function systemOfHandle(handle: handles.FileHandle, release: () => void): FileSystem {
  return {
    open() {
      throw methodNotImplemented('open()');
    },
    close(_fd, done) {
      release();
      handle.close().then(() => done(), done);
    },
    fsync: (_fd, done) => void handle.sync().then(() => done(), done),
    read: (_fd, buffer, offset, length, position, done) => report(handle.read(buffer, offset, length, position), done),
    write: (_fd, buffer, offset, length, position, done) =>
      report(handle.write(buffer, offset, length, position), done),
    writev: (_fd, buffers, position, done) => report(handle.writev(buffers, position), done),
  };
}

/** A copy that includes inherited options, with `autoClose` in the stream's own words. */
export function toStreamOptions(given: unknown): Options {
  const source = toOptions(given);
  const options: Options = {};
  for (const name in source) options[name] = source[name];
  if (options.start !== undefined) validateInteger(options.start, 'start', 0);
  options.autoDestroy = options.autoClose === undefined || Boolean(options.autoClose);
  return options;
}

export function attachFile(stream: FileStream, path: unknown, options: Options, defaultFlags: string): FileSystem {
  const { fd } = options;
  let system = (options.fs ?? publicFs.default) as FileSystem;
  if (fd === undefined || fd === null) {
    validateFunction(system.open, 'options.fs.open');
    stream.fd = null;
    stream.path = toPath(path);
    stream.flags = options.flags === undefined ? defaultFlags : options.flags;
    stream.mode = options.mode === undefined ? 0o666 : options.mode;
  } else if (typeof fd === 'number') {
    stream.fd = toFd(fd);
  } else if (fd instanceof handles.FileHandle) {
    if (options.fs) throw methodNotImplemented('FileHandle with fs');
    stream.fd = toFd(fd.fd);
    system = systemOfHandle(fd, fd[handles.kHold]());
    fd.on('close', () => stream.close());
  } else {
    throw invalidArgType('options.fd', ['number', 'FileHandle'], fd);
  }
  if (options.autoDestroy) validateFunction(system.close, 'options.fs.close');
  stream.start = stream.pos = options.start as number | undefined;
  stream[kFile] = { system, isBusy: false, whenIdle: undefined };
  return system;
}

type Side = '_readableState' | '_writableState';
type SidedStream = FileStream & Record<Side, { autoDestroy: boolean }>;

/** Gives a class of streams its `autoClose`, `pending` and `_construct`. */
export function defineFileMembers(prototype: FileStream, name: string, side: Side): void {
  Object.defineProperties(prototype, {
    autoClose: {
      configurable: true,
      get(this: SidedStream) {
        if (this[kFile] === undefined) throw invalidThis(name);
        return this[side].autoDestroy;
      },
      set(this: SidedStream, value: boolean) {
        this[side].autoDestroy = value;
      },
    },
    pending: {
      configurable: true,
      get(this: FileStream) {
        return this.fd === null;
      },
    },
    _construct: {
      configurable: true,
      writable: true,
      value(this: FileStream, done: Finish) {
        openFile(this, done);
      },
    },
  });
}

function openFile(stream: FileStream, done: Finish): void {
  if (typeof stream.fd === 'number') return done();
  if (typeof stream.open === 'function') return openThroughSubclass(stream, done);
  stream[kFile].system.open(stream.path!, stream.flags, stream.mode, (error, fd) => {
    if (error) return done(error);
    stream.fd = fd;
    done();
    stream.emit('open', fd);
    stream.emit('ready');
  });
}

/** graceful-fs and others define `open`, and report its outcome by emitting it. */
function openThroughSubclass(stream: FileStream, done: Finish): void {
  const { emit } = stream;
  stream.emit = (name, ...values) => {
    if (name === 'open' || name === 'error') {
      stream.emit = emit;
      done(name === 'error' ? (values[0] as Error) : undefined);
    }
    return name !== 'error' && emit.call(stream, name, ...values);
  };
  stream.open!();
}

/** Ends a read or a write, and lets a waiting `closeFile` go on. */
export function markIdle(file: FileState, error: Error | null): void {
  const { whenIdle } = file;
  file.isBusy = false;
  file.whenIdle = undefined;
  whenIdle?.(error);
}

export function closeFile(stream: FileStream, error: Error | null, flush: boolean, done: Finish): void {
  const file = stream[kFile];
  if (file.isBusy) {
    file.whenIdle = (failure) => closeFile(stream, error ?? failure ?? null, flush, done);
    return;
  }
  const { fd } = stream;
  if (fd === null || fd === undefined) return done(error);
  if (flush) return file.system.fsync(fd, (failure) => closeFile(stream, failure ?? error, false, done));
  file.system.close(fd, (failure) => done(failure ?? error));
  stream.fd = null;
}
