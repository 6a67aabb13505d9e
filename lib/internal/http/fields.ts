// The names and values of header fields: what is valid, and what is special.

import * as native from 'binding:http';
import { invalidCharacter, invalidToken, missingValue } from './errors.ts';

export type FieldValue = string | number | readonly string[];

/** What happens when a received field repeats. */
const JOIN = 0;
export const KEEP_FIRST = 1;
export const JOIN_COOKIES = 2;
export const LIST = 3;

/** Fields that steer the message that they are sent in, as bits. */
export const CONNECTION = 1;
export const CONTENT_LENGTH = 2;
export const TRANSFER_ENCODING = 4;
export const DATE = 8;
export const EXPECT = 16;
export const TRAILER = 32;
export const KEEP_ALIVE = 64;

const ROLES = new Map([
  ['connection', CONNECTION],
  ['content-length', CONTENT_LENGTH],
  ['transfer-encoding', TRANSFER_ENCODING],
  ['date', DATE],
  ['expect', EXPECT],
  ['trailer', TRAILER],
  ['keep-alive', KEEP_ALIVE],
]);

const SINGULAR =
  'age authorization content-length content-type etag expires from host if-modified-since if-unmodified-since ' +
  'last-modified location max-forwards proxy-authorization referer retry-after server user-agent';
const REPEATS = new Map(SINGULAR.split(' ').map((name) => [name, KEEP_FIRST]));
REPEATS.set('cookie', JOIN_COOKIES).set('set-cookie', LIST);

const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
// oxlint-disable-next-line no-control-regex -- these are what the Fetch standard forbids
const BAD_RELAXED_VALUE = /[\0\n\r\u0100-\uffff]/;

const MOST_REMEMBERED = 1000;
const LONGEST_REMEMBERED = 64;

/** One spelling of a name, with all that follows from it. */
export class FieldName {
  readonly raw: string;
  readonly lower: string;
  /** How its line begins. */
  readonly lead: string;
  readonly role: number;
  readonly repeat: number;
  readonly isValid: boolean;
  /** One of 30 bits, the same for all spellings: two names whose bits differ are different. */
  readonly bit: number;

  constructor(raw: string, lower: string) {
    this.raw = raw;
    this.lower = lower;
    this.lead = intern(`${raw}: `);
    this.role = ROLES.get(lower) ?? 0;
    this.repeat = REPEATS.get(lower) ?? JOIN;
    this.isValid = TOKEN.test(raw);
    this.bit = 1 << ((lower.length * 7 + lower.charCodeAt(0) + lower.charCodeAt(lower.length - 1) * 3) % 30);
  }
}

const remembered = new Map<string, FieldName>();
const slots: (FieldName | undefined)[] = Array.from({ length: 256 });

/** A flat copy that compares by address, and does not keep alive the head that it was cut from. */
export function intern(text: string): string {
  return Object.keys({ __proto__: null, [text]: true })[0];
}

/** Programs and peers use few names, so each is checked and put in lower case once. */
export function fieldName(raw: string): FieldName {
  return remembered.get(raw) ?? learn(raw);
}

/** The same for a name within a head. A slot keeps its latest name, which spares cutting and hashing it. */
export function fieldNameAt(head: string, start: number, end: number): FieldName {
  const slot =
    ((end - start) * 37 + head.charCodeAt(start) * 11 + head.charCodeAt(end - 1) * 3 + head.charCodeAt(end - 2)) & 255;
  const latest = slots[slot];
  if (latest !== undefined && latest.raw.length === end - start && head.startsWith(latest.raw, start)) return latest;
  return (slots[slot] = fieldName(head.slice(start, end)));
}

function learn(raw: string): FieldName {
  const name = new FieldName(intern(raw), intern(raw.toLowerCase()));
  if (remembered.size === MOST_REMEMBERED) remembered.clear();
  if (raw.length <= LONGEST_REMEMBERED) remembered.set(name.raw, name);
  return name;
}

export function isToken(text: string): boolean {
  return TOKEN.test(text);
}

export function hasInvalidCharacter(value: unknown, isRelaxed = false): boolean {
  return isRelaxed ? BAD_RELAXED_VALUE.test(value as string) : !native.isFieldValue(`${value}`);
}

export function checkedName(raw: unknown, label = 'Header name'): FieldName {
  const name = typeof raw === 'string' ? fieldName(raw) : undefined;
  if (name === undefined || !name.isValid) throw invalidToken(label, raw);
  return name;
}

export function checkValue(name: string, value: unknown, isRelaxed: boolean): void {
  if (typeof value === 'number') return;
  if (value === undefined) throw missingValue(name);
  if (hasInvalidCharacter(value, isRelaxed)) throw invalidCharacter('header content', name);
}
