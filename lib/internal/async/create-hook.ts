// async_hooks.createHook.

import { defineError } from '../errors/coded.ts';
import { invalidArgValue } from '../errors/common.ts';
import { promiseHooks } from '../v8/promise-hooks.ts';
import { validateBoolean } from '../validators.ts';
import { announceRequests } from './requests.ts';
import * as resources from './resources.ts';

type HookOptions = Omit<resources.Listeners, 'owner' | 'tracksPromises'> & { trackPromises?: boolean };

const STAGES = ['init', 'before', 'after', 'destroy', 'promiseResolve'] as const;

const notFunction = defineError(TypeError, 'ERR_ASYNC_CALLBACK', (name: string) => `hook.${name} must be a function`);

/** A promise made before any hook was enabled gets its id when it is first met. */
const activityOf = (promise: object) => resources.activityOf(promise) ?? resources.identify(promise);

let stopWatchingPromises: (() => void) | undefined;
let stopWatchingSettling: (() => void) | undefined;
let wantsPromises = false;

function watchPromises(): () => void {
  return promiseHooks.createHook({
    init(promise, parent) {
      const activity = resources.identifyNew(promise, parent && activityOf(parent).id);
      resources.announce('PROMISE', activity);
      if (resources.isHeard('destroy')) resources.endWhenCollected(activity);
    },
    before: (promise) => resources.enter(activityOf(promise)),
    after(promise) {
      const activity = activityOf(promise);
      if (resources.current() === activity) resources.leave(activity);
      else resources.tell(resources.callbacksFor(promise).after, activity.id);
      // Only now, since the reaction that disabled the last hook had still to be left.
      if (!wantsPromises) stopWatching();
    },
  });
}

function onSettled(promise: object): void {
  resources.tell(resources.callbacksFor(promise).promiseResolve, activityOf(promise).id);
}

function stopWatching(): void {
  stopWatchingPromises?.();
  stopWatchingPromises = undefined;
}

function setListeners(all: resources.Listeners[]): void {
  resources.setListeners(all);
  wantsPromises = all.some((each) => each.tracksPromises);
  if (wantsPromises) stopWatchingPromises ??= watchPromises();
  stopWatchingSettling?.();
  stopWatchingSettling = resources.isHeard('promiseResolve') ? promiseHooks.onSettled(onSettled) : undefined;
}

class AsyncHook {
  readonly #listeners: resources.Listeners;

  constructor(options: HookOptions) {
    const { trackPromises = true } = options;
    validateBoolean(trackPromises, 'trackPromises');
    if (!trackPromises && options.promiseResolve) {
      throw invalidArgValue('trackPromises', trackPromises, 'must not be false when promiseResolve is enabled');
    }
    this.#listeners = { owner: this, tracksPromises: trackPromises };
    for (const stage of STAGES) {
      const callback = options[stage];
      if (callback !== undefined && typeof callback !== 'function') throw notFunction(stage);
      this.#listeners[stage] = callback;
    }
  }

  enable(): this {
    announceRequests();
    setListeners([...new Set([...resources.listeners(), this.#listeners])]);
    return this;
  }

  disable(): this {
    setListeners(resources.listeners().filter((each) => each !== this.#listeners));
    if (!wantsPromises && !(resources.current().resource instanceof Promise)) stopWatching();
    return this;
  }
}

export function createHook(options: HookOptions): AsyncHook {
  return new AsyncHook(options);
}
