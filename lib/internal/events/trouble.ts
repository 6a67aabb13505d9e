// What an emitter does when things go wrong: leaks, errors that nobody hears, and listeners that reject.

import { defineError } from '../errors/coded.ts';
import defer * as inspection from '../inspect/inspect.ts';
import { nextTick } from '../loop/ticks.ts';
import defer * as warnings from '../process/warnings.ts';
import { captureRejectionSymbol, type EventEmitter, type EventName, kCapture } from './emitter.ts';

const unhandledError = defineError(Error, 'ERR_UNHANDLED_ERROR', (shown: string) => `Unhandled error. (${shown})`);

export function warnOfLeak(source: object, type: EventName, count: number, limit: number, isTarget = false): void {
  const [kind, key, owner] = isTarget ? ['EventTarget', 'target', 'events'] : ['EventEmitter', 'emitter', 'emitter'];
  const message =
    `Possible ${kind} memory leak detected. ${count} ${String(type)} listeners added to ` +
    `${inspection.inspect(source, { depth: -1 })}. MaxListeners is ${limit}. ` +
    `Use ${owner}.setMaxListeners() to increase limit`;
  const details = { name: 'MaxListenersExceededWarning', [key]: source, type, count };
  warnings.emitWarning(Object.assign(new Error(message), details));
}

/** What to throw for an 'error' event that has no listener. */
export function unhandled(value: unknown): Error {
  if (value instanceof Error) return value;
  let shown: string;
  try {
    shown = inspection.inspect(value);
  } catch {
    shown = String(value);
  }
  return Object.assign(unhandledError(shown), { context: value });
}

export function captureRejection(emitter: EventEmitter, result: unknown, name: EventName, values: unknown[]): void {
  try {
    const then = (result as PromiseLike<unknown> | null)?.then;
    if (typeof then !== 'function') return;
    // A tick, so that a throw is an uncaught exception and not one more rejection.
    then.call(result, undefined, (reason) => nextTick(deliverRejection, emitter, reason, name, values));
  } catch (error) {
    emitter.emit('error', error);
  }
}

function deliverRejection(emitter: EventEmitter, reason: unknown, name: EventName, values: unknown[]): void {
  const handler: unknown = Reflect.get(emitter, captureRejectionSymbol);
  if (typeof handler === 'function') {
    handler.call(emitter, reason, name, ...values);
    return;
  }
  // An 'error' listener that rejects would otherwise be called for ever.
  const wasCapturing = emitter[kCapture];
  emitter[kCapture] = false;
  try {
    emitter.emit('error', reason);
  } finally {
    emitter[kCapture] = wasCapturing;
  }
}
