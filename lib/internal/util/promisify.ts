// Between callbacks and promises, in both directions.

import { defineError } from '../errors/coded.ts';
import { nextTick } from '../loop/ticks.ts';
import defer * as warnings from '../process/warnings.ts';
import { kCustomPromisify } from '../symbols.ts';
import { validateFunction } from '../validators.ts';
import { isPromise } from './types.ts';

/** Names for a callback's several results, which then resolve as one object. */
export const kPromisifyNames: unique symbol = Symbol('customPromisifyArgs');

type Promisified = (this: unknown, ...values: unknown[]) => Promise<unknown>;
type Promisifiable = Function & { [kCustomPromisify]?: unknown; [kPromisifyNames]?: string[] };

const falsyRejection = defineError(Error, 'ERR_FALSY_VALUE_REJECTION', 'Promise was rejected with falsy value');

function markAsPromisified(fn: Function): Promisified {
  return Object.defineProperty(fn as Promisified, kCustomPromisify, {
    value: fn,
    enumerable: false,
    writable: false,
    configurable: true,
  });
}

export function promisify(original: unknown): Promisified {
  validateFunction(original, 'original');
  const { [kCustomPromisify]: ownForm, [kPromisifyNames]: names } = original as Promisifiable;
  if (ownForm) {
    validateFunction(ownForm, 'util.promisify.custom');
    return markAsPromisified(ownForm);
  }

  function promisified(this: unknown, ...values: unknown[]) {
    return new Promise((resolve, reject) => {
      values.push((error: unknown, ...results: unknown[]) => {
        if (error) reject(error);
        else if (names === undefined || results.length < 2) resolve(results[0]);
        else resolve(Object.fromEntries(names.map((name, index) => [name, results[index]])));
      });
      if (isPromise(Reflect.apply(original as Function, this, values))) {
        const message = 'Calling promisify on a function that returns a Promise is likely a mistake.';
        warnings.emitWarning(message, 'DeprecationWarning', 'DEP0174');
      }
    });
  }
  Object.setPrototypeOf(promisified, Object.getPrototypeOf(original));
  return Object.defineProperties(markAsPromisified(promisified), copyDescriptors(original));
}
promisify.custom = kCustomPromisify;

/** Without prototypes, so that a polluted `Object.prototype` adds nothing to them. */
function copyDescriptors(original: Function): PropertyDescriptorMap {
  const descriptors = Object.getOwnPropertyDescriptors(original);
  for (const descriptor of Object.values(descriptors)) Object.setPrototypeOf(descriptor, null);
  return descriptors;
}

function reportRejection(reason: unknown, done: (error: unknown) => void): void {
  // A callback could not tell a falsy reason from success.
  done(reason || Object.assign(falsyRejection(), { reason }));
}

export function callbackify(original: unknown): (this: unknown, ...values: unknown[]) => void {
  validateFunction(original, 'original');
  function callbackified(this: unknown, ...values: unknown[]): void {
    const last = values.pop();
    validateFunction(last, 'last argument');
    const done = last.bind(this);
    (Reflect.apply(original as Function, this, values) as Promise<unknown>).then(
      (result) => nextTick(done, null, result),
      (reason) => nextTick(reportRejection, reason, done),
    );
  }
  const descriptors = copyDescriptors(original);
  if (typeof descriptors.length?.value === 'number') descriptors.length.value++;
  if (typeof descriptors.name?.value === 'string') descriptors.name.value += 'Callbackified';
  return Object.defineProperties(callbackified, descriptors);
}
