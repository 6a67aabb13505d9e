// What `req` has beyond node:http's IncomingMessage.

import * as native from 'binding:web';
import { IncomingMessage, isUnconditional } from '../internal/http/incoming.ts';
import { validateString } from '../internal/validators.ts';
import defer * as net from '../node/net.ts';
import type { Application } from './application.ts';
import { type Secrets, readCookies, toSecrets } from './cookies.ts';
import { type Next, kNext, kPutOff } from './handler.ts';
import { essenceOf, toMediaType, toTypeTest } from './media-types.ts';
import { TRUST_NONE, addressChain } from './proxy.ts';
import type { Response } from './response.ts';
import { type Settings, kSettings } from './settings.ts';
import { pathOf } from './text.ts';

export type Params = Record<string, string | string[] | undefined>;
type Offers = (string | string[])[];

const kQuery = Symbol('query');

/** One of the headers that never come as a list. */
export function headerOf(req: IncomingMessage, name: string): string | undefined {
  return req.headers[name] as string | undefined;
}

export function hasBody(req: IncomingMessage): boolean {
  return headerOf(req, 'transfer-encoding') !== undefined || headerOf(req, 'content-length') !== undefined;
}

/** Whether the client already has what `res` describes. */
export function isCurrent(req: IncomingMessage, res: Response): boolean {
  if (isUnconditional(req)) return false;
  const { method } = req;
  const status = res.statusCode;
  if ((method !== 'GET' && method !== 'HEAD') || ((status < 200 || status > 299) && status !== 304)) return false;
  const {
    'if-none-match': noneMatch,
    'if-modified-since': since,
    'cache-control': control,
  } = req.headers as Record<string, string | undefined>;
  if ((noneMatch === undefined && since === undefined) || /\bno-cache\b/.test(control ?? '')) return false;
  return native.isFresh(
    res.getHeader('etag')?.toString(),
    res.getHeader('last-modified')?.toString(),
    noneMatch,
    since,
  );
}

/** `req.secret` is where Express's middleware looks for it. */
export function secretsOf(req: Request): Secrets {
  const { secrets } = req[kSettings].digest;
  return secrets.length > 0 || !req.secret ? secrets : toSecrets(req.secret, 'req.secret');
}

function negotiate(subject: native.Subject, header: string, offers: Offers): string[] | string | false {
  const list = offers.flat();
  if (list.length === 0) return native.accepted(subject, header);
  const best = native.choose(
    subject,
    header,
    subject === 0 ? list.map((offer) => toMediaType(offer) ?? '') : list,
    false,
  );
  return best !== undefined && list[best];
}

const peerOf = (req: Request) => (req.socket as { remoteAddress?: string }).remoteAddress;

/** The first value of a header that a trusted proxy has set. */
function forwarded(req: Request, name: string): string | undefined {
  const { trust } = req[kSettings].digest;
  const value = trust === TRUST_NONE ? undefined : headerOf(req, name);
  return value && trust(peerOf(req), 0) ? value.split(',', 1)[0].trim() : undefined;
}

function chainOf(req: Request): (string | undefined)[] {
  return addressChain(peerOf(req), headerOf(req, 'x-forwarded-for'), req[kSettings].digest.trust);
}

function own<T>(req: Request, name: string, value: T): T {
  Object.defineProperty(req, name, { value, writable: true, enumerable: true, configurable: true });
  return value;
}

export class Request extends IncomingMessage {
  declare app: Application;
  declare [kSettings]: Settings;
  declare res: Response;
  declare next: Next | undefined;
  declare baseUrl: string;
  declare originalUrl: string;
  declare params: Params;
  declare route: unknown;
  declare body: unknown;
  declare secret: unknown;
  declare [kNext]: Next | undefined;
  declare [kPutOff]: ((resume: Next) => void) | undefined;
  declare [kQuery]: { text: string; value: unknown } | undefined;

  /** Routing's members are there from the start, so that the object never grows. */
  constructor(socket: ConstructorParameters<typeof IncomingMessage>[0]) {
    super(socket);
    this.res =
      this.baseUrl =
      this.originalUrl =
      this.params =
      this.route =
      this.next =
      this[kNext] =
        undefined as never;
  }

  get(name: string): string | string[] | undefined {
    validateString(name, 'name');
    const lower = name.toLowerCase();
    const { headers } = this;
    if (lower === 'referer' || lower === 'referrer') return headers.referrer || headers.referer;
    return Object.hasOwn(headers, lower) ? headers[lower] : undefined;
  }

  header(name: string): string | string[] | undefined {
    return this.get(name);
  }

  accepts(...types: Offers): string[] | string | false {
    return negotiate(0, headerOf(this, 'accept') || '*/*', types);
  }

  acceptsCharsets(...charsets: Offers): string[] | string | false {
    return negotiate(1, headerOf(this, 'accept-charset') ?? '*', charsets);
  }

  acceptsEncodings(...encodings: Offers): string[] | string | false {
    return negotiate(2, headerOf(this, 'accept-encoding') ?? '', encodings);
  }

  acceptsLanguages(...languages: Offers): string[] | string | false {
    return negotiate(3, headerOf(this, 'accept-language') ?? '*', languages);
  }

  /** `null` if there is no body. */
  is(...types: Offers): string | false | null {
    if (!hasBody(this)) return null;
    const essence = essenceOf(headerOf(this, 'content-type') ?? '');
    const patterns = types.length > 0 ? types.flat() : ['*/*'];
    const match = patterns.find((pattern) => toTypeTest(pattern)(essence));
    return match !== undefined && (/^\+|\*/.test(match) ? essence : match);
  }

  range(size: number, options?: { combine?: boolean }): object | number | undefined {
    const header = headerOf(this, 'range');
    if (header === undefined) return undefined;
    const [code, type, ranges] = native.parseRanges(
      header,
      Math.min(size, Number.MAX_SAFE_INTEGER),
      Boolean(options?.combine),
    );
    return (
      code ||
      Object.assign(
        ranges.map(([start, end]) => ({ start, end })),
        { type },
      )
    );
  }

  get path(): string {
    return pathOf(this.url);
  }

  get query(): unknown {
    const start = this.url.indexOf('?');
    const text = start < 0 ? '' : this.url.slice(start + 1);
    if (this[kQuery]?.text !== text) this[kQuery] = { text, value: this[kSettings].digest.parseQuery(text) };
    return this[kQuery].value;
  }

  get cookies(): Record<string, unknown> {
    return own(this, 'cookies', readCookies(headerOf(this, 'cookie'), secretsOf(this), false));
  }

  get signedCookies(): Record<string, unknown> {
    return own(this, 'signedCookies', readCookies(headerOf(this, 'cookie'), secretsOf(this), true));
  }

  get protocol(): string {
    return forwarded(this, 'x-forwarded-proto')?.toLowerCase() ?? (this.socket.encrypted ? 'https' : 'http');
  }

  get secure(): boolean {
    return this.protocol === 'https';
  }

  get ip(): string | undefined {
    return chainOf(this).at(-1);
  }

  get ips(): (string | undefined)[] {
    return chainOf(this).slice(1).reverse();
  }

  get host(): string | undefined {
    return forwarded(this, 'x-forwarded-host') ?? (headerOf(this, 'host') || undefined);
  }

  get hostname(): string | undefined {
    return this.host?.replace(/:\d*$/, '');
  }

  get subdomains(): string[] {
    const { hostname } = this;
    if (!hostname) return [];
    const labels = hostname.startsWith('[') || net.default.isIP(hostname) ? [hostname] : hostname.split('.').reverse();
    return labels.slice(this[kSettings].values['subdomain offset'] as number);
  }

  get fresh(): boolean {
    return isCurrent(this, this.res);
  }

  get stale(): boolean {
    return !this.fresh;
  }

  get xhr(): boolean {
    return headerOf(this, 'x-requested-with')?.toLowerCase() === 'xmlhttprequest';
  }
}

// Middleware assigns these, as it may on Connect.
for (const name of ['query', 'cookies', 'signedCookies', 'path', 'ip']) {
  Object.defineProperty(Request.prototype, name, {
    set(this: Request, value: unknown) {
      own(this, name, value);
    },
  });
}
