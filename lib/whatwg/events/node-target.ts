// An EventTarget that also has EventEmitter's methods, as a MessagePort does.

import { validateNumber, validateString } from '../../internal/validators.ts';
import { defineInterface } from '../webidl.ts';
import { CustomEvent, type Event } from './event.ts';
import {
  countListeners,
  deliver,
  type EventListener,
  EventTarget,
  kWantsValue,
  listenerLimitOf,
  type ListenerOptions,
  removeListeners,
  setListenerLimit,
  typesHeardBy,
} from './target.ts';

/** The method that makes the event for `emit(type, value)`; a subclass may replace it. */
export const kCreateEvent = Symbol('kCreateEvent');

export class NodeEventTarget extends EventTarget {
  [kCreateEvent](type: string, value: unknown): Event {
    return new CustomEvent(type, { detail: value });
  }

  emit(type: string, value?: unknown): boolean {
    validateString(type, 'type');
    const isHeard = countListeners(this, type) > 0;
    deliver(this, type, value, () => this[kCreateEvent](type, value));
    return isHeard;
  }

  on(type: string, listener: EventListener): this {
    this.addEventListener(type, listener, { [kWantsValue]: true });
    return this;
  }

  addListener(type: string, listener: EventListener): this {
    return NodeEventTarget.prototype.on.call(this, type, listener) as this;
  }

  once(type: string, listener: EventListener): this {
    this.addEventListener(type, listener, { once: true, [kWantsValue]: true });
    return this;
  }

  off(type: string, listener: EventListener, options?: ListenerOptions): this {
    this.removeEventListener(type, listener, options);
    return this;
  }

  removeListener(type: string, listener: EventListener, options?: ListenerOptions): this {
    return NodeEventTarget.prototype.off.call(this, type, listener, options) as this;
  }

  removeAllListeners(type?: string): this {
    for (const each of type === undefined ? typesHeardBy(this) : [`${type}`]) removeListeners(this, each);
    return this;
  }

  eventNames(): string[] {
    return typesHeardBy(this);
  }

  listenerCount(type: string): number {
    return countListeners(this, String(type));
  }

  getMaxListeners(): number {
    return listenerLimitOf(this);
  }

  setMaxListeners(count: number): void {
    validateNumber(count, 'setMaxListeners', 0);
    setListenerLimit(this, count);
  }
}

defineInterface(NodeEventTarget, 'EventTarget');
