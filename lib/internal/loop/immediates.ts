// setImmediate.

import * as native from 'binding:timers';
import { tracing } from '../async/tracing.ts';
import { validateFunction } from '../validators.ts';
import { type AsyncContext, getContext, setContext } from './context.ts';
import { callOn, hasTicks, invoke, runBetweenCallbacks } from './ticks.ts';

const kHolds = Symbol('holds');
const kContext = Symbol('context');
/** So many cleared immediates may stay in the queue, beyond one for each other. */
const TOLERATED_CLEARS = 1024;

const queue = {
  first: null as Immediate | null,
  last: null as Immediate | null,
  /** What is left of this turn's immediates. */
  running: null as Immediate | null,
  /** The immediates that keep the loop alive. */
  holders: 0,
  clearsToSweep: TOLERATED_CLEARS,
  isConnected: false,
  isRequested: false,
};

export function countImmediates(): number {
  return queue.holders;
}

function requestCheck(): void {
  if (queue.isRequested) return;
  if (!queue.isConnected) native.connectImmediates(runImmediates);
  queue.isRequested = queue.isConnected = true;
  native.requestCheck();
}

function append(immediate: Immediate): void {
  if (queue.last === null) queue.first = immediate;
  else queue.last._idleNext = immediate;
  queue.last = immediate;
}

export class Immediate {
  declare _idleNext: Immediate | null;
  declare _onImmediate: Function | null;
  declare _argv: unknown[] | undefined;
  declare _destroyed: boolean;
  declare [kHolds]: boolean;
  declare [kContext]: AsyncContext;

  constructor(callback: Function, values: unknown[] | undefined) {
    this._idleNext = null;
    this._onImmediate = callback;
    this._argv = values;
    this._destroyed = false;
    this[kHolds] = true;
    this[kContext] = getContext();
    queue.holders++;
    append(this);
    requestCheck();
    if (tracing.isOn) tracing.open('Immediate', this);
  }

  ref(): this {
    if (this[kHolds] || this._destroyed) return this;
    this[kHolds] = true;
    queue.holders++;
    requestCheck();
    return this;
  }

  unref(): this {
    release(this);
    return this;
  }

  hasRef(): boolean {
    return this[kHolds];
  }

  [Symbol.dispose](): void {
    clearImmediate(this);
  }
}

function release(immediate: Immediate): void {
  if (immediate[kHolds]) queue.holders--;
  immediate[kHolds] = false;
}

/** Says that the call before this one was cut short by an exception. */
let isResuming = false;

function runImmediates(isLoopAlive: boolean): void {
  if (!isResuming) {
    queue.isRequested = false;
    if (queue.holders === 0 && !isLoopAlive) return;
    queue.running = queue.first;
    queue.first = queue.last = null;
    if (tracing.isOn) tracing.flush();
  }
  isResuming = true;
  for (let immediate = queue.running; immediate !== null; immediate = queue.running) {
    const { _onImmediate: callback, _argv: values } = immediate;
    queue.running = immediate._idleNext;
    immediate._idleNext = null;
    if (immediate._destroyed || !callback) {
      release(immediate);
      continue;
    }
    immediate._destroyed = true;
    release(immediate);
    setContext(immediate[kContext]);
    if (tracing.isOn) tracing.runLast(immediate, callback, immediate, values ?? []);
    else if (values === undefined) callOn(callback, immediate);
    else invoke(callback, immediate, values);
    immediate._onImmediate = null;
    // After the last one the door would run the ticks, but with one more call from native code.
    if (queue.running !== null || hasTicks[0] === 1) runBetweenCallbacks();
  }
  isResuming = false;
}

export function setImmediate<Values extends unknown[]>(
  callback: (...values: Values) => void,
  ...values: Values
): Immediate {
  if (typeof callback !== 'function') validateFunction(callback, 'callback');
  return new Immediate(callback, values.length === 0 ? undefined : values);
}

function dropCleared(): void {
  let next = queue.first;
  queue.first = queue.last = null;
  queue.clearsToSweep = TOLERATED_CLEARS;
  while (next !== null) {
    const immediate = next;
    next = immediate._idleNext;
    immediate._idleNext = null;
    if (immediate._destroyed && !immediate[kHolds]) continue;
    append(immediate);
    queue.clearsToSweep++;
  }
}

/** It stays in the queue, which passes over it, unless a long script clears very many. */
export function clearImmediate(immediate: Immediate | null | undefined): void {
  if (immediate?.[kHolds] === undefined || immediate._destroyed) return;
  immediate._destroyed = true;
  immediate._onImmediate = null;
  immediate._argv = immediate[kContext] = undefined;
  release(immediate);
  if (--queue.clearsToSweep === 0) dropCleared();
  if (tracing.isOn) tracing.close(immediate);
}
