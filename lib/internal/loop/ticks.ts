// The nextTick queue and microtasks.

import * as tasks from 'binding:tasks';
import { tracing } from '../async/tracing.ts';
import { ending } from '../process/process.ts';
import { validateFunction } from '../validators.ts';
import { type AsyncContext, getContext, setContext } from './context.ts';

interface Tick {
  callback: Function;
  values: unknown[] | undefined;
  context: AsyncContext;
  next: Tick | undefined;
}

/** The door reads this byte to learn, without a call, whether to run `runTicks`. */
export const hasTicks = new Uint8Array(new ArrayBuffer(1));

/** Made anew whenever the queue has emptied: storing a tick in an old object would cost a write barrier. */
interface Run {
  first: Tick;
  last: Tick;
}

const queue = {
  run: undefined as Run | undefined,
  afterwards: undefined as (() => void) | undefined,
};

export function nextTick<Values extends unknown[]>(callback: (...values: Values) => void, ...values: Values): void {
  if (typeof callback !== 'function') validateFunction(callback, 'callback');
  if (ending.hasBegun) return;
  const tick: Tick = {
    callback: tracing.isOn ? tracing.once('TickObject', callback) : callback,
    values: values.length === 0 ? undefined : values,
    context: getContext(),
    next: undefined,
  };
  const { run } = queue;
  if (run === undefined) {
    queue.run = { first: tick, last: tick };
    hasTicks[0] = 1;
  } else {
    run.last = run.last.next = tick;
  }
}

export function queueMicrotask(callback: () => void): void {
  if (typeof callback !== 'function') validateFunction(callback, 'callback');
  tasks.enqueueMicrotask(tracing.isOn ? tracing.once('Microtask', callback) : callback);
}

/** Runs `task` once no tick or microtask is left. Only rejections use this, so one place is enough. */
export function afterTicks(task: () => void): void {
  queue.afterwards = task;
  hasTicks[0] = 1;
}

/** Works even on a function whose `call` property is something else. */
export const callOn = Function.prototype.call.bind(Function.prototype.call) as (
  ...all: [Function, ...unknown[]]
) => unknown;

/** Calls with up to three values cost far less than a spread. */
export function invoke(callback: Function, receiver: unknown, values: unknown[]): void {
  if (values.length === 1) callOn(callback, receiver, values[0]);
  else if (values.length === 2) callOn(callback, receiver, values[0], values[1]);
  else if (values.length === 3) callOn(callback, receiver, values[0], values[1], values[2]);
  else Reflect.apply(callback, receiver, values);
}

/** Runs ticks, then microtasks, until neither is left. */
export function runTicks(): void {
  do {
    for (let run = queue.run; run !== undefined; run = queue.run) {
      const { callback, values, context, next } = run.first;
      if (next === undefined) queue.run = undefined;
      else run.first = next;
      setContext(context);
      if (values === undefined) callback();
      else invoke(callback, undefined, values);
    }
    setContext(undefined);
    tasks.runMicrotasks();
    if (queue.afterwards !== undefined && queue.run === undefined) {
      const task = queue.afterwards;
      queue.afterwards = undefined;
      task();
      // It may have queued microtasks.
      queue.afterwards ??= task === rest ? undefined : rest;
    }
  } while (queue.run !== undefined || queue.afterwards !== undefined);
  setContext(undefined);
  hasTicks[0] = 0;
}

function rest(): void {}

/** What the door does after a callback, for code that runs several callbacks in one call. */
export function runBetweenCallbacks(): void {
  if (hasTicks[0] === 0) {
    setContext(undefined);
    tasks.runMicrotasks();
  }
  if (hasTicks[0] === 1) runTicks();
}
