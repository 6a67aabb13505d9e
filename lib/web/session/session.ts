// What a handler sees as `req.session`.

import { nextTick } from '../../internal/loop/ticks.ts';
import type { CookieOptions } from '../cookies.ts';
import type { Next } from '../handler.ts';

/** A session as stores hold it. */
export interface SessionRecord {
  cookie?: { originalMaxAge?: number | null; expires?: string | Date | null };
  [key: string]: unknown;
}

export class SessionCookie {
  declare path: string | undefined;
  declare domain: string | undefined;
  declare httpOnly: boolean | undefined;
  declare secure: boolean | 'auto' | undefined;
  declare sameSite: CookieOptions['sameSite'];
  declare partitioned: boolean | undefined;
  declare priority: string | undefined;
  /** The lifetime with which the cookie is renewed. */
  originalMaxAge: number | null;
  #expires: Date | null;

  constructor(attributes: object, { originalMaxAge = null, expires }: NonNullable<SessionRecord['cookie']>) {
    Object.assign(this, attributes);
    this.originalMaxAge = originalMaxAge;
    this.#expires = expires ? new Date(expires) : null;
  }

  /** `null` if the cookie ends with the browser's session. */
  get expires(): Date | null {
    return this.#expires;
  }

  set expires(date: Date | null | false) {
    this.maxAge = date ? date.getTime() - Date.now() : null;
  }

  /** What is left, in milliseconds. */
  get maxAge(): number | null {
    return this.#expires && this.#expires.getTime() - Date.now();
  }

  set maxAge(lifetime: number | null) {
    this.originalMaxAge = typeof lifetime === 'number' ? lifetime : null;
    this.#expires = typeof lifetime === 'number' ? new Date(Date.now() + lifetime) : null;
  }

  toJSON(): SessionRecord['cookie'] {
    return { originalMaxAge: this.originalMaxAge, expires: this.#expires };
  }
}

/** What a session asks of the request that it belongs to. */
export interface SessionKeeper {
  regenerate(done: Next): void;
  destroy(done: Next): void;
  reload(done: Next): void;
  save(done: Next): void;
  renew(): void;
}

/** Each of these takes a callback, or else gives a promise. */
function callBackOrPromise(act: (done: Next) => void, done: Next | undefined): Promise<void> | undefined {
  if (typeof done === 'function') return void act((error) => nextTick(done, error));
  return new Promise((resolve, reject) => act((error) => (error ? reject(error) : resolve())));
}

export class Session {
  [key: string]: unknown;
  cookie: SessionCookie;
  readonly #id: string;
  readonly #keeper: SessionKeeper;

  constructor(keeper: SessionKeeper, id: string, cookie: SessionCookie, record: SessionRecord) {
    this.#keeper = keeper;
    this.#id = id;
    this.cookie = cookie;
    for (const key of Object.keys(record)) if (key !== 'cookie' && !(key in Session.prototype)) this[key] = record[key];
  }

  get id(): string {
    return this.#id;
  }

  regenerate(done?: Next): Promise<void> | undefined {
    return callBackOrPromise((finish) => this.#keeper.regenerate(finish), done);
  }

  destroy(done?: Next): Promise<void> | undefined {
    return callBackOrPromise((finish) => this.#keeper.destroy(finish), done);
  }

  reload(done?: Next): Promise<void> | undefined {
    return callBackOrPromise((finish) => this.#keeper.reload(finish), done);
  }

  save(done?: Next): Promise<void> | undefined {
    return callBackOrPromise((finish) => this.#keeper.save(finish), done);
  }

  touch(): this {
    this.#keeper.renew();
    return this;
  }
}
