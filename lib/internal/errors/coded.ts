// Errors with a `code`, as Node makes them.

import { prepareStackTrace, toStringWithCode } from './stack.ts';

type ErrorClass = ErrorConstructor | TypeErrorConstructor | RangeErrorConstructor | SyntaxErrorConstructor;

export interface CodedError extends Error {
  code: string;
}

const { construct } = Reflect;

// Every thread loads this module before any script runs.
Object.defineProperty(Error, 'prepareStackTrace', { value: prepareStackTrace, writable: true, configurable: true });

/** Does nothing if a program has frozen `Error`. `Reflect.set` would be a call into V8's runtime. */
export function setStackLimit(limit: number | undefined): void {
  try {
    Error.stackTraceLimit = limit!;
  } catch {}
}

export function errorWithoutStack(Class: ErrorClass, message: string): Error {
  const limit = Error.stackTraceLimit;
  // With a limit of 0, V8 would still decode the first frame.
  setStackLimit(undefined);
  const error = new Class(message);
  setStackLimit(limit);
  return error;
}

/** An error whose stack starts at the caller of `factory`, and is captured only once. */
export function errorFrom(factory: Function, Class: ErrorClass, message: string): Error {
  const error = errorWithoutStack(Class, message);
  Error.captureStackTrace(error, factory);
  return error;
}

/**
 * Makes `TypeError [ERR_CODE]: message`. The stack starts at the caller of `factory`, which is the
 * small function that words this kind of error.
 */
export function codedError(
  Class: ErrorClass,
  code: string,
  message: string,
  factory: Function = codedError,
): CodedError {
  return addCode(errorFrom(factory, Class, message), code);
}

function addCode(error: Error, code: string): CodedError {
  Object.defineProperty(error, 'toString', { value: toStringWithCode, writable: true, configurable: true });
  (error as CodedError).code = code;
  return error as CodedError;
}

/** Declares one kind of error: `const closed = defineError(Error, 'ERR_CLOSED', (what: string) => ...)`. */
export function defineError<Values extends unknown[] = []>(
  Class: ErrorClass,
  code: string,
  message: string | ((...values: Values) => string),
): (...values: Values) => CodedError {
  // V8 starts a stack at the caller of `new.target`, which spares capturing it apart.
  function make(...values: Values): CodedError {
    return addCode(construct(Class, [typeof message === 'string' ? message : message(...values)], make), code);
  }
  make.prototype = Class.prototype;
  return make;
}

/** The message of a kind of error that is worded where it is thrown. */
export const asGiven = (message: string): string => message;
