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

/** A URL as the options of `http.request`. */
export function partsOf(url: URL, options = {} as UrlOptions): UrlOptions {
  const { protocol, hostname: host, hash, search, pathname, href, port, username, password } = url;
  options.protocol = protocol;
  options.hostname = host?.[0] === '[' ? host.slice(1, -1) : host;
  options.hash = hash;
  options.search = search;
  options.pathname = pathname;
  options.path = (pathname || '') + (search || '');
  options.href = href;
  if (port !== '') options.port = Number(port);
  if (username || password) options.auth = `${decodeURIComponent(username)}:${decodeURIComponent(password)}`;
  return options;
}

/** With any properties that the user added to the URL. */
export function optionsOf(url: URL): UrlOptions {
  return Reflect.ownKeys(url).length > 0 ? { ...url, ...partsOf(url) } : partsOf(url);
}

/** An object with no prototype at all would be a dictionary to V8. */
const NOTHING_TO_INHERIT: object = Object.create(null);

export function urlToHttpOptions(url: URL): UrlOptions {
  if (Object(url) !== url) throw invalidArgType('url', 'object', url);
  return partsOf(url, Object.assign(Object.create(NOTHING_TO_INHERIT), url));
}
