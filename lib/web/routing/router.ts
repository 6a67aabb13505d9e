// The function that `web.Router()` returns.

import { validateFunction, validateString } from '../../internal/validators.ts';
import { type Handler, type Next, sessionless } from '../handler.ts';
import type { Request } from '../request.ts';
import type { Response } from '../response.ts';
import { Dispatch } from './dispatch.ts';
import type { Path } from './pattern.ts';
import { addResource } from './resource.ts';
import { Route, toHandlers } from './route.ts';
import { type ParamCallback, Table } from './table.ts';
import { defineVerbs } from './verbs.ts';

export const kTable = Symbol('table');

export interface RouterOptions {
  caseSensitive?: boolean;
  strict?: boolean;
  mergeParams?: boolean;
}

/** The arguments of `use`, whose path is optional. */
export function splitPath(given: unknown[]): [Path, Handler[]] {
  const hasPath = typeof [given[0]].flat(Infinity)[0] !== 'function' && given.length > 1;
  return hasPath ? [given[0] as Path, toHandlers(given.slice(1))] : ['/', toHandlers(given)];
}

class RouterMembers {
  declare [kTable]: Table;

  handle(req: Request, res: Response, done: Next): void {
    validateFunction(done, 'callback');
    new Dispatch(this[kTable], req, res, done).next();
  }

  use(...given: unknown[]): this {
    const [path, handlers] = splitPath(given);
    for (const handler of handlers) this[kTable].add(path, undefined, handler);
    return this;
  }

  route(path: Path): Route {
    const route = new Route(path);
    this[kTable].add(path, route, undefined);
    return route;
  }

  param(name: string, callback: Function): this {
    validateString(name, 'name');
    validateFunction(callback, 'callback');
    const callbacks = (this[kTable].paramCallbacks ??= new Map());
    callbacks.set(name, [...(callbacks.get(name) ?? []), callback as ParamCallback]);
    return this;
  }

  /** The last argument has the actions; any before it are middleware for all of them. */
  resource(path: string, ...rest: unknown[]): this {
    addResource(this, path, rest.slice(0, -1), rest.at(-1));
    return this;
  }
}

export type Router = RouterMembers & Handler;

const prototype: object = Object.setPrototypeOf(RouterMembers.prototype, Function.prototype);
defineVerbs(prototype, (router: Router, method, [path, ...handlers]) =>
  router.route(path as Path).add(method, handlers),
);

export function createRouter({ caseSensitive, strict, mergeParams }: RouterOptions = {}): Router {
  const router: Router = Object.setPrototypeOf(
    (req: Request, res: Response, next: Next) => router.handle(req, res, next),
    prototype,
  );
  router[kTable] = new Table(Boolean(caseSensitive), Boolean(strict), Boolean(mergeParams));
  return sessionless(router);
}
