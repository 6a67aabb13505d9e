// Named channels. One that nobody listens to costs its publisher a single test.

import { invalidArgType } from '../errors/common.ts';
import { nextTick } from '../loop/ticks.ts';
import { reportUncaught } from '../loop/uncaught.ts';
import { validateFunction } from '../validators.ts';

export type ChannelName = string | symbol;
export type Subscriber = (message: unknown, name: ChannelName) => void;
type Transform = (message: unknown) => unknown;

interface Storage {
  getStore(): unknown;
  enterWith(store: unknown): void;
}

const byName = new Map<ChannelName, WeakRef<Channel>>();
/** A channel that is listened to must outlive every reference to it. */
const listenedTo = new Set<Channel>();
let collected: FinalizationRegistry<ChannelName> | undefined;
/** The first channels are mostly the library's own, and a snapshot cannot hold a registry that is in use. */
const UNWATCHED_CHANNELS = 128;

function forget(name: ChannelName): void {
  if (byName.get(name)?.deref() === undefined) byName.delete(name);
}

function reportLater(error: unknown): void {
  nextTick(reportUncaught, error, false);
}

function tell(subscriber: Subscriber, message: unknown, name: ChannelName): void {
  try {
    subscriber(message, name);
  } catch (error) {
    reportLater(error);
  }
}

function tellEach(subscribers: readonly Subscriber[], message: unknown, name: ChannelName): void {
  for (const subscriber of subscribers) tell(subscriber, message, name);
}

/** Gives what leaves each store. */
function enterStores(stores: Map<Storage, Transform | undefined>, message: unknown): (() => void)[] {
  const exits: (() => void)[] = [];
  for (const [storage, transform] of stores) {
    try {
      const before = storage.getStore();
      storage.enterWith(transform ? transform(message) : message);
      exits.push(() => storage.enterWith(before));
    } catch (error) {
      reportLater(error);
    }
  }
  return exits;
}

/** Runs its steps, the last first, when disposed of. The library does so itself, since `using` runs in V8's runtime. */
export class Scope {
  readonly #steps: (() => void)[];

  constructor(steps: (() => void)[]) {
    this.#steps = steps;
  }

  [Symbol.dispose](): void {
    while (this.#steps.length > 0) this.#steps.pop()!();
  }
}

export class Channel {
  readonly name: ChannelName;
  /** Replaced rather than changed, so that a subscriber may unsubscribe while it is called. */
  #subscribers: readonly Subscriber[] = [];
  #stores: Map<Storage, Transform | undefined> | undefined;
  #isHeard = false;

  constructor(name: ChannelName) {
    this.name = name;
    byName.set(name, new WeakRef(this));
    if (byName.size > UNWATCHED_CHANNELS) (collected ??= new FinalizationRegistry(forget)).register(this, name);
  }

  get hasSubscribers(): boolean {
    return this.#isHeard;
  }

  subscribe(subscriber: Subscriber): void {
    validateFunction(subscriber, 'subscription');
    this.#subscribers = [...this.#subscribers, subscriber];
    this.#review();
  }

  unsubscribe(subscriber: Subscriber): boolean {
    const index = this.#subscribers.indexOf(subscriber);
    if (index < 0) return false;
    this.#subscribers = this.#subscribers.toSpliced(index, 1);
    this.#review();
    return true;
  }

  bindStore(storage: Storage, transform?: Transform): void {
    (this.#stores ??= new Map()).set(storage, transform);
    this.#review();
  }

  unbindStore(storage: Storage): boolean {
    const wasBound = this.#stores?.delete(storage) ?? false;
    this.#review();
    return wasBound;
  }

  publish(message?: unknown): void {
    const all = this.#subscribers;
    if (all.length === 1) tell(all[0], message, this.name);
    else if (all.length > 1) tellEach(all, message, this.name);
  }

  /** Enters every bound store and publishes; disposing of the result leaves the stores. */
  withStoreScope(message: unknown): Scope {
    const exits = this.#stores === undefined ? [] : enterStores(this.#stores, message);
    this.publish(message);
    return new Scope(exits);
  }

  runStores<Result>(
    message: unknown,
    body: (...values: never[]) => Result,
    receiver?: unknown,
    ...values: unknown[]
  ): Result {
    const stores = this.#isHeard ? this.withStoreScope(message) : undefined;
    try {
      return Reflect.apply(body, receiver, values);
    } finally {
      stores?.[Symbol.dispose]();
    }
  }

  #review(): void {
    this.#isHeard = this.#subscribers.length > 0 || Boolean(this.#stores?.size);
    if (this.#isHeard) listenedTo.add(this);
    else listenedTo.delete(this);
  }
}

export function channel(name: ChannelName): Channel {
  if (typeof name !== 'string' && typeof name !== 'symbol') throw invalidArgType('channel', ['string', 'symbol'], name);
  return byName.get(name)?.deref() ?? new Channel(name);
}

export function subscribe(name: ChannelName, subscriber: Subscriber): void {
  channel(name).subscribe(subscriber);
}

export function unsubscribe(name: ChannelName, subscriber: Subscriber): boolean {
  return channel(name).unsubscribe(subscriber);
}

export function hasSubscribers(name: ChannelName): boolean {
  return byName.get(name)?.deref()?.hasSubscribers ?? false;
}
