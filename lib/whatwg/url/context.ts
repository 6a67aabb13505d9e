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
  href: string;
  protocol_end = places[0];
  username_end = places[1];
  host_start = places[2];
  host_end = places[3];
  pathname_start = places[4];
  search_start = places[5];
  hash_start = places[6];
  port = places[7];
  scheme_type = places[8];
  /** Gives the query after `searchParams` changed. It is written only when needed, or n changes would cost n². */
  #pendingQuery: (() => string) | undefined;

  constructor(href: string) {
    this.href = href;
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
    Object.assign(this, new URLContext(href));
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
