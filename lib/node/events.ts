import { invalidArgType } from '../internal/errors/common.ts';
import { addAbortListener } from '../internal/events/abort.ts';
import defer * as resource from '../internal/events/async-resource.ts';
import {
  captureRejectionSymbol,
  errorMonitor,
  EventEmitter,
  type EventName,
  maxListenersOf,
} from '../internal/events/emitter.ts';
import { on, once } from '../internal/events/waiting.ts';
import { defineLazyGetter } from '../internal/lazy.ts';
import { validateNumber } from '../internal/validators.ts';
import defer * as targets from '../whatwg/events/target.ts';

/** Calls one of two functions, by whether `source` is an emitter, which has `method`, or an EventTarget. */
function byKind<Result>(
  source: unknown,
  method: keyof EventEmitter,
  ofEmitter: (emitter: EventEmitter) => Result,
  ofTarget: (target: targets.EventTarget) => Result,
  argumentName = 'emitter',
): Result {
  if (typeof (source as EventEmitter)?.[method] === 'function') return ofEmitter(source as EventEmitter);
  if (targets.isEventTarget(source)) return ofTarget(source);
  throw invalidArgType(argumentName, ['EventEmitter', 'EventTarget'], source);
}

function getEventListeners(source: unknown, name: EventName): unknown[] {
  const ofTarget = (target: targets.EventTarget) => targets.listenersOf(target, name as string);
  return byKind<unknown[]>(source, 'listeners', (emitter) => emitter.listeners(name), ofTarget);
}

function listenerCount(source: unknown, name: EventName): number {
  const ofTarget = (target: targets.EventTarget) => targets.listenersOf(target, name as string).length;
  return byKind(source, 'listenerCount', (emitter) => emitter.listenerCount(name), ofTarget);
}

function getMaxListeners(source: unknown): number {
  return byKind(source, 'getMaxListeners', maxListenersOf, (target) => targets.listenerLimitOf(target));
}

function setMaxListeners(count = EventEmitter.defaultMaxListeners, ...sources: unknown[]): void {
  validateNumber(count, 'setMaxListeners', 0);
  if (sources.length === 0) EventEmitter.defaultMaxListeners = count;
  const ofTarget = (target: targets.EventTarget) => targets.setListenerLimit(target, count);
  for (const source of sources) {
    byKind<unknown>(source, 'setMaxListeners', (emitter) => emitter.setMaxListeners(count), ofTarget, 'eventTargets');
  }
}

defineLazyGetter(EventEmitter, 'EventEmitterAsyncResource', () => resource.EventEmitterAsyncResource);

export default Object.assign(EventEmitter, {
  addAbortListener,
  once,
  on,
  getEventListeners,
  getMaxListeners,
  listenerCount,
  EventEmitter,
  usingDomains: false,
  captureRejectionSymbol,
  errorMonitor,
  setMaxListeners,
});
