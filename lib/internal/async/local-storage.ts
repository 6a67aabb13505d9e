// AsyncLocalStorage.

import { type AsyncContext, getContext, setContext } from '../loop/context.ts';
import { validateFunction, validateObject } from '../validators.ts';
import { AsyncResource } from './async-resource.ts';
import { enterStore, findFrame, without } from './frames.ts';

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
    setContext(without(this, getContext()));
  }

  enterWith(store: Store): void {
    enterStore(this, store);
  }

  run<Values extends unknown[], Result>(
    store: Store,
    callback: (...values: Values) => Result,
    ...values: Values
  ): Result {
    const before = getContext();
    const inner = { owner: this, store, outer: without(this, before) };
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
    const frame = context && findFrame(this, context);
    return frame === undefined ? this.#defaultValue : (frame.store as Store);
  }
}
