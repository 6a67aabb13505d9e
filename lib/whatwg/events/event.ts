// Event and CustomEvent. There is no tree of targets, so nothing captures or bubbles.

import { invalidThis, missingArgs } from '../../internal/errors/common.ts';
import { now } from '../../internal/performance/clock.ts';
import { kComparable, kInspect } from '../../internal/symbols.ts';
import { defineConstants, defineInterface, inspectAs, type InspectionOptions, toDictionary } from '../webidl.ts';
import type { EventTarget } from './target.ts';

export interface EventInit {
  bubbles?: boolean;
  cancelable?: boolean;
  composed?: boolean;
}

/** All that an event holds; its target changes it while dispatching. */
export class EventState {
  type: string;
  bubbles: boolean;
  cancelable: boolean;
  composed: boolean;
  timeStamp = now();
  target: EventTarget | null = null;
  isDispatching = false;
  isTrusted = false;
  isCanceled = false;
  isStopped = false;
  isStoppedAtOnce = false;
  isInPassiveListener = false;

  constructor(type: string, init: EventInit) {
    this.type = type;
    this.bubbles = Boolean(init.bubbles);
    this.cancelable = Boolean(init.cancelable);
    this.composed = Boolean(init.composed);
  }
}

let peek: (value: unknown) => EventState | undefined;

/** `undefined` if this is no event. */
export function stateOfEvent(value: unknown): EventState | undefined {
  return peek(value);
}

function own(event: Event): EventState {
  const state = peek(event);
  if (state === undefined) throw invalidThis('Event');
  return state;
}

function cancel(state: EventState): void {
  if (state.cancelable && !state.isInPassiveListener) state.isCanceled = true;
}

export class Event {
  #state: EventState;

  static {
    peek = (value) => (typeof value === 'object' && value !== null && #state in value ? value.#state : undefined);
  }

  constructor(type: string, options: EventInit | null = null) {
    if (arguments.length === 0) throw missingArgs('type');
    this.#state = new EventState(`${type}`, toDictionary(options, 'options'));
  }

  initEvent(type: string, bubbles = false, cancelable = false): void {
    const state = own(this);
    if (arguments.length === 0) throw missingArgs('type');
    if (state.isDispatching) return;
    const { composed, timeStamp } = state;
    Object.assign(state, new EventState(`${type}`, { bubbles, cancelable, composed }), { timeStamp });
  }

  stopImmediatePropagation(): void {
    const state = own(this);
    state.isStopped = state.isStoppedAtOnce = true;
  }

  stopPropagation(): void {
    own(this).isStopped = true;
  }

  preventDefault(): void {
    cancel(own(this));
  }

  composedPath(): EventTarget[] {
    const state = own(this);
    return state.isDispatching ? [state.target!] : [];
  }

  get type(): string {
    return own(this).type;
  }

  get target(): EventTarget | null {
    return own(this).target;
  }

  get srcElement(): EventTarget | null {
    return own(this).target;
  }

  get currentTarget(): EventTarget | null {
    const state = own(this);
    return state.isDispatching ? state.target : null;
  }

  get eventPhase(): number {
    return own(this).isDispatching ? PHASES.AT_TARGET : PHASES.NONE;
  }

  get bubbles(): boolean {
    return own(this).bubbles;
  }

  get cancelable(): boolean {
    return own(this).cancelable;
  }

  get composed(): boolean {
    return own(this).composed;
  }

  get defaultPrevented(): boolean {
    return own(this).isCanceled;
  }

  get returnValue(): boolean {
    return !own(this).isCanceled;
  }

  set returnValue(proceeds: boolean) {
    if (!proceeds) cancel(own(this));
  }

  get cancelBubble(): boolean {
    return own(this).isStopped;
  }

  set cancelBubble(stops: boolean) {
    own(this).isStopped ||= Boolean(stops);
  }

  get isTrusted(): boolean {
    return own(this).isTrusted;
  }

  get timeStamp(): number {
    return own(this).timeStamp;
  }

  [kComparable](): unknown {
    const state = peek(this);
    return state && [state.type, state.target];
  }

  [kInspect](depth: number, options: InspectionOptions): unknown {
    const { type, isCanceled, cancelable, timeStamp } = own(this);
    if (depth < 0) return this.constructor.name;
    return inspectAs(this, { type, defaultPrevented: isCanceled, cancelable, timeStamp }, depth, options);
  }
}

export class CustomEvent<Detail = unknown> extends Event {
  #detail: Detail | null;

  constructor(type: string, options: (EventInit & { detail?: Detail }) | null = null) {
    if (arguments.length === 0) throw missingArgs('type');
    super(type, options);
    this.#detail = options?.detail ?? null;
  }

  get detail(): Detail | null {
    if (!(#detail in Object(this))) throw invalidThis('CustomEvent');
    return this.#detail;
  }

  override [kComparable](): unknown {
    return [super[kComparable](), #detail in this && this.#detail];
  }
}

const PHASES = { NONE: 0, CAPTURING_PHASE: 1, AT_TARGET: 2, BUBBLING_PHASE: 3 };

defineInterface(Event);
defineInterface(CustomEvent);
defineConstants(Event, PHASES);
Object.defineProperty(Event.prototype, 'isTrusted', { configurable: false });
