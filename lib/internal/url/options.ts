import type { URL } from '../../whatwg/url.ts';
import { invalidArgType } from '../errors/common.ts';

export interface UrlOptions {
  protocol: string;
  hostname: string;
  hash: string;
  search: string;
  pathname: string;
  path: string;
  href: string;
  port?: number;
  auth?: string;
}

/** A URL as the options of `http.request`, with any properties that the user added to it. */
export function urlToHttpOptions(url: URL): UrlOptions {
  if (Object(url) !== url) throw invalidArgType('url', 'object', url);
  const { protocol, hash, search, pathname, href, port, username, password } = url;
  const hostname = url.hostname?.[0] === '[' ? url.hostname.slice(1, -1) : url.hostname;
  const path = (pathname || '') + (search || '');
  const options: UrlOptions = Object.assign(Object.create(null), url, {
    protocol,
    hostname,
    hash,
    search,
    pathname,
    path,
    href,
  });
  if (port !== '') options.port = Number(port);
  if (username || password) options.auth = [username, password].map(decodeURIComponent).join(':');
  return options;
}
