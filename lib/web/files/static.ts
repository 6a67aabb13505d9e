// web.static().

import * as native from 'binding:web';
import { validateFunction, validateOneOf } from '../../internal/validators.ts';
import { httpError } from '../errors.ts';
import { type Handler, type Next, kStatic, sessionless } from '../handler.ts';
import { type Request, headerOf } from '../request.ts';
import type { Response } from '../response.ts';
import { escapeUrl, pathOf, toAbsolutePath } from '../text.ts';
import { Caching, type CachingOptions, respondWithFile } from './respond.ts';
import { type FileVersion, type Place, findFile } from './versions.ts';

export interface LookupOptions {
  dotfiles?: 'allow' | 'deny' | 'ignore';
  extensions?: string | string[] | false;
  index?: string | string[] | false;
  precompressed?: boolean;
}

interface StaticOptions extends CachingOptions, LookupOptions {
  fallthrough?: boolean;
  redirect?: boolean;
  setHeaders?: (res: Response, path: string, stats: { size: number; mtime: Date; mtimeMs: number }) => void;
}

type Found = (error: unknown, file?: FileVersion | 'folder', name?: string) => void;

/** The rules by which a path names a file below a root. */
export class Lookup {
  readonly #dotfiles: string;
  readonly #indexes: string[];
  readonly #extensions: string[];
  readonly #usesSiblings: boolean;

  constructor({ dotfiles = 'ignore', extensions = false, index = 'index.html', precompressed = true }: LookupOptions) {
    validateOneOf(dotfiles, 'options.dotfiles', ['allow', 'deny', 'ignore']);
    this.#dotfiles = dotfiles;
    this.#indexes = index ? [index].flat() : [];
    this.#extensions = extensions ? [extensions].flat().map((extension) => extension.replace(/^\.?/, '.')) : [];
    this.#usesSiblings = precompressed;
  }

  find(req: Request, root: string, path: string, isUrl: boolean, isConfined: boolean, done: Found): void {
    const [status, relative] = native.confine(path, isUrl, this.#dotfiles === 'allow');
    if (status !== 0) return done(status === 404 && this.#dotfiles === 'deny' ? 403 : status);
    const place = {
      root,
      isConfined,
      codings: this.#usesSiblings ? (headerOf(req, 'accept-encoding') ?? '') : undefined,
    };
    if (path.endsWith('/'))
      return tryNames(
        place,
        this.#indexes.map((index) => (relative === '' ? index : `${relative}/${index}`)),
        0,
        false,
        done,
      );
    tryNames(place, [relative, ...this.#extensions.map((extension) => relative + extension)], 0, true, done);
  }
}

/** A refusal is a bare status, since most of them fall through and need no error. */
function tryNames(place: Place, names: string[], index: number, takesFolder: boolean, done: Found): void {
  if (index === names.length) return done(404);
  findFile(place, names[index], (error, found) => {
    if (error !== null) done((error as { code?: string }).code === 'EACCES' ? 403 : error);
    else if (found === 'missing' || (found === 'folder' && !takesFolder))
      tryNames(place, names, index + 1, false, done);
    else done(undefined, found, names[index]);
  });
}

export const toError = (refusal: unknown) =>
  typeof refusal === 'number'
    ? httpError(refusal, undefined, refusal === 404 ? { code: 'ENOENT' } : undefined)
    : refusal;

function redirectToFolder(req: Request, res: Response): void {
  const url = req.originalUrl ?? req.url;
  const query = url.indexOf('?');
  // A second slash, or a backslash, at the front would name another host.
  const location = escapeUrl(`/${pathOf(url).replace(/^[/\\]+/, '')}/${query < 0 ? '' : url.slice(query)}`);
  res.writeHead(301, { Location: location, 'Content-Length': 0 }).end();
}

export function serveStatic(folder: unknown, options: StaticOptions = {}): Handler {
  const root = toAbsolutePath(folder, 'root');
  const { fallthrough = true, redirect = true, setHeaders } = options;
  if (setHeaders !== undefined) validateFunction(setHeaders, 'options.setHeaders');
  const [lookup, caching] = [new Lookup(options), new Caching(options)];

  return sessionless((req: Request, res: Response, next: Next) => {
    if (req.method !== 'GET' && req.method !== 'HEAD') {
      return fallthrough ? next() : void res.writeHead(405, { Allow: 'GET, HEAD', 'Content-Length': 0 }).end();
    }
    const path = pathOf(req.url);
    // A mount turns `/assets` into `/`, but the client must be sent on to `/assets/`.
    const lacksSlash = path === '/' && !pathOf(req.originalUrl ?? '/').endsWith('/');
    const refuse = (refusal: unknown) =>
      next(fallthrough && typeof refusal === 'number' ? undefined : toError(refusal));
    lookup.find(req, root, lacksSlash ? '' : path, true, true, (refusal, file, name) => {
      if (file === undefined || (file === 'folder' && !redirect)) return refuse(refusal ?? 404);
      res[kStatic] = true;
      if (file === 'folder') return res.headersSent ? next() : redirectToFolder(req, res);
      const prepare =
        setHeaders &&
        (() =>
          setHeaders(res, `${root}/${name}`, {
            size: file.size,
            mtime: new Date(file.modified),
            mtimeMs: file.modified,
          }));
      respondWithFile(res, file, name!, caching, prepare, (error) => void (error && !res.destroyed && next(error)));
    });
  });
}
