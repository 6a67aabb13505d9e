// A session's life during one request: loaded, changed, stored, and its cookie sent.

import { type CookieOptions, type Secrets, formatCookie, sign } from '../cookies.ts';
import { type Next, kStatic } from '../handler.ts';
import { beforeHead } from '../headers.ts';
import type { Request } from '../request.ts';
import type { Response } from '../response.ts';
import { holdBack } from './hold-back.ts';
import { Session, SessionCookie, type SessionKeeper, type SessionRecord } from './session.ts';
import type { Storage, Stored } from './storage.ts';

export interface Policy {
  storage: Storage;
  name: string;
  secrets: Secrets;
  attributes: object;
  maxAge: number | null;
  /** How long an unused session lasts if its cookie has no lifetime. */
  idleTimeout: number;
  rolling: boolean;
  saveUninitialized: boolean;
  makeId(req: Request): string;
}

export type SessionRequest = Request & { session?: Session | null; sessionID?: string };

/** What `before` to `after` changed, made on top of `current`. A key that was not touched keeps its current value. */
function rebase(before: string, after: string, current: string): string {
  const [old, changed, merged] = [before, after, current].map((text): SessionRecord => JSON.parse(text));
  for (const key of Object.keys({ ...old, ...changed })) {
    if (JSON.stringify(old[key]) !== JSON.stringify(changed[key])) merged[key] = changed[key];
  }
  return JSON.stringify(merged);
}

export class Exchange implements SessionKeeper {
  readonly #policy: Policy;
  readonly #req: SessionRequest;
  readonly #res: Response;
  #session: Session | undefined;
  /** The session as it was loaded or last stored by this request. */
  #baseline = '';
  /** `undefined` while the store does not have the session. */
  #stored: Stored | undefined;
  /** The client has a cookie, though perhaps for a session that is gone. */
  #hasCookie = false;
  #cookieAction: 'send' | 'clear' | undefined;
  #isRenewed = false;
  #hasFailed = false;
  readonly #turns: (() => void)[] = [];

  constructor(policy: Policy, req: SessionRequest, res: Response) {
    this.#policy = policy;
    this.#req = req;
    this.#res = res;
  }

  begin(id: string | undefined, done: Next): void {
    const start = (error: unknown, stored?: Stored) => {
      if (error) return done(error);
      this.#hasCookie = stored !== undefined;
      // An id that the store does not know is never adopted: whoever planted it would share the session.
      this.#adopt(stored === undefined ? undefined : id, stored);
      beforeHead(this.#res, () => this.#setCookie());
      holdBack(this.#res, (finish) => this.#commit(finish));
      done();
    };
    if (id === undefined) start(undefined);
    else this.#policy.storage.load(id, start);
  }

  #adopt(id = this.#policy.makeId(this.#req), stored?: Stored): void {
    const record: SessionRecord = stored === undefined ? {} : JSON.parse(stored.text);
    const cookie = new SessionCookie(this.#policy.attributes, record.cookie ?? {});
    if (stored === undefined) cookie.maxAge = this.#policy.maxAge;
    this.#req.session = this.#session = new Session(this, id, cookie, record);
    this.#req.sessionID = id;
    this.#stored = stored;
    this.#baseline = stored?.text ?? JSON.stringify(this.#session);
    this.#isRenewed = false;
  }

  #expiry(): number {
    return this.#session!.cookie.expires?.getTime() ?? Date.now() + this.#policy.idleTimeout;
  }

  renew(): void {
    const cookie = this.#session?.cookie;
    if (cookie === undefined || this.#isRenewed || this.#res._header) return;
    cookie.maxAge = cookie.originalMaxAge;
    this.#isRenewed = true;
    this.#cookieAction = 'send';
  }

  /** The session as JSON, if it must be stored. Its cookie is then due too. */
  #pendingText(isForced: boolean): string | undefined {
    const session = this.#session!;
    const isNew = this.#stored === undefined;
    // Nobody could come back to a session whose cookie has missed the head.
    if (isNew && this.#res._header && this.#cookieAction !== 'send') return undefined;
    if (!isNew && this.#policy.rolling) this.renew();
    const text = JSON.stringify(session);
    if (text === this.#baseline && !(isNew && (isForced || this.#policy.saveUninitialized))) return undefined;
    const hadLifetime = !this.#baseline.includes('"originalMaxAge":null');
    if (this.#isRenewed || !(isNew || hadLifetime || session.cookie.expires !== null)) return text;
    this.renew();
    return JSON.stringify(session);
  }

  #store(isForced: boolean, done: Next): void {
    if (this.#session === undefined) return done();
    const { storage, idleTimeout } = this.#policy;
    const { id, cookie } = this.#session;
    const [known, before] = [this.#stored, this.#baseline];
    let text;
    try {
      text = this.#pendingText(isForced);
    } catch (error) {
      return done(error);
    }
    const session = { text: text ?? before, expires: this.#expiry() };
    // Reading alone writes to the store at most once a minute.
    const isStale =
      known !== undefined &&
      cookie.expires === null &&
      session.expires - known.expires > Math.min(idleTimeout / 10, 60_000);
    if (text === undefined && !isStale) return done();
    this.#stored = session;
    this.#baseline = session.text;
    const finish: Next = (error) => {
      // The change is still to be stored, and until then no cookie promises it.
      if (error && this.#stored === session) [this.#stored, this.#baseline] = [known, before];
      this.#hasFailed = Boolean(error);
      done(error);
    };
    const change = (current: string) =>
      current === before ? session : { ...session, text: rebase(before, session.text, current) };
    if (known === undefined) storage.insert(id, session, finish);
    else if (text === undefined) storage.extend(id, session, finish);
    else storage.update(id, before, change, finish);
  }

  /** Runs the store's work in order, so that the response also waits for a `save` or `destroy` that nobody awaited. */
  #inTurn(work: (finish: Next) => void, done: Next): void {
    const turns = this.#turns;
    const finish: Next = (error) => {
      turns.shift();
      const following = turns[0];
      done(error || undefined);
      following?.();
    };
    if (turns.push(() => work(finish)) === 1) turns[0]();
  }

  #commit(done: Next): void {
    if (this.#res[kStatic]) return done();
    if (this.#req.session === null && this.#session !== undefined) return this.destroy(done);
    this.#inTurn((finish) => this.#store(false, finish), done);
  }

  #setCookie(): void {
    if (this.#res[kStatic] || this.#hasFailed) return;
    try {
      if (this.#session !== undefined) this.#pendingText(false);
    } catch {
      // Storing meets the same fault, and reports it.
    }
    if (this.#cookieAction === undefined) return;
    const { name, secrets, attributes } = this.#policy;
    const cookie =
      this.#cookieAction === 'send' ? this.#session!.cookie : new SessionCookie(attributes, { expires: new Date(0) });
    const id = this.#cookieAction === 'send' ? this.#session!.id : '';
    const secure = cookie.secure === 'auto' ? Boolean(this.#req.secure) : cookie.secure;
    const options: CookieOptions = { ...attributes, ...cookie, secure, expires: cookie.expires };
    this.#res.appendHeader(
      'Set-Cookie',
      formatCookie(name, id !== '' && secrets.length > 0 ? sign(id, secrets) : id, options),
    );
  }

  save(done: Next): void {
    this.#inTurn((finish) => this.#store(true, finish), done);
  }

  /** The request has its new session, or none, at once; `done` waits until the old one is out of the store. */
  #replace(withNew: boolean, done: Next): void {
    const id = this.#stored && this.#session?.id;
    this.#req.session = this.#session = this.#stored = undefined;
    this.#cookieAction = this.#hasCookie ? 'clear' : undefined;
    if (withNew) {
      this.#adopt();
      // It is stored even if it stays empty.
      this.#baseline = '{}';
    }
    this.#inTurn((finish) => (id === undefined ? finish() : this.#policy.storage.remove(id, finish)), done);
  }

  destroy(done: Next): void {
    this.#replace(false, done);
  }

  regenerate(done: Next): void {
    this.#replace(true, done);
  }

  reload(done: Next): void {
    const id = this.#session?.id ?? '';
    const work = (finish: Next) =>
      this.#policy.storage.load(id, (error, stored) => {
        if (stored !== undefined) this.#adopt(id, stored);
        finish(error || (stored === undefined && new Error('failed to load session')));
      });
    this.#inTurn(work, done);
  }
}
