// An application's settings, with what the hot paths need of them worked out beforehand.

import * as native from 'binding:web';
import { Buffer } from '../internal/buffer/buffer.ts';
import { invalidArgValue } from '../internal/errors/common.ts';
import { resolve } from '../internal/path/posix.ts';
import { process } from '../internal/process/process.ts';
import { type Secrets, toSecrets } from './cookies.ts';
import { accept } from './errors.ts';
import { type Trust, toTrust } from './proxy.ts';

export type Values = Record<string, unknown>;

export const NESTING_LIMIT = 32;

export function parseForm(bytes: Uint8Array, charset: string | undefined, fields: number, depth: number): object {
  return JSON.parse(accept(native.parseForm(bytes, charset, fields, depth)));
}

/** The limit on a request's head bounds the number of fields. */
const parseQuery = (text: string, depth: number) =>
  parseForm(Buffer.from(text, 'latin1'), undefined, Number.MAX_SAFE_INTEGER, depth);

function toQueryParser(setting: unknown): (text: string) => unknown {
  if (typeof setting === 'function') return setting as () => unknown;
  if (setting === 'extended') return (text) => parseQuery(text, NESTING_LIMIT);
  if (setting === false) return () => Object.create(null);
  if (setting !== true && setting !== 'simple') throw invalidArgValue('query parser', setting);
  return (text) => (text === '' ? Object.create(null) : Object.setPrototypeOf(parseQuery(text, 0), null));
}

/** What an application that is not mounted on another inherits from. */
function defaultValues(): Values {
  return Object.assign(Object.create(null), {
    env: process.env.NODE_ENV || 'production',
    etag: 'weak',
    'jsonp callback name': 'callback',
    'query parser': 'simple',
    'subdomain offset': 2,
    'trust proxy': false,
    'view engine': 'ejs',
    views: resolve('views'),
    'x-powered-by': false,
  });
}

/** Counts changes to any application's settings, since those of a mounted one follow its parent's. */
let revision = 0;

class Digest {
  readonly revision = revision;
  readonly trust: Trust;
  readonly parseQuery: (text: string) => unknown;
  readonly secrets: Secrets;
  readonly etag: 'weak' | 'strong' | false | ((body: Buffer) => string | undefined);
  readonly isDevelopment: boolean;
  readonly cachesViews: boolean;
  readonly showsPoweredBy: boolean;
  readonly hasPlainJson: boolean;

  constructor(values: Values) {
    const etag = values.etag === true ? 'weak' : values.etag;
    if (etag !== 'weak' && etag !== 'strong' && etag !== false && typeof etag !== 'function')
      throw invalidArgValue('etag', etag);
    this.trust = toTrust(values['trust proxy']);
    this.parseQuery = toQueryParser(values['query parser']);
    this.secrets = toSecrets(values['cookie secret'], 'cookie secret');
    this.etag = etag as Digest['etag'];
    this.isDevelopment = values.env === 'development';
    this.cachesViews = Boolean(values['view cache'] ?? !this.isDevelopment);
    this.showsPoweredBy = Boolean(values['x-powered-by']);
    this.hasPlainJson = !values['json replacer'] && !values['json spaces'] && !values['json escape'];
  }
}

export const kSettings = Symbol('settings');

export class Settings {
  readonly values: Values = Object.create(defaultValues());
  #digest = new Digest(this.values);

  get digest(): Digest {
    if (this.#digest.revision !== revision) this.#digest = new Digest(this.values);
    return this.#digest;
  }

  /** A bad value is refused now, and not at some later request. */
  set(name: string, value: unknown): void {
    void new Digest({ __proto__: this.values, [name]: value });
    this.values[name] = value;
    revision++;
  }

  inherit(parent: Settings): void {
    Object.setPrototypeOf(this.values, parent.values);
    revision++;
  }
}
