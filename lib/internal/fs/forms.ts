// An operation is written once, with `done` as its first parameter, and gets its three forms here.
// Without `done` it blocks and returns its result; with it, what it returns means nothing.

import * as native from 'binding:fs';
import { invalidArgType } from '../errors/common.ts';
import { latestFromLoop } from '../errors/system.ts';
import { nextTick } from '../loop/ticks.ts';
import { activeLists } from '../process/active.ts';

activeLists.requests.push(function* () {
  for (let left = native.countRequests(); left > 0; left--) yield ['FSReqCallback', {}];
});

export type Callback<T> = (error: Error | null, value: T) => void;
export type Done<T> = Callback<T> | undefined;
export type Operation<Values extends unknown[], T> = (done: Done<T>, ...values: Values) => T;

/** Stands in for a missing callback, so that the other arguments are checked first but nothing starts. */
export function checkOnly(): void {}

/** Calls a binding, or another operation. */
export function run<Values extends unknown[], T>(done: Done<T>, operation: Operation<Values, T>, ...values: Values): T {
  return done === checkOnly ? (undefined as T) : operation(done, ...values);
}

/** Like `run`, with the result passed through `shape`. */
export function runAs<Values extends unknown[], Raw, T>(
  shape: (raw: Raw) => T,
  done: Done<T>,
  operation: Operation<Values, Raw>,
  ...values: Values
): T {
  if (done === undefined) return shape(operation(undefined, ...values));
  if (done === checkOnly) return undefined as T;
  const finish: Callback<Raw> = (error, raw) => {
    if (error !== null) return fail(done, error);
    let value: T;
    try {
      value = shape(raw);
    } catch (failure) {
      return fail(done, failure);
    }
    done(null, value);
  };
  return operation(finish, ...values) as unknown as T;
}

export function fail<T>(done: Callback<T>, error: unknown): void {
  (done as (error: unknown) => void)(error);
}

/** An operation whose result is already known. */
export function give<T>(done: Done<T>, value: T): T {
  if (done !== undefined) nextTick(done, null, value);
  return value;
}

function named<F extends Function>(form: F, name: string, length: number): F {
  return Object.defineProperties(form, { name: { value: name }, length: { value: length } });
}

export function syncForm<Values extends unknown[], T>(operation: Operation<Values, T>): (...values: Values) => T {
  return named((...values: Values) => operation(undefined, ...values), `${operation.name}Sync`, operation.length - 1);
}

/** The callback is the last function after `required` arguments. `label` names it in an error. */
export function callbackForm<Values extends unknown[], T>(
  operation: Operation<Values, T>,
  required: number,
  label = 'cb',
) {
  const form = (...values: unknown[]): void => {
    let at = values.length - 1;
    while (at >= required && typeof values[at] !== 'function') at--;
    if (at < required) {
      operation(checkOnly, ...(values as Values));
      throw invalidArgType(label, 'Function', values.length > required ? values.at(-1) : undefined);
    }
    const done = values[at] as Done<T>;
    values.length = at;
    operation(done, ...(values as Values));
  };
  return named(form, operation.name, operation.length);
}

type Settle = (value: never) => void;

const settled = (async () => {})();
const { then } = Promise.prototype;

/** An error from the loop has no stack; from here, it gets that of the functions that await the promise. */
function rejectWithAwaiters(error: Error, resolve: Settle, reject: (error: Error) => void): void {
  const isBare = error === latestFromLoop.error;
  function trace(): void {
    try {
      if (isBare || error?.stack?.includes('\n    at ') === false) Error.captureStackTrace(error, trace);
    } finally {
      reject(error);
    }
  }
  // V8 finds the awaiters by following `resolve`, which comes too late to have an effect.
  then.call(then.call(settled, trace), resolve as () => void, resolve as () => void);
}

export function promised<Values extends unknown[], T>(operation: Operation<Values, T>, ...values: Values): Promise<T> {
  return new Promise((resolve, reject) => {
    const done: Callback<T> = (error, value) =>
      error === null ? resolve(value) : rejectWithAwaiters(error, resolve, reject);
    operation(done, ...values);
  });
}

export function promiseForm<Values extends unknown[], T>(
  operation: Operation<Values, T>,
): (...values: Values) => Promise<T> {
  return named((...values: Values) => promised(operation, ...values), operation.name, operation.length - 1);
}
