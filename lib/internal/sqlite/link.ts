// An open connection, and the way of SQLite's calls back into the script.

import * as native from 'binding:sqlite';
import { wrongState } from './arguments.ts';

export type Slot = (values: unknown[], phase: native.Phase, group: number) => unknown;

/** The method of a database that gives its connection, or throws if it is closed. */
export const kLink = Symbol('link');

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

const forgotten = new FinalizationRegistry<number>((id) => native.close(id));

export class Link {
  readonly id: number;
  isOpen = true;
  /** Kept here and not in Rust, so that a callback that refers to its database does not keep it alive. */
  readonly slots: (Slot | undefined)[] = [];
  /** How many callbacks are running. */
  depth = 0;
  /** SQLite allows its authorizer no use of the connection. */
  isAuthorizing = false;
  /** What a callback threw during the call that is under way. */
  failure: { error: unknown } | undefined = undefined;

  constructor(id: number) {
    this.id = id;
    native.connect(onCall);
    forgotten.register(this, id, this);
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

  /** For what would free something that SQLite may be using. */
  checkIdle(what: string): void {
    if (this.depth > 0) throw wrongState(`${what} while in a callback`);
  }

  close(): void {
    this.checkIdle('database cannot be closed');
    this.isOpen = false;
    forgotten.unregister(this);
    native.close(this.id);
  }
}
