// A parsed URL: its href and ada's `url_components`, under ada's names.

import * as native from 'binding:url';

/** The place of a part that the URL lacks. */
export const ABSENT = 2 ** 30 - 1;

/** Numbered as in crates/bindings/src/url/parse.rs. */
export const FIELD = {
  protocol: 0,
  username: 1,
  password: 2,
  host: 3,
  hostname: 4,
  port: 5,
  pathname: 6,
  search: 7,
  hash: 8,
};

/** Where the bindings leave the components of the URL that they last made. */
export const places = new Int32Array(new ArrayBuffer(9 * 4));

export class URLContext {
  declare href: string;
  declare protocol_end: number;
  declare username_end: number;
  declare host_start: number;
  declare host_end: number;
  declare pathname_start: number;
  declare search_start: number;
  declare hash_start: number;
  declare port: number;
  declare scheme_type: number;
  /** Gives the query after `searchParams` changed. It is written only when needed, or n changes would cost n². */
  #pendingQuery: (() => string) | undefined;

  constructor(href: string) {
    this.load(href);
  }

  get hasPort(): boolean {
    return this.port !== ABSENT;
  }

  get hasSearch(): boolean {
    return this.search_start !== ABSENT;
  }

  get hasHash(): boolean {
    return this.hash_start !== ABSENT;
  }

  load(href: string): void {
    this.href = href;
    this.protocol_end = places[0];
    this.username_end = places[1];
    this.host_start = places[2];
    this.host_end = places[3];
    this.pathname_start = places[4];
    this.search_start = places[5];
    this.hash_start = places[6];
    this.port = places[7];
    this.scheme_type = places[8];
    this.#pendingQuery = undefined;
  }

  /** A value that the standard's setter refuses changes nothing. */
  change(field: number, value: unknown): void {
    const text = `${value}`;
    const href = native.change(this.settle().href, field, text, places);
    if (href !== undefined) this.load(href);
  }

  changeQueryLater(serialize: () => string): void {
    this.#pendingQuery = serialize;
  }

  settle(): this {
    const serialize = this.#pendingQuery;
    if (serialize !== undefined) {
      this.#pendingQuery = undefined;
      this.change(FIELD.search, serialize());
    }
    return this;
  }

  protocol(): string {
    return this.href.slice(0, this.protocol_end);
  }

  hostname(): string {
    const { href, host_start, host_end } = this;
    return href.slice(href[host_start] === '@' ? host_start + 1 : host_start, host_end);
  }

  query(): string {
    return this.hasSearch ? this.href.slice(this.search_start + 1, Math.min(this.hash_start, this.href.length)) : '';
  }
}
