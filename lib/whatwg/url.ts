// URL. It is one string and the places of its parts, which ada finds.

import * as native from 'binding:url';
import { missingArgs } from '../internal/errors/common.ts';
import { defineCloning } from '../internal/serialize.ts';
import { kInspect } from '../internal/symbols.ts';
import { invalidUrl } from '../internal/url/errors.ts';
import defer * as blobs from './blob.ts';
import { ABSENT, FIELD, places, URLContext } from './url/context.ts';
import { linkToUrl, replaceQuery, URLSearchParams } from './url/search-params.ts';
import { defineInterface, inspectAs, type InspectionOptions } from './webidl.ts';

export { URLSearchParams };

/** A first argument of the constructor that says: the second is an href that has just been parsed. */
const PARSED = Symbol('parsed');
const WITH_ORIGIN = new Set(['http:', 'https:', 'ws:', 'wss:', 'ftp:']);

const toBase = (base: unknown) => (base === undefined ? undefined : `${base}`);

function parseOrThrow(input: string, base?: string): string {
  const href = native.parse(input, base, places);
  if (href === undefined) throw invalidUrl(input, base);
  return href;
}

export class URL {
  #context: URLContext;
  #searchParams: URLSearchParams | undefined;

  constructor(input: unknown, base: unknown = undefined) {
    if (arguments.length === 0) throw missingArgs('url');
    this.#context = new URLContext(input === PARSED ? (base as string) : parseOrThrow(`${input}`, toBase(base)));
  }

  static parse(input: unknown, base: unknown = undefined): URL | null {
    if (arguments.length === 0) throw missingArgs('url');
    const href = native.parse(`${input}`, toBase(base), places);
    return href === undefined ? null : new URL(PARSED, href);
  }

  static canParse(input: unknown, base: unknown = undefined): boolean {
    if (arguments.length === 0) throw missingArgs('url');
    return native.canParse(`${input}`, toBase(base));
  }

  static createObjectURL(blob: unknown): string {
    return blobs.createObjectURL(blob);
  }

  static revokeObjectURL(url: unknown): void {
    if (arguments.length === 0) throw missingArgs('url');
    blobs.revokeObjectURL(`${url}`);
  }

  #current(): URLContext {
    return this.#context.settle();
  }

  #refreshSearchParams(): void {
    if (this.#searchParams) replaceQuery(this.#searchParams, this.#context.query());
  }

  toString(): string {
    return this.#current().href;
  }

  get href(): string {
    return this.#current().href;
  }

  set href(value: string) {
    this.#context.load(parseOrThrow(`${value}`));
    this.#refreshSearchParams();
  }

  get origin(): string {
    const protocol = this.#context.protocol();
    if (WITH_ORIGIN.has(protocol)) return `${protocol}//${this.host}`;
    const inner = protocol === 'blob:' ? URL.parse(this.pathname) : null;
    return inner?.protocol === 'http:' || inner?.protocol === 'https:' ? inner.origin : 'null';
  }

  get protocol(): string {
    return this.#context.protocol();
  }

  set protocol(value: string) {
    this.#context.change(FIELD.protocol, value);
  }

  get username(): string {
    const { href, protocol_end, username_end } = this.#context;
    return href.slice(protocol_end + 2, username_end);
  }

  set username(value: string) {
    this.#context.change(FIELD.username, value);
  }

  get password(): string {
    const { href, username_end, host_start } = this.#context;
    return href.slice(username_end + 1, host_start);
  }

  set password(value: string) {
    this.#context.change(FIELD.password, value);
  }

  get host(): string {
    const hostname = this.#context.hostname();
    return this.#context.hasPort ? `${hostname}:${this.#context.port}` : hostname;
  }

  set host(value: string) {
    this.#context.change(FIELD.host, value);
  }

  get hostname(): string {
    return this.#context.hostname();
  }

  set hostname(value: string) {
    this.#context.change(FIELD.hostname, value);
  }

  get port(): string {
    return this.#context.hasPort ? `${this.#context.port}` : '';
  }

  set port(value: string) {
    this.#context.change(FIELD.port, value);
  }

  get pathname(): string {
    const { href, pathname_start, search_start, hash_start } = this.#context;
    return href.slice(pathname_start, Math.min(search_start, hash_start, href.length));
  }

  set pathname(value: string) {
    this.#context.change(FIELD.pathname, value);
  }

  get search(): string {
    const query = this.#current().query();
    return query === '' ? '' : `?${query}`;
  }

  set search(value: string) {
    this.#context.change(FIELD.search, value);
    this.#refreshSearchParams();
  }

  get searchParams(): URLSearchParams {
    return (this.#searchParams ??= linkToUrl(this.#context));
  }

  get hash(): string {
    const { href, hash_start } = this.#context;
    return hash_start === ABSENT || hash_start === href.length - 1 ? '' : href.slice(hash_start);
  }

  set hash(value: string) {
    this.#context.change(FIELD.hash, value);
  }

  toJSON(): string {
    return this.#current().href;
  }

  [kInspect](depth: number, options: InspectionOptions): unknown {
    if (depth < 0) return `${this.constructor.name} {}`;
    const names = Object.keys(URL.prototype).filter((name) => !name.startsWith('to'));
    const fields = Object.fromEntries(names.map((name) => [name, Reflect.get(this, name)]));
    const hidden = options?.showHidden ? { [Symbol('context')]: this.#context } : undefined;
    return inspectAs(this, { ...fields, ...hidden }, depth, options);
  }
}

defineInterface(URL);
defineCloning(URL);
defineCloning(URLSearchParams);
