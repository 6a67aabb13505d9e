// The identity of async resources, which of them is running, and the hooks that hear of it.

import { Immediate } from '../loop/immediates.ts';
import { lastResort } from '../loop/uncaught.ts';
import { process } from '../process/process.ts';
import { isStackOverflow } from '../values.ts';
import { enterStore, findFrame } from './frames.ts';
import { nextAsyncId, tracing } from './tracing.ts';

export interface Activity {
  readonly id: number;
  readonly trigger: number;
  readonly resource: object;
}

export interface Listeners {
  owner: object;
  tracksPromises: boolean;
  init?: Function;
  before?: Function;
  after?: Function;
  destroy?: Function;
  promiseResolve?: Function;
}

type Stage = Exclude<keyof Listeners, 'owner' | 'tracksPromises'>;

const firstScript: Activity = { id: 1, trigger: 0, resource: {} };
const nothing: Activity = { ...firstScript, id: 0 };
const running: Activity[] = [];
const endedIds: number[] = [];
let areIdsWanted = false;
let collector: FinalizationRegistry<number> | undefined;
/** Replaced rather than changed, so that a hook may enable and disable others. */
let enabled: readonly Listeners[] = [];

/** Lets a class add its private field to any object, which costs far less than a WeakMap does. */
const Existing = function (target: object) {
  return target;
} as unknown as new (target: object) => object;

class Tagged extends Existing {
  #activity: Activity | undefined;

  static get(resource: object): Activity | undefined {
    return #activity in resource ? resource.#activity : undefined;
  }

  static set(resource: object, activity: Activity | undefined): void {
    (#activity in resource ? resource : new Tagged(resource)).#activity = activity;
  }
}

export const activityOf = Tagged.get;

export function listeners(): readonly Listeners[] {
  return enabled;
}

export function setListeners(all: readonly Listeners[]): void {
  enabled = all;
  tracing.isOn = all.length > 0 || areIdsWanted;
}

/** Ticks and timers get ids only once a script has asked for one. */
export function currentForScript(): Activity {
  tracing.isOn = areIdsWanted = true;
  return current();
}

export function isHeard(stage: Stage): boolean {
  return enabled.some((each) => each[stage] !== undefined);
}

/** Sockets are not resources: their callbacks count as part of whatever opened them. */
export function current(): Activity {
  if (running.length > 0) return running[running.length - 1];
  return tracing.isInFirstScript ? firstScript : ((findFrame(running)?.store as Activity | undefined) ?? nothing);
}

export function tell(stage: Stage, resource: object | undefined, ...values: unknown[]): void {
  try {
    for (const each of enabled) {
      if (each.tracksPromises || !(resource instanceof Promise)) each[stage]?.apply(each.owner, values);
    }
  } catch (error) {
    // The program's own recursion is at fault, and it will meet the same error.
    if (isStackOverflow(error)) return;
    // Handlers of uncaught exceptions would run hooks again.
    setListeners([]);
    lastResort.show(error instanceof Error ? error : new Error(String(error)), undefined);
    process.exit(1);
  }
}

/** Gives a resource an id, and tells no hook. */
export function identify(resource: object, trigger = current().id): Activity {
  const activity = { id: nextAsyncId(), trigger, resource };
  Tagged.set(resource, activity);
  return activity;
}

export function announce(type: string, { id, trigger, resource }: Activity): void {
  if (enabled.length > 0) tell('init', resource, id, type, trigger, resource);
}

export function enter(activity: Activity): void {
  running.push(activity);
  if (enabled.length === 0) return;
  enterStore(running, activity);
  tell('before', activity.resource, activity.id);
}

export function leave(activity: Activity): void {
  if (running.at(-1) !== activity) return;
  if (enabled.length > 0) tell('after', activity.resource, activity.id);
  running.pop();
}

/** Hooks hear of it later, outside the code that ended the resource. */
function announceEnd(id: number): void {
  if (!isHeard('destroy') || endedIds.push(id) > 1) return;
  tracing.isOn = false;
  new Immediate(tellEnds, undefined);
  tracing.isOn = true;
}

export function tellEnds(): void {
  for (const id of endedIds) tell('destroy', undefined, id);
  endedIds.length = 0;
}

export function endWhenCollected({ id, resource }: Activity): void {
  (collector ??= new FinalizationRegistry((ended) => tell('destroy', undefined, ended))).register(
    resource,
    id,
    resource,
  );
}

export function endNow({ id, resource }: Activity): void {
  collector?.unregister(resource);
  announceEnd(id);
}

export function open(type: string, resource: object): void {
  announce(type, identify(resource));
}

/** If the callback throws, the resource is left only after the exception's handlers have run. */
export function run(resource: object, callback: Function, receiver: unknown, values: unknown[]): unknown {
  const activity = activityOf(resource);
  if (activity === undefined) return Reflect.apply(callback, receiver, values);
  enter(activity);
  const result = Reflect.apply(callback, receiver, values);
  leave(activity);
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
  const activity = activityOf(resource);
  if (activity === undefined) return;
  Tagged.set(resource, undefined);
  announceEnd(activity.id);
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
  running.push(activityOf(resource) ?? current());
  try {
    body();
  } finally {
    running.length = Math.min(depth, running.length);
  }
}

export function unwind(): void {
  while (running.length > 0) leave(current());
}
