// What sessions need of a store, and how an express-session store provides it.

import { callable } from '../../internal/callable.ts';
import { EventEmitter } from '../../internal/events/emitter.ts';
import { validateFunction, validateObject } from '../../internal/validators.ts';
import type { Next } from '../handler.ts';
import { SessionCookie, type SessionRecord } from './session.ts';

export interface Stored {
  /** JSON. */
  text: string;
  /** When the store will forget it. */
  expires: number;
}

export type Loaded = (error: unknown, stored?: Stored) => void;

/** Any of these may call back before it returns. */
export interface Storage {
  load(id: string, done: Loaded): void;
  insert(id: string, session: Stored, done: Next): void;
  /**
   * Replaces the text by `change` of it. `known` is what it was when loaded; it may have changed since.
   * A session that has been removed stays so.
   */
  update(id: string, known: string, change: (current: string) => Stored, done: Next): void;
  /** Moves the time of expiry, and nothing else. */
  extend(id: string, session: Stored, done: Next): void;
  remove(id: string, done: Next): void;
}

export interface ExpressStore {
  get(id: string, done: (error: unknown, record?: SessionRecord | null) => void): unknown;
  set(id: string, record: SessionRecord, done: Next): unknown;
  destroy(id: string, done: Next): unknown;
  touch?(id: string, record: SessionRecord, done: Next): unknown;
}

class StoreMembers extends EventEmitter {}

/** The base that stores of the form `require('some-store')(web.session)` extend. */
export const Store = callable(StoreMembers, function Store(this: StoreMembers) {
  EventEmitter.call(this);
});

/** Stores take a session's lifetime from its cookie, so that is given one even if the browser's has none. */
function toRecord({ text, expires }: Stored): SessionRecord {
  const record: SessionRecord = JSON.parse(text);
  return {
    ...record,
    cookie: new SessionCookie({}, { originalMaxAge: record.cookie?.originalMaxAge, expires: new Date(expires) }),
  };
}

/** A store may throw, reject or call back. */
function ask<Values extends unknown[]>(
  call: (done: (...values: Values) => void) => unknown,
  done: (error: unknown, ...rest: never[]) => void,
): void {
  let hasAnswered = false;
  const once = (...values: unknown[]) => {
    if (hasAnswered) return;
    hasAnswered = true;
    done(...(values as [unknown]));
  };
  try {
    (call(once) as Promise<unknown> | undefined)?.catch?.(once);
  } catch (error) {
    if (hasAnswered) throw error;
    once(error);
  }
}

/** Whether a key that changed from `before` to `written` has its old value again in `found`. */
function wasUndone(before: string, written: string, found: string): boolean {
  if (found === written) return false;
  const [old, wanted, current] = [before, written, found].map((text): SessionRecord => JSON.parse(text));
  return Object.keys({ ...old, ...wanted }).some((key) => {
    const value = JSON.stringify(old[key]);
    return key !== 'cookie' && JSON.stringify(wanted[key]) !== value && JSON.stringify(current[key]) === value;
  });
}

/** A store that alters values, or reads from a replica, may never show a write as it was made. */
const MOST_REPAIRS = 3;

type Turns = Map<string, (() => void)[]>;
const turnsByStore = new WeakMap<ExpressStore, Turns>();

/**
 * Such a store has no atomic update: another process may read before a write of ours and write after it.
 * So a change is read back, and made again if it is gone. The other's write has landed by then, unless
 * its round trip took longer than ours.
 */
export class ExpressStorage implements Storage {
  readonly #store: ExpressStore;
  /** The changes to one session take turns, as far as this process makes them. The first here is running. */
  readonly #turns: Turns;

  constructor(store: ExpressStore) {
    validateObject(store, 'options.store');
    for (const name of ['get', 'set', 'destroy'] as const) validateFunction(store[name], `options.store.${name}`);
    this.#store = store;
    this.#turns = turnsByStore.get(store) ?? new Map();
    turnsByStore.set(store, this.#turns);
  }

  #inTurn(id: string, work: (finish: Next) => void, done: Next): void {
    const turns = this.#turns.get(id) ?? [];
    const finish: Next = (error) => {
      turns.shift();
      if (turns.length === 0) this.#turns.delete(id);
      else turns[0]();
      done(error);
    };
    this.#turns.set(id, turns);
    if (turns.push(() => work(finish)) === 1) turns[0]();
  }

  load(id: string, done: Loaded): void {
    const onRecord = (error: unknown, record?: SessionRecord | null) => {
      if (error || !record)
        return done((error as { code?: string } | undefined)?.code === 'ENOENT' ? undefined : error);
      const { originalMaxAge = null, expires } = record.cookie ?? {};
      // A store that has `touch` may keep the time elsewhere, and leave this one behind.
      const isEnforced = expires && (originalMaxAge !== null || this.#store.touch === undefined);
      const until = expires ? new Date(expires).getTime() : 0;
      if (isEnforced && until <= Date.now()) return done(undefined);
      const cookie = { originalMaxAge, expires: originalMaxAge === null ? null : expires };
      done(undefined, { text: JSON.stringify(Object.assign({ cookie }, record, { cookie })), expires: until });
    };
    ask((finish) => this.#store.get(id, finish), onRecord);
  }

  insert(id: string, session: Stored, done: Next): void {
    ask((finish) => this.#store.set(id, toRecord(session), finish), done);
  }

  update(id: string, _known: string, change: (current: string) => Stored, done: Next): void {
    const write = ({ text: before }: Stored, repairs: number, finish: Next) => {
      const changed = change(before);
      this.insert(id, changed, (error) => {
        if (error || repairs === MOST_REPAIRS || changed.text === before) return finish(error);
        // The write has succeeded, whatever becomes of this read.
        this.load(id, (_, found) =>
          found && wasUndone(before, changed.text, found.text) ? write(found, repairs + 1, finish) : finish(),
        );
      });
    };
    const work = (finish: Next) =>
      this.load(id, (error, current) => (current === undefined ? finish(error) : write(current, 0, finish)));
    this.#inTurn(id, work, done);
  }

  extend(id: string, session: Stored, done: Next): void {
    if (this.#store.touch === undefined) return this.update(id, session.text, (text) => ({ ...session, text }), done);
    this.#inTurn(id, (finish) => ask((answer) => this.#store.touch!(id, toRecord(session), answer), finish), done);
  }

  remove(id: string, done: Next): void {
    const destroy = (repairs: number, finish: Next) => {
      const check: Next = (error) => {
        if (error || repairs === MOST_REPAIRS) return finish(error);
        this.load(id, (_, found) => (found ? destroy(repairs + 1, finish) : finish()));
      };
      ask((answer) => this.#store.destroy(id, answer), check);
    };
    this.#inTurn(id, (finish) => destroy(0, finish), done);
  }
}
