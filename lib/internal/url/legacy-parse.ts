// `url.parse` and `url.format`, which are older and laxer than the URL Standard.

import * as native from 'binding:url';
import { invalidArgValue } from '../errors/common.ts';
import { invalidUrl } from './errors.ts';
import { type Query, querystring } from './querystring.ts';

export interface UrlParts {
  protocol: string | null;
  slashes: boolean | null;
  auth: string | null;
  host: string | null;
  port: string | null;
  hostname: string | null;
  hash: string | null;
  search: string | null;
  query: string | Query | null;
  pathname: string | null;
  path: string | null;
  href: string | null;
}

/** Whether `//` always follows this protocol. */
export const isSlashed = (protocol: string | null) => /^(?:https?|ftp|gopher|file|wss?):?$/.test(protocol ?? '');

const isBlank = (code: number) => code <= 32 || code === 0xa0 || code === 0xfeff;
const PLAIN_PATH = /^\/\/?(?!\/)[^\s#]*$/;
const UNSAFE = /[\t\n\r "'<>\\^`{|}]/g;
const NEVER_IN_HOST = /[ "%';<>\\^`{|}]/;
const LONGEST_HOSTNAME = 255;

const escapeUnsafe = (character: string) => (character === "'" ? '%27' : encodeURIComponent(character));

function trimmed(url: string): string {
  let [start, end] = [0, url.length];
  while (start < end && isBlank(url.charCodeAt(start))) start++;
  while (end > start && isBlank(url.charCodeAt(end - 1))) end--;
  return url.slice(start, end);
}

function indexOrEnd(text: string, pattern: RegExp): number {
  const at = text.search(pattern);
  return at < 0 ? text.length : at;
}

/** Moves a port from `host` to `port`, and sets `hostname`. */
export function splitHost(parts: UrlParts): void {
  const [suffix = '', port] = /:(\d*)$/.exec(parts.host!) ?? [];
  if (port) parts.port = port;
  const hostname = parts.host!.slice(0, parts.host!.length - suffix.length);
  if (hostname) parts.hostname = hostname;
}

/** Reads `user:password@host:port` from the start of `text`, and returns what follows. */
function readAuthority(parts: UrlParts, text: string, url: string): string {
  const end = indexOrEnd(text, /[#/?]/);
  const authority = text.slice(0, end).replace(/[\t\n\r]/g, '');
  const at = authority.lastIndexOf('@');
  if (at >= 0) parts.auth = decodeURIComponent(authority.slice(0, at));
  const hostEnd = at + 1 + indexOrEnd(authority.slice(at + 1), NEVER_IN_HOST);
  const rest = authority.slice(hostEnd) + text.slice(end);
  parts.host = authority.slice(at + 1, hostEnd);
  splitHost(parts);

  let name = parts.hostname ?? '';
  const isIpv6 = name[0] === '[' && name.endsWith(']');
  if (!isIpv6 && name.includes(':')) throw invalidArgValue('url', url, 'Invalid port in url');
  name = name.length > LONGEST_HOSTNAME ? '' : name.toLowerCase();
  if (/[^a-z0-9._-]|xn--/.test(name)) {
    // IDNA can turn a character into a delimiter, which would make this another host to the next parser.
    const ascii = isIpv6 ? name.slice(1, -1).replace(/[:[\]]/g, '') || '0' : (name = native.domainToAscii(name));
    if (ascii === '' || /[\0\t\n\r #%/:<>?@[\\\]^|]/.test(ascii)) throw invalidUrl(url);
  }
  parts.host = parts.port ? `${name}:${parts.port}` : name;
  parts.hostname = isIpv6 ? name.slice(1, -1) : name;
  return isIpv6 && rest[0] !== '/' ? `/${rest}` : rest;
}

function readPath(parts: UrlParts, text: string, parsesQuery: boolean): void {
  const mark = text.indexOf('?');
  const pathname = mark < 0 ? text : text.slice(0, mark);
  if (pathname !== '') parts.pathname = pathname;
  if (mark >= 0) parts.search = text.slice(mark);
  if (mark >= 0 || parsesQuery) {
    const query = mark < 0 ? '' : text.slice(mark + 1);
    parts.query = parsesQuery ? querystring.parse(query) : query;
  }
}

export function joinPath(parts: UrlParts): void {
  const { pathname, search } = parts;
  parts.path = pathname === null && search === null ? null : (pathname ?? '') + (search ?? '');
}

/** Fills in all but `href`, unless the URL is a plain path. */
export function parseInto(parts: UrlParts, url: string, parsesQuery: boolean, slashesMeanHost: boolean): void {
  let rest = trimmed(url);
  const queryStart = indexOrEnd(rest, /[?#]/);
  const head = rest.slice(0, queryStart);
  if (head.includes('\\')) rest = head.replaceAll('\\', '/') + rest.slice(queryStart);
  if (!slashesMeanHost && !head.includes('@') && PLAIN_PATH.test(rest)) {
    parts.path = parts.href = rest;
    return readPath(parts, rest, parsesQuery);
  }

  const written = /^[a-z0-9.+-]+:/i.exec(rest)?.[0] ?? '';
  if (written) parts.protocol = written.toLowerCase();
  rest = rest.slice(written.length);
  if (parts.protocol !== 'javascript:') {
    const hasSlashes = rest.startsWith('//') && Boolean(slashesMeanHost || written || /^\/\/[^@/]+@[^@/]/.test(rest));
    if (hasSlashes) parts.slashes = true;
    if (hasSlashes || (written && !isSlashed(written)))
      rest = readAuthority(parts, rest.slice(hasSlashes ? 2 : 0), url);
    if (rest.search(UNSAFE) >= 0) rest = rest.replace(UNSAFE, escapeUnsafe);
  }
  const hashStart = indexOrEnd(rest, /#/);
  if (hashStart < rest.length) parts.hash = rest.slice(hashStart);
  readPath(parts, rest.slice(0, hashStart), parsesQuery);
  if (isSlashed(parts.protocol) && parts.hostname) parts.pathname ||= '/';
  joinPath(parts);
}

const led = (mark: string, text: string) => (text === '' || text[0] === mark ? text : mark + text);

export function formatParts(parts: UrlParts): string {
  const { auth, hostname, port, query } = parts;
  let protocol = parts.protocol || '';
  if (protocol !== '' && !protocol.endsWith(':')) protocol += ':';

  let host = parts.host || '';
  if (host === '' && hostname) {
    const needsBrackets = hostname.includes(':') && !(hostname[0] === '[' && hostname.endsWith(']'));
    host = (needsBrackets ? `[${hostname}]` : hostname) + (port ? `:${port}` : '');
  }
  if (host !== '' && auth) host = `${querystring.escape(auth).replaceAll('%3A', ':')}@${host}`;

  let pathname = parts.pathname || '';
  if (/[#?]/.test(pathname)) pathname = pathname.replace(/[#?]/g, escapeUnsafe);
  if (parts.slashes || (host !== '' && isSlashed(protocol))) [host, pathname] = [`//${host}`, led('/', pathname)];
  else if (protocol === 'file:') host = '//';

  const fields = parts.search || typeof query !== 'object' ? '' : querystring.stringify(query);
  let search = parts.search || (fields && `?${fields}`);
  if (search.includes('#')) search = search.replaceAll('#', '%23');
  return protocol + host + pathname + led('?', search) + led('#', parts.hash || '');
}
