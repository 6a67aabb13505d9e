// An open connection, and the way of SQLite's calls back into the script.

import * as native from 'binding:sqlite';
import { Watchlist } from '../watchlist.ts';
import { wrongState } from './arguments.ts';

export type Slot = (values: unknown[], phase: native.Phase, group: number) => unknown;

/** The method of a database that gives its connection, or throws if it is closed. */
export const kLink = Symbol('link');

export const AUTHORIZER_SLOT = 0;
const FAILED = Symbol('failed');

/** The connection whose call is on top of the stack. */
let active: Link | undefined;

function onCall(slot: number, phase: native.Phase, group: number, values: unknown[]): unknown {
  const link = active;
  if (link === undefined) return FAILED;
  link.depth++;
  try {
    return link.slots[slot]!(values, phase, group);
  } catch (error) {
    link.failure ??= { error };
    return FAILED;
  } finally {
    link.depth--;
  }
}

/** Something of SQLite's that is freed when its object is collected. It must not lead back to that object. */
interface Part {
  readonly connection: { id: number };
  readonly free: (connection: number, part: number) => void;
  readonly id: number;
}

const parts: (Part | undefined)[] = [];
const vacancies: number[] = [];

function takePart(place: number): Part {
  const part = parts[place]!;
  parts[place] = undefined;
  vacancies.push(place);
  return part;
}

const forgotten = new Watchlist((place) => {
  const { connection, free, id } = takePart(place);
  free(connection.id, id);
});

function disconnect(connection: Part['connection']): void {
  native.close(connection.id);
  connection.id = 0;
}

export class Link {
  readonly id: number;
  isOpen = true;
  /** The id is 0 once it is closed, since another connection may then get it. */
  readonly #connection: { id: number };
  readonly #watch: number;
  /** Kept here and not in Rust, so that a callback that refers to its database does not keep it alive. */
  readonly slots: (Slot | undefined)[] = [];
  /** By name and number of arguments. */
  readonly slotsOfFunctions = new Map<string, number>();
  /** How many callbacks are running. */
  depth = 0;
  /** SQLite allows its authorizer no use of the connection. */
  isAuthorizing = false;
  /** What a callback threw during the call that is under way. */
  failure: { error: unknown } | undefined = undefined;

  constructor(id: number) {
    this.id = id;
    native.connect(onCall);
    const connection = (this.#connection = { id });
    this.#watch = this.freeWith(this, () => disconnect(connection), id);
  }

  /** Frees a part once `owner` is collected. Returns a key for `spare`. */
  freeWith(owner: object, free: Part['free'], id: number): number {
    // SQLite may be using a part during a callback.
    if (active === undefined) forgotten.catchUp();
    const place = vacancies.pop() ?? parts.length;
    parts[place] = { connection: this.#connection, free, id };
    return forgotten.add(owner, place);
  }

  spare(key: number): void {
    takePart(forgotten.remove(key)!);
  }

  /** Makes a call that may call back. What a callback threw comes out of it, in place of SQLite's error. */
  call<Values extends unknown[], T>(binding: (id: number, ...values: Values) => T, ...values: Values): T {
    if (this.isAuthorizing) throw wrongState('database cannot be accessed from an authorizer callback');
    const outer = active;
    const outerFailure = this.failure;
    active = this;
    this.failure = undefined;
    try {
      const result = binding(this.id, ...values);
      if (this.failure !== undefined) throw FAILED;
      return result;
    } catch (error) {
      throw this.failure === undefined ? error : (this.failure as { error: unknown }).error;
    } finally {
      active = outer;
      this.failure = outerFailure;
    }
  }

  /** An authorizer hears of each compilation, and what a callback interrupts may be changing the schema. */
  mayReuseStatements(): boolean {
    return this.depth === 0 && this.slots[AUTHORIZER_SLOT] === undefined;
  }

  /** For what would free something that SQLite may be using. */
  checkIdle(what: string): void {
    if (this.depth > 0) throw wrongState(`${what} while in a callback`);
  }

  close(): void {
    this.checkIdle('database cannot be closed');
    this.isOpen = false;
    this.spare(this.#watch);
    disconnect(this.#connection);
  }
}
