// The identity of async resources, which of them is running, and the hooks that hear of it.

import { Immediate } from '../loop/immediates.ts';
import { lastResort } from '../loop/uncaught.ts';
import { process } from '../process/process.ts';
import { isStackOverflow } from '../values.ts';
import { Watchlist } from '../watchlist.ts';
import { enterStore, findFrame } from './frames.ts';
import { nextAsyncId, tracing } from './tracing.ts';

export interface Activity {
  readonly id: number;
  readonly trigger: number;
  readonly resource: object;
  task?: Task;
  /** What `endWhenCollected` returned, if the resource can end sooner. */
  watch?: number | undefined;
}

/** V8's record of a stack, which a debugger shows below that of whatever the task runs. */
interface Task {
  run(body: () => unknown): unknown;
}
export type TaskMaker = (name: string) => Task;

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
let makeTask: TaskMaker | undefined;
const unended = new Watchlist((id) => tell(ofAll.destroy, id));
/** Replaced rather than changed, so that a hook may enable and disable others. */
let enabled: readonly Listeners[] = [];
let ofAll = callbacksOf(enabled);
let ofPromises = ofAll;

function callbacksOf(all: readonly Listeners[]): Record<Stage, Function[]> {
  const of = (stage: Stage) => all.flatMap((each) => each[stage]?.bind(each.owner) ?? []);
  return {
    init: of('init'),
    before: of('before'),
    after: of('after'),
    destroy: of('destroy'),
    promiseResolve: of('promiseResolve'),
  };
}

export function callbacksFor(resource: object): Record<Stage, Function[]> {
  return ofPromises !== ofAll && resource instanceof Promise ? ofPromises : ofAll;
}

// oxlint-disable-next-line no-extraneous-class -- a subclass's fields go on the object that this returns
class Given {
  constructor(object: object) {
    return object;
  }
}

/** Adds a private field to any object. V8 inlines that, unlike a WeakMap or a private symbol. */
class Tagged extends Given {
  #activity: Activity | undefined;

  constructor(resource: object, activity: Activity | undefined) {
    super(resource);
    this.#activity = activity;
  }

  static read(resource: object): Activity | undefined {
    return #activity in resource ? resource.#activity : undefined;
  }

  static write(resource: object, activity: Activity | undefined): void {
    if (#activity in resource) resource.#activity = activity;
    else void new Tagged(resource, activity);
  }
}

export const activityOf = Tagged.read;
const setActivity = Tagged.write;

export function listeners(): readonly Listeners[] {
  return enabled;
}

export function setListeners(all: readonly Listeners[]): void {
  enabled = all;
  ofAll = callbacksOf(all);
  const tracking = all.filter((each) => each.tracksPromises);
  ofPromises = tracking.length === all.length ? ofAll : callbacksOf(tracking);
  tracing.isOn = all.length > 0 || areIdsWanted || makeTask !== undefined;
}

export function recordTasks(maker: TaskMaker | undefined): void {
  makeTask = maker;
  setListeners(enabled);
}

/** Ticks and timers get ids only once a script has asked for one. */
export function currentForScript(): Activity {
  tracing.isOn = areIdsWanted = true;
  return current();
}

export function isHeard(stage: Stage): boolean {
  return ofAll[stage].length > 0;
}

/** Sockets are not resources: their callbacks count as part of whatever opened them. */
export function current(): Activity {
  if (running.length > 0) return running[running.length - 1];
  return tracing.isInFirstScript ? firstScript : ((findFrame(running)?.store as Activity | undefined) ?? nothing);
}

function onHookFailure(error: unknown): void {
  // The program's own recursion is at fault, and it will meet the same error.
  if (isStackOverflow(error)) return;
  // Handlers of uncaught exceptions would run hooks again.
  setListeners([]);
  lastResort.show(error instanceof Error ? error : new Error(String(error)), undefined);
  process.exit(1);
}

export function tell(callbacks: Function[], id: number): void {
  try {
    for (let index = 0; index < callbacks.length; index++) callbacks[index](id);
  } catch (error) {
    onHookFailure(error);
  }
}

/** Gives a resource an id, and tells no hook. */
export function identify(resource: object, trigger = current().id): Activity {
  const activity = { id: nextAsyncId(), trigger, resource };
  setActivity(resource, activity);
  return activity;
}

/** The same for a promise that is being made, which cannot have one yet. */
export function identifyNew(resource: object, trigger = current().id): Activity {
  const activity = { id: nextAsyncId(), trigger, resource };
  void new Tagged(resource, activity);
  return activity;
}

export function announce(type: string, { id, trigger, resource }: Activity): void {
  const { init } = callbacksFor(resource);
  try {
    for (let index = 0; index < init.length; index++) init[index](id, type, trigger, resource);
  } catch (error) {
    onHookFailure(error);
  }
}

export function enter(activity: Activity): void {
  running.push(activity);
  if (enabled.length === 0) return;
  enterStore(running, activity);
  tell(callbacksFor(activity.resource).before, activity.id);
}

export function leave(activity: Activity): void {
  if (running.length === 0 || running[running.length - 1] !== activity) return;
  tell(callbacksFor(activity.resource).after, activity.id);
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
  for (const id of endedIds) tell(ofAll.destroy, id);
  endedIds.length = 0;
}

export function endWhenCollected({ id, resource }: Activity): number {
  return unended.add(resource, id);
}

export function endNow(activity: Activity): void {
  if (activity.watch !== undefined) {
    unended.remove(activity.watch);
    activity.watch = undefined;
  }
  announceEnd(activity.id);
}

export function open(type: string, resource: object): void {
  const activity = identify(resource);
  if (makeTask !== undefined) activity.task = makeTask(type);
  announce(type, activity);
}

/** If the callback throws, the resource is left only after the exception's handlers have run. */
export function run(resource: object, callback: Function, receiver: unknown, values: unknown[]): unknown {
  const activity = activityOf(resource);
  if (activity === undefined) return Reflect.apply(callback, receiver, values);
  enter(activity);
  const { task } = activity;
  const result = task
    ? task.run(() => Reflect.apply(callback, receiver, values))
    : Reflect.apply(callback, receiver, values);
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
  setActivity(resource, undefined);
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
