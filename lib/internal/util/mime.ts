// MIME types, parsed and written as the WHATWG MIME Sniffing standard says.

import { defineError } from '../errors/coded.ts';

const NOT_TOKEN = /[^!#$%&'*+\-.^_`|~A-Za-z0-9]/;
const NOT_VALUE = /[^\t -~\x80-\xff]/;
const NOT_LOWER_TOKEN = /[^!#$%&'*+\-.^_`|~a-z0-9]/;
const QUOTE = 34;
const SEMICOLON = 59;
const EQUALS = 61;
const BACKSLASH = 92;

const invalidSyntax = defineError(
  TypeError,
  'ERR_INVALID_MIME_SYNTAX',
  (part: string, text: string, at: number) =>
    `The MIME syntax for a ${part} in "${text}" is invalid${at < 0 ? '' : ` at ${at}`}`,
);

const lowerAscii = (text: string) =>
  /[A-Z]/.test(text) ? text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase()) : text;

function isSpace(text: string, at: number): boolean {
  const unit = at < text.length ? text.charCodeAt(at) : 0;
  return unit === 32 || unit === 9 || unit === 10 || unit === 13;
}

function trimEnd(text: string): string {
  let end = text.length;
  while (end > 0 && isSpace(text, end - 1)) end--;
  return text.slice(0, end);
}

/** In lower case, unless it is no token. */
function asToken(text: string): string | undefined {
  if (!NOT_LOWER_TOKEN.test(text)) return text || undefined;
  return NOT_TOKEN.test(text) ? undefined : text.toLowerCase();
}

function checkToken(text: string, part: string, whole = text): string {
  const token = asToken(text);
  if (token === undefined) throw invalidSyntax(part, whole, text.search(NOT_TOKEN));
  return token;
}

/** Where either character next comes, or the end. */
function findEither(text: string, at: number, one: number, other: number): number {
  while (at < text.length && text.charCodeAt(at) !== one && text.charCodeAt(at) !== other) at++;
  return at;
}

/** Of two with one name the first counts, and a malformed one is passed over. */
function readParameters(text: string, values: Map<string, string>): void {
  for (let at = 0; at < text.length; at++) {
    while (isSpace(text, at)) at++;
    const name = asToken(text.slice(at, (at = findEither(text, at, SEMICOLON, EQUALS))));
    if (at === text.length || text.charCodeAt(at) === SEMICOLON) continue;
    let value: string | undefined;
    if (++at < text.length && text.charCodeAt(at) === QUOTE) {
      value = text.slice(++at, (at = findEither(text, at, QUOTE, BACKSLASH)));
      while (at < text.length && text.charCodeAt(at) === BACKSLASH) {
        // A backslash at the very end stands for itself.
        const start = Math.min(at + 1, text.length - 1);
        value += text.slice(start, (at = findEither(text, start + 1, QUOTE, BACKSLASH)));
      }
    }
    const rest = text.slice(at, (at = findEither(text, at, SEMICOLON, SEMICOLON)));
    value ??= trimEnd(rest) || undefined;
    if (name !== undefined && value !== undefined && !NOT_VALUE.test(value) && !values.has(name))
      values.set(name, value);
  }
}

let fill: (params: MIMEParams, text: string) => MIMEParams;

export class MIMEParams {
  readonly #values = new Map<string, string>();

  static {
    fill = (params, text) => {
      readParameters(text, params.#values);
      return params;
    };
  }

  delete(name: unknown): void {
    this.#values.delete(lowerAscii(`${name}`));
  }

  get(name: unknown): string | null {
    return this.#values.get(lowerAscii(`${name}`)) ?? null;
  }

  has(name: unknown): boolean {
    return this.#values.has(lowerAscii(`${name}`));
  }

  set(name: unknown, value: unknown): void {
    const [key, text] = [checkToken(`${name}`, 'parameter name'), `${value}`];
    if (NOT_VALUE.test(text)) throw invalidSyntax('parameter value', text, text.search(NOT_VALUE));
    this.#values.set(key, text);
  }

  *entries(): Generator<[string, string]> {
    yield* this.#values;
  }

  *keys(): Generator<string> {
    yield* this.#values.keys();
  }

  *values(): Generator<string> {
    yield* this.#values.values();
  }

  toString(): string {
    let text = '';
    for (const [name, value] of this.#values) {
      const encoded = value === '' || NOT_TOKEN.test(value) ? `"${value.replace(/["\\]/g, '\\$&')}"` : value;
      text += `${text && ';'}${name}=${encoded}`;
    }
    return text;
  }
}

export class MIMEType {
  #type: string;
  #subtype: string;
  /** Their text, until they are asked for. */
  #params: MIMEParams | string;

  constructor(input: unknown) {
    const whole = `${input}`;
    const text = trimEnd(isSpace(whole, 0) ? whole.replace(/^[\t\n\r ]+/, '') : whole);
    const slash = text.indexOf('/');
    if (slash < 0) throw invalidSyntax('type', whole, -1);
    const semicolon = text.indexOf(';', slash);
    const end = semicolon < 0 ? text.length : semicolon;
    this.#type = checkToken(text.slice(0, slash), 'type', whole);
    this.#subtype = checkToken(trimEnd(text.slice(slash + 1, end)), 'subtype', whole);
    this.#params = text.slice(end + 1);
  }

  static parse(input: unknown): MIMEType | null {
    const text = `${input}`;
    try {
      return new MIMEType(text);
    } catch {
      return null;
    }
  }

  get type(): string {
    return this.#type;
  }

  set type(value: unknown) {
    this.#type = checkToken(`${value}`, 'type');
  }

  get subtype(): string {
    return this.#subtype;
  }

  set subtype(value: unknown) {
    this.#subtype = checkToken(`${value}`, 'subtype');
  }

  get essence(): string {
    return `${this.#type}/${this.#subtype}`;
  }

  get params(): MIMEParams {
    return this.#parsedParams();
  }

  #parsedParams(): MIMEParams {
    return typeof this.#params === 'string' ? (this.#params = fill(new MIMEParams(), this.#params)) : this.#params;
  }

  toString(): string {
    const params = MIMEParams.prototype.toString.call(this.#parsedParams());
    return `${this.#type}/${this.#subtype}${params && `;${params}`}`;
  }
}

const alias = (value: Function) => ({ value, writable: true, configurable: true });
Object.defineProperty(MIMEParams.prototype, Symbol.iterator, alias(MIMEParams.prototype.entries));
for (const { prototype } of [MIMEParams, MIMEType])
  Object.defineProperty(prototype, 'toJSON', alias(prototype.toString));
