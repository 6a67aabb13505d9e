// Operations of many steps are generators, so that they too are written once for all forms.

import { nextTick } from '../loop/ticks.ts';
import { type Callback, type Done, type Operation, checkOnly, fail } from './forms.ts';

export type Steps<T> = Generator<Operation<[], unknown>, T, unknown>;

/** `const fd = yield* step(open, path)`. */
export function* step<Values extends unknown[], T>(operation: Operation<Values, T>, ...values: Values): Steps<T> {
  return (yield (done) => operation(done, ...values)) as T;
}

/** Like `step`, but a failure gives `undefined`. */
export function* attempt<Values extends unknown[], T>(
  operation: Operation<Values, T>,
  ...values: Values
): Steps<T | undefined> {
  try {
    return yield* step(operation, ...values);
  } catch {
    return undefined;
  }
}

/** A step that waits for a value from the script, which may be a promise. It has no synchronous form. */
export function settle<T>(done: Done<T>, value: T | PromiseLike<T>): T {
  Promise.resolve(value).then(
    (result) => nextTick(done!, null, result),
    (error) => nextTick(fail, done!, error),
  );
  return value as T;
}

/** The operation that runs all the steps. */
export function drive<T>(done: Done<T>, steps: Steps<T>): T {
  if (done === undefined) return driveNow(steps);
  if (done !== checkOnly) driveLater(done, steps);
  return undefined as T;
}

function driveNow<T>(steps: Steps<T>): T {
  let next = steps.next();
  while (!next.done) {
    let result;
    try {
      result = next.value(undefined);
    } catch (error) {
      next = steps.throw(error);
      continue;
    }
    next = steps.next(result);
  }
  return next.value;
}

function driveLater<T>(done: Callback<T>, steps: Steps<T>): void {
  let hasWaited = false;
  const finish = (...outcome: unknown[]) => {
    if (hasWaited) Reflect.apply(done, undefined, outcome);
    else nextTick(done as (...outcome: unknown[]) => void, ...outcome);
  };
  const resume = (error: unknown, result?: unknown): void => {
    let next;
    try {
      next = error === null ? steps.next(result) : steps.throw(error);
    } catch (failure) {
      return finish(failure);
    }
    if (next.done) return next.value === undefined ? finish(null) : finish(null, next.value);
    try {
      next.value(resume);
    } catch (failure) {
      resume(failure);
    }
  };
  resume(null);
  hasWaited = true;
}
