// A folder that is read entry by entry.

import * as native from 'binding:fs';
import { defineError } from '../errors/coded.ts';
import { invalidThis, missingArgs } from '../errors/common.ts';
import { Fifo } from '../fifo.ts';
import { validateFunction, validateUint32 } from '../validators.ts';
import { type Decoding, type Path, toDecoding, toOptions, toPath } from './arguments.ts';
import { type Callback, type Done, promised, runAs } from './forms.ts';
import { type Dirent, direntsOf, joinPath } from './listing.ts';
import { type Steps, drive, step } from './steps.ts';

const closed = defineError(Error, 'ERR_DIR_CLOSED', 'Directory handle was closed');
const busy = defineError(
  Error,
  'ERR_DIR_CONCURRENT_OPERATION',
  'Cannot do synchronous work on directory handle with concurrent asynchronous operations',
);

interface Settings {
  decoding: Decoding;
  bufferSize: number;
  recursive: boolean;
}

/** The folder that is being read: the one that was opened or, if `recursive`, one inside it. */
interface Cursor {
  id: number;
  path: Path;
}

const forgotten = new FinalizationRegistry<Cursor>((cursor) => native.closeDirectory(cursor.id));

export class Dir {
  #path: Path;
  #settings: Settings;
  #cursor: Cursor;
  #isClosed = false;
  /** In reverse order. */
  #entries: Dirent[] = [];
  #subfolders: Path[] = [];
  /** Asynchronous calls take turns; the first one here is running. */
  readonly #turns = new Fifo<() => void>();

  constructor(id: number, path: Path, settings: Settings) {
    if (id === undefined) throw missingArgs('handle');
    this.#path = path;
    this.#settings = settings;
    this.#cursor = { id, path };
    forgotten.register(this, this.#cursor);
  }

  get path(): Path {
    if (!(#path in this)) throw invalidThis('Dir');
    return this.#path;
  }

  *#next(): Steps<Dirent | null> {
    if (this.#isClosed) throw closed();
    const { decoding, bufferSize, recursive } = this.#settings;
    const cursor = this.#cursor;
    while (this.#entries.length === 0) {
      const listing = yield* step(native.readDirectory, cursor.id, bufferSize, decoding === 'utf8');
      this.#entries = direntsOf(listing, decoding, cursor.path).reverse();
      if (this.#entries.length > 0) break;
      const path = this.#subfolders.pop();
      if (path === undefined) return null;
      const id = yield* step(native.openDirectory, path);
      native.closeDirectory(cursor.id);
      Object.assign(cursor, { id, path });
    }
    const entry = this.#entries.pop()!;
    if (recursive && entry.isDirectory()) this.#subfolders.push(joinPath(entry.parentPath, entry.name));
    return entry;
  }

  // oxlint-disable-next-line require-yield -- it takes its turn as steps, though it never waits
  *#release(): Steps<void> {
    if (this.#isClosed) throw closed();
    this.#isClosed = true;
    native.closeDirectory(this.#cursor.id);
  }

  #inTurn<T>(done: Done<T>, steps: Steps<T>): T {
    if (done === undefined) {
      if (this.#turns.size > 0 && !this.#isClosed) throw busy();
      return drive(undefined, steps);
    }
    const finish: Callback<T> = (...outcome) => {
      this.#turns.shift();
      if (this.#turns.size > 0) this.#turns.first()();
      done(...outcome);
    };
    this.#turns.push(() => drive(finish, steps));
    if (this.#turns.size === 1) this.#turns.first()();
    return undefined as T;
  }

  #callBackOrPromise<T>(callback: Callback<T> | undefined, steps: Steps<T>): Promise<T> | undefined {
    if (callback === undefined) return promised((done: Done<T>) => this.#inTurn(done, steps));
    validateFunction(callback, 'callback');
    this.#inTurn(callback, steps);
    return undefined;
  }

  read(callback?: Callback<Dirent | null>): Promise<Dirent | null> | undefined {
    if (callback !== undefined && this.#isClosed) throw closed();
    return this.#callBackOrPromise(callback, this.#next());
  }

  readSync(): Dirent | null {
    return this.#inTurn(undefined, this.#next());
  }

  close(callback?: Callback<void>): Promise<void> | undefined {
    return this.#callBackOrPromise(callback, this.#release());
  }

  closeSync(): void {
    this.#inTurn(undefined, this.#release());
  }

  async *entries(): AsyncGenerator<Dirent> {
    try {
      for (let entry; (entry = await this.read());) yield entry;
    } finally {
      await this.close();
    }
  }

  [Symbol.asyncIterator](): AsyncGenerator<Dirent> {
    return this.entries();
  }

  [Symbol.dispose](): void {
    if (!this.#isClosed) this.closeSync();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (!this.#isClosed) await this.close();
  }
}

export function opendir(done: Done<Dir>, path: unknown, given?: unknown): Dir {
  const folder = toPath(path);
  const options = toOptions(given);
  const { bufferSize = 32, recursive } = options;
  validateUint32(bufferSize, 'options.bufferSize', 1);
  const settings = { decoding: toDecoding(options, 'utf8'), bufferSize, recursive: Boolean(recursive) };
  return runAs((id) => new Dir(id, folder, settings), done, native.openDirectory, folder);
}
