// EventTarget, and what the library's own targets need of it.

import { defineError } from '../../internal/errors/coded.ts';
import { invalidArgType, invalidThis, missingArgs } from '../../internal/errors/common.ts';
import { kUnstoppable, type SignalLike } from '../../internal/events/abort.ts';
import { EventEmitter } from '../../internal/events/emitter.ts';
import defer * as trouble from '../../internal/events/trouble.ts';
import { nextTick } from '../../internal/loop/ticks.ts';
import { emitWarning } from '../../internal/process/warnings.ts';
import { kInspect } from '../../internal/symbols.ts';
import { validateAbortSignal } from '../../internal/validators.ts';
import { defineInterface, inspectAs, type InspectionOptions, toDictionary } from '../webidl.ts';
import { type Event, type EventState, stateOfEvent } from './event.ts';
import { type EventListener, Listeners, type Registration } from './listeners.ts';

export type { EventListener };

export interface ListenerOptions {
  once?: boolean;
  capture?: boolean;
  passive?: boolean;
  signal?: SignalLike;
  [kUnstoppable]?: boolean;
  [kWantsValue]?: boolean;
}

/** An option for listeners added in EventEmitter's style: they get the event's value, not the event. */
export const kWantsValue = Symbol('kWantsValue');
/** A subclass's method, called with `(type, count)` after a listener comes or goes. */
export const kListenersChanged = Symbol('kListenersChanged');
// Not a private field, so that a Proxy of a target works.
const kRegistry = Symbol('kEvents');

const recursion = defineError(Error, 'ERR_EVENT_RECURSION', (type: string) => {
  return `The event "${type}" is already being dispatched`;
});

class Registry {
  byType: Map<string, Listeners> | undefined = undefined;
  handlers: Map<string, { value: unknown; listener: EventListener }> | undefined = undefined;
  limit = EventEmitter.defaultMaxListeners;
  hasWarned = false;
}

export function isEventTarget(value: unknown): value is EventTarget {
  return (value as EventTarget | undefined)?.[kRegistry] !== undefined;
}

function registryOf(target: EventTarget): Registry {
  if (!isEventTarget(target)) throw invalidThis('EventTarget');
  return target[kRegistry];
}

const NOBODY: readonly Registration[] = [];
const registered = (target: EventTarget, type: string) => registryOf(target).byType?.get(type);

export const listenersOf = (target: EventTarget, type: string) =>
  registered(target, type)
    ?.present()
    .map((each) => each.listener) ?? [];
export const countListeners = (target: EventTarget, type: string) => registered(target, type)?.count ?? 0;
export const typesHeardBy = (target: EventTarget) => [...(registryOf(target).byType?.keys() ?? [])];
export const listenerLimitOf = (target: EventTarget) => registryOf(target).limit;

export function setListenerLimit(target: EventTarget, limit: number): void {
  const registry = registryOf(target);
  registry.limit = limit;
  registry.hasWarned = false;
}

function unregister(target: EventTarget, type: string, registration: Registration): void {
  if (registration.isRemoved) return;
  const listeners = registered(target, type)!;
  listeners.remove(registration);
  if (listeners.count === 0) target[kRegistry].byType!.delete(type);
  registration.leaveSignal?.();
  registration.leaveSignal = undefined;
  target[kListenersChanged](type, listeners.count);
}

export function removeListeners(target: EventTarget, type: string): void {
  for (const registration of registered(target, type)?.list ?? NOBODY) unregister(target, type, registration);
}

function isListener(listener: unknown): listener is EventListener {
  if (listener === null || listener === undefined) return false;
  if (typeof listener === 'function' || typeof listener === 'object') return true;
  throw invalidArgType('listener', 'EventListener', listener);
}

function throwLater(error: unknown): void {
  nextTick(() => {
    throw error;
  });
}

function notify(target: EventTarget, listener: EventListener, argument: unknown): void {
  try {
    const result =
      typeof listener === 'function'
        ? listener.call(target, argument as never)
        : listener.handleEvent?.(argument as never);
    if (typeof (result as Promise<unknown> | undefined)?.then === 'function') {
      (result as Promise<unknown>).then(undefined, throwLater);
    }
  } catch (error) {
    throwLater(error);
  }
}

function begin(target: EventTarget, event: Event): EventState {
  const state = stateOfEvent(event)!;
  state.target = target;
  state.isDispatching = true;
  return state;
}

/**
 * Calls the listeners of `type`. Those in EventEmitter's style get `value`. The others get `source`,
 * which may be a function that makes the event, so that none is made unless one is wanted.
 */
export function deliver(target: EventTarget, type: string, value: unknown, source: Event | (() => Event)): void {
  const registrations = registered(target, type)?.list ?? NOBODY;
  let event = typeof source === 'function' ? undefined : source;
  let state = event && begin(target, event);
  for (let index = 0, count = registrations.length; index < count; index++) {
    const registration = registrations[index];
    if (registration.isRemoved || (state?.isStoppedAtOnce && !registration.isUnstoppable)) continue;
    const { listener } = registration;
    if (registration.once) unregister(target, type, registration);
    if (registration.wantsValue) {
      notify(target, listener, value);
      continue;
    }
    event ??= (source as () => Event)();
    state ??= begin(target, event);
    state.isInPassiveListener = registration.passive;
    notify(target, listener, event);
  }
  if (state) state.isDispatching = state.isInPassiveListener = state.isStoppedAtOnce = false;
}

/** Dispatches an event that the runtime made. */
export function dispatchTrusted(target: EventTarget, event: Event): void {
  const state = stateOfEvent(event)!;
  state.isTrusted = true;
  deliver(target, state.type, event, event);
}

export class EventTarget {
  [kRegistry] = new Registry();

  [kListenersChanged](_type: string, _count: number): void {}

  addEventListener(
    type: string,
    listener: EventListener | null,
    options: ListenerOptions | boolean | null = null,
  ): void {
    const registry = registryOf(this);
    if (arguments.length < 2) throw missingArgs('type', 'listener');
    const settings: ListenerOptions =
      typeof options === 'boolean' ? { capture: options } : toDictionary(options, 'options');
    const { once, capture, passive, signal } = settings;
    validateAbortSignal(signal, 'options.signal');
    if (!isListener(listener)) {
      const warning = new Error(`addEventListener called with ${listener} which has no effect.`);
      emitWarning(Object.assign(warning, { name: 'AddEventListenerArgumentTypeWarning', target: this, type }));
      return;
    }
    const name = `${type}`;
    if (signal?.aborted) return;
    if (registry.byType?.get(name)?.find(listener, Boolean(capture))) return;

    const registration: Registration = {
      listener,
      once: Boolean(once),
      capture: Boolean(capture),
      passive: Boolean(passive),
      isUnstoppable: settings[kUnstoppable] === true,
      wantsValue: settings[kWantsValue] === true,
      isRemoved: false,
      leaveSignal: undefined,
    };
    if (signal) {
      const remove = () => unregister(this, name, registration);
      signal.addEventListener('abort', remove, { once: true, [kUnstoppable]: true });
      registration.leaveSignal = () => signal.removeEventListener('abort', remove);
    }
    let listeners = registered(this, name);
    if (listeners === undefined) (registry.byType ??= new Map()).set(name, (listeners = new Listeners()));
    listeners.add(registration);
    const { count } = listeners;
    if (count > registry.limit && registry.limit > 0 && !registry.hasWarned) {
      registry.hasWarned = true;
      trouble.warnOfLeak(this, name, count, registry.limit, true);
    }
    this[kListenersChanged](name, count);
  }

  removeEventListener(
    type: string,
    listener: EventListener | null,
    options: ListenerOptions | boolean | null = null,
  ): void {
    registryOf(this);
    if (arguments.length < 2) throw missingArgs('type', 'listener');
    if (!isListener(listener)) return;
    const name = `${type}`;
    const capture = Boolean(typeof options === 'boolean' ? options : options?.capture);
    const found = registered(this, name)?.find(listener, capture);
    if (found) unregister(this, name, found);
  }

  dispatchEvent(event: Event): boolean {
    registryOf(this);
    if (arguments.length === 0) throw missingArgs('event');
    const state = stateOfEvent(event);
    if (state === undefined) throw invalidArgType('event', 'Event', event);
    if (state.isDispatching) throw recursion(state.type);
    state.isTrusted = false;
    deliver(this, state.type, event, event);
    return !state.isCanceled;
  }

  [kInspect](depth: number, options: InspectionOptions): unknown {
    if (!isEventTarget(this)) return this;
    return depth < 0 ? this.constructor.name : inspectAs(this, {}, depth, options);
  }
}

defineInterface(EventTarget);

/** Adds an attribute such as `onabort`. Its listener keeps its place in line when the function is replaced. */
export function defineEventHandler(prototype: EventTarget, type: string): void {
  const { addEventListener, removeEventListener } = EventTarget.prototype;
  const name = `on${type}`;
  const accessors = {
    get [name](): unknown {
      return registryOf(this as unknown as EventTarget).handlers?.get(type)?.value ?? null;
    },
    set [name](value: unknown) {
      const target = this as unknown as EventTarget;
      const handlers = (registryOf(target).handlers ??= new Map());
      const present = handlers.get(type);
      if (typeof value !== 'function') {
        handlers.delete(type);
        if (present) removeEventListener.call(target, type, present.listener);
      } else if (present) {
        present.value = value;
      } else {
        const handler = { value, listener: (event: Event): unknown => handler.value.call(target, event) };
        handlers.set(type, handler);
        addEventListener.call(target, type, handler.listener);
      }
    },
  };
  Object.defineProperties(prototype, Object.getOwnPropertyDescriptors(accessors));
}
