import { codedError, type CodedError } from '../errors/coded.ts';
import defer * as inspection from '../inspect/inspect.ts';

export interface TestFailure extends CodedError {
  failureType: string;
  cause: unknown;
}

const CANCELLATIONS = ['cancelledByParent', 'testAborted', 'testTimeoutFailure'];

export function isTestFailure(value: unknown): value is TestFailure {
  return (value as TestFailure | undefined)?.code === 'ERR_TEST_FAILURE';
}

export function isCancellation(failure: TestFailure | undefined): boolean {
  return failure !== undefined && CANCELLATIONS.includes(failure.failureType);
}

/** Wraps what a test threw, or the text of another reason. The wrapper's own frames would tell nothing. */
export function testFailure(cause: unknown, failureType: string): TestFailure {
  const said = (cause as Error | undefined)?.message ?? cause;
  const error = codedError(Error, 'ERR_TEST_FAILURE', typeof said === 'string' ? said : inspection.inspect(said));
  error.stack = `${error}`;
  return Object.assign(error, { failureType, cause });
}

/** What to show the user: the test's own error, where there is one. */
export function causeOf(error: unknown): unknown {
  return isTestFailure(error) && 'cause' in error ? error.cause : error;
}
