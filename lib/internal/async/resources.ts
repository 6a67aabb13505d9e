// The identity of async resources, which of them is running, and the hooks that hear of it.

import * as native from 'binding:process';
import { Immediate } from '../loop/immediates.ts';
import { lastResort } from '../loop/uncaught.ts';
import { process } from '../process/process.ts';
import * as tasks from 'binding:tasks';
import { nextAsyncId, tracing } from './tracing.ts';

export interface Activity {
  readonly id: number;
  readonly trigger: number;
  readonly resource: object;
}

export interface Listeners {
  owner: object;
  init?: Function;
  before?: Function;
  after?: Function;
  destroy?: Function;
  promiseResolve?: Function;
}

type Stage = Exclude<keyof Listeners, 'owner'>;

/** Its id is 1 during the first script, and 0 whenever no resource is running. */
const outermost = { id: 1, trigger: 0, resource: {} };
const running: Activity[] = [];
const activities = new WeakMap<object, Activity>();
const closedIds: number[] = [];
/** Replaced rather than changed, so that a hook may enable and disable others. */
let enabled: readonly Listeners[] = [];

export function setListeners(change: (before: readonly Listeners[]) => Listeners[]): void {
  enabled = change(enabled);
  // It stays on, since resources that were announced must still be entered and left in step.
  tracing.isOn = true;
}

export function isHeard(stage: Stage): boolean {
  return enabled.some((listeners) => listeners[stage] !== undefined);
}

export function current(): Activity {
  return running.length === 0 ? outermost : running[running.length - 1];
}

export function tell(stage: Stage, ...values: unknown[]): void {
  try {
    for (const listeners of enabled) listeners[stage]?.apply(listeners.owner, values);
  } catch (error) {
    // Handlers of uncaught exceptions would run hooks again.
    lastResort.show(error instanceof Error ? error : new Error(String(error)), tasks.throwSite(error));
    process.exit(1);
    native.exitThread(1);
  }
}

export function announce(type: string, { id, trigger, resource }: Activity): void {
  if (enabled.length > 0) tell('init', id, type, trigger, resource);
}

export function enter(activity: Activity): void {
  running.push(activity);
  if (enabled.length > 0) tell('before', activity.id);
}

export function leave(activity: Activity): void {
  if (current() !== activity) return;
  if (enabled.length > 0) tell('after', activity.id);
  running.pop();
}

/** Hooks hear of it later, outside the code that ended the resource. */
export function announceEnd(id: number): void {
  if (!isHeard('destroy') || closedIds.push(id) > 1) return;
  tracing.isOn = false;
  new Immediate(tellEnds, undefined);
  tracing.isOn = true;
}

function tellEnds(): void {
  for (const id of closedIds) tell('destroy', id);
  closedIds.length = 0;
}

export function open(type: string, resource: object): void {
  const activity = { id: nextAsyncId(), trigger: current().id, resource };
  activities.set(resource, activity);
  announce(type, activity);
}

/** If the callback throws, the resource is left only after the exception's handlers have run. */
export function run(resource: object, callback: Function, receiver: unknown, values: unknown[]): unknown {
  const activity = activities.get(resource);
  if (activity !== undefined) enter(activity);
  const result = Reflect.apply(callback, receiver, values);
  if (activity !== undefined) leave(activity);
  return result;
}

export function runLast(resource: object, callback: Function, receiver: unknown, values: unknown[]): unknown {
  try {
    return run(resource, callback, receiver, values);
  } finally {
    close(resource);
  }
}

export function close(resource: object): void {
  const activity = activities.get(resource);
  if (activity !== undefined && activities.delete(resource)) announceEnd(activity.id);
}

export function once<Callback extends Function>(type: string, callback: Callback): Callback {
  const resource = { callback };
  open(type, resource);
  return function (this: unknown, ...values: unknown[]) {
    return runLast(resource, callback, this, values);
  } as Function as Callback;
}

export function within(resource: object, body: () => void): void {
  const depth = running.length;
  running.push(activities.get(resource) ?? current());
  try {
    body();
  } finally {
    running.length = Math.min(depth, running.length);
  }
}

export function unwind(): void {
  while (running.length > 0) leave(current());
}
