// Cookies, in the formats of Express: `j:` before JSON, and `s:` before a signed value.

import * as native from 'binding:web';
import { Buffer } from '../internal/buffer/buffer.ts';
import { invalidArgValue } from '../internal/errors/common.ts';
import { isToken } from '../internal/http/fields.ts';
import defer * as crypto from '../node/crypto.ts';
import { parseJson } from './bodies/json.ts';

export interface CookieOptions {
  /** In milliseconds. */
  maxAge?: number | null;
  expires?: Date | null;
  path?: string;
  domain?: string;
  httpOnly?: boolean;
  secure?: boolean;
  partitioned?: boolean;
  priority?: string;
  sameSite?: boolean | string;
  signed?: boolean;
  encode?: (value: string) => string;
}

/** The first signs; all verify. */
export type Secrets = readonly (string | Uint8Array)[];

export function toSecrets(value: unknown, name: string): Secrets {
  const secrets: unknown[] = value === undefined ? [] : [value].flat();
  if (secrets.every((secret) => (typeof secret === 'string' || secret instanceof Uint8Array) && secret.length > 0))
    return secrets as Secrets;
  throw invalidArgValue(name, '<hidden>', 'must be a string or Buffer that is not empty, or a list of them');
}

function signature(value: string, secret: Secrets[number]): string {
  return (crypto.default.createHmac('sha256', secret).update(value).digest('base64') as string).slice(0, -1);
}

export function sign(value: string, secrets: Secrets): string {
  return `s:${value}.${signature(value, secrets[0])}`;
}

export function unsign(signed: string, secrets: Secrets): string | undefined {
  const dot = signed.lastIndexOf('.');
  const [value, given] = [signed.slice(2, dot), Buffer.from(signed.slice(dot + 1))];
  if (!signed.startsWith('s:') || dot < 2 || given.length !== 43) return undefined;
  return secrets.some((secret) => crypto.default.timingSafeEqual(Buffer.from(signature(value, secret)), given))
    ? value
    : undefined;
}

function revive(value: string): unknown {
  try {
    return value.startsWith('j:') ? parseJson(value.slice(2)) : value;
  } catch {
    return value;
  }
}

/** The plain cookies or the signed ones, of which a forged one is `false`. Of two with one name, the first counts. */
export function readCookies(
  header: string | undefined,
  secrets: Secrets,
  wantsSigned: boolean,
): Record<string, unknown> {
  const cookies = Object.create(null);
  const pairs = header === undefined ? [] : native.parseCookies(header);
  for (let at = 0; at < pairs.length; at += 2) {
    const [name, text] = [pairs[at], pairs[at + 1]];
    if (name in cookies || wantsSigned !== (secrets.length > 0 && text.startsWith('s:'))) continue;
    const value = wantsSigned ? unsign(text, secrets) : text;
    cookies[name] = value !== undefined && revive(value);
  }
  return cookies;
}

function checked(name: string, value: string, form: RegExp): string {
  if (!form.test(value)) throw invalidArgValue(name, value, 'is not valid in a cookie');
  return value;
}

const capitalized = (word: string) => word[0].toUpperCase() + word.slice(1).toLowerCase();

export function formatCookie(name: string, value: string, options: CookieOptions): string {
  const { maxAge, domain, path = '/', priority, sameSite, encode = encodeURIComponent } = options;
  if (!isToken(name)) throw invalidArgValue('name', name, 'is not valid in a cookie');
  let { expires } = options;
  let line = `${name}=${checked('value', encode(value.toWellFormed()), /^[!-:<-~]*$/)}`;
  if (maxAge !== undefined && maxAge !== null) {
    if (!Number.isFinite(Number(maxAge)))
      throw invalidArgValue('options.maxAge', maxAge, 'must be a number of milliseconds');
    expires = new Date(Date.now() + Number(maxAge));
    line += `; Max-Age=${Math.floor(maxAge / 1000)}`;
  }
  if (domain) line += `; Domain=${checked('options.domain', domain, /^[\w.-]+$/)}`;
  if (path) line += `; Path=${checked('options.path', path, /^[ -:=-~]*$/)}`;
  if (expires && !(expires instanceof Date && Number.isFinite(expires.getTime())))
    throw invalidArgValue('options.expires', expires, 'must be a valid Date');
  if (expires) line += `; Expires=${expires.toUTCString()}`;
  if (options.httpOnly) line += '; HttpOnly';
  if (options.secure) line += '; Secure';
  if (options.partitioned) line += '; Partitioned';
  if (priority) line += `; Priority=${capitalized(checked('options.priority', priority, /^(?:low|medium|high)$/i))}`;
  if (sameSite)
    line += `; SameSite=${sameSite === true ? 'Strict' : capitalized(checked('options.sameSite', sameSite, /^(?:lax|strict|none)$/i))}`;
  return line;
}
