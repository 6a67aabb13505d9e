// Errors with a `code`, as Node makes them.

import { prepareStackTrace, toStringWithCode } from './stack.ts';

type ErrorClass = ErrorConstructor | TypeErrorConstructor | RangeErrorConstructor | SyntaxErrorConstructor;

export interface CodedError extends Error {
  code: string;
}

// Every thread loads this module before any script runs.
Object.defineProperty(Error, 'prepareStackTrace', { value: prepareStackTrace, writable: true, configurable: true });

export function errorWithLimit(frames: 0 | undefined, Class: ErrorClass, message: string): Error {
  const limit = Error.stackTraceLimit;
  const canSkipCapture = Reflect.set(Error, 'stackTraceLimit', frames);
  const error = new Class(message);
  if (canSkipCapture) Error.stackTraceLimit = limit;
  return error;
}

/** An error whose stack starts at the caller of `factory`, and is captured only once. */
export function errorFrom(factory: Function, Class: ErrorClass, message: string): Error {
  // With a limit of 0, V8 would still decode the first frame.
  const error = errorWithLimit(undefined, Class, message);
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
  const error = errorFrom(factory, Class, message) as CodedError;
  Object.defineProperty(error, 'toString', { value: toStringWithCode, writable: true, configurable: true });
  error.code = code;
  return error;
}

/** Declares one kind of error: `const closed = defineError(Error, 'ERR_CLOSED', (what: string) => ...)`. */
export function defineError<Values extends unknown[] = []>(
  Class: ErrorClass,
  code: string,
  message: string | ((...values: Values) => string),
): (...values: Values) => CodedError {
  return function make(...values) {
    return codedError(Class, code, typeof message === 'string' ? message : message(...values), make);
  };
}

/** The message of a kind of error that is worded where it is thrown. */
export const asGiven = (message: string): string => message;
