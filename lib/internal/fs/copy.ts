// fs.cp.

import * as native from 'binding:fs';
import { Buffer } from '../buffer/buffer.ts';
import { incompatibleOptions, invalidReturnValue } from '../errors/common.ts';
import { errnoOf } from '../errors/system.ts';
import { wrappedSystemError } from '../os/errors.ts';
import { dirname, isAbsolute, join, resolve } from '../path/posix.ts';
import { isPromise } from '../util/types.ts';
import { validateBoolean, validateFunction, validateObject } from '../validators.ts';
import { type Path, decode, pathText, toModeBits, toPath } from './arguments.ts';
import type { Done } from './forms.ts';
import { readdir } from './listing.ts';
import { copyFile, mkdir } from './path-operations.ts';
import type { AnyStats } from './stats.ts';
import { lstat, readlink, stat } from './status-operations.ts';
import { type Steps, drive, settle, step } from './steps.ts';

const SWITCHES = {
  dereference: false,
  errorOnExist: false,
  force: true,
  preserveTimestamps: false,
  recursive: false,
  verbatimSymlinks: false,
};

type Settings = typeof SWITCHES & {
  mode: number;
  filter: ((from: string, to: string) => unknown) | undefined;
  isSync: boolean;
};

const REFUSALS = {
  ERR_FS_CP_DIR_TO_NON_DIR: ['EISDIR', 'Cannot overwrite non-directory with directory'],
  ERR_FS_CP_NON_DIR_TO_DIR: ['ENOTDIR', 'Cannot overwrite directory with non-directory'],
  ERR_FS_CP_EEXIST: ['EEXIST', 'Target already exists'],
  ERR_FS_CP_EINVAL: ['EINVAL', 'Invalid src or dest'],
  ERR_FS_CP_FIFO_PIPE: ['EINVAL', 'Cannot copy a FIFO pipe'],
  ERR_FS_CP_SOCKET: ['EINVAL', 'Cannot copy a socket file'],
  ERR_FS_CP_SYMLINK_TO_SUBDIRECTORY: ['EINVAL', 'Cannot overwrite symlink in subdirectory of self'],
  ERR_FS_EISDIR: ['EISDIR', 'Path is a directory'],
} as const;

function refusal(kind: keyof typeof REFUSALS, message: string, place: Path): Error {
  const [code, summary] = REFUSALS[kind];
  const path = pathText(place);
  return wrappedSystemError(kind, summary, { message, path, syscall: 'cp', errno: -errnoOf[code], code });
}

function toSettings(options: unknown = {}, isSync: boolean): Settings {
  validateObject(options, 'options');
  const settings = { ...SWITCHES, mode: 0, filter: undefined, ...options, isSync };
  for (const name of Object.keys(SWITCHES)) validateBoolean(settings[name as keyof Settings], `options.${name}`);
  settings.mode = toModeBits(settings.mode);
  if (settings.dereference && settings.verbatimSymlinks) throw incompatibleOptions('dereference', 'verbatimSymlinks');
  if (settings.filter !== undefined) validateFunction(settings.filter, 'options.filter');
  return settings;
}

const EXACT = { bigint: true };
const EXACT_IF_THERE = { bigint: true, throwIfNoEntry: false };

const isSameFile = (one: AnyStats, other?: AnyStats) => one.ino === other?.ino && one.dev === other.dev;

/** A name need not be UTF-8. One that is not stays bytes, which pass through `change` as Latin-1. */
function overBytes(change: (...paths: string[]) => string, ...paths: Path[]): Path {
  if (paths.every((path) => typeof path === 'string')) return change(...paths);
  return Buffer.from(change(...paths.map((path) => Buffer.from(path).latin1Slice())), 'latin1');
}

const mayBeDamaged = (text: unknown) => (text as string).includes('\ufffd');
const absolute = (...paths: Path[]) => overBytes(resolve, isAbsolute(pathText(paths[0])) ? '/' : resolve(), ...paths);
const parentOf = (path: Path) => overBytes(dirname, path);
const asFolder = (path: Path) => join(pathText(absolute(path)), '/');
const contains = (folder: Path, path: Path) => asFolder(path).startsWith(asFolder(folder));

function* isWanted(from: Path, to: Path, { filter, isSync }: Settings): Steps<unknown> {
  const verdict = filter === undefined || filter(pathText(from), pathText(to));
  if (!isPromise(verdict)) return verdict;
  if (isSync) throw invalidReturnValue('boolean', 'filter', verdict);
  return yield* step(settle, verdict);
}

/** Refuses a `to` that is inside `from`, also by way of a link. */
function* checkOutside(from: Path, to: Path, source: AnyStats): Steps<void> {
  for (let folder = absolute(to); source.isDirectory() && folder.length > 1;) {
    folder = parentOf(folder);
    if (isSameFile(source, yield* step(stat, folder, EXACT_IF_THERE))) {
      throw refusal('ERR_FS_CP_EINVAL', `cannot copy ${from} to a subdirectory of self ${to}`, to);
    }
  }
}

/** What is known of the folder that `to` goes into. */
type Parent = 'unchecked' | 'existing' | 'new';

function* copyEntry(from: Path, to: Path, settings: Settings, parent: Parent): Steps<void> {
  if (!(yield* isWanted(from, to, settings))) return;
  const inspect = settings.dereference ? stat : lstat;
  const source = yield* step(inspect, from, EXACT);
  const target: AnyStats | undefined = parent === 'new' ? undefined : yield* step(inspect, to, EXACT_IF_THERE);
  if (isSameFile(source, target)) throw refusal('ERR_FS_CP_EINVAL', 'src and dest cannot be the same', to);
  if (target !== undefined && source.isDirectory() !== target.isDirectory()) {
    throw source.isDirectory()
      ? refusal('ERR_FS_CP_DIR_TO_NON_DIR', `cannot overwrite non-directory ${to} with directory ${from}`, to)
      : refusal('ERR_FS_CP_NON_DIR_TO_DIR', `cannot overwrite directory ${to} with non-directory ${from}`, to);
  }
  if (parent === 'unchecked') yield* checkOutside(from, to, source);
  if (source.isSocket()) throw refusal('ERR_FS_CP_SOCKET', `cannot copy a socket file: ${to}`, to);
  if (source.isFIFO()) throw refusal('ERR_FS_CP_FIFO_PIPE', `cannot copy a FIFO pipe: ${to}`, to);
  if (source.isDirectory() && !settings.recursive)
    throw refusal('ERR_FS_EISDIR', `${from} is a directory (not copied)`, from);
  if (parent === 'unchecked') yield* step(mkdir, parentOf(to), { recursive: true });
  if (source.isSymbolicLink()) return yield* copyLink(from, to, target, settings);

  // As in Node, cpSync merges into an existing folder whatever `errorOnExist` says.
  const isInTheWay = target !== undefined && !settings.force && !(source.isDirectory() && settings.isSync);
  if (isInTheWay && settings.errorOnExist) throw refusal('ERR_FS_CP_EEXIST', `${to} already exists`, to);
  if (source.isDirectory()) {
    if (target === undefined) yield* copyToNewFolder(from, to, Number(source.mode), settings);
    else yield* copyEach(yield* namesIn(from), from, to, settings, 'existing');
  } else if (!isInTheWay) {
    if (target !== undefined) yield* step(native.unlink, to);
    yield* step(copyFile, from, to, settings.mode);
    if (!settings.preserveTimestamps) return;
    // Reading has just changed the time of access.
    const { atimeMs, mtimeMs } = yield* step(stat, from);
    yield* step(native.utimes, to, Number(atimeMs) / 1000, Number(mtimeMs) / 1000, true);
  }
}

function* copyToNewFolder(from: Path, to: Path, mode: number, settings: Settings): Steps<void> {
  let names: Path[];
  if (settings.filter === undefined && !settings.preserveTimestamps && settings.mode === 0) {
    // Files that nothing can be in the way of, and that need no further step, go in one job.
    names = (yield* step(native.copyFolder, from, to, mode)).map((name) => decode(name, 'buffer'));
    if (names.length === 0) return;
  } else {
    yield* step(native.mkdir, to, mode | 0o700, false);
    names = yield* namesIn(from);
  }
  yield* copyEach(names, from, to, settings, 'new');
  yield* step(native.chmod, to, mode);
}

function* copyEach(names: Path[], from: Path, to: Path, settings: Settings, parent: Parent): Steps<void> {
  for (const name of names) yield* copyEntry(overBytes(join, from, name), overBytes(join, to, name), settings, parent);
}

function* namesIn(folder: Path): Steps<Path[]> {
  const names = yield* step(readdir, folder);
  return (names.some(mayBeDamaged) ? yield* step(readdir, folder, 'buffer') : names) as Path[];
}

function* aimOf(link: Path): Steps<Path> {
  const text = yield* step(readlink, link);
  return (mayBeDamaged(text) ? yield* step(readlink, link, 'buffer') : text) as Path;
}

function* copyLink(from: Path, to: Path, existing: AnyStats | undefined, settings: Settings): Steps<void> {
  const written = yield* aimOf(from);
  const aim = settings.verbatimSymlinks || isAbsolute(pathText(written)) ? written : absolute(parentOf(from), written);
  if (existing?.isSymbolicLink()) {
    const oldAim = absolute(parentOf(to), yield* aimOf(to));
    const leadsToFolder = (yield* step(stat, from, EXACT_IF_THERE))?.isDirectory();
    if (leadsToFolder && contains(aim, oldAim)) {
      throw refusal('ERR_FS_CP_EINVAL', `cannot copy ${aim} to a subdirectory of self ${oldAim}`, to);
    }
    if (leadsToFolder && contains(oldAim, aim)) {
      throw refusal('ERR_FS_CP_SYMLINK_TO_SUBDIRECTORY', `cannot overwrite ${oldAim} with ${aim}`, to);
    }
    yield* step(native.unlink, to);
  }
  yield* step(native.symlink, aim, to);
}

export function cp(done: Done<void>, from: unknown, to: unknown, options?: unknown): void {
  const settings = toSettings(options, done === undefined);
  drive(
    done,
    copyEntry(overBytes(String, toPath(from, 'src')), overBytes(String, toPath(to, 'dest')), settings, 'unchecked'),
  );
}
