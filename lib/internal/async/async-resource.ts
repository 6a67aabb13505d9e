// AsyncResource: lets a library run callbacks in the context in which they were handed to it.

import { defineError } from '../errors/coded.ts';
import { getContext, setContext } from '../loop/context.ts';
import { validateFunction, validateString } from '../validators.ts';
import { type Activity, announce, current, endNow, endWhenCollected, enter, isHeard, leave } from './resources.ts';
import { nextAsyncId } from './tracing.ts';

interface ResourceOptions {
  triggerAsyncId?: number;
  requireManualDestroy?: boolean;
}

const invalidId = defineError(
  RangeError,
  'ERR_INVALID_ASYNC_ID',
  (id: unknown) => `Invalid triggerAsyncId value: ${id}`,
);
const invalidType = defineError(
  TypeError,
  'ERR_ASYNC_TYPE',
  (type: string) => `Invalid name for async "type": ${type}`,
);

const kActivity = Symbol('activity');
const kContext = Symbol('context');

export class AsyncResource {
  [kContext] = getContext();
  [kActivity]: Activity;

  constructor(type: string, options: ResourceOptions | number = {}) {
    validateString(type, 'type');
    const given = typeof options === 'number' ? options : options.triggerAsyncId;
    const trigger = given === undefined ? current().id : given;
    if (!Number.isSafeInteger(trigger) || trigger < -1) throw invalidId(trigger);
    if (type === '' && isHeard('init')) throw invalidType(type);
    const id = nextAsyncId();
    announce(type, (this[kActivity] = { id, trigger, resource: this }));
    if (isHeard('destroy') && !(options as ResourceOptions).requireManualDestroy) {
      this[kActivity].watch = endWhenCollected(this[kActivity]);
    }
  }

  runInAsyncScope<Values extends unknown[], Result>(
    callback: (...values: Values) => Result,
    receiver?: unknown,
    ...values: Values
  ): Result {
    const outer = getContext();
    setContext(this[kContext]);
    enter(this[kActivity]);
    try {
      return Reflect.apply(callback, receiver, values);
    } finally {
      leave(this[kActivity]);
      setContext(outer);
    }
  }

  emitDestroy(): this {
    endNow(this[kActivity]);
    return this;
  }

  asyncId(): number {
    return this[kActivity].id;
  }

  triggerAsyncId(): number {
    return this[kActivity].trigger;
  }

  bind<Callback extends Function>(callback: Callback, receiver?: unknown): Callback {
    validateFunction(callback, 'fn');
    const resource = this;
    function bound(this: unknown, ...values: unknown[]) {
      return resource.runInAsyncScope(
        callback as Function as () => unknown,
        receiver === undefined ? this : receiver,
        ...(values as []),
      );
    }
    return Object.defineProperty(bound, 'length', { value: callback.length }) as Function as Callback;
  }

  static bind<Callback extends Function>(callback: Callback, type?: string, receiver?: unknown): Callback {
    return new AsyncResource(type || callback?.name || 'bound-anonymous-fn').bind(callback, receiver);
  }
}
