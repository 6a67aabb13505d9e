// `mock.timers`: timers and a `Date` that move only when told to.

import timers from '../../../node/timers.ts';
import timerPromises from '../../../node/timers/promises.ts';
import type { AbortSignal } from '../../../whatwg/abort.ts';
import defer * as aborting from '../../../whatwg/abort.ts';
import defer * as exceptions from '../../../whatwg/dom-exception.ts';
import { abortedBy, invalidArgValue, invalidState } from '../../errors/common.ts';
import { addAbortListener } from '../../events/abort.ts';
import { MAX_TIMEOUT } from '../../loop/timers.ts';
import { isDate } from '../../util/types.ts';
import { validateAbortSignal, validateNumber, validateStringArray, validateUint32 } from '../../validators.ts';
import { Clock, type MockTimer } from './clock.ts';

type Replacement = [owner: object, members: Record<string, unknown>];
type Abortable = { signal?: AbortSignal } | undefined;

/** Immediates run before any timer that is due. */
const IMMEDIATELY = -1;

function promised(clock: Clock, delay: number, value: unknown, options: Abortable): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const signal = options?.signal;
    validateAbortSignal(signal, 'options.signal');
    const timer = clock.add(() => resolve(value), delay, []);
    const onAbort = () => {
      timer.close();
      reject(abortedBy(signal!));
    };
    if (signal?.aborted) onAbort();
    else if (signal) addAbortListener(signal, onAbort);
  });
}

async function* repeated(clock: Clock, delay: number, value: unknown, options: Abortable): AsyncGenerator<unknown> {
  const signal = options?.signal;
  validateAbortSignal(signal, 'options.signal');
  let due = 0;
  let wake = () => {};
  const onTick = () => {
    due++;
    wake();
  };
  const timer = clock.add(onTick, delay, [], true);
  const listening = signal && addAbortListener(signal, () => wake());
  try {
    for (; ; due--) {
      if (due === 0 && !signal?.aborted) await new Promise<void>((resolve) => (wake = resolve));
      if (due === 0) throw abortedBy(signal!);
      yield value;
    }
  } finally {
    timer.close();
    listening?.[Symbol.dispose]();
  }
}

function mockDate(clock: Clock): Function {
  const RealDate = Date;
  function MockDate(...parts: unknown[]): unknown {
    if (!new.target) return new RealDate(clock.now).toString();
    return Reflect.construct(RealDate, parts.length === 0 ? [clock.now] : parts, new.target);
  }
  Object.defineProperties(MockDate, Object.getOwnPropertyDescriptors(RealDate));
  return Object.assign(MockDate, { now: () => clock.now, toString: () => RealDate.toString(), isMock: true });
}

const toDelay = (delay: unknown) => (Number(delay) > MAX_TIMEOUT ? 1 : Math.max(Number(delay) || 0, 0));
const clear = (timer?: MockTimer) => void timer?.close?.();
const everywhere = (members: Record<string, unknown>): Replacement[] =>
  [globalThis, timers].map((owner) => [owner, members]);

const APIS: Record<string, (clock: Clock) => Replacement[]> = {
  setTimeout: (clock) => [
    ...everywhere({
      setTimeout: (callback: Function, delay: unknown, ...values: unknown[]) =>
        clock.add(callback, toDelay(delay), values),
      clearTimeout: clear,
    }),
    [
      timerPromises,
      {
        setTimeout: (delay: unknown, value: unknown, options: Abortable) =>
          promised(clock, toDelay(delay), value, options),
      },
    ],
  ],
  setInterval: (clock) => [
    ...everywhere({
      setInterval: (callback: Function, delay: unknown, ...values: unknown[]) =>
        clock.add(callback, toDelay(delay), values, true),
      clearInterval: clear,
    }),
    [
      timerPromises,
      {
        setInterval: (delay: unknown, value: unknown, options: Abortable) =>
          repeated(clock, toDelay(delay), value, options),
      },
    ],
  ],
  setImmediate: (clock) => [
    ...everywhere({
      setImmediate: (callback: Function, ...values: unknown[]) => clock.add(callback, IMMEDIATELY, values),
      clearImmediate: clear,
    }),
    [
      timerPromises,
      { setImmediate: (value: unknown, options: Abortable) => promised(clock, IMMEDIATELY, value, options) },
    ],
  ],
  Date: (clock) => [[globalThis, { Date: mockDate(clock) }]],
  'scheduler.wait': (clock) => [
    [
      timerPromises.scheduler,
      { wait: (delay: unknown, options: Abortable) => promised(clock, toDelay(delay), undefined, options) },
    ],
  ],
  'AbortSignal.timeout': (clock) => {
    function timeout(delay: unknown): AbortSignal {
      validateUint32(delay, 'delay');
      const signal = aborting.createAbortSignal();
      const reason = () => new exceptions.DOMException('The operation was aborted due to timeout', 'TimeoutError');
      clock.add(() => aborting.abortSignal(signal, reason()), delay, []);
      return signal;
    }
    return [[aborting.AbortSignal, { timeout }]];
  },
};

function validateTime(time: unknown): asserts time is number {
  validateNumber(time, 'time');
  if (time < 0) throw invalidArgValue('time', 'positive integer', `${time}`);
}

export class MockTimers {
  #clock: Clock | undefined;
  #undoings: (() => void)[] = [];

  get #enabledClock(): Clock {
    if (this.#clock === undefined)
      throw invalidState('You should enable MockTimers first by calling the .enable function');
    return this.#clock;
  }

  enable(options?: { apis?: unknown; now?: unknown }): void {
    if (this.#clock !== undefined) throw invalidState('MockTimers is already enabled!');
    const { apis = Object.keys(APIS), now = 0 } = options ?? {};
    if (Number.isNaN(Number(now)) && typeof now !== 'string')
      throw invalidArgValue('now', now, `epoch must be a positive integer received ${now}`);
    validateStringArray(apis, 'options.apis');
    for (const api of apis)
      if (!Object.hasOwn(APIS, api)) throw invalidArgValue('options.apis', api, `option ${api} is not supported`);
    if (!isDate(now)) validateTime(now);
    if (apis.includes('Date') && 'isMock' in Date) throw invalidState('Date is already being mocked!');
    const clock = (this.#clock = new Clock(Number(now)));
    for (const [owner, members] of apis.flatMap((api) => APIS[api](clock))) {
      for (const [name, value] of Object.entries(members)) this.#replace(owner, name, value);
    }
  }

  #replace(owner: object, name: string, value: unknown): void {
    const original = Object.getOwnPropertyDescriptor(owner, name);
    this.#undoings.push(() =>
      original ? Object.defineProperty(owner, name, original) : Reflect.deleteProperty(owner, name),
    );
    Object.defineProperty(owner, name, { value, writable: true, configurable: true, enumerable: original?.enumerable });
  }

  tick(time: unknown = 1): void {
    const clock = this.#enabledClock;
    validateTime(time);
    clock.advance(time);
  }

  setTime(time: unknown = 0): void {
    validateTime(time);
    this.#enabledClock.now = time;
  }

  runAll(): void {
    const clock = this.#enabledClock;
    clock.advance(Math.max(clock.lastDue - clock.now, 0));
  }

  reset(): void {
    for (const undo of this.#undoings.splice(0).reverse()) undo();
    this.#clock = undefined;
  }

  [Symbol.dispose](): void {
    this.reset();
  }
}
