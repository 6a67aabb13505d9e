// fs.Utf8Stream: a buffering writer for logs.

import fs from '../../node/fs.ts';
import { Buffer } from '../buffer/buffer.ts';
import { invalidArgType, invalidArgValue, invalidArgValueRange, invalidState } from '../errors/common.ts';
import { EventEmitter } from '../events/emitter.ts';
import { Fifo } from '../fifo.ts';
import { nextTick } from '../loop/ticks.ts';
import { type Timeout, clearInterval, setInterval, setTimeout } from '../loop/timers.ts';
import { dirname } from '../path/posix.ts';
import {
  validateBoolean,
  validateFunction,
  validateObject,
  validateOneOf,
  validateString,
  validateUint32,
} from '../validators.ts';
import { type Callback, type Done, fail } from './forms.ts';
import { type Steps, drive, step } from './steps.ts';

const RETRY_DELAY = 100;
const LOWEST_HIGH_WATER_MARK = 16387;

const DEFAULTS = {
  append: true,
  contentMode: 'utf8',
  fsync: false,
  maxLength: 0,
  maxWrite: 16384,
  minLength: 0,
  mkdir: false,
  mode: undefined as number | string | undefined,
  periodicFlush: 0,
  retryEAGAIN: (_error: Error, _writing: number, _waiting: number): unknown => true,
  sync: false,
};

type Settings = typeof DEFAULTS;
type Chunk = string | Buffer;
type Finish = (error?: Error | null) => void;

function toSettings(options: Record<string, unknown>): Settings {
  const settings: Record<string, unknown> = {};
  for (const [name, fallback] of Object.entries(DEFAULTS)) {
    const value = (settings[name] = options[name] ?? fallback);
    if (typeof fallback === 'boolean') validateBoolean(value, `options.${name}`);
    if (typeof fallback === 'number') validateUint32(value, `options.${name}`);
  }
  const { contentMode, retryEAGAIN, minLength, maxWrite } = settings as Settings;
  validateOneOf(contentMode, 'options.contentMode', ['buffer', 'utf8']);
  validateFunction(retryEAGAIN, 'options.retryEAGAIN');
  if (minLength >= maxWrite)
    throw invalidArgValueRange('minLength', minLength, `should be smaller than maxWrite (${maxWrite})`);
  return settings as Settings;
}

function pause(done: Done<void>): void {
  if (done === undefined) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RETRY_DELAY);
  else setTimeout(() => done(null), RETRY_DELAY);
}

export class Utf8Stream extends EventEmitter {
  #settings: Settings;
  #system: Record<string, unknown>;
  #fd = -1;
  #file: string | undefined;
  /** What is not yet being written, in batches of about `maxWrite`. */
  #batches: Chunk[][] = [];
  #lastBatchLength = 0;
  #length = 0;
  /** What needs the descriptor takes turns; the first task here is running. */
  readonly #tasks = new Fifo<() => void>();
  #isDraining = false;
  #isEnding = false;
  #isDestroyed = false;
  #timer: Timeout | undefined;

  constructor(options: Record<string, unknown> = {}) {
    super();
    validateObject(options, 'options');
    this.#settings = toSettings(options);
    if (options.fs !== undefined) validateObject(options.fs, 'options.fs');
    this.#system = { __proto__: fs, ...(options.fs as object) };
    const target = options.fd ?? options.dest;
    if (typeof target === 'number') this.#fd = target;
    else if (typeof target !== 'string') throw invalidArgType('fd', ['number', 'string'], target);
    if (typeof target === 'string') this.reopen(target);
    else nextTick(() => this.emit('ready'));
    if (this.periodicFlush > 0) this.#timer = setInterval(() => this.flush(), this.periodicFlush).unref();
  }

  get append(): boolean {
    return this.#settings.append;
  }
  get contentMode(): string {
    return this.#settings.contentMode;
  }
  get fd(): number {
    return this.#fd;
  }
  get file(): string | undefined {
    return this.#file;
  }
  get fsync(): boolean {
    return this.#settings.fsync;
  }
  get maxLength(): number {
    return this.#settings.maxLength;
  }
  get minLength(): number {
    return this.#settings.minLength;
  }
  get mkdir(): boolean {
    return this.#settings.mkdir;
  }
  get mode(): number | string | undefined {
    return this.#settings.mode;
  }
  get periodicFlush(): number {
    return this.#settings.periodicFlush;
  }
  get sync(): boolean {
    return this.#settings.sync;
  }
  get writing(): boolean {
    return this.#tasks.size > 0;
  }

  /** A step that calls the given `fs`, in the form that fits. */
  #call<T>(name: string, ...values: unknown[]): Steps<T> {
    return step((done: Done<T>) => {
      if (done === undefined) return (this.#system[`${name}Sync`] as Function)(...values);
      return (this.#system[name] as Function)(...values, (error: Error | undefined, value: T) =>
        done(error ?? null, value),
      );
    });
  }

  #enqueue(steps: Steps<void>, finish: Finish = (error) => error && this.emit('error', error)): void {
    const next: Callback<void> = (error) => {
      this.#tasks.shift();
      const following = this.#tasks.size > 0 ? this.#tasks.first() : undefined;
      finish(error);
      following?.();
    };
    const start = () => {
      if (!this.sync) return drive(next, steps);
      try {
        drive(undefined, steps);
      } catch (error) {
        return fail(next, error);
      }
      next(null);
    };
    this.#tasks.push(start);
    if (this.#tasks.size === 1) start();
  }

  /** Writes batches while more than `keep` is waiting. What cannot be written stays first in line. */
  *#writeOut(keep: number): Steps<void> {
    while (this.#length > keep && this.#batches.length > 0) {
      const batch = this.#batches.shift()!;
      let rest = typeof batch[0] === 'string' ? batch.join('') : Buffer.concat(batch as Buffer[]);
      while (rest.length > 0) {
        let count;
        try {
          count = yield* this.#call<number>('write', this.#fd, rest);
        } catch (error) {
          const isPassing = ['EAGAIN', 'EBUSY'].includes((error as { code: string }).code);
          if (isPassing && this.#settings.retryEAGAIN(error as Error, rest.length, this.#length - rest.length)) {
            yield* step(pause);
            continue;
          }
          if (this.#batches.unshift([rest]) === 1) this.#lastBatchLength = Infinity;
          throw error;
        }
        // Counts are in bytes, so the rest of a string is kept as bytes.
        const left = count >= Buffer.byteLength(rest) ? '' : Buffer.from(rest as string).subarray(count);
        this.#length -= rest.length - left.length;
        rest = left;
        this.emit('write', count);
      }
      if (this.fsync) (this.#system.fsyncSync as Function)(this.#fd);
    }
  }

  #checkUsable(): void {
    if (this.#isDestroyed) throw invalidState('Utf8Stream is destroyed');
  }

  write(data: Chunk): boolean {
    this.#checkUsable();
    if (this.contentMode === 'utf8') validateString(data, 'data');
    else if (!Buffer.isBuffer(data)) throw invalidArgType('data', 'Buffer', data);
    const { maxLength, maxWrite, minLength } = this.#settings;
    if (maxLength > 0 && this.#length + data.length > maxLength) this.emit('drop', data);
    else {
      if (this.#batches.length === 0 || this.#lastBatchLength + data.length > maxWrite) {
        this.#batches.push([]);
        this.#lastBatchLength = 0;
      }
      this.#batches.at(-1)!.push(data);
      this.#lastBatchLength += data.length;
      this.#length += data.length;
      this.#drainIfDue();
    }
    return this.#length < Math.max(minLength, LOWEST_HIGH_WATER_MARK);
  }

  #drainIfDue(): void {
    if (this.#isDraining || this.#length === 0 || this.#length < this.minLength) return;
    this.#isDraining = true;
    this.#enqueue(this.#writeOut(Math.max(this.minLength - 1, 0)), (error) => {
      this.#isDraining = false;
      if (error) this.emit('error', error);
      else if (!this.#isEnding && !this.#isDestroyed) nextTick(() => this.emit('drain'));
    });
  }

  *#writeAllAndSync(): Steps<void> {
    yield* this.#writeOut(0);
    try {
      if (!this.fsync) yield* this.#call('fsync', this.#fd);
    } catch (error) {
      // Pipes and terminals have nothing to flush.
      if (!['EINVAL', 'EBADF', 'ENOTSUP'].includes((error as { code: string }).code)) throw error;
    }
  }

  flush(done: Finish = () => {}): void {
    validateFunction(done, 'cb');
    if (this.#isDestroyed) return done(invalidState('Utf8Stream is destroyed'));
    if (this.minLength === 0 && !this.writing) return done();
    this.#enqueue(this.#writeAllAndSync(), (error) => done(error ?? undefined));
  }

  flushSync(): void {
    this.#checkUsable();
    if (this.#fd < 0) throw invalidState('Invalid file descriptor');
    drive(undefined, this.#writeAllAndSync());
  }

  *#open(file: string): Steps<void> {
    const old = this.#fd;
    if (this.mkdir) yield* this.#call('mkdir', dirname(file), { recursive: true });
    this.#fd = yield* this.#call<number>('open', file, this.append ? 'a' : 'w', this.mode);
    this.#file = file;
    if (old >= 0) yield* this.#call('close', old);
  }

  reopen(file = this.#file): void {
    this.#checkUsable();
    if (this.#isEnding) return;
    if (!file) throw invalidArgValue('file', file, 'must be given to reopen a stream that has only a descriptor');
    this.#file ??= file;
    this.#enqueue(this.#open(file), (error) => {
      if (error && this.sync) throw error;
      if (error) this.emit('error', error);
      else nextTick(() => this.emit('ready'));
    });
  }

  end(): void {
    this.#checkUsable();
    if (this.#isEnding) return;
    this.#isEnding = true;
    this.#enqueue(this.#writeOut(0), (error) => (error ? this.emit('error', error) : this.destroy()));
  }

  *#close(): Steps<void> {
    // Standard output and error stay open for the rest of the program.
    if (this.#fd < 0 || this.#fd === 1 || this.#fd === 2) return;
    yield* this.#writeAllAndSync();
    yield* this.#call('close', this.#fd);
  }

  /** Drops what is not yet being written. */
  destroy(): void {
    if (this.#isDestroyed) return;
    this.#isDestroyed = true;
    this.#batches = [];
    clearInterval(this.#timer);
    this.#enqueue(this.#close(), (error) =>
      nextTick(() => {
        if (error) return void this.emit('error', error);
        if (this.#isEnding) this.emit('finish');
        this.emit('close');
      }),
    );
  }

  [Symbol.dispose](): void {
    this.destroy();
  }
}
