// fs.watchFile: polling with stat.

import * as native from 'binding:fs';
import type { SystemError } from '../errors/system.ts';
import { EventEmitter } from '../events/emitter.ts';
import { nextTick } from '../loop/ticks.ts';
import { type Timeout, clearTimeout, setTimeout } from '../loop/timers.ts';
import { resolve } from '../path/posix.ts';
import { validateFunction, validateUint32 } from '../validators.ts';
import { pathText, toPath } from './arguments.ts';
import { BigIntStats, FIELD_COUNT, Stats } from './stats.ts';

/** All but the number of links, block counts and the time of the last access. */
const COMPARED_FIELDS = [0, 1, 3, 4, 7, 8, 12, 13, 14, 15, 16, 17];

class StatWatcher extends EventEmitter {
  #path: string;
  #interval: number;
  #Stats: typeof Stats | typeof BigIntStats;
  #timer: Timeout | undefined;
  #isReferenced: boolean;
  #isStopped = false;
  #lastSeen: native.Numbers = new Float64Array(2 * FIELD_COUNT);
  /** Of the last poll: 0 if it succeeded, `undefined` before the first. */
  #lastErrno: number | undefined;

  constructor(path: string, interval: number, isPersistent: boolean, asBigInt: boolean) {
    super();
    this.#path = path;
    this.#interval = interval;
    this.#isReferenced = isPersistent;
    this.#Stats = asBigInt ? BigIntStats : Stats;
    this.#poll();
  }

  #poll(): void {
    native.stat(
      (error, numbers) => this.#compare((error as SystemError | null)?.errno ?? 0, numbers),
      this.#path,
      true,
      true,
    );
  }

  #compare(errno: number, numbers: native.Numbers | undefined): void {
    if (this.#isStopped) return;
    const [previous, previousErrno] = [this.#lastSeen, this.#lastErrno];
    const current = numbers?.slice() ?? new Float64Array(2 * FIELD_COUNT);
    const differs = errno === 0 && COMPARED_FIELDS.some((field) => current[field] !== previous[field]);
    if (errno === 0) this.#lastSeen = current;
    this.#lastErrno = errno;
    this.#timer = setTimeout(() => this.#poll(), this.#interval);
    if (!this.#isReferenced) this.#timer.unref();
    const hasChanged = previousErrno === undefined ? errno !== 0 : errno !== previousErrno || differs;
    if (hasChanged) this.emit('change', new this.#Stats(current), new this.#Stats(previous));
  }

  stop(): void {
    if (this.#isStopped) return;
    this.#isStopped = true;
    clearTimeout(this.#timer);
    if (watchers.get(this.#path) === this) watchers.delete(this.#path);
    nextTick(() => this.emit('stop'));
  }

  ref(): this {
    this.#isReferenced = true;
    this.#timer?.ref();
    return this;
  }

  unref(): this {
    this.#isReferenced = false;
    this.#timer?.unref();
    return this;
  }
}

const watchers = new Map<string, StatWatcher>();

export function watchFile(file: unknown, options?: unknown, listener?: unknown): StatWatcher {
  const path = resolve(pathText(toPath(file)));
  if (typeof options !== 'object' || options === null) [options, listener] = [{}, options ?? listener];
  validateFunction(listener, 'listener');
  const { interval = 5007, persistent = true, bigint } = options as Record<string, unknown>;
  validateUint32(interval, 'interval');
  const watcher = watchers.get(path) ?? new StatWatcher(path, interval, Boolean(persistent), Boolean(bigint));
  watchers.set(path, watcher);
  return watcher.on('change', listener as () => void);
}

export function unwatchFile(file: unknown, listener?: unknown): void {
  const watcher = watchers.get(resolve(pathText(toPath(file))));
  if (typeof listener === 'function') watcher?.off('change', listener as () => void);
  else watcher?.removeAllListeners('change');
  if (watcher?.listenerCount('change') === 0) watcher.stop();
}
