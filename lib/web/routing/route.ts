// The handlers of one path.

import { invalidArgType, missingArgs } from '../../internal/errors/common.ts';
import type { Handler } from '../handler.ts';
import type { Path } from './pattern.ts';
import { defineVerbs } from './verbs.ts';

/**
 * Middleware that parses cookies does nothing if `req.cookies` is there, and would never learn its
 * secret. So for a function that assigns `signedCookies`, ours are not there.
 */
function makeWayForCookieParsers(handler: Handler): Handler {
  if (handler.length > 3 || !/\.signedCookies\s*=[^=]/.test(Function.prototype.toString.call(handler))) return handler;
  return (req, res, next) => {
    if (!Object.hasOwn(req, 'secret')) Object.assign(req, { cookies: undefined });
    return handler(req, res, next);
  };
}

export function toHandlers(given: unknown[]): Handler[] {
  const handlers = given.flat(Infinity);
  if (handlers.length === 0) throw missingArgs('handler');
  for (const handler of handlers)
    if (typeof handler !== 'function') throw invalidArgType('handler', 'Function', handler);
  return (handlers as Handler[]).map(makeWayForCookieParsers);
}

export interface Step {
  /** `undefined` for every method. */
  readonly method: string | undefined;
  readonly handle: Handler;
  /** Four parameters make an error handler, and more make none at all. */
  readonly arity: number;
}

export class Route {
  readonly path: Path;
  readonly stack: Step[] = [];
  /** In lower case, and `_all`. */
  readonly methods: Record<string, boolean> = Object.create(null);

  constructor(path: Path) {
    this.path = path;
  }

  add(method: string | undefined, handlers: unknown[]): this {
    for (const handle of toHandlers(handlers)) this.stack.push({ method, handle, arity: handle.length });
    this.methods[method?.toLowerCase() ?? '_all'] = true;
    return this;
  }

  /** The method whose handlers answer `method`, if there are any. */
  answering(method: string): string | undefined {
    const wanted = method === 'HEAD' && this.methods.head !== true ? 'GET' : method;
    for (const step of this.stack) if (step.method === wanted || step.method === undefined) return wanted;
    return undefined;
  }

  allowed(): string[] {
    return this.stack.flatMap(({ method }) => (method === 'GET' ? ['GET', 'HEAD'] : (method ?? [])));
  }
}

defineVerbs(Route.prototype, (route: Route, method, handlers) => route.add(method, handlers));
