import { toSeconds } from '../internal/fs/arguments.ts';
import defer * as blobs from '../internal/fs/blob.ts';
import { constants } from '../internal/fs/constants.ts';
import defer * as copying from '../internal/fs/copy.ts';
import * as files from '../internal/fs/descriptor-operations.ts';
import { Dir, opendir } from '../internal/fs/dir.ts';
import { type Done, callbackForm, syncForm } from '../internal/fs/forms.ts';
import defer * as globbing from '../internal/fs/glob.ts';
import * as irregular from '../internal/fs/irregular-forms.ts';
import { Dirent, readdir } from '../internal/fs/listing.ts';
import * as paths from '../internal/fs/path-operations.ts';
import defer * as readStreams from '../internal/fs/read-stream.ts';
import { Stats, constructStats } from '../internal/fs/stats.ts';
import * as status from '../internal/fs/status-operations.ts';
import defer * as utf8Streams from '../internal/fs/utf8-stream.ts';
import defer * as polling from '../internal/fs/watch-file.ts';
import defer * as watching from '../internal/fs/watch.ts';
import { appendFile, readFile, writeFile } from '../internal/fs/whole-file.ts';
import defer * as writeStreams from '../internal/fs/write-stream.ts';
import { defineLazyGetter } from '../internal/lazy.ts';
import { deprecate } from '../internal/util/deprecate.ts';
import defer * as promises from './fs/promises.ts';

const cp = (done: Done<void>, from: unknown, to: unknown, options?: unknown) => copying.cp(done, from, to, options);
const glob = (done: Done<unknown[]>, pattern: unknown, options?: unknown) => globbing.glob(done, pattern, options);

// Plain functions, since programs call them with `new` too.
function createReadStream(path: unknown, options?: unknown): readStreams.ReadStream {
  return new lazy.ReadStream(path, options);
}

function createWriteStream(path: unknown, options?: unknown): writeStreams.WriteStream {
  return new lazy.WriteStream(path, options);
}

const PublicStats = deprecate(constructStats, 'fs.Stats constructor is deprecated.', 'DEP0180');
Object.defineProperties(PublicStats, { name: { value: 'Stats' }, prototype: { value: Stats.prototype } });
Object.defineProperty(Stats.prototype, 'constructor', { value: PublicStats });

const fs = {
  access: callbackForm(status.access, 1),
  accessSync: syncForm(status.access),
  appendFile: callbackForm(appendFile, 2),
  appendFileSync: syncForm(appendFile),
  chmod: callbackForm(paths.chmod, 2),
  chmodSync: syncForm(paths.chmod),
  chown: callbackForm(paths.chown, 3),
  chownSync: syncForm(paths.chown),
  close: irregular.close,
  closeSync: irregular.closeSync,
  copyFile: callbackForm(paths.copyFile, 2),
  copyFileSync: syncForm(paths.copyFile),
  cp: callbackForm(cp, 2),
  cpSync: syncForm(cp),
  exists: irregular.exists,
  existsSync: irregular.existsSync,
  fchmod: callbackForm(files.fchmod, 2),
  fchmodSync: syncForm(files.fchmod),
  fchown: callbackForm(files.fchown, 3),
  fchownSync: syncForm(files.fchown),
  fdatasync: callbackForm(files.fdatasync, 1),
  fdatasyncSync: syncForm(files.fdatasync),
  fstat: callbackForm(status.fstat, 1),
  fstatSync: syncForm(status.fstat),
  fsync: callbackForm(files.fsync, 1),
  fsyncSync: syncForm(files.fsync),
  ftruncate: callbackForm(files.ftruncate, 1),
  ftruncateSync: syncForm(files.ftruncate),
  futimes: callbackForm(files.futimes, 3),
  futimesSync: syncForm(files.futimes),
  glob: callbackForm(glob, 1),
  globSync: syncForm(glob),
  // Linux has no modes on links.
  lchmod: undefined,
  lchmodSync: undefined,
  lchown: callbackForm(paths.lchown, 3),
  lchownSync: syncForm(paths.lchown),
  link: callbackForm(paths.link, 2),
  linkSync: syncForm(paths.link),
  lstat: callbackForm(status.lstat, 1),
  lstatSync: syncForm(status.lstat),
  lutimes: callbackForm(paths.lutimes, 3),
  lutimesSync: syncForm(paths.lutimes),
  mkdir: callbackForm(paths.mkdir, 1),
  mkdirSync: syncForm(paths.mkdir),
  mkdtemp: callbackForm(paths.mkdtemp, 1),
  mkdtempSync: syncForm(paths.mkdtemp),
  mkdtempDisposableSync: irregular.mkdtempDisposableSync,
  mkstemp: callbackForm(paths.mkstemp, 1),
  mkstempSync: syncForm(paths.mkstemp),
  open: callbackForm(irregular.open, 1),
  openSync: syncForm(irregular.open),
  opendir: callbackForm(opendir, 1, 'callback'),
  opendirSync: syncForm(opendir),
  read: irregular.read,
  readSync: syncForm(files.read),
  readdir: callbackForm(readdir, 1),
  readdirSync: syncForm(readdir),
  readFile: callbackForm(readFile, 1),
  readFileSync: syncForm(readFile),
  readlink: callbackForm(status.readlink, 1),
  readlinkSync: syncForm(status.readlink),
  readv: irregular.readv,
  readvSync: syncForm(files.readv),
  realpath: Object.assign(callbackForm(status.realpath, 1), { native: callbackForm(status.realpathNative, 1) }),
  realpathSync: Object.assign(syncForm(status.realpath), { native: syncForm(status.realpathNative) }),
  rename: callbackForm(paths.rename, 2),
  renameSync: syncForm(paths.rename),
  rm: callbackForm(paths.rm, 1),
  rmSync: syncForm(paths.rm),
  rmdir: callbackForm(paths.rmdir, 1),
  rmdirSync: syncForm(paths.rmdir),
  stat: callbackForm(status.stat, 1),
  statSync: syncForm(status.stat),
  statfs: callbackForm(status.statfs, 1),
  statfsSync: syncForm(status.statfs),
  symlink: callbackForm(paths.symlink, 2),
  symlinkSync: syncForm(paths.symlink),
  truncate: callbackForm(paths.truncate, 1),
  truncateSync: syncForm(paths.truncate),
  unlink: callbackForm(paths.unlink, 1),
  unlinkSync: syncForm(paths.unlink),
  utimes: callbackForm(paths.utimes, 3),
  utimesSync: syncForm(paths.utimes),
  write: irregular.write,
  writeSync: syncForm(files.write),
  writeFile: callbackForm(writeFile, 2),
  writeFileSync: syncForm(writeFile),
  writev: irregular.writev,
  writevSync: syncForm(files.writev),

  createReadStream,
  createWriteStream,
  openAsBlob: (path: unknown, options?: unknown) => Promise.resolve(blobs.openAsBlob(path, options)),
  openAsBlobSync: (path: unknown, options?: unknown) => blobs.openAsBlob(path, options),
  watch: (path: unknown, options?: unknown, listener?: unknown) => watching.watch(path, options, listener),
  watchFile: (path: unknown, options?: unknown, listener?: unknown) => polling.watchFile(path, options, listener),
  unwatchFile: (path: unknown, listener?: unknown) => polling.unwatchFile(path, listener),

  Dir,
  Dirent,
  Stats: PublicStats,
  _toUnixTimestamp: toSeconds,
};

interface Lazy {
  ReadStream: typeof readStreams.ReadStream;
  WriteStream: typeof writeStreams.WriteStream;
  constants: typeof constants;
}

const lazy = Object.defineProperty(fs, 'constants', { value: constants, enumerable: true }) as object as Lazy;
for (const name of ['ReadStream', 'FileReadStream']) defineLazyGetter(fs, name, () => readStreams.ReadStream);
for (const name of ['WriteStream', 'FileWriteStream']) defineLazyGetter(fs, name, () => writeStreams.WriteStream);
defineLazyGetter(fs, 'Utf8Stream', () => utf8Streams.Utf8Stream);
// graceful-fs and fs-extra look at this descriptor, and expect a getter.
Object.defineProperty(fs, 'promises', { get: () => promises.default, enumerable: true, configurable: true });

export default fs as typeof fs & Lazy;
