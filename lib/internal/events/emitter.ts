// EventEmitter. Packages read `_events`, so it keeps Node's form: for each name, one function or an array.
// A short array only ever grows in place and is otherwise replaced, so `emit` walks it without taking a copy.
// A long one is changed in place, since a copy for each removal would cost the square of its length.

import { callable } from '../callable.ts';
import { validateBoolean, validateFunction, validateNumber } from '../validators.ts';
import defer * as trouble from './trouble.ts';

export type EventName = string | symbol;
export type Listener = (...values: never[]) => unknown;
type Stored = ((...values: unknown[]) => unknown) & { listener?: Listener };
type Several = Stored[] & { warned?: boolean };

/**
 * A subclass may set `_events` before it calls this constructor, to an ordinary object with its usual
 * events as `undefined`. Such a table keeps its shape when listeners are removed.
 */
export type ListenerTable = Record<EventName, Stored | Several | undefined>;

export interface EmitterOptions {
  captureRejections?: boolean;
}

export const errorMonitor = Symbol('events.errorMonitor');
export const captureRejectionSymbol = Symbol.for('nodejs.rejection');
export const kCapture = Symbol('kCapture');

const LONGEST_SHORT = 4;
const defaults = { maxListeners: 10 };
const { create, getPrototypeOf } = Object;

/** Its prototype is that of the library's own tables of fixed shape. No event name finds anything in it. */
export function FixedTable(): void {}
FixedTable.prototype = create(null);

function attach(emitter: EventEmitter, name: EventName, listener: Listener, inFront: boolean): void {
  validateFunction(listener, 'listener');
  if (emitter._events === undefined) {
    forgetAll(emitter);
  } else if (emitter._events.newListener !== undefined) {
    emitter.emit('newListener', name, original(listener as Stored));
  }
  const table = emitter._events;
  const added = listener as Stored;
  const present = table[name];
  if (present === undefined) {
    table[name] = added;
    emitter._eventsCount++;
    return;
  }
  let all: Several;
  if (typeof present === 'function') {
    table[name] = all = inFront ? [added, present] : [present, added];
  } else if (inFront) {
    table[name] = all = succeed(present, [added, ...present]);
  } else if (present.length === LONGEST_SHORT) {
    table[name] = all = succeed(present, [...present, added]);
  } else {
    (all = present).push(added);
  }
  const limit = maxListenersOf(emitter);
  if (all.length > limit && limit > 0 && !all.warned) {
    all.warned = true;
    trouble.warnOfLeak(emitter, name, all.length, limit);
  }
}

function succeed(old: Several, fresh: Several): Several {
  if (old.warned) fresh.warned = true;
  return fresh;
}

/** The place of the latest match, or -1. */
function placeOf(all: Several, listener: Listener): number {
  // The wrappers of `once` remove themselves from the front, and each is there once.
  const own = all.length > LONGEST_SHORT && (listener as Stored).listener ? all.indexOf(listener as Stored) : -1;
  let at = own < 0 ? all.length - 1 : own;
  while (at >= 0 && all[at] !== listener && all[at].listener !== listener) at--;
  return at;
}

function without(all: Several, at: number): Several {
  const rest = all.slice(1);
  for (let index = 0; index < at; index++) rest[index] = all[index];
  return rest;
}

function removeInPlace(all: Several, at: number): void {
  if (at * 2 > all.length) return void all.splice(at, 1);
  // V8 drops a first item without moving the rest.
  for (let to = at; to > 0; to--) all[to] = all[to - 1];
  all.shift();
}

function forgetAll(emitter: EventEmitter): void {
  emitter._events = create(null);
  emitter._eventsCount = 0;
}

function forget(emitter: EventEmitter, name: EventName): void {
  const table = emitter._events;
  emitter._eventsCount--;
  // To ask for the prototype itself would be a call into V8's runtime.
  if (table instanceof FixedTable || table instanceof Object) (table as ListenerTable)[name] = undefined;
  // Deleting is dearer than a new table.
  else if (emitter._eventsCount === 0) forgetAll(emitter);
  else delete table[name];
}

function original(stored: Stored): Listener {
  return stored.listener ?? stored;
}

function storedFor(emitter: EventEmitter, name: EventName): Stored[] {
  const present = emitter._events?.[name];
  return present === undefined ? [] : typeof present === 'function' ? [present] : [...present];
}

function selfRemoving(emitter: EventEmitter, name: EventName, listener: Listener): Listener {
  validateFunction(listener, 'listener');
  let isSpent = false;
  function onceWrapper(...values: unknown[]): unknown {
    if (isSpent) return undefined;
    isSpent = true;
    emitter.removeListener(name, onceWrapper);
    return (listener as Stored).apply(emitter, values);
  }
  onceWrapper.listener = listener;
  return onceWrapper;
}

export function maxListenersOf(emitter: EventEmitter): number {
  return emitter._maxListeners ?? defaults.maxListeners;
}

class EmitterMembers {
  declare _events: ListenerTable;
  declare _eventsCount: number;
  declare _maxListeners: number | undefined;
  declare [kCapture]: boolean;
  declare on: (name: EventName, listener: Listener) => this;
  declare off: (name: EventName, listener: Listener) => this;

  static get defaultMaxListeners(): number {
    return defaults.maxListeners;
  }

  static set defaultMaxListeners(count: number) {
    validateNumber(count, 'defaultMaxListeners', 0);
    defaults.maxListeners = count;
  }

  static get captureRejections(): boolean {
    return prototype[kCapture];
  }

  static set captureRejections(isOn: boolean) {
    validateBoolean(isOn, 'EventEmitter.captureRejections');
    prototype[kCapture] = isOn;
  }

  /** The constructor's work, which node:domain wraps. */
  static init(this: unknown, options?: EmitterOptions): void {
    const emitter = this as EventEmitter;
    const table = emitter._events;
    // With `Child.prototype = new EventEmitter()`, all children would share one table.
    if (table === undefined || table === getPrototypeOf(emitter)._events) forgetAll(emitter);
    else emitter._eventsCount ||= 0;
    emitter._maxListeners = emitter._maxListeners || undefined;
    const asked = options?.captureRejections;
    if (asked) validateBoolean(asked, 'options.captureRejections');
    emitter[kCapture] = asked || prototype[kCapture];
  }

  setMaxListeners(count: number): this {
    validateNumber(count, 'setMaxListeners', 0);
    this._maxListeners = count;
    return this;
  }

  getMaxListeners(): number {
    return maxListenersOf(this);
  }

  emit(name: EventName, ...values: unknown[]): boolean {
    const table = this._events;
    if (name === 'error') {
      if (table?.[errorMonitor] !== undefined) this.emit(errorMonitor, ...values);
      if (table?.error === undefined) throw trouble.unhandled(values[0]); // Unhandled 'error' event
    }
    const present = table?.[name];
    if (present === undefined) return false;
    if (typeof present === 'function') {
      const result = present.apply(this, values);
      if (result !== undefined && this[kCapture]) trouble.captureRejection(this, result, name, values);
    } else {
      const all = present.length > LONGEST_SHORT ? present.slice() : present;
      for (let index = 0, count = all.length; index < count; index++) {
        const result = all[index].apply(this, values);
        if (result !== undefined && this[kCapture]) trouble.captureRejection(this, result, name, values);
      }
    }
    return true;
  }

  addListener(name: EventName, listener: Listener): this {
    attach(this, name, listener, false);
    return this;
  }

  prependListener(name: EventName, listener: Listener): this {
    attach(this, name, listener, true);
    return this;
  }

  once(name: EventName, listener: Listener): this {
    this.on(name, selfRemoving(this, name, listener));
    return this;
  }

  prependOnceListener(name: EventName, listener: Listener): this {
    this.prependListener(name, selfRemoving(this, name, listener));
    return this;
  }

  removeListener(name: EventName, listener: Listener): this {
    validateFunction(listener, 'listener');
    const table = this._events;
    const present = table?.[name];
    if (present === undefined) return this;
    if (typeof present === 'function') {
      if (present !== listener && present.listener !== listener) return this;
      forget(this, name);
    } else {
      const at = placeOf(present, listener);
      if (at < 0) return this;
      if (present.length === 1) forget(this, name);
      else if (present.length > LONGEST_SHORT) removeInPlace(present, at);
      else table[name] = present.length === 2 ? present[1 - at] : succeed(present, without(present, at));
    }
    if (table.removeListener !== undefined) this.emit('removeListener', name, original(listener as Stored));
    return this;
  }

  removeAllListeners(name?: EventName): this {
    const table = this._events;
    if (table === undefined) return this;
    const isWatched = table.removeListener !== undefined;
    if (arguments.length === 0) {
      if (isWatched) {
        const others = Reflect.ownKeys(table).filter((other) => other !== 'removeListener');
        for (const each of [...others, 'removeListener']) this.removeAllListeners(each);
      }
      forgetAll(this);
    } else if (isWatched) {
      for (const stored of storedFor(this, name!).reverse()) this.removeListener(name!, stored);
    } else if (table[name!] !== undefined) {
      forget(this, name!);
    }
    return this;
  }

  listeners(name: EventName): Listener[] {
    return storedFor(this, name).map(original);
  }

  rawListeners(name: EventName): Listener[] {
    return storedFor(this, name);
  }

  listenerCount(name: EventName, listener?: Listener): number {
    if (listener != null) {
      return storedFor(this, name).filter((stored) => stored === listener || stored.listener === listener).length;
    }
    const present = this._events?.[name];
    return present === undefined ? 0 : typeof present === 'function' ? 1 : present.length;
  }

  eventNames(): EventName[] {
    const table = this._events;
    return this._eventsCount > 0 ? Reflect.ownKeys(table).filter((name) => table[name] !== undefined) : [];
  }
}

export type EventEmitter = EmitterMembers;
export const EventEmitter = callable(
  EmitterMembers,
  function EventEmitter(this: EventEmitter, options?: EmitterOptions) {
    (EventEmitter as unknown as typeof EmitterMembers).init.call(this, options);
  },
);

/** `EventEmitter.init` until node:domain wraps it. */
export const plainInit = EmitterMembers.init;

const prototype: EventEmitter = EventEmitter.prototype;
Object.assign(prototype, {
  _events: undefined,
  _eventsCount: 0,
  _maxListeners: undefined,
  on: prototype.addListener,
  off: prototype.removeListener,
});
Object.defineProperty(prototype, kCapture, { value: false, writable: true });
for (const name of ['defaultMaxListeners', 'captureRejections']) {
  Object.defineProperty(EventEmitter, name, { enumerable: true, configurable: false });
}
