// Recording changes, and applying them elsewhere.

import * as native from 'binding:sqlite';
import { illegalConstructor, optionsOf, required, wrongState } from './arguments.ts';
import { constants } from './constants.ts';
import { Link } from './link.ts';

export class Session {
  readonly #link: Link;
  readonly #watch: number;
  #id: number | undefined;

  constructor(link: Link, options: unknown) {
    if (!(link instanceof Link)) throw illegalConstructor();
    const option = optionsOf(options);
    const table = option('table', 'a string');
    this.#link = link;
    this.#id = link.call(native.beginSession, option('db', 'a string') ?? 'main', table);
    this.#watch = link.freeWith(this, native.endSession, this.#id);
  }

  #openId(): number {
    if (!this.#link.isOpen) throw wrongState('database is not open');
    if (this.#id === undefined) throw wrongState('session is not open');
    return this.#id;
  }

  changeset(): Uint8Array {
    return this.#link.call(native.sessionChanges, this.#openId(), false);
  }

  patchset(): Uint8Array {
    return this.#link.call(native.sessionChanges, this.#openId(), true);
  }

  close(): void {
    this.#link.checkIdle('session cannot be closed');
    native.endSession(this.#link.id, this.#openId());
    this.#id = undefined;
    this.#link.spare(this.#watch);
  }

  [Symbol.dispose](): void {
    if (this.#link.isOpen && this.#id !== undefined) this.close();
  }
}

export function applyChangeset(link: Link, changeset: unknown, options: unknown): boolean {
  const bytes = required(changeset, 'changeset', 'a Uint8Array');
  const option = optionsOf(options);
  const onConflict = option('onConflict', 'a function') ?? (() => constants.SQLITE_CHANGESET_ABORT);
  const filter = option('filter', 'a function') ?? (() => true);
  const slot = link.slots.length;
  link.slots.push(([subject]) => {
    if (typeof subject === 'string') return link.failure === undefined && filter(subject) ? 1 : 0;
    const verdict = onConflict(subject);
    // SQLite refuses any number that it does not know.
    return Number.isInteger(verdict) ? (verdict as number) | 0 : -1;
  });
  try {
    return link.call(native.applyChangeset, bytes, slot);
  } finally {
    if (link.slots.length === slot + 1) link.slots.pop();
  }
}
