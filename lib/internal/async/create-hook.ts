// async_hooks.createHook.

import { defineError } from '../errors/coded.ts';
import { type Listeners, setListeners } from './resources.ts';

const STAGES = ['init', 'before', 'after', 'destroy', 'promiseResolve'] as const;

const notFunction = defineError(TypeError, 'ERR_ASYNC_CALLBACK', (name: string) => `hook.${name} must be a function`);

class AsyncHook {
  readonly #listeners: Listeners = { owner: this };

  constructor(callbacks: Omit<Listeners, 'owner'>) {
    for (const stage of STAGES) {
      const callback = callbacks[stage];
      if (callback !== undefined && typeof callback !== 'function') throw notFunction(stage);
      this.#listeners[stage] = callback;
    }
  }

  enable(): this {
    setListeners((all) => (all.includes(this.#listeners) ? [...all] : [...all, this.#listeners]));
    return this;
  }

  disable(): this {
    setListeners((all) => all.filter((listeners) => listeners !== this.#listeners));
    return this;
  }
}

export function createHook(callbacks: Omit<Listeners, 'owner'>): AsyncHook {
  return new AsyncHook(callbacks);
}
