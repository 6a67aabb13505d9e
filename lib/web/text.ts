// Escaping, and the amounts that options spell as text.

import { invalidArgValue } from '../internal/errors/common.ts';
import defer * as fileUrls from '../internal/url/file.ts';
import { resolve } from '../internal/path/posix.ts';
import { validateString } from '../internal/validators.ts';

const SPECIAL = /[&<>"']/;
/** By character code. */
const ENTITIES: (string | undefined)[] = Array.from({ length: 63 }, () => undefined);
Object.assign(ENTITIES, { 34: '&#34;', 38: '&amp;', 39: '&#39;', 60: '&lt;', 62: '&gt;' });

/** `null` and `undefined` are empty. */
export function escapeHtml(value: unknown): string {
  const text = typeof value === 'string' ? value : String(value ?? '');
  if (typeof value === 'number' || !SPECIAL.test(text)) return text;
  let escaped = '';
  let start = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    const entity = code < ENTITIES.length ? ENTITIES[code] : undefined;
    if (entity === undefined) continue;
    escaped += text.slice(start, at) + entity;
    start = at + 1;
  }
  return escaped + text.slice(start);
}

/** Escapes what a URL cannot hold, and leaves escapes that are already there. */
export function escapeUrl(url: unknown): string {
  return String(url)
    .toWellFormed()
    .replace(/%(?![\da-f]{2})|[^!#-;=?-_a-z|~]+/gi, encodeURI);
}

export function pathOf(url: string): string {
  const query = url.indexOf('?');
  const path = query < 0 ? url : url.slice(0, query);
  return path[0] === '/' ? path : path.slice(originLength(path)) || '/';
}

/** How much of a request's target is `scheme://host`, as proxies are sent. */
export function originLength(url: string): number {
  return url[0] === '/' ? 0 : (/^[a-z][\w+.-]*:\/\/[^/?]*/i.exec(url)?.[0].length ?? 0);
}

export function toAbsolutePath(path: unknown, name: string): string {
  const text = typeof path === 'object' && fileUrls.isURL(path) ? fileUrls.fileURLToPath(path) : path;
  validateString(text, name);
  if (text === '') throw invalidArgValue(name, text, 'must not be empty');
  return resolve(text);
}

function toAmount(value: unknown, name: string, units: Record<string, number>, example: string): number {
  const [, count, unit] =
    /^(\d+(?:\.\d+)?) *([a-z]*)$/.exec(typeof value === 'string' ? value.trim().toLowerCase() : '') ?? [];
  const factor = Object.entries(units).find(([spellings]) => new RegExp(`^(?:${spellings})$`).test(unit))?.[1];
  const amount = typeof value === 'number' ? value : Number(count) * (factor ?? NaN);
  if (!(amount >= 0))
    throw invalidArgValue(name, value, `must be a number that is not negative, or text such as '${example}'`);
  return Math.min(Math.floor(amount), Number.MAX_SAFE_INTEGER);
}

const BYTES = { 'b?': 1, 'ki?b': 2 ** 10, 'mi?b': 2 ** 20, 'gi?b': 2 ** 30, 'ti?b': 2 ** 40 };
const MILLISECONDS = {
  '|ms|milliseconds?': 1,
  's|secs?|seconds?': 1e3,
  'm|mins?|minutes?': 6e4,
  'h|hrs?|hours?': 36e5,
  'd|days?': 864e5,
  'w|weeks?': 6048e5,
  'y|yrs?|years?': 315576e5,
};

export const toBytes = (value: unknown, name: string) => toAmount(value, name, BYTES, '100kb');
export const toMilliseconds = (value: unknown, name: string) =>
  typeof value === 'number' && value >= 0 ? value : toAmount(value, name, MILLISECONDS, '2h');
