// AbortController and AbortSignal.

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

/**
 * How a timer, or a source of `any()`, holds the signal that it will abort: weakly, so that a long-lived
 * source does not collect them, but strongly while somebody listens.
 */
class Tether {
  signal: WeakRef<AbortSignal>;
  held: AbortSignal | undefined = undefined;
  /** Undoes what points at this tether. It must not refer to the signal. */
  release: () => void = () => {};

  constructor(signal: AbortSignal) {
    this.signal = new WeakRef(signal);
    // Weakly, or a signal that is held would outlive its sources.
    collected.register(signal, new WeakRef(this));
  }
}

const collected = new FinalizationRegistry<WeakRef<Tether>>((tether) => tether.deref()?.release());

class AbortState {
  isAborted = false;
  reason: unknown = undefined;
  tether: Tether | undefined = undefined;
  /** For a result of `any()`: the signals it follows, none of them such a result. */
  sources: AbortSignal[] | undefined = undefined;
  followers: Set<Tether> | undefined = undefined;
}

function stateOf(signal: AbortSignal): AbortState {
  const state = signal?.[kAbort];
  if (state === undefined) throw invalidThis('AbortSignal');
  return state;
}

export function isAbortSignal(value: unknown): value is AbortSignal {
  return (value as AbortSignal | undefined)?.[kAbort] !== undefined;
}

export function createAbortSignal(): AbortSignal {
  return new AbortSignal(kPermit);
}

/** Marks the signal and all that follow it, and only then tells their listeners. */
export function abortSignal(signal: AbortSignal, reason?: unknown): void {
  const { isAborted, followers } = signal[kAbort];
  if (isAborted) return;
  const cause = reason === undefined ? new exceptions.DOMException('This operation was aborted', 'AbortError') : reason;
  const affected = [signal];
  for (const tether of followers ?? []) {
    const follower = tether.signal.deref();
    if (follower) affected.push(follower);
  }
  for (const each of affected) {
    const state = each[kAbort];
    state.isAborted = true;
    state.reason = cause;
    state.tether?.release();
    state.tether = state.sources = state.followers = undefined;
  }
  for (const each of affected) {
    if (countListeners(each, 'abort') > 0) dispatchTrusted(each, new Event('abort'));
  }
}

function expireAfter(tether: Tether, delay: number): void {
  const timer = setTimeout(() => {
    const signal = tether.signal.deref();
    if (signal)
      abortSignal(signal, new exceptions.DOMException('The operation was aborted due to timeout', 'TimeoutError'));
  }, delay);
  timer.unref();
  tether.release = () => clearTimeout(timer);
}

function follow(tether: Tether, lists: Set<Tether>[]): void {
  for (const followers of lists) followers.add(tether);
  tether.release = () => lists.forEach((followers) => followers.delete(tether));
}

function toSignals(signals: Iterable<AbortSignal>): AbortSignal[] {
  if (!isIterable(signals)) {
    throw wrongType('signals cannot be converted to sequence.');
  }
  return Array.from(signals, (signal, index) => {
    if (!isAbortSignal(signal)) throw wrongType(`signals[${index}] is not of type AbortSignal.`);
    return signal;
  });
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
    expireAfter((signal[kAbort].tether = new Tether(signal)), delay);
    return signal;
  }

  static any(signals: Iterable<AbortSignal>): AbortSignal {
    const given = toSignals(signals);
    const aborted = given.find((each) => each[kAbort].isAborted);
    if (aborted) return AbortSignal.abort(aborted[kAbort].reason);
    const signal = createAbortSignal();
    const state = signal[kAbort];
    state.sources = [...new Set(given.flatMap((each) => each[kAbort].sources ?? each))];
    const lists = state.sources.map((source) => {
      const upstream = source[kAbort];
      // A timeout that is followed lives until it expires.
      if (upstream.tether) upstream.tether.held = source;
      return (upstream.followers ??= new Set());
    });
    follow((state.tether = new Tether(signal)), lists);
    return signal;
  }

  get aborted(): boolean {
    return stateOf(this).isAborted;
  }

  get reason(): unknown {
    return stateOf(this).reason;
  }

  throwIfAborted(): void {
    const state = stateOf(this);
    if (state.isAborted) throw state.reason;
  }

  override [kListenersChanged](type: string, count: number): void {
    const { tether, followers } = this[kAbort];
    if (tether && type === 'abort') tether.held = count > 0 || followers ? this : undefined;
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
