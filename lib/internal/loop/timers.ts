// setTimeout and setInterval.

import * as native from 'binding:timers';
import { nextAsyncId, tracing } from '../async/tracing.ts';
import { emitWarning } from '../process/warnings.ts';
import { kInspect } from '../symbols.ts';
import { validateFunction } from '../validators.ts';
import { type AsyncContext, getContext, setContext } from './context.ts';
import { callOn, invoke, runBetweenCallbacks } from './ticks.ts';
import { type Lane, type Waiter, close, join, kLane, kSlot, leave, retime, soonestLane } from './timer-lanes.ts';

export const MAX_TIMEOUT = 2 ** 31 - 1;

const REFERENCED = 1;
const REPEATS = 2;
/** It has fired or was cleared. */
const OVER = 4;
const NUMBERED = 8;
const NEVER = Number.MAX_SAFE_INTEGER;

const kState = Symbol('state');
const kContext = Symbol('context');
const kNumber = Symbol('number');

const clock = {
  isConnected: false,
  /** When the native timer fires; 0 while timers run, since it is set afterwards. */
  wakesAt: NEVER,
  /** The timers that keep the loop alive. */
  holders: 0,
};
/** The timers that a script has turned into numbers, and can clear by them. */
const numbered = new Map<string, Timeout>();
const warnedOf = new Set<string>();

function changeHolders(change: 1 | -1): void {
  const before = clock.holders;
  clock.holders = before + change;
  if (before === 0 || before + change === 0) native.setReferenced(before === 0);
}

export function countTimers(): number {
  return clock.holders;
}

function repairDelay(given: unknown): number {
  const delay = given === undefined ? 1 : (given as number) * 1;
  if (delay >= 1 && delay <= MAX_TIMEOUT) return delay;
  const warn = (fault: string, type: string) => emitWarning(`${delay} ${fault}.\nTimeout duration was set to 1.`, type);
  const warnOnce = (fault: string, type: string) => warnedOf.has(type) || (warnedOf.add(type), warn(fault, type));
  if (delay > MAX_TIMEOUT) warn('does not fit into a 32-bit signed integer', 'TimeoutOverflowWarning');
  else if (delay < 0) warnOnce('is a negative number', 'TimeoutNegativeWarning');
  else if (Number.isNaN(delay)) warnOnce('is not a number', 'TimeoutNaNWarning');
  return 1;
}

/** Packages read and write the fields with an underscore. */
export class Timeout implements Waiter {
  declare _idleTimeout: number;
  declare _idleStart: number;
  declare _onTimeout: Function | null;
  declare _timerArgs: unknown[] | undefined;
  declare [kLane]: Lane | undefined;
  declare [kSlot]: number;
  declare [kState]: number;
  declare [kContext]: AsyncContext;
  declare [kNumber]?: number;

  constructor(callback: Function, delay: unknown, values?: unknown[], repeats = false, isReferenced = true) {
    this._idleTimeout = typeof delay === 'number' && delay >= 1 && delay <= MAX_TIMEOUT ? delay : repairDelay(delay);
    this._idleStart = 0;
    this._onTimeout = callback;
    this[kLane] = undefined;
    this[kSlot] = 0;
    this[kState] = (repeats ? REPEATS : 0) | (isReferenced ? REFERENCED : 0);
    // Few timers have these two, and the collector copies each field of each waiting timer, twice.
    const context = getContext();
    if (context !== undefined) this[kContext] = context;
    if (values !== undefined) this._timerArgs = values;
    if (isReferenced) changeHolders(1);
    start(this, native.now());
    if (tracing.isOn) tracing.open('Timeout', this);
  }

  get _destroyed(): boolean {
    return (this[kState] & OVER) !== 0;
  }

  set _destroyed(isOver: boolean) {
    if (isOver) clearTimeout(this);
  }

  get _repeat(): number | null {
    return this[kState] & REPEATS ? this._idleTimeout : null;
  }

  set _repeat(period: number | null) {
    this[kState] = period ? this[kState] | REPEATS : this[kState] & ~REPEATS;
    if (period && this._idleTimeout >= 0) this._idleTimeout = repairDelay(period);
  }

  refresh(): this {
    if (!(this._idleTimeout >= 0)) return this;
    if (this[kState] & OVER) {
      this[kState] &= ~OVER;
      // It is a new timer in all but identity, and must not show the store of whoever set it before.
      if (this[kContext] !== getContext()) this[kContext] = getContext();
      if (this[kState] & REFERENCED) changeHolders(1);
      if (this[kState] & NUMBERED) numbered.set(`${this[kNumber]}`, this);
      if (tracing.isOn) tracing.open('Timeout', this);
    }
    leave(this);
    start(this, native.now());
    return this;
  }

  ref(): this {
    if ((this[kState] & (REFERENCED | OVER)) === 0) changeHolders(1);
    this[kState] |= REFERENCED;
    return this;
  }

  unref(): this {
    if ((this[kState] & (REFERENCED | OVER)) === REFERENCED) changeHolders(-1);
    this[kState] &= ~REFERENCED;
    return this;
  }

  hasRef(): boolean {
    return (this[kState] & REFERENCED) !== 0;
  }

  close(): this {
    clearTimeout(this);
    return this;
  }

  [Symbol.dispose](): void {
    clearTimeout(this);
  }

  [Symbol.toPrimitive](): number {
    const number = (this[kNumber] ??= nextAsyncId());
    this[kState] |= NUMBERED;
    if ((this[kState] & OVER) === 0) numbered.set(`${number}`, this);
    return number;
  }

  /** Its lane leads to many other timers. */
  [kInspect](_: number, options: object, inspect: Function): string {
    return inspect(this, { ...options, depth: 0, customInspect: false });
  }
}

function start(timer: Timeout, now: number): void {
  const duration = timer._idleTimeout | 0;
  const due = now + duration;
  timer._idleStart = now;
  join(timer, duration, due);
  if (due < clock.wakesAt) wakeAt(due);
}

function wakeAt(time: number): void {
  if (!clock.isConnected) native.connectTimers(runTimers);
  clock.isConnected = true;
  native.wakeAt((clock.wakesAt = time));
}

function retire(timer: Timeout): void {
  const state = timer[kState];
  if (state & OVER) return;
  timer[kState] = state | OVER;
  if (state & REFERENCED) changeHolders(-1);
  if (state & NUMBERED) numbered.delete(`${timer[kNumber]}`);
  if (tracing.isOn) tracing.close(timer);
}

function fire(timer: Timeout): void {
  const { _onTimeout: callback, _timerArgs: values } = timer;
  leave(timer);
  if (!callback) return retire(timer);
  // An interval counts from the start of its callback.
  const began = timer[kState] & REPEATS ? native.now() : -1;
  setContext(timer[kContext]);
  try {
    if (tracing.isOn) tracing.run(timer, callback, timer, values ?? []);
    else if (values === undefined) callOn(callback, timer);
    else invoke(callback, timer, values);
  } finally {
    if ((timer[kState] & (REPEATS | OVER)) === REPEATS && timer._idleTimeout >= 0) {
      leave(timer);
      start(timer, began < 0 ? native.now() : began);
    } else if (timer[kLane] === undefined) {
      retire(timer);
    }
  }
}

/** Timers that come due meanwhile wait for the next turn, so that they cannot starve I/O. */
function runTimers(): void {
  const now = native.now();
  let hasFired = false;
  clock.wakesAt = 0;
  for (let lane = soonestLane(); lane !== undefined && lane.due <= now; lane = soonestLane()) {
    const timer = lane.first() as Timeout | undefined;
    if (timer === undefined) {
      close(lane);
    } else if (timer._idleStart + lane.duration > now) {
      retime(lane, timer._idleStart + lane.duration);
    } else if (hasFired) {
      hasFired = false;
      runBetweenCallbacks();
    } else {
      hasFired = true;
      fire(timer);
    }
  }
  clock.wakesAt = NEVER;
  const next = soonestLane();
  if (next !== undefined) wakeAt(next.due);
}

export function setTimeout<Values extends unknown[]>(
  callback: (...values: Values) => void,
  delay?: number,
  ...values: Values
): Timeout {
  if (typeof callback !== 'function') validateFunction(callback, 'callback');
  return new Timeout(callback, delay, values.length === 0 ? undefined : values, false, true);
}

export function setInterval<Values extends unknown[]>(
  callback: (...values: Values) => void,
  delay?: number,
  ...values: Values
): Timeout {
  if (typeof callback !== 'function') validateFunction(callback, 'callback');
  return new Timeout(callback, delay, values.length === 0 ? undefined : values, true, true);
}

export function clearTimeout(given: Timeout | number | string | null | undefined): void {
  const timer = typeof given === 'number' || typeof given === 'string' ? numbered.get(`${given}`) : given;
  if (timer?.[kState] === undefined) return;
  timer._onTimeout = null;
  if (timer._timerArgs !== undefined) timer._timerArgs = undefined;
  if (timer[kContext] !== undefined) timer[kContext] = undefined;
  timer._idleTimeout = -1;
  leave(timer);
  retire(timer);
}

export function clearInterval(timer: Timeout | number | string | null | undefined): void {
  clearTimeout(timer);
}
