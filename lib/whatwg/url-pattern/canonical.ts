// The canonical text of each component of a URL, and the filling in of those that a base URL gives.

import { URL } from '../url.ts';
import { compile, type Component, escapePattern, type Syntax } from './component.ts';
import { invalidPattern } from './tokens.ts';

export const COMPONENTS = [
  'protocol',
  'username',
  'password',
  'hostname',
  'port',
  'pathname',
  'search',
  'hash',
] as const;

export type ComponentName = (typeof COMPONENTS)[number];
export type Init = Partial<Record<ComponentName | 'baseURL', string>>;

export const DEFAULT_PORTS = new Map(
  Object.entries({ http: '80', https: '443', ws: '80', wss: '443', ftp: '21', file: '' }),
);
export const PLAIN: Syntax = { delimiter: '', lead: '', ignoreCase: false };

/** The value that a URL has after its setter was given `text`. */
function afterSetting(name: ComponentName, text: string, href = 'https://dummy.invalid/'): string {
  return Object.assign(new URL(href), { [name]: text })[name];
}

function checked(text: string, isValid: boolean): string {
  if (!isValid) throw invalidPattern();
  return text;
}

export const canonical = {
  protocol: (text: string) => new URL(`${text}://dummy.invalid/`).protocol.slice(0, -1),
  username: (text: string) => afterSetting('username', text),
  password: (text: string) => afterSetting('password', text),
  hostname(text: string): string {
    // A setter that refuses keeps the old host, so two old ones tell a refusal from a match.
    const [one, other] = ['https://a/', 'https://b/'].map((href) => afterSetting('hostname', text, href));
    return checked(one, one === other);
  },
  ipv6: (text: string) => checked(text.toLowerCase(), /^[[\]:0-9a-f]*$/i.test(text)),
  port(text: string): string {
    const port = afterSetting('port', text, 'dummy://dummy.invalid/');
    return checked(port, port !== '');
  },
  // The parser would add a slash, and could take what follows for a dot segment.
  pathname: (text: string) =>
    text[0] === '/' ? afterSetting('pathname', text) : afterSetting('pathname', `/-${text}`).slice(2),
  opaquePath: (text: string) => new URL(`dummy:-${text}-`).pathname.replace(/^-|-$/g, ''),
  search: (text: string) => afterSetting('search', `?${text}`, 'dummy://dummy.invalid/').slice(1),
  hash: (text: string) => afterSetting('hash', `#${text}`).slice(1),
};

export const compileProtocol = (text: string) => compile(text, PLAIN, canonical.protocol);
export const matchesSpecialScheme = (protocol: Component) =>
  [...DEFAULT_PORTS.keys()].some((scheme) => protocol.matcher.test(scheme));

export function componentsOf(url: URL): Record<ComponentName, string> {
  const { protocol, username, password, hostname, port, pathname, search, hash } = url;
  return {
    protocol: protocol.slice(0, -1),
    username,
    password,
    hostname,
    port,
    pathname,
    search: search.slice(1),
    hash: hash.slice(1),
  };
}

/** A base gives a component only if nothing as specific, or more so, is given. */
function inherited(init: Init, base: URL, isPattern: boolean): Init {
  const own = componentsOf(base);
  const result: Init = {};
  const inherit = (names: readonly ComponentName[]) => {
    for (const name of names) {
      if (init[name] !== undefined) return;
      result[name] = isPattern ? escapePattern(own[name]) : own[name];
    }
  };
  inherit(['protocol', 'hostname', 'port', 'pathname', 'search', 'hash']);
  if (!isPattern) inherit(['protocol', 'hostname', 'port', 'username', 'password']);
  return result;
}

function canonicalFor(name: ComponentName, text: string, protocol = ''): string {
  if (text === '') return text;
  if (name === 'pathname' && protocol !== '' && !DEFAULT_PORTS.has(protocol)) return canonical.opaquePath(text);
  const value = canonical[name](text);
  return name === 'port' && value === DEFAULT_PORTS.get(protocol) ? '' : value;
}

const DECORATIONS: Partial<Record<ComponentName, RegExp>> = { protocol: /:$/, search: /^\?/, hash: /^#/ };

/** The standard's "process a URLPatternInit". */
export function resolveInit(init: Init, isPattern: boolean): Init {
  const base = init.baseURL === undefined ? undefined : new URL(init.baseURL);
  const result = base ? inherited(init, base, isPattern) : {};
  for (const name of COMPONENTS) {
    let text = init[name]?.replace(DECORATIONS[name] ?? /^/, '');
    if (text === undefined) continue;
    if (name === 'pathname' && base?.pathname[0] === '/' && !(isPattern ? /^[\\{]?\// : /^\//).test(text)) {
      const folder = base.pathname.slice(0, base.pathname.lastIndexOf('/') + 1);
      text = (isPattern ? escapePattern(folder) : folder) + text;
    }
    result[name] = isPattern ? text : canonicalFor(name, text, result.protocol);
  }
  return result;
}
