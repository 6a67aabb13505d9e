// Reading what the parser reports of a head: its text, and an integer (`info`) with the rest.
// The text is the target or the reason phrase, the remainder of that line, then lines of `name:value`.

import * as native from 'binding:http';
import { type FieldName, JOIN_COOKIES, KEEP_FIRST, LIST, fieldName } from './fields.ts';

export const KEEP_ALIVE = 1 << 18;
export const UPGRADE = 1 << 19;
export const HAS_BODY = 1 << 20;
const ENDS_AT_CLOSE = 1 << 21;
export const HAS_HOST = 1 << 22;
export const HAS_EXPECT = 1 << 23;
/** The message's end came with its head, and is not reported again. */
export const IS_WHOLE = 1 << 24;
/** A field's name begins with `If-`. */
export const IS_CONDITIONAL = 1 << 25;

export type Fields = Record<string, string | string[] | undefined>;

export const statusCodeOf = (info: number): number => info & 1023;
export const methodIndexOf = statusCodeOf;
export const majorVersionOf = (info: number): number => (info >> 10) & 15;
export const minorVersionOf = (info: number): number => (info >> 14) & 15;

/** Whether another message may follow this one. */
export function persists(info: number): boolean {
  return (info & (KEEP_ALIVE | ENDS_AT_CLOSE)) === KEEP_ALIVE;
}

const isBlank = (code: number) => code === 32 || code === 9;

function valueBetween(text: string, start: number, end: number): string {
  while (isBlank(text.charCodeAt(start))) start++;
  while (end > start && isBlank(text.charCodeAt(end - 1))) end--;
  return text.slice(start, end);
}

/** `[name, value, ...]` of at most `limit` lines, the first of which starts at `at`. */
export function splitFields(text: string, at: number, limit = Infinity): string[] {
  const raw: string[] = [];
  for (let count = 0; at < text.length && count < limit; count++) {
    const colon = text.indexOf(':', at);
    const end = text.indexOf('\r', colon);
    raw.push(text.slice(at, colon), valueBetween(text, colon + 1, end));
    at = end + 2;
  }
  return raw;
}

export function rawFieldsOf(head: string, subjectLength: number, limit?: number): string[] {
  return splitFields(head, head.indexOf('\n', subjectLength) + 1, limit);
}

/** As `req.headers`, without the detour through a list. */
export function fieldsOf(head: string, limit: number, joinsAll: boolean): Fields {
  const gathered = native.gatherFields(head, limit);
  if (!Array.isArray(gathered)) return gathered;
  const [fields, restStart, count] = gathered;
  const rest = splitFields(head, restStart, limit - count);
  for (let at = 0; at < rest.length; at += 2) mergeField(fields, fieldName(rest[at]), rest[at + 1], joinsAll);
  return fields;
}

export function mergeField(fields: Fields, { lower, repeat }: FieldName, value: string, joinsAll: boolean): void {
  const earlier = fields[lower];
  if (repeat === LIST) {
    if (earlier === undefined) fields[lower] = [value];
    else (earlier as string[]).push(value);
  } else if (typeof earlier !== 'string') {
    fields[lower] = value;
  } else if (repeat !== KEEP_FIRST || joinsAll) {
    fields[lower] = earlier + (repeat === JOIN_COOKIES ? '; ' : ', ') + value;
  }
}
