// res.sendFile() and res.download().

import * as native from 'binding:web';
import { invalidArgValue } from '../../internal/errors/common.ts';
import { nextTick } from '../../internal/loop/ticks.ts';
import { basename, dirname, isAbsolute } from '../../internal/path/posix.ts';
import { validateString } from '../../internal/validators.ts';
import { httpError } from '../errors.ts';
import { type Next, kClaimed } from '../handler.ts';
import type { Response } from '../response.ts';
import { toAbsolutePath } from '../text.ts';
import { Caching, type CachingOptions, respondWithFile } from './respond.ts';
import { Lookup, type LookupOptions, toError } from './static.ts';

export interface SendFileOptions extends CachingOptions, LookupOptions {
  root?: string;
  headers?: Record<string, string | string[]>;
}

/** The root, and the path below it. */
function locate(path: unknown, root: unknown): [string, string] {
  if (typeof path === 'object') path = toAbsolutePath(path, 'path');
  validateString(path, 'path');
  if (root !== undefined) return [toAbsolutePath(root, 'options.root'), path];
  if (!isAbsolute(path)) throw invalidArgValue('path', path, 'must be absolute, unless options.root is given');
  // A `..` suggests that a client's text was joined to a folder. It is left in, to be refused.
  if (/\/\.\.(?:\/|$)|\0/.test(path)) return ['/', '..'];
  return path.endsWith('/') ? [path, '/'] : [dirname(path), basename(path)];
}

export function sendFile(res: Response, path: unknown, options: SendFileOptions, done: Next | undefined): void {
  const { req } = res;
  const next = req.next!;
  const [root, relative] = locate(path, options.root);
  const caching = new Caching(options);
  const lookup = new Lookup({ ...options, precompressed: options.precompressed ?? false });
  const finish: Next = (error) => {
    if (done === undefined) return void (error && !res.destroyed && next(error));
    // The callback may delete the file, so it waits until all has gone.
    if (error || res.closed) nextTick(done, error);
    else res.once('close', () => done());
  };
  const prepare = () => Object.entries(options.headers ?? {}).forEach(([name, value]) => res.setHeader(name, value));
  res[kClaimed] = true;
  lookup.find(req, root, relative, false, options.root !== undefined, (refusal, file, name) => {
    if (file === 'folder' && done === undefined) next();
    else if (file === 'folder') finish(httpError(404, undefined, { code: 'EISDIR' }));
    else if (file === undefined) finish(toError(refusal));
    else respondWithFile(res, file, name!, caching, prepare, finish);
  });
}

export function download(
  res: Response,
  path: unknown,
  name: string | undefined,
  options: SendFileOptions,
  done: Next | undefined,
): void {
  const isRelative = typeof path === 'string' && !isAbsolute(path) && options.root === undefined;
  const file = isRelative ? `${toAbsolutePath('.', 'path')}/${path}` : path;
  const disposition = native.attachment(basename(name || locate(file, options.root)[1]));
  sendFile(res, file, { ...options, headers: { ...options.headers, 'Content-Disposition': disposition } }, done);
}
