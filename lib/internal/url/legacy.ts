// The Url class, and the functions of node:url that use it.

import * as native from 'binding:url';
import { URL } from '../../whatwg/url.ts';
import defer * as callers from '../buffer/deprecation.ts';
import { callable } from '../callable.ts';
import { invalidArgType } from '../errors/common.ts';
import { warnDeprecated } from '../util/deprecate.ts';
import { validateObject, validateString } from '../validators.ts';
import { formatParts, parseInto, splitHost, type UrlParts } from './legacy-parse.ts';
import defer * as resolution from './legacy-resolve.ts';

interface UrlMembers extends UrlParts {}

class UrlMembers {
  parse(url: string, parseQueryString = false, slashesDenoteHost = false): this {
    validateString(url, 'url');
    this.href = null;
    parseInto(this, url, parseQueryString, slashesDenoteHost);
    this.href ??= this.format();
    return this;
  }

  format(): string {
    return formatParts(this);
  }

  resolve(relative: string | Url): string {
    return this.resolveObject(toUrl(relative, false, true)).format();
  }

  resolveObject(relative: string | Url): Url {
    const result = Object.assign(new Url(), this);
    resolution.resolveInto(result, typeof relative === 'string' ? toUrl(relative, false, true) : relative);
    result.href = result.format();
    return result;
  }

  parseHost(): void {
    splitHost(this);
  }
}

export type Url = UrlMembers;
export const Url = callable(UrlMembers, function Url(this: Url) {
  this.protocol = null;
  this.slashes = null;
  this.auth = null;
  this.host = null;
  this.port = null;
  this.hostname = null;
  this.hash = null;
  this.search = null;
  this.query = null;
  this.pathname = null;
  this.path = null;
  this.href = null;
});

function toUrl(url: string | Url, parsesQuery?: boolean, slashesMeanHost?: boolean): Url {
  return url instanceof Url ? url : new Url().parse(url as string, parsesQuery, slashesMeanHost);
}

/** A look at the stack is slow, so only the first few calls are checked for being the user's own. */
let looksLeft = 8;

export function parse(url: string | Url, parseQueryString?: boolean, slashesDenoteHost?: boolean): Url {
  if (looksLeft > 0 && looksLeft-- && !callers.isCalledFromPackage()) {
    looksLeft = 0;
    const message =
      '`url.parse()` behavior is not standardized and prone to errors that have security implications. ' +
      'Use the WHATWG URL API instead. CVEs are not issued for `url.parse()` vulnerabilities.';
    warnDeprecated(message, 'DEP0169');
  }
  return toUrl(url, parseQueryString, slashesDenoteHost);
}

export function resolve(source: string | Url, relative: string | Url): string {
  return parse(source, false, true).resolve(relative);
}

export function resolveObject(source: string | Url, relative: string | Url): string | Url {
  return source ? parse(source, false, true).resolveObject(relative) : relative;
}

interface FormatOptions {
  auth?: boolean;
  fragment?: boolean;
  search?: boolean;
  unicode?: boolean;
}

function formatStandard(original: URL, options: FormatOptions): string {
  validateObject(options, 'options');
  const url = new URL(original.href);
  if (!(options.fragment ?? true)) url.hash = '';
  if (!(options.search ?? true)) url.search = '';
  if (!(options.auth ?? true)) url.username = url.password = '';
  const { href, hostname } = url;
  if (!options.unicode || hostname === '') return href;
  const at = url.username || url.password ? href.indexOf('@') + 1 : url.protocol.length + 2;
  return href.slice(0, at) + native.domainToUnicode(hostname) + href.slice(at + hostname.length);
}

export function format(urlObject: unknown, options?: FormatOptions): string {
  if (typeof urlObject === 'string') return parse(urlObject).format();
  if (typeof urlObject !== 'object' || urlObject === null)
    throw invalidArgType('urlObject', ['Object', 'string'], urlObject);
  return urlObject instanceof URL ? formatStandard(urlObject, options || {}) : formatParts(urlObject as UrlParts);
}
