// Stats, BigIntStats and StatFs, made from the numbers that the bindings give.

import { fs as system } from 'binding:constants';
import type { Numbers } from 'binding:fs';
import { notBuilt } from '../errors/common.ts';

const { S_IFMT, S_IFREG, S_IFDIR, S_IFBLK, S_IFCHR, S_IFLNK, S_IFIFO, S_IFSOCK } = system;
export const FIELD_COUNT = 18;
const TIMES = ['atime', 'mtime', 'ctime', 'birthtime'] as const;

class StatsBase<N extends number | bigint> {
  declare dev: N;
  declare mode: N;
  declare nlink: N;
  declare uid: N;
  declare gid: N;
  declare rdev: N;
  declare blksize: N;
  declare ino: N;
  declare size: N;
  declare blocks: N;
  declare atimeMs: N;
  declare mtimeMs: N;
  declare ctimeMs: N;
  declare birthtimeMs: N;
  declare atime: Date;
  declare mtime: Date;
  declare ctime: Date;
  declare birthtime: Date;

  _checkModeProperty(kind: number): boolean {
    return (Number(this.mode) & S_IFMT) === kind;
  }
  isDirectory(): boolean {
    return this._checkModeProperty(S_IFDIR);
  }
  isFile(): boolean {
    return this._checkModeProperty(S_IFREG);
  }
  isBlockDevice(): boolean {
    return this._checkModeProperty(S_IFBLK);
  }
  isCharacterDevice(): boolean {
    return this._checkModeProperty(S_IFCHR);
  }
  isSymbolicLink(): boolean {
    return this._checkModeProperty(S_IFLNK);
  }
  isFIFO(): boolean {
    return this._checkModeProperty(S_IFIFO);
  }
  isSocket(): boolean {
    return this._checkModeProperty(S_IFSOCK);
  }
}

let exactTime: (stats: Stats, index: number) => bigint;

export class Stats extends StatsBase<number> {
  // What the milliseconds cannot hold.
  #accessed: number;
  #modified: number;
  #changed: number;
  #born: number;

  constructor(it: Numbers) {
    super();
    this.dev = it[0];
    this.mode = it[1];
    this.nlink = it[2];
    this.uid = it[3];
    this.gid = it[4];
    this.rdev = it[5];
    this.blksize = it[6];
    this.ino = it[7];
    this.size = it[8];
    this.blocks = it[9];
    this.atimeMs = it[10] * 1e3 + it[11] / 1e6;
    this.mtimeMs = it[12] * 1e3 + it[13] / 1e6;
    this.ctimeMs = it[14] * 1e3 + it[15] / 1e6;
    this.birthtimeMs = it[16] * 1e3 + it[17] / 1e6;
    this.#accessed = it[11] | 0;
    this.#modified = it[13] | 0;
    this.#changed = it[15] | 0;
    this.#born = it[17] | 0;
  }

  static {
    exactTime = (stats, index) => {
      const rest = #born in stats ? [stats.#accessed, stats.#modified, stats.#changed, stats.#born][index] : 0;
      return BigInt(Math.round(stats[`${TIMES[index]}Ms`] - rest / 1e6)) * 1_000_000n + BigInt(rest);
    };
  }
}

const exact = (numbers: Numbers) => new BigUint64Array(numbers.buffer, FIELD_COUNT * 8);

export class BigIntStats extends StatsBase<bigint> {
  declare atimeNs: bigint;
  declare mtimeNs: bigint;
  declare ctimeNs: bigint;
  declare birthtimeNs: bigint;

  constructor(numbers: Numbers) {
    super();
    const it = exact(numbers);
    const timeAt = (at: number) => BigInt.asIntN(64, it[at]) * 1_000_000_000n + it[at + 1];
    const times = [timeAt(10), timeAt(12), timeAt(14), timeAt(16)];
    // By index, since V8 does not optimise the iterator of a typed array away.
    ({ 0: this.dev, 1: this.mode, 2: this.nlink, 3: this.uid, 4: this.gid } = it);
    ({ 5: this.rdev, 6: this.blksize, 7: this.ino, 8: this.size, 9: this.blocks } = it);
    const millis = times.map((time) => time / 1_000_000n);
    ({ 0: this.atimeMs, 1: this.mtimeMs, 2: this.ctimeMs, 3: this.birthtimeMs } = millis);
    ({ 0: this.atimeNs, 1: this.mtimeNs, 2: this.ctimeNs, 3: this.birthtimeNs } = times);
  }
}

export type AnyStats = Stats | BigIntStats;

/** A property of the prototype that becomes the instance's own when it is first read. */
function defineDerived(name: string, derive: (stats: AnyStats) => unknown): void {
  function set(this: object, value: unknown): void {
    Reflect.defineProperty(this, name, { value, writable: true, enumerable: true, configurable: true });
  }
  function get(this: AnyStats): unknown {
    // Tools that walk the prototype must not fix a value on it.
    if (this.mode === undefined) return undefined;
    const value = derive(this);
    set.call(this, value);
    return value;
  }
  for (const { prototype } of [Stats, BigIntStats]) {
    Object.defineProperty(prototype, name, { get, set, enumerable: !name.endsWith('Instant'), configurable: true });
  }
}

for (const [index, time] of TIMES.entries()) {
  defineDerived(time, (stats) => new Date(Math.round(Number(stats[`${time}Ms`]))));
  defineDerived(`${time}Instant`, (stats) => {
    const temporal = (globalThis as { Temporal?: { Instant: new (nanoseconds: bigint) => object } }).Temporal;
    if (temporal === undefined) throw notBuilt('Temporal');
    return new temporal.Instant(stats instanceof BigIntStats ? stats[`${time}Ns`] : exactTime(stats, index));
  });
}

// Packages copy stats with `for...in`, and expect the methods to come along.
for (const name of Object.getOwnPropertyNames(StatsBase.prototype)) {
  Object.defineProperty(StatsBase.prototype, name, { enumerable: name !== 'constructor' });
}

const VOLUME_FIELDS = ['type', 'bsize', 'frsize', 'blocks', 'bfree', 'bavail', 'files', 'ffree'];

export class StatFs {
  [field: string]: number | bigint;

  constructor(numbers: Numbers, asBigInt: boolean) {
    const values = asBigInt ? exact(numbers) : numbers;
    for (const [index, name] of VOLUME_FIELDS.entries()) this[name] = values[index];
  }
}

const STATS_FIELDS = ['dev', 'mode', 'nlink', 'uid', 'gid', 'rdev', 'blksize', 'ino', 'size', 'blocks'];

/** The public constructor, which takes each field as an argument. */
export function constructStats(this: unknown, ...fields: number[]): Stats {
  const stats = this instanceof Stats ? this : Object.create(Stats.prototype);
  for (const [index, name] of [...STATS_FIELDS, ...TIMES.map((time) => `${time}Ms`)].entries())
    stats[name] = fields[index];
  return stats;
}
