// Timers as promises.

import { abortedBy, illegalConstructor, invalidThis } from '../errors/common.ts';
import { addAbortListener } from '../events/abort.ts';
import { validateAbortSignal, validateBoolean, validateNumber, validateObject } from '../validators.ts';
import { Immediate } from './immediates.ts';
import { Timeout } from './timers.ts';

type Signal = Parameters<typeof addAbortListener>[0] & { reason?: unknown };

interface TimerOptions {
  signal?: Signal;
  ref?: boolean;
}

const NO_OPTIONS: TimerOptions = Object.freeze({ __proto__: null }) as TimerOptions;

function check(delay: unknown, options: TimerOptions): void {
  if (delay !== undefined) validateNumber(delay, 'delay');
  if (options === NO_OPTIONS) return;
  validateObject(options, 'options');
  validateAbortSignal(options.signal, 'options.signal');
  if (options.ref !== undefined) validateBoolean(options.ref, 'options.ref');
  if (options.signal?.aborted) throw abortedBy(options.signal);
}

type Start = (callback: Function, delay: number | undefined, values: unknown[]) => Timeout | Immediate;

const startTimeout: Start = (callback, delay, values) => new Timeout(callback, delay, values);
const startImmediate: Start = (callback, _, values) => new Immediate(callback, values);

function wait<T>(start: Start, delay: number | undefined, value: T, options: TimerOptions): Promise<T> {
  return new Promise((resolve, reject) => {
    check(delay, options);
    const { signal, ref } = options;
    const timer = start(signal ? () => (listening?.[Symbol.dispose](), resolve(value)) : resolve, delay, [value]);
    const listening = signal && addAbortListener(signal, () => (timer[Symbol.dispose](), reject(abortedBy(signal))));
    if (ref === false) timer.unref();
  });
}

export function setTimeout<T = void>(delay?: number, value?: T, options = NO_OPTIONS): Promise<T> {
  return wait(startTimeout, delay, value as T, options);
}

export function setImmediate<T = void>(value?: T, options = NO_OPTIONS): Promise<T> {
  return wait(startImmediate, undefined, value as T, options);
}

export async function* setInterval<T = void>(delay?: number, value?: T, options = NO_OPTIONS): AsyncGenerator<T> {
  check(delay, options);
  const { signal, ref = true } = options;
  let owed = 0;
  let wake: (() => void) | undefined;
  using timer = new Timeout(() => (owed++, wake?.()), delay, undefined, true, ref);
  using _listening = signal && addAbortListener(signal, () => (timer.close(), wake?.()));
  for (;;) {
    for (; owed > 0; owed--) yield value as T;
    if (signal?.aborted) throw abortedBy(signal);
    await new Promise<void>((resolve) => (wake = resolve));
  }
}

class Scheduler {
  constructor() {
    throw illegalConstructor();
  }

  yield(): Promise<void> {
    if (this !== scheduler) throw invalidThis('Scheduler');
    return setImmediate();
  }

  wait(delay: number, options?: TimerOptions): Promise<void> {
    if (this !== scheduler) throw invalidThis('Scheduler');
    return setTimeout(delay, undefined, options);
  }
}

export const scheduler: Scheduler = Object.create(Scheduler.prototype);
