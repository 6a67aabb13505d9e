// HTTP's methods, as functions and in Allow.

import { knownMethods } from '../../internal/http/parser.ts';
import { httpError } from '../errors.ts';
import type { Handler } from '../handler.ts';
import type { Response } from '../response.ts';

/** Gives `prototype` a function for each method, and `all`, unless it has one. */
export function defineVerbs<T>(
  prototype: object,
  add: (self: T, method: string | undefined, given: unknown[]) => void,
): void {
  for (const method of [...knownMethods(), undefined]) {
    const name = method?.toLowerCase() ?? 'all';
    if (Object.hasOwn(prototype, name)) continue;
    function value(this: T, ...given: unknown[]): T {
      add(this, method, given);
      return this;
    }
    Object.defineProperty(prototype, name, { value, writable: true, configurable: true });
  }
}

const toAllow = (methods: string[]) => [...new Set(methods)].sort().join(', ');

export function answerOptions(res: Response, methods: string[]): void {
  const allow = toAllow(methods);
  res.setHeader('Allow', allow).setHeader('Content-Length', allow.length).setHeader('Content-Type', 'text/plain');
  res.setHeader('X-Content-Type-Options', 'nosniff').end(allow);
}

/** Answers OPTIONS, and any other method that is not one of `methods` with 405. */
export function refuseOtherMethods(methods: string[]): Handler {
  const allowed = methods.includes('GET') ? [...methods, 'HEAD'] : methods;
  return (req, res, next) => {
    if (allowed.includes(req.method!)) return next();
    if (req.method === 'OPTIONS') return answerOptions(res, allowed);
    // Set here too, since an application's own error handler may not look at the error's headers.
    res.setHeader('Allow', toAllow(allowed));
    next(httpError(405, undefined, { headers: { Allow: toAllow(allowed) } }));
  };
}

/** The members of `source` that are named after a method, in either case. */
export function membersByMethod(source: Record<string, unknown>): Map<string, unknown> {
  return new Map(
    Object.keys(source)
      .filter((name) => knownMethods().includes(name.toUpperCase()))
      .map((name) => [name.toUpperCase(), source[name]]),
  );
}
