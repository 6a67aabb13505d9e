import * as native from 'binding:url';
import type { Buffer } from '../buffer/buffer.ts';
import { LATIN1 } from '../buffer/encodings.ts';
import { FastBuffer, fromText } from '../buffer/memory.ts';
import { defineError } from '../errors/coded.ts';
import { placesFor } from './form.ts';

export type Query = Record<string, string | string[]>;
type Convert = (text: string) => string;

const malformed = defineError(URIError, 'ERR_INVALID_URI', 'URI malformed');
const { hasOwnProperty } = Object.prototype;
const DEFAULT_MAX_KEYS = 1000;
const SURROGATE_AND_NEXT = /[\ud800-\udfff](.?)/gs;

function unescapeBuffer(text: string, plusIsSpace?: boolean): Buffer {
  return new FastBuffer(native.percentDecode(fromText(plusIsSpace ? text.replaceAll('+', ' ') : text, LATIN1)));
}

function unescape(text: string, plusIsSpace?: boolean): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return querystring.unescapeBuffer(text, plusIsSpace).toString();
  }
}

/** Node pairs a lone surrogate with whatever follows it. */
function forcePair(both: string, next: string): string {
  if (next === '') throw malformed();
  return String.fromCharCode(0xd800 | (both.charCodeAt(0) & 0x3ff), 0xdc00 | (next.charCodeAt(0) & 0x3ff));
}

function escape(value: unknown): string {
  const text = typeof value === 'object' ? String(value) : `${value}`;
  return native.encodeField(text.isWellFormed() ? text : text.replace(SURROGATE_AND_NEXT, forcePair), true);
}

function asText(value: unknown): string {
  const isShown = typeof value === 'bigint' || typeof value === 'boolean' || Number.isFinite(value);
  return typeof value === 'string' ? value : isShown ? `${value}` : '';
}

function stringify(
  object?: unknown,
  between?: string,
  equals?: string,
  options?: { encodeURIComponent?: Convert },
): string {
  if (typeof object !== 'object' || object === null) return '';
  const encode = typeof options?.encodeURIComponent === 'function' ? options.encodeURIComponent : querystring.escape;
  let query = '';
  const separator = between || '&';
  // In this form V8 knows where each value is, and need not search for its key.
  for (const key in object) {
    if (!hasOwnProperty.call(object, key)) continue;
    const value: unknown = (object as Query)[key];
    const lead = `${encode(key)}${equals || '='}`;
    const isList = Array.isArray(value);
    for (let index = 0; index < (isList ? value.length : 1); index++) {
      query += `${query === '' ? '' : separator}${lead}${encode(asText(isList ? value[index] : value))}`;
    }
  }
  return query;
}

function decodeWith(decode: Convert): Convert {
  return (field) => {
    if (field === '') return field;
    const text = field.replaceAll('+', '%20');
    try {
      return decode(text);
    } catch {
      return querystring.unescape(text, true);
    }
  };
}

/** Names and values in turn, with any separators. An empty one, as `[]` gives, never matches. */
function parseCustom(query: string, between: string, equals: string, maxPairs: number, decode: Convert): string[] {
  const pairs = between === '' ? [query] : query.split(between, Math.min(maxPairs, query.length + 1));
  return pairs.filter(Boolean).flatMap((pair) => {
    const at = pair.indexOf(equals);
    return at < 0 ? [decode(pair), ''] : [decode(pair.slice(0, at)), decode(pair.slice(at + equals.length))];
  });
}

function add(parsed: Query, name: string, value: string, isFirst = false): void {
  const earlier = isFirst ? undefined : parsed[name];
  if (earlier === undefined) parsed[name] = value;
  else if (Array.isArray(earlier)) earlier.push(value);
  else parsed[name] = [earlier, value];
}

let namesPrimed = 0;

/** An inline cache that has only ever seen one name misses on every fresh copy of it. Many names make it generic. */
function emptyQuery(): Query {
  for (; namesPrimed < 24; namesPrimed++) add(Object.create(null), `name${namesPrimed}`, '');
  return Object.create(null);
}

interface ParseOptions {
  maxKeys?: number;
  decodeURIComponent?: Convert;
}

/** Empty pairs are skipped, but count towards `maxPairs`. */
function parseUsual(query: string, maxPairs: number): Query {
  const places = placesFor(query, maxPairs);
  const decoded = native.decodeQuery(query, maxPairs, places);
  return typeof decoded === 'string' ? gather(decoded, places) : decoded;
}

function gather(decoded: string, places: Int32Array): Query {
  const parsed = emptyQuery();
  for (let index = 0, start = 0, count = places[0]; index < count; index += 2) {
    const middle = places[index + 1];
    add(parsed, decoded.slice(start, middle), decoded.slice(middle, (start = places[index + 2])), index === 0);
  }
  return parsed;
}

function parse(query?: unknown, between?: string, equals?: string, options?: ParseOptions): Query {
  if (typeof query !== 'string' || query === '') return Object.create(null);
  const maxKeys = typeof options?.maxKeys === 'number' ? options.maxKeys : DEFAULT_MAX_KEYS;
  const chosen = typeof options?.decodeURIComponent === 'function' ? options.decodeURIComponent : querystring.unescape;
  const maxPairs = maxKeys > 0 ? maxKeys : query.length;
  if (chosen === unescape && (!between || between === '&') && (!equals || equals === '=')) {
    return parseUsual(query, maxPairs < query.length ? Math.ceil(maxPairs) : query.length);
  }
  const parsed = emptyQuery();
  const decode = chosen === unescape ? native.decodeField : decodeWith(chosen);
  const fields = parseCustom(query, String(between || '&'), String(equals || '='), maxPairs, decode);
  for (let at = 0; at < fields.length; at += 2) add(parsed, fields[at], fields[at + 1]);
  return parsed;
}

/** Programs replace `escape` and `unescape` on it. */
export const querystring = { unescapeBuffer, unescape, escape, stringify, encode: stringify, parse, decode: parse };
