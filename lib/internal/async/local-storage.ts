// AsyncLocalStorage.

import { type AsyncContext, getContext, setContext } from '../loop/context.ts';
import { validateFunction, validateObject } from '../validators.ts';
import { AsyncResource } from './async-resource.ts';

function without(context: AsyncContext, owner: object): AsyncContext {
  let found = context;
  while (found !== undefined && found.owner !== owner) found = found.outer;
  if (found === undefined) return context;
  let rest = found.outer;
  for (let frame = context!; frame !== found; frame = frame.outer!) {
    rest = { owner: frame.owner, store: frame.store, outer: rest };
  }
  return rest;
}

/** Puts a store back as it was when disposed of. */
class RunScope {
  #restore: (() => void) | undefined;

  constructor(restore: () => void) {
    this.#restore = restore;
  }

  dispose(): void {
    this.#restore?.();
    this.#restore = undefined;
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}

export class AsyncLocalStorage<Store = unknown> {
  readonly #defaultValue: Store | undefined;
  readonly #name: string;

  constructor(options: { defaultValue?: Store; name?: string } = {}) {
    validateObject(options, 'options');
    this.#defaultValue = options.defaultValue;
    this.#name = options.name === undefined ? '' : `${options.name}`;
  }

  static bind<Callback extends Function>(callback: Callback): Callback {
    validateFunction(callback, 'fn');
    return AsyncResource.bind(callback);
  }

  static snapshot() {
    return AsyncLocalStorage.bind((callback: Function, ...values: unknown[]) => callback(...values));
  }

  get name(): string {
    return this.#name;
  }

  disable(): void {
    setContext(without(getContext(), this));
  }

  enterWith(store: Store): void {
    setContext({ owner: this, store, outer: without(getContext(), this) });
  }

  run<Values extends unknown[], Result>(
    store: Store,
    callback: (...values: Values) => Result,
    ...values: Values
  ): Result {
    const before = getContext();
    const inner = { owner: this, store, outer: without(before, this) };
    setContext(inner);
    try {
      return Reflect.apply(callback, null, values);
    } finally {
      const after = getContext();
      // What the callback entered in other storages stays entered.
      if (after === inner) setContext(before);
      else this.enterWith(this.#storeIn(before)!);
    }
  }

  exit<Values extends unknown[], Result>(callback: (...values: Values) => Result, ...values: Values): Result {
    return this.run(undefined as Store, callback, ...values);
  }

  getStore(): Store | undefined {
    return this.#storeIn(getContext());
  }

  withScope(store: Store): RunScope {
    const before = this.getStore();
    this.enterWith(store);
    return new RunScope(() => this.enterWith(before!));
  }

  #storeIn(context: AsyncContext): Store | undefined {
    for (let frame = context; frame !== undefined; frame = frame.outer) {
      if (frame.owner === this) return frame.store as Store;
    }
    return this.#defaultValue;
  }
}
