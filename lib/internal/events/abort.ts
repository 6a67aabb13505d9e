// Listening to an AbortSignal, without loading the web platform's classes.

import { invalidArgType } from '../errors/common.ts';
import { validateAbortSignal, validateFunction } from '../validators.ts';

/** An option of `addEventListener`: the listener runs even after `stopImmediatePropagation()`. */
export const kUnstoppable = Symbol('kUnstoppable');

/** Any object with these members passes for a signal. */
export interface SignalLike {
  readonly aborted: boolean;
  readonly reason?: unknown;
  addEventListener(type: string, listener: (...values: never[]) => unknown, options?: object): void;
  removeEventListener(type: string, listener: (...values: never[]) => unknown): void;
}

const OPTIONS = { once: true, [kUnstoppable]: true };

export function addAbortListener(signal: SignalLike, listener: (...values: never[]) => unknown): Disposable {
  if (signal === undefined) throw invalidArgType('signal', 'AbortSignal', signal);
  validateAbortSignal(signal, 'signal');
  validateFunction(listener, 'listener');
  const isLate = signal.aborted;
  if (isLate) void Promise.resolve().then(() => listener());
  else signal.addEventListener('abort', listener, OPTIONS);
  // A computed key in a literal would have V8's runtime name the method at each call.
  const handle = {} as Disposable;
  handle[Symbol.dispose] = () => {
    if (!isLate) signal.removeEventListener('abort', listener);
  };
  return handle;
}
