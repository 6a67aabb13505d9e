// The nextTick queue.

import * as tasks from 'binding:tasks';
import { validateFunction } from '../validators.ts';
import { type AsyncContext, getContext, setContext } from './context.ts';

interface Tick {
  callback: (...values: unknown[]) => void;
  values: unknown[];
  context: AsyncContext;
  next: Tick | undefined;
}

/** The door reads this byte to learn, without a call, whether to run `runTicks`. */
export const hasTicks = new Uint8Array(new ArrayBuffer(1));

let first: Tick | undefined;
let last: Tick | undefined;

export function nextTick<Values extends unknown[]>(callback: (...values: Values) => void, ...values: Values): void {
  validateFunction(callback, 'callback');
  const tick: Tick = { callback: callback as Tick['callback'], values, context: getContext(), next: undefined };
  if (first === undefined) {
    first = tick;
    hasTicks[0] = 1;
  } else {
    last!.next = tick;
  }
  last = tick;
}

/** Runs ticks, then microtasks, until neither is left. */
export function runTicks(): void {
  do {
    while (first !== undefined) {
      const { callback, values, context } = first;
      first = first.next;
      setContext(context);
      callback(...values);
    }
    setContext(undefined);
    tasks.runMicrotasks();
  } while (first !== undefined);
  last = undefined;
  hasTicks[0] = 0;
}
