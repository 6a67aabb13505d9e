// fs.watch, and its form as an async iterator.

import * as native from 'binding:fs';
import { Buffer } from '../buffer/buffer.ts';
import { defineError } from '../errors/coded.ts';
import { invalidArgType, invalidArgValue } from '../errors/common.ts';
import type { SystemError } from '../errors/system.ts';
import { type SignalLike, addAbortListener } from '../events/abort.ts';
import { EventEmitter } from '../events/emitter.ts';
import { getContext, setContext } from '../loop/context.ts';
import { nextTick } from '../loop/ticks.ts';
import defer * as globs from '../path/glob.ts';
import { basename } from '../path/posix.ts';
import defer * as warnings from '../process/warnings.ts';
import { isRegExp } from '../util/types.ts';
import { validateBoolean, validateInteger, validateObject, validateOneOf } from '../validators.ts';
import {
  type Options,
  type Path,
  checkNotAborted,
  decodeBytes,
  pathText,
  toDecoding,
  toOptions,
  toPath,
} from './arguments.ts';
import { type Listener, type Stop, watchOne, watchTree } from './change-feed.ts';

const queueOverflow = defineError(
  Error,
  'ERR_FS_WATCH_QUEUE_OVERFLOW',
  (size: number) => `fs.watch maxQueue exceeded: ${size}`,
);

type Test = (name: string) => unknown;

function toIgnoreTest(ignore: unknown, name: string): Test {
  if (typeof ignore === 'function') return ignore as Test;
  if (isRegExp(ignore)) return (path) => path.search(ignore) >= 0;
  if (typeof ignore !== 'string') throw invalidArgType(name, ['string', 'RegExp', 'Function'], ignore);
  if (ignore === '') throw invalidArgValue(name, ignore, 'must be a non-empty string');
  // A pattern without a slash applies in every folder.
  return (path) => globs.matchesGlob(ignore.includes('/') ? path : basename(path), ignore, false);
}

function toIgnoreTests(ignore: unknown): Test[] {
  if (Array.isArray(ignore)) return ignore.map((item, index) => toIgnoreTest(item, `options.ignore[${index}]`));
  return ignore === undefined || ignore === null ? [] : [toIgnoreTest(ignore, 'options.ignore')];
}

const referenced = new Set<FSWatcher>();

class FSWatcher extends EventEmitter {
  #stop: Stop | undefined;
  #abortListener: Disposable | undefined;

  constructor(path: Path, options: Options) {
    super();
    const { persistent = true, throwIfNoEntry = true, signal } = options;
    const recursive = options.recursive ?? false;
    validateBoolean(recursive, 'options.recursive');
    const tests = toIgnoreTests(options.ignore);
    const decoding = toDecoding(options, 'utf8');
    const context = getContext();
    const skips = (name: Buffer) => tests.some((test) => test(name.toString()));
    const report: Listener = (entry, isEdit, isDirectory) => {
      const name = entry.length > 0 ? entry : Buffer.from(basename(pathText(path)));
      if (this.#stop === undefined || skips(name)) return;
      setContext(context);
      this.emit('change', isEdit && !isDirectory ? 'change' : 'rename', decodeBytes(name, decoding));
    };
    const fail = (error: Error) => void this.emit('error', error);
    try {
      this.#stop = recursive ? watchTree(path, { report, skips, fail }) : watchOne(path, report);
    } catch (failure) {
      const error = failure as SystemError;
      if (error.code === 'ENOENT' && !throwIfNoEntry) return;
      if (error.code === 'ENOSPC')
        error.message = `ENOSPC: System limit for number of file watchers reached, watch '${error.path}'`;
      throw Object.assign(error, { filename: error.path });
    }
    if (persistent) this.ref();
    if (signal?.aborted) nextTick(() => this.close());
    else if (signal) this.#abortListener = addAbortListener(signal as SignalLike, () => this.close());
  }

  close(): void {
    if (this.#stop === undefined) return;
    this.#stop();
    this.#stop = undefined;
    this.#abortListener?.[Symbol.dispose]();
    this.unref();
    nextTick(() => this.emit('close'));
  }

  ref(): this {
    if (this.#stop !== undefined) native.keepWatching(referenced.add(this).size > 0);
    return this;
  }

  unref(): this {
    if (referenced.delete(this)) native.keepWatching(referenced.size > 0);
    return this;
  }
}

export function watch(path: unknown, options?: unknown, listener?: unknown): FSWatcher {
  if (typeof options === 'function') listener = options;
  const watcher = new FSWatcher(toPath(path, 'filename'), toOptions(options));
  if (listener) watcher.on('change', listener as () => void);
  return watcher;
}

export async function* watchLazily(path: unknown, given: unknown = {}): AsyncGenerator<object> {
  const file = toPath(path, 'filename');
  validateObject(given, 'options');
  const options = toOptions(given);
  const { persistent = true, maxQueue = 2048, overflow = 'ignore', signal } = options;
  validateBoolean(persistent, 'options.persistent');
  validateInteger(maxQueue, 'options.maxQueue');
  validateOneOf(overflow, 'options.overflow', ['ignore', 'error']);
  checkNotAborted(signal);

  const queue: object[] = [];
  let wake: (() => void) | undefined;
  const enqueue = (item: object) => {
    queue.push(item);
    wake?.();
  };
  const watcher = new FSWatcher(file, options);
  watcher.on('error', enqueue).on('close', () => wake?.());
  watcher.on('change', (eventType: string, filename: string) => {
    if (queue.length < maxQueue) enqueue({ __proto__: null, eventType, filename });
    else if (overflow === 'error') queue.splice(0, Infinity, queueOverflow(maxQueue));
    else warnings.emitWarning('fs.watch maxQueue exceeded');
  });
  try {
    for (;;) {
      checkNotAborted(signal);
      const item = queue.shift();
      if (item instanceof Error) throw item;
      if (item === undefined) await new Promise<void>((resolve) => (wake = resolve));
      else yield item;
    }
  } finally {
    watcher.close();
  }
}
