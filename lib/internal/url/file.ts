// Between paths and `file:` URLs.

import * as native from 'binding:url';
import { URL } from '../../whatwg/url.ts';
import type { Buffer } from '../buffer/buffer.ts';
import { FastBuffer } from '../buffer/memory.ts';
import { invalidArgType, invalidArgValue } from '../errors/common.ts';
import { resolve } from '../path/posix.ts';
import defer * as win32 from '../path/win32.ts';
import defer * as current from '../process/process.ts';
import { validateString } from '../validators.ts';
import { invalidFileHost, invalidFilePath, invalidScheme } from './errors.ts';

interface Options {
  windows?: boolean;
}

/** Accepts other implementations' URLs, but not the result of `url.parse()`. */
export function isURL(value: unknown): value is URL {
  const url = value as (Partial<URL> & { auth?: unknown; path?: unknown }) | undefined;
  return Boolean(url?.href && url.protocol && url.auth === undefined && url.path === undefined);
}

/** The path, with its escapes still in it. */
function escapedPath(path: string | URL, options: Options | undefined, mayEscapeSeparators: boolean): string {
  const url = typeof path === 'string' ? new URL(path) : path;
  if (!isURL(url)) throw invalidArgType('path', ['string', 'URL'], url);
  if (url.protocol !== 'file:') throw invalidScheme('file');
  const { hostname, pathname } = url;
  const refusal = (why: string) => Object.assign(invalidFilePath(why), { input: url });
  if (!options?.windows) {
    if (hostname !== '') throw invalidFileHost(current.process.platform);
    if (!mayEscapeSeparators && /%2f/i.test(pathname)) throw refusal('must not include encoded / characters');
    return pathname;
  }
  if (!mayEscapeSeparators && /%2f|%5c/i.test(pathname)) throw refusal('must not include encoded \\ or / characters');
  const backslashed = pathname.replaceAll('/', '\\');
  if (hostname !== '') return `\\\\${native.domainToUnicode(hostname)}${backslashed}`;
  if (!/^\/[a-z](?::|%3a)/i.test(pathname)) throw refusal('must be absolute');
  return backslashed.slice(1);
}

export function fileURLToPath(path: string | URL, options?: Options): string {
  const escaped = escapedPath(path, options, false);
  return escaped.includes('%') ? decodeURIComponent(escaped) : escaped;
}

export function fileURLToPathBuffer(path: string | URL, options?: Options): Buffer {
  return new FastBuffer(native.percentDecode(escapedPath(path, options, true)));
}

/** What the URL parser would drop or take for syntax, and what Node escapes besides. */
const UNSAFE_IN_PATH = /[\0- "#%?[\\\]^|~]/g;
const DIGITS = '0123456789ABCDEF';

/** A `replace` with a callback would run in V8's runtime. */
function fileUrl(host: string, path: string): URL {
  let [href, copied] = [`file://${host}`, 0];
  for (UNSAFE_IN_PATH.lastIndex = 0; UNSAFE_IN_PATH.test(path); copied = UNSAFE_IN_PATH.lastIndex) {
    const at = UNSAFE_IN_PATH.lastIndex - 1;
    href += `${path.slice(copied, at)}%${DIGITS[path.charCodeAt(at) >> 4]}${DIGITS[path.charCodeAt(at) & 15]}`;
  }
  return new URL(href + path.slice(copied));
}

function windowsFileUrl(path: string): URL {
  if (path.startsWith('\\\\')) {
    const share = path.slice(path.startsWith('\\\\?\\UNC\\') ? 8 : 2);
    const hostEnd = share.indexOf('\\');
    if (hostEnd < 0) throw invalidArgValue('path', path, 'Missing UNC resource path');
    if (hostEnd === 0) throw invalidArgValue('path', path, 'Empty UNC servername');
    return fileUrl(share.slice(0, hostEnd).replace(/[#/?].*/s, ''), share.slice(hostEnd).replaceAll('\\', '/'));
  }
  const full = win32.resolve(path).replaceAll('\\', '/').replace(/^\/?/, '/');
  return fileUrl('', /[\\/]$/.test(path) && !full.endsWith('/') ? `${full}/` : full);
}

export function pathToFileURL(path: string, options?: Options): URL {
  validateString(path, 'path');
  if (options?.windows) return windowsFileUrl(path);
  const full = resolve(path);
  return fileUrl('', path.endsWith('/') && full !== '/' ? `${full}/` : full);
}
