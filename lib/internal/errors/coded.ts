// Errors with a `code`, as Node makes them.

type ErrorClass = ErrorConstructor | TypeErrorConstructor | RangeErrorConstructor | SyntaxErrorConstructor;

export interface CodedError extends Error {
  code: string;
}

function toString(this: CodedError): string {
  return `${this.name} [${this.code}]: ${this.message}`;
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
  const limit = Error.stackTraceLimit;
  const canSkipCapture = Reflect.set(Error, 'stackTraceLimit', 0);
  const error = new Class(message) as CodedError;
  if (canSkipCapture) Error.stackTraceLimit = limit;
  // The stack's first line is fixed when it is captured, and only there does the name show the code.
  Object.defineProperty(error, 'name', { value: `${Class.name} [${code}]`, configurable: true });
  Error.captureStackTrace(error, factory);
  void error.stack;
  delete (error as Partial<Error>).name;
  Object.defineProperty(error, 'toString', { value: toString, writable: true, configurable: true });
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
