// Runs one function of the user's, a test's or a hook's, to its end.

import { clearTimeout, setTimeout } from '../loop/timers.ts';
import defer * as abort from '../events/abort.ts';
import { AbortError } from '../errors/common.ts';
import { isPromise } from '../util/types.ts';
import { testFailure, type TestFailure } from './failure.ts';
import type { Limits } from './options.ts';

/** A function that takes a second parameter is given a callback, and ends when it calls that. */
export function invoke(body: Function, context: object): unknown {
  if (body.length !== 2) return body.call(context, context);
  const { promise, resolve, reject } = Promise.withResolvers<void>();
  let calls = 0;
  const done = (error: unknown) => {
    if (++calls === 2) throw testFailure('callback invoked multiple times', 'multipleCallbackInvocations');
    if (error) reject(error);
    else resolve();
  };
  if (!isPromise(body.call(context, context, done))) return promise;
  promise.catch(() => {});
  throw testFailure('passed a callback but also returned a Promise', 'callbackAndPromisePresent');
}

/** Calls `stop` when the time is up or the signal aborts, unless the returned function is called first. */
export function watchLimits({ signal, timeout }: Limits, stop: (failure: TestFailure) => void): () => void {
  const onTimeout = () => stop(testFailure(`test timed out after ${timeout}ms`, 'testTimeoutFailure'));
  const onAbort = () => stop(testFailure(signal!.reason ?? new AbortError('The test was aborted'), 'testAborted'));
  const timer = timeout == null || timeout === Infinity ? undefined : setTimeout(onTimeout, timeout);
  if (signal?.aborted) onAbort();
  const listening = signal?.aborted === false ? abort.addAbortListener(signal, onAbort) : undefined;
  return () => {
    clearTimeout(timer);
    listening?.[Symbol.dispose]();
  };
}
