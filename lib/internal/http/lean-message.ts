// Express swaps the prototype of every request and response, and V8 then retraces each of their own fields.
// So a message has few: the rest are in its side object, or are its prototype's until they are set.

import { EventEmitter, kCapture, plainInit } from '../events/emitter.ts';

const { emit } = EventEmitter.prototype;

/** Shows fields of the object that `sideOf` gives as the message's own. */
export function showFields<Message, Side>(
  prototype: Message,
  sideOf: (message: Message) => Side,
  names: readonly (keyof Side)[],
): void {
  for (const name of names) {
    Object.defineProperty(prototype, name, {
      configurable: true,
      get(this: Message) {
        return sideOf(this)[name];
      },
      set(this: Message, value: never) {
        sideOf(this)[name] = value;
      },
    });
  }
}

export function setDefaults(prototype: object, defaults: object): void {
  for (const [name, value] of Object.entries(defaults)) {
    Object.defineProperty(prototype, name, { value, writable: true, configurable: true });
  }
}

/** EventEmitter's constructor would mostly only copy its prototype's values. */
export function becomeEmitter(message: EventEmitter, table: EventEmitter['_events']): void {
  message._events = table;
  message._eventsCount = 0;
  if (EventEmitter.init !== plainInit || EventEmitter.prototype[kCapture]) EventEmitter.call(message);
}

/** Whether an event of `message` could reach anybody. */
export function isHeard(message: EventEmitter): boolean {
  return message._eventsCount !== 0 || message.emit !== emit;
}
