import { methodNotImplemented } from '../../internal/errors/common.ts';
import { pathText, toPath } from '../../internal/fs/arguments.ts';
import { constants } from '../../internal/fs/constants.ts';
import defer * as copying from '../../internal/fs/copy.ts';
import { opendir } from '../../internal/fs/dir.ts';
import { FileHandle, open, use } from '../../internal/fs/file-handle.ts';
import { type Operation, promiseForm, promised } from '../../internal/fs/forms.ts';
import defer * as globbing from '../../internal/fs/glob.ts';
import { readdir } from '../../internal/fs/listing.ts';
import * as paths from '../../internal/fs/path-operations.ts';
import * as status from '../../internal/fs/status-operations.ts';
import defer * as watching from '../../internal/fs/watch.ts';
import { fromAnySource, readFile } from '../../internal/fs/whole-file.ts';

/** These take a FileHandle where the other forms take a descriptor. */
function pathOrHandleForm<Values extends unknown[], T>(operation: Operation<[unknown, ...Values], T>) {
  const { name } = operation;
  const form = (file: unknown, ...values: Values): Promise<T> => {
    if (file instanceof FileHandle) return use(file, name, operation, ...values);
    return typeof file === 'number' ? Promise.try(() => toPath(file) as T) : promised(operation, file, ...values);
  };
  return Object.defineProperty(form, 'name', { value: name });
}

export default {
  access: promiseForm(status.access),
  appendFile: pathOrHandleForm(fromAnySource.appendFile),
  chmod: promiseForm(paths.chmod),
  chown: promiseForm(paths.chown),
  copyFile: promiseForm(paths.copyFile),
  cp: (from: unknown, to: unknown, options?: unknown) => promised(copying.cp, from, to, options),
  glob: (pattern: unknown, options?: unknown) => globbing.globLazily(pattern, options),
  lchmod: () => Promise.reject(methodNotImplemented('lchmod()')),
  lchown: promiseForm(paths.lchown),
  link: promiseForm(paths.link),
  lstat: promiseForm(status.lstat),
  lutimes: promiseForm(paths.lutimes),
  mkdir: promiseForm(paths.mkdir),
  mkdtemp: promiseForm(paths.mkdtemp),
  async mkdtempDisposable(prefix: unknown, options?: unknown) {
    const { path, discard } = await promised(paths.mkdtempDisposable, prefix, options);
    const remove = () => promised(discard);
    return { __proto__: null, path, remove, [Symbol.asyncDispose]: remove };
  },
  async mkstemp(prefix: unknown, options?: unknown) {
    const { path, fd } = await promised(paths.mkstemp, prefix, options);
    return { __proto__: null, path, handle: new FileHandle(fd, pathText(path)) };
  },
  open: promiseForm(open),
  opendir: promiseForm(opendir),
  readdir: promiseForm(readdir),
  readFile: pathOrHandleForm(readFile),
  readlink: promiseForm(status.readlink),
  realpath: (path: unknown, options?: unknown) => promised(status.realpathNative, path, options),
  rename: promiseForm(paths.rename),
  rm: promiseForm(paths.rm),
  rmdir: promiseForm(paths.rmdir),
  stat: promiseForm(status.stat),
  statfs: promiseForm(status.statfs),
  symlink: promiseForm(paths.symlink),
  truncate: promiseForm(paths.truncate),
  unlink: promiseForm(paths.unlink),
  utimes: promiseForm(paths.utimes),
  watch: (path: unknown, options?: unknown) => watching.watchLazily(path, options),
  writeFile: pathOrHandleForm(fromAnySource.writeFile),
  constants,
};
