// The open file of fs/promises.

import * as native from 'binding:fs';
import defer * as exceptions from '../../whatwg/dom-exception.ts';
import defer * as webStreams from '../../whatwg/streams.ts';
import { codedError } from '../errors/coded.ts';
import { invalidState } from '../errors/common.ts';
import { EventEmitter } from '../events/emitter.ts';
import { unmanagedFds } from '../process/active.ts';
import defer * as warnings from '../process/warnings.ts';
import defer * as readline from '../readline/interface.ts';
import { defineCloning } from '../serialize.ts';
import { validateBoolean, validateObject } from '../validators.ts';
import { pathText, toPath } from './arguments.ts';
import * as files from './descriptor-operations.ts';
import { type Done, type Operation, promised, runAs } from './forms.ts';
import { type StatOptions, fstat } from './status-operations.ts';
import defer * as readStreams from './read-stream.ts';
import { fromAnySource, readFile } from './whole-file.ts';
import defer * as writeStreams from './write-stream.ts';

/** Holds a handle open until the function that it returns is called. */
export const kHold = Symbol('kHold');

const forgotten = new FinalizationRegistry<{ fd: number; path: string }>(({ fd, path }) => {
  native.close(undefined, fd);
  throw invalidState(
    'A FileHandle object was closed during garbage collection. This used to be allowed with a deprecation warning ' +
      `but is now considered an error. Please close FileHandle objects explicitly. File descriptor: ${fd} (${path})`,
  );
});

const transferred = new WeakSet<object>();
let lastAsyncId = 0;

export class FileHandle extends EventEmitter {
  #fd: number;
  #holds = 0;
  #closing: Promise<void> | undefined;
  #whenIdle: (() => void) | undefined;
  #hasWebStream = false;
  #asyncId = ++lastAsyncId;

  constructor(fd: number, path = '<unknown path>') {
    super();
    this.#fd = fd;
    forgotten.register(this, { fd, path }, this);
    unmanagedFds.opened?.(fd);
  }

  /** Gives up the descriptor, which the caller must close or pass on. */
  #disown(): number {
    const fd = this.#fd;
    this.#fd = -1;
    forgotten.unregister(this);
    return fd;
  }

  static {
    defineCloning(this, {
      revive: ['internal/fs/file-handle', 'reviveFileHandle'],
      checkTransfer(handle) {
        if (handle.#holds === 0 && handle.#closing === undefined && !handle.#hasWebStream) return;
        throw new exceptions.DOMException('Cannot transfer FileHandle while in use', 'DataCloneError');
      },
      transfer(handle) {
        transferred.add(handle);
        unmanagedFds.passedOn?.(handle.#fd);
        return { data: handle.#disown() };
      },
    });
  }

  get fd(): number {
    return this.#fd;
  }

  getAsyncId(): number {
    return this.#asyncId;
  }

  [kHold](): () => void {
    let isHeld = true;
    this.#holds++;
    return () => {
      if (isHeld && --this.#holds === 0) this.#whenIdle?.();
      isHeld = false;
    };
  }

  /** Waits for the operations that are under way. It is bound, as in Node. */
  close = (): Promise<void> => {
    if (this.#fd === -1) return Promise.resolve();
    if (this.#closing !== undefined) return this.#closing;
    this.#closing = new Promise((resolve) => {
      this.#whenIdle = () => {
        this.#whenIdle = undefined;
        resolve(promised(native.close, this.#disown()));
      };
    });
    if (this.#holds === 0) this.#whenIdle!();
    this.emit('close');
    return this.#closing;
  };

  async [Symbol.asyncDispose](): Promise<void> {
    await this.close();
  }

  appendFile(data: unknown, options?: unknown): Promise<void> {
    return use(this, 'writeFile', fromAnySource.appendFile, data, options);
  }

  writeFile(data: unknown, options?: unknown): Promise<void> {
    return use(this, 'writeFile', fromAnySource.writeFile, data, options);
  }

  readFile(options?: unknown) {
    return use(this, 'readFile', readFile, options);
  }

  chmod(mode: unknown): Promise<void> {
    return use(this, 'fchmod', files.fchmod, mode);
  }

  chown(uid: unknown, gid: unknown): Promise<void> {
    return use(this, 'fchown', files.fchown, uid, gid);
  }

  datasync(): Promise<void> {
    return use(this, 'fdatasync', files.fdatasync);
  }

  sync(): Promise<void> {
    return use(this, 'fsync', files.fsync);
  }

  stat(options?: StatOptions) {
    return use(this, 'fstat', fstat, options);
  }

  truncate(length?: unknown): Promise<void> {
    return use(this, 'ftruncate', files.ftruncate, length);
  }

  utimes(atime: unknown, mtime: unknown): Promise<void> {
    return use(this, 'futimes', files.futimes, atime, mtime);
  }

  async read(target?: unknown, offset?: unknown, length?: unknown, position?: unknown) {
    const [buffer, start] = files.toReadTarget(target, offset);
    // Unlike fs.read, this takes an offset with nothing after it.
    if (typeof start === 'number') length ??= null;
    return {
      __proto__: null,
      bytesRead: await use(this, 'read', files.read, buffer, start, length, position),
      buffer,
    };
  }

  async readv(buffers: unknown, position?: unknown) {
    return { __proto__: null, bytesRead: await use(this, 'readv', files.readv, buffers, position), buffers };
  }

  async write(buffer: unknown, offset?: unknown, length?: unknown, position?: unknown) {
    return {
      __proto__: null,
      bytesWritten: await use(this, 'write', files.write, buffer, offset, length, position),
      buffer,
    };
  }

  async writev(buffers: unknown, position?: unknown) {
    return { __proto__: null, bytesWritten: await use(this, 'writev', files.writev, buffers, position), buffers };
  }

  createReadStream(options?: object) {
    return new readStreams.ReadStream(undefined, { ...options, fd: this });
  }

  createWriteStream(options?: object) {
    return new writeStreams.WriteStream(undefined, { ...options, fd: this });
  }

  readLines(options?: object) {
    return new readline.Interface({ input: this.createReadStream(options), crlfDelay: Infinity });
  }

  readableWebStream(options: { autoClose?: boolean; type?: string } = {}) {
    if (this.#fd === -1) throw invalidState('The FileHandle is closed');
    if (this.#closing !== undefined) throw invalidState('The FileHandle is closing');
    if (this.#hasWebStream) throw invalidState('The FileHandle is locked');
    validateObject(options, 'options');
    const { autoClose = false, type = 'bytes' } = options;
    if (type !== 'bytes')
      warnings.emitWarning(
        'A non-"bytes" options.type has no effect. A byte-oriented steam is always created.',
        'ExperimentalWarning',
      );
    validateBoolean(autoClose, 'options.autoClose');
    this.#hasWebStream = true;
    let isOver = false;
    const end = (controller?: ByteController) => {
      if (!isOver) {
        controller?.close();
        controller?.byobRequest?.respond(0);
      }
      isOver = true;
      return autoClose ? this.close() : undefined;
    };
    return new webStreams.ReadableStream({
      type: 'bytes',
      autoAllocateChunkSize: 16384,
      start: (controller: ByteController) => void this.once('close', () => void end(controller)),
      pull: async (controller: ByteController) => {
        const request = controller.byobRequest!;
        const { bytesRead } = await this.read(request.view);
        if (bytesRead === 0) await end(controller);
        else if (!isOver) request.respond(bytesRead);
      },
      cancel: () => end(),
    });
  }
}

interface ByteController {
  readonly byobRequest: { readonly view: ArrayBufferView | null; respond(count: number): void } | null;
  close(): void;
}

/** Runs an operation on a handle's descriptor. */
export async function use<Values extends unknown[], T>(
  handle: FileHandle,
  syscall: string,
  operation: Operation<[number, ...Values], T>,
  ...values: Values
): Promise<T> {
  if (!(handle instanceof FileHandle))
    throw codedError(Error, 'ERR_INTERNAL_ASSERTION', 'handle must be an instance of FileHandle');
  if (handle.fd === -1)
    throw Object.assign(new Error(transferred.has(handle) ? 'The FileHandle has been transferred' : 'file closed'), {
      code: 'EBADF',
      syscall,
    });
  const release = handle[kHold]();
  try {
    return await promised(operation, handle.fd, ...values);
  } finally {
    release();
  }
}

export const reviveFileHandle = (fd: number) => new FileHandle(fd);

export function open(done: Done<FileHandle>, path: unknown, flags?: unknown, mode?: unknown): FileHandle {
  const file = toPath(path);
  return runAs((fd) => new FileHandle(fd, pathText(file)), done, files.open, file, flags, mode);
}
