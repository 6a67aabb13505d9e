// Keeps a response from leaving until the session is stored.

import type { Next } from '../handler.ts';
import { lastResort } from '../last-resort.ts';
import type { Response } from '../response.ts';

type Call = [method: Function, values: unknown[]];

/** Runs `commit` before the first bytes and again before the last. If it fails, so does the response. */
export function holdBack(res: Response, commit: (done: Next) => void): void {
  const { write, end, flushHeaders } = res;
  /** What the application has called while a commit is under way. */
  let held: Call[] | undefined;
  let hasBegun = false;
  let isReporting = false;
  let hasFailed = false;

  /** Whatever runs meanwhile must see a response that has been given, and not give another. */
  function pretend(name: string): void {
    Object.defineProperty(res, name, { value: true, configurable: true });
  }

  function fail(error: unknown): void {
    if (!res.headersSent) for (const name of ['location', 'set-cookie']) res.removeHeader(name);
    // The page that says so goes straight out, and whatever the application sends after it is dropped.
    isReporting = true;
    res.statusCode = 500;
    lastResort(res.req, res, error);
    isReporting = false;
    hasFailed = true;
  }

  function pass(method: Function, values: unknown[]): unknown {
    if (held !== undefined) held.push([method, values]);
    if (held !== undefined || hasFailed) return false;
    if (isReporting || (hasBegun && method !== end)) return method.apply(res, values);
    hasBegun = true;
    let isWaiting = false;
    let result: unknown = false;
    const calls: Call[] = (held = []);
    commit((error) => {
      held = undefined;
      if (isWaiting) for (const name of ['writableEnded', 'headersSent']) Reflect.deleteProperty(res, name);
      if (error) return fail(error);
      // Later writes need no watching, and a file can then go by sendfile.
      if (res.write === wrappedWrite && method !== end) res.write = write;
      result = method.apply(res, values);
      for (const call of calls) result = pass(...call);
      if (isWaiting && result === true) res.emit('drain');
    });
    isWaiting = true;
    if (held !== undefined) pretend('headersSent');
    return result;
  }

  const wrappedWrite: typeof write = (...values) => pass(write, values) as boolean;
  const wrappedFlush = () => void pass(flushHeaders, []);
  const wrappedEnd: typeof end = (...values) => {
    pass(end, values);
    if (held !== undefined) pretend('writableEnded');
    return res;
  };
  res.write = wrappedWrite;
  res.flushHeaders = wrappedFlush;
  res.end = wrappedEnd;
}
