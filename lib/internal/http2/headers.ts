// Header blocks: from users' objects and arrays to the list that Rust takes, and from its text to objects.

import { invalidArgValue } from '../errors/common.ts';
import { checkedName, fieldName, fieldNameAt } from '../http/fields.ts';
import { validateArray } from '../validators.ts';
import { checkOptional } from './arguments.ts';
import { connectionField, invalidPseudo, repeatedField } from './errors.ts';

export const sensitiveHeaders = Symbol('sensitiveHeaders');

export type Headers = Record<string, unknown> & { [sensitiveHeaders]?: string[] };
export type RawHeaders = unknown[] & { [sensitiveHeaders]?: string[] };
export type GivenHeaders = Headers | RawHeaders | undefined;

/** The pseudo-headers that each kind of block may hold. */
export const IN_REQUEST = [':method', ':path', ':authority', ':scheme', ':protocol', ':status'];
export const IN_RESPONSE = [':status'];
export const IN_TRAILERS: string[] = [];

const NEVER_INDEXED = '\x01';
const ABOUT_CONNECTION = new Set(
  'connection http2-settings keep-alive proxy-connection transfer-encoding upgrade'.split(' '),
);
const SINGULAR = new Set([
  ...IN_REQUEST,
  ...`access-control-allow-credentials access-control-max-age access-control-request-method age authorization
  content-encoding content-language content-length content-location content-md5 content-range content-type date dnt
  etag expires from host if-match if-modified-since if-none-match if-range if-unmodified-since last-modified location
  max-forwards proxy-authorization range referer retry-after tk upgrade-insecure-requests user-agent
  x-content-type-options`.split(/\s+/),
]);

/** A copy of what the user gave, to which defaults can be added. */
export class Block {
  /** Names and values by turns. */
  private readonly items: unknown[];
  private readonly sensitive: string[] | undefined;
  /** An array's defaults go in front, and are counted here. */
  private defaults: number | undefined;

  constructor(given: GivenHeaders) {
    if (Array.isArray(given)) {
      if (given.length % 2 !== 0) throw invalidArgValue('headers', given);
      this.items = [...given];
      this.defaults = 0;
    } else {
      checkOptional(given, 'headers', ['Object', 'Array']);
      this.items = [];
      if (given) for (const name of Object.keys(given)) this.items.push(name, given[name]);
    }
    this.sensitive = given?.[sensitiveHeaders];
    if (this.sensitive !== undefined) validateArray(this.sensitive, 'headers[http2.neverIndex]');
  }

  get(lower: string): unknown {
    const at = this.find(lower);
    return at < 0 ? undefined : this.items[at + 1];
  }

  set(lower: string, value: unknown): void {
    const at = this.find(lower);
    if (at >= 0) this.items[at + 1] = value;
    else if (this.defaults === undefined || lower[0] !== ':') this.items.push(lower, value);
    else this.items.splice(this.defaults++ * 2, 0, lower, value);
  }

  setDefault(lower: string, value: unknown): void {
    if (this.get(lower) === undefined) this.set(lower, value);
  }

  /** As `sentHeaders`. */
  toObject(): Headers {
    const { items } = this;
    const headers: Headers = Object.create(null);
    for (let at = 0; at < items.length; at += 2) {
      const name = items[at] as string;
      headers[name] = name in headers ? [headers[name], items[at + 1]].flat() : items[at + 1];
    }
    if (this.sensitive !== undefined) headers[sensitiveHeaders] = this.sensitive;
    return headers;
  }

  /** Checks the fields, and lists them with pseudo-headers first. */
  toFields(allowedPseudo: string[], isStrict: boolean): string[] {
    const { items } = this;
    const sensitive = this.sensitive?.map((name) => name.toLowerCase());
    const fields: string[] = [];
    let seen = 0;
    let pseudoEnd = 0;
    for (let at = 0; at < items.length; at += 2) {
      const given = items[at + 1];
      if (given === undefined || items[at] === '') continue;
      const { lower: name, isValid, bit } = fieldName(`${items[at]}`);
      const isPseudo = name[0] === ':';
      if (isPseudo && !allowedPseudo.includes(name)) throw invalidPseudo(name);
      if (!isPseudo && !isValid) checkedName(name);
      const label = sensitive?.includes(name) ? NEVER_INDEXED + name : name;
      const isList = Array.isArray(given);
      for (let index = 0; index < (isList ? given.length : 1); index++) {
        const value = isList ? given[index] : given;
        const text = typeof value === 'string' ? value : String(value);
        const mayRepeat = (seen & bit) !== 0;
        seen |= bit;
        if (isStrict && mayRepeat && SINGULAR.has(name) && hasName(fields, label)) {
          throw repeatedField(name);
        } else if (!isPseudo && isAboutConnection(name, text)) {
          throw connectionField(name);
        }
        if (isPseudo && pseudoEnd < fields.length) fields.splice(pseudoEnd, 0, label, text);
        else fields.push(label, text);
        if (isPseudo) pseudoEnd += 2;
      }
    }
    return fields;
  }

  private find(lower: string): number {
    const { items } = this;
    for (let at = 0; at < items.length; at += 2) {
      const name = items[at] as string;
      if (name === lower || (name?.length === lower.length && name.toLowerCase() === lower)) return at;
    }
    return -1;
  }
}

function hasName(fields: string[], name: string): boolean {
  return fields.some((part, at) => at % 2 === 0 && part === name);
}

function isAboutConnection(name: string, value: string): boolean {
  return name === 'te' ? value !== 'trailers' : ABOUT_CONNECTION.has(name);
}

/** `text` holds each name and each value with a NUL after it. */
export function readBlock(text: string): [Headers, string[]] {
  const raw: string[] = [];
  const headers: Headers = Object.create(null);
  const sensitive: string[] = [];
  let seen = 0;
  for (let at = 0; at < text.length;) {
    const isSensitive = text[at] === NEVER_INDEXED;
    const nameEnd = text.indexOf('\0', at);
    const { raw: name, bit } = fieldNameAt(text, isSensitive ? at + 1 : at, nameEnd);
    at = text.indexOf('\0', nameEnd + 1) + 1;
    const value = text.slice(nameEnd + 1, at - 1);
    raw.push(name, value);
    if (isSensitive) sensitive.push(name);
    const earlier = seen & bit ? headers[name] : undefined;
    seen |= bit;
    if (name === 'set-cookie') ((headers[name] ??= []) as string[]).push(value);
    else if (earlier === undefined) headers[name] = name === ':status' ? Number(value) : value;
    else if (!SINGULAR.has(name)) headers[name] = earlier + (name === 'cookie' ? '; ' : ', ') + value;
  }
  headers[sensitiveHeaders] = sensitive;
  return [headers, raw];
}
