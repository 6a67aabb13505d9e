// AbortController and AbortSignal.

import { setStackLimit } from '../internal/errors/coded.ts';
import { illegalConstructor, invalidThis, wrongType } from '../internal/errors/common.ts';
import { clearTimeout, setTimeout } from '../internal/loop/timers.ts';
import { kInspect, kPermit } from '../internal/symbols.ts';
import { validateUint32 } from '../internal/validators.ts';
import { isIterable } from '../internal/values.ts';
import defer * as exceptions from './dom-exception.ts';
import { Event } from './events/event.ts';
import {
  countListeners,
  defineEventHandler,
  dispatchTrusted,
  EventTarget,
  kListenersChanged,
  setListenerLimit,
} from './events/target.ts';
import { defineInterface, inspectAs, type InspectionOptions } from './webidl.ts';

const kAbort = Symbol('kAbort');

/** How a timer holds the signal that it will abort: weakly, but strongly while somebody listens or follows. */
class Tether {
  signal: WeakRef<AbortSignal>;
  held: AbortSignal | undefined = undefined;
  timer: ReturnType<typeof setTimeout> | undefined;

  constructor(signal: AbortSignal, delay: number) {
    this.signal = new WeakRef(signal);
    this.timer = setTimeout(expire, delay, this).unref();
    collected.register(signal, this);
  }
}

const collected = new FinalizationRegistry<Tether>((tether) => clearTimeout(tether.timer));

/** Orders the making of signals, and their aborts. */
let lastMoment = 0;

/**
 * The sources of a result of `any()` know of it only while it has listeners. Otherwise it asks them when it is
 * read, so that a long-lived source collects nothing.
 */
class AbortState {
  madeAt = ++lastMoment;
  /** 0 until then. */
  abortedAt = 0;
  reason: unknown = undefined;
  tether: Tether | undefined = undefined;
  /** For a result of `any()`: the signals it follows, none of them such a result. */
  sources: AbortSignal[] | undefined = undefined;
  followers: Set<AbortSignal> | undefined = undefined;
}

function stateOf(signal: AbortSignal): AbortState {
  const state = signal?.[kAbort];
  if (state === undefined) throw invalidThis('AbortSignal');
  if (state.sources !== undefined) catchUp(signal);
  return state;
}

/** Takes the reason of the source that was aborted first, if any was. */
function catchUp(signal: AbortSignal): void {
  const state = signal[kAbort];
  for (const source of state.sources!) {
    const { abortedAt, reason } = source[kAbort];
    if (abortedAt === 0 || (state.abortedAt !== 0 && state.abortedAt < abortedAt)) continue;
    state.abortedAt = abortedAt;
    state.reason = reason;
  }
  if (state.abortedAt === 0) return;
  setFollowing(signal, false);
  state.sources = undefined;
}

function setFollowing(signal: AbortSignal, isFollowing: boolean): void {
  for (const source of signal[kAbort].sources!) {
    if (isFollowing) (source[kAbort].followers ??= new Set()).add(signal);
    else source[kAbort].followers?.delete(signal);
    adjustTether(source);
  }
}

function adjustTether(signal: AbortSignal): void {
  const { tether, followers } = signal[kAbort];
  if (tether) tether.held = followers?.size || countListeners(signal, 'abort') > 0 ? signal : undefined;
}

export function isAbortSignal(value: unknown): value is AbortSignal {
  return (value as AbortSignal | undefined)?.[kAbort] !== undefined;
}

export function createAbortSignal(): AbortSignal {
  return new AbortSignal(kPermit);
}

/** As in Node, it has no frames: capturing them would be most of the cost of an abort. */
function defaultReason(): Error {
  const limit = Error.stackTraceLimit;
  setStackLimit(0);
  const reason = new exceptions.DOMException('This operation was aborted', 'AbortError');
  setStackLimit(limit);
  return reason;
}

function announce(signal: AbortSignal): void {
  if (countListeners(signal, 'abort') > 0) dispatchTrusted(signal, new Event('abort'));
}

/** Marks the signal and all that follow it, and only then tells their listeners. */
export function abortSignal(signal: AbortSignal, reason?: unknown): void {
  const state = stateOf(signal);
  if (state.abortedAt !== 0) return;
  state.reason = reason === undefined ? defaultReason() : reason;
  state.abortedAt = ++lastMoment;
  if (state.followers === undefined) return announce(signal);
  const followers = [...state.followers].sort((one, other) => one[kAbort].madeAt - other[kAbort].madeAt);
  state.followers = undefined;
  followers.forEach(catchUp);
  announce(signal);
  followers.forEach(announce);
}

function expire(tether: Tether): void {
  const signal = tether.signal.deref();
  tether.held = tether.timer = undefined;
  if (signal === undefined) return;
  signal[kAbort].tether = undefined;
  abortSignal(signal, new exceptions.DOMException('The operation was aborted due to timeout', 'TimeoutError'));
}

function toSignals(signals: Iterable<AbortSignal>): AbortSignal[] {
  if (!isIterable(signals)) {
    throw wrongType('signals cannot be converted to sequence.');
  }
  const given = [...signals];
  const stranger = given.findIndex((signal) => !isAbortSignal(signal));
  if (stranger >= 0) throw wrongType(`signals[${stranger}] is not of type AbortSignal.`);
  return given;
}

export class AbortSignal extends EventTarget {
  [kAbort] = new AbortState();
  declare onabort: ((event: Event) => unknown) | null;

  constructor(permit: symbol | undefined = undefined) {
    if (permit !== kPermit) throw illegalConstructor();
    super();
    setListenerLimit(this, 0);
  }

  static abort(reason: unknown = undefined): AbortSignal {
    const signal = createAbortSignal();
    abortSignal(signal, reason);
    return signal;
  }

  static timeout(delay: number): AbortSignal {
    validateUint32(delay, 'delay');
    const signal = createAbortSignal();
    signal[kAbort].tether = new Tether(signal, delay);
    return signal;
  }

  static any(signals: Iterable<AbortSignal>): AbortSignal {
    const given = toSignals(signals);
    const aborted = given.find((each) => stateOf(each).abortedAt !== 0);
    if (aborted) return AbortSignal.abort(aborted[kAbort].reason);
    const signal = createAbortSignal();
    const isNested = given.some((each) => each[kAbort].sources !== undefined);
    signal[kAbort].sources = isNested ? [...new Set(given.flatMap((each) => each[kAbort].sources ?? each))] : given;
    return signal;
  }

  get aborted(): boolean {
    return stateOf(this).abortedAt !== 0;
  }

  get reason(): unknown {
    return stateOf(this).reason;
  }

  throwIfAborted(): void {
    const state = stateOf(this);
    if (state.abortedAt !== 0) throw state.reason;
  }

  override [kListenersChanged](type: string, count: number): void {
    if (type !== 'abort' || count > 1) return;
    if (stateOf(this).sources !== undefined) setFollowing(this, count > 0);
    adjustTether(this);
  }

  override [kInspect](depth: number, options: InspectionOptions): unknown {
    return inspectAs(this, { aborted: this.aborted }, depth, options);
  }
}

export class AbortController {
  #signal: AbortSignal | undefined;

  get signal(): AbortSignal {
    return (this.#signal ??= createAbortSignal());
  }

  abort(reason: unknown = undefined): void {
    abortSignal((this.#signal ??= createAbortSignal()), reason);
  }

  [kInspect](depth: number, options: InspectionOptions): unknown {
    return inspectAs(this, { signal: this.signal }, depth, options);
  }
}

defineEventHandler(AbortSignal.prototype, 'abort');
defineInterface(AbortSignal);
defineInterface(AbortController);
