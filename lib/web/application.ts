// The function that `web()` returns.

import { invalidArgType } from '../internal/errors/common.ts';
import { EventEmitter } from '../internal/events/emitter.ts';
import { Server } from '../internal/http/server.ts';
import { kMessageClasses } from '../internal/symbols.ts';
import { validateFunction } from '../internal/validators.ts';
import { type Handler, type Next, sessionless } from './handler.ts';
import { Request } from './request.ts';
import { type Locals, type Rendered, Response } from './response.ts';
import type { Path } from './routing/pattern.ts';
import type { Route } from './routing/route.ts';
import { type Router, createRouter, kTable, splitPath } from './routing/router.ts';
import { defineVerbs } from './routing/verbs.ts';
import { Dispatch } from './routing/dispatch.ts';
import { Settings, type Values, kSettings } from './settings.ts';
import defer * as views from './views/view.ts';

const kRouter = Symbol('router');
const kViews = Symbol('views');
const { getPrototypeOf, setPrototypeOf } = Object;

/** Gives messages that another server or application made the methods of `app`, until they leave it. */
function borrow(app: Application, req: Request, res: Response, done: Next | undefined): Next | undefined {
  const [request, response] = [getPrototypeOf(req), getPrototypeOf(res)];
  setPrototypeOf(req, app.request);
  setPrototypeOf(res, app.response);
  if (done === undefined) return undefined;
  return (error) => {
    setPrototypeOf(req, request);
    setPrototypeOf(res, response);
    done(error);
  };
}

class ApplicationMembers extends EventEmitter {
  declare [kSettings]: Settings;
  declare [kRouter]: Router | undefined;
  declare [kViews]: views.Views | undefined;
  declare [kMessageClasses]: { IncomingMessage: typeof Request; ServerResponse: typeof Response };
  declare request: Request;
  declare response: Response;
  declare settings: Values;
  declare engines: Record<string, views.Engine>;
  declare locals: Locals;
  declare mountpath: Path;
  declare parent: Application | undefined;

  /** Made on first use, so that the settings for routing can come first. */
  get router(): Router {
    const { 'case sensitive routing': caseSensitive, 'strict routing': strict } = this.settings;
    return (this[kRouter] ??= createRouter({ caseSensitive: Boolean(caseSensitive), strict: Boolean(strict) }));
  }

  handle(req: Request, res: Response, done?: Next): void {
    const settings = this[kSettings];
    if (req[kSettings] !== settings) done = borrow(this as unknown as Application, req, res, done);
    req.res = res;
    if (settings.digest.showsPoweredBy) res.setHeader('X-Powered-By', 'Rondo');
    new Dispatch((this[kRouter] ?? this.router)[kTable], req, res, done).next();
  }

  use(...given: unknown[]): this {
    const [path, handlers] = splitPath(given);
    this.router.use(path, handlers);
    for (const child of handlers.filter(isApplication)) {
      Object.assign(child, { mountpath: path, parent: this });
      child[kSettings].inherit(this[kSettings]);
      for (const name of ['request', 'response', 'engines'] as const) setPrototypeOf(child[name], this[name]);
      child.emit('mount', this);
    }
    return this;
  }

  route(path: Path): Route {
    return this.router.route(path);
  }

  param(names: string | string[], callback: Function): this {
    for (const name of [names].flat()) this.router.param(name, callback);
    return this;
  }

  resource(path: string, ...rest: unknown[]): this {
    this.router.resource(path, ...rest);
    return this;
  }

  /** With one argument it reads a setting. */
  get(...given: unknown[]): unknown {
    if (given.length === 1) return this.settings[given[0] as string];
    this.route(given[0] as Path).add('GET', given.slice(1));
    return this;
  }

  set(name: string, ...value: unknown[]): unknown {
    if (value.length === 0) return this.settings[name];
    this[kSettings].set(name, value[0]);
    this[kViews] = undefined;
    return this;
  }

  enable(name: string): unknown {
    return this.set(name, true);
  }

  disable(name: string): unknown {
    return this.set(name, false);
  }

  enabled(name: string): boolean {
    return Boolean(this.settings[name]);
  }

  disabled(name: string): boolean {
    return !this.settings[name];
  }

  path(): string {
    return this.parent === undefined ? '' : `${this.parent.path()}${this.mountpath}`;
  }

  engine(extension: string, engine: views.Engine): this {
    validateFunction(engine, 'engine');
    this.engines[extension.toLowerCase().replace(/^\.?/, '.')] = engine;
    return this;
  }

  get views(): views.Views {
    return (this[kViews] ??= new views.Views(this[kSettings], this.engines));
  }

  render(name: string, locals: Locals | Rendered | undefined, done?: Rendered): void {
    if (typeof locals === 'function') [locals, done] = [undefined, locals];
    if (typeof done !== 'function') throw invalidArgType('callback', 'Function', done);
    this.views.render(name, { ...this.locals, ...locals }, done);
  }

  /** The callback also hears of a failure to listen. */
  listen(...given: unknown[]): Server {
    const server = new Server(this as never);
    const callback = given.at(-1);
    if (typeof callback === 'function') {
      const settle = (...outcome: unknown[]) => callback.apply(server.off('error', settle), outcome);
      server.once('error', settle);
      given[given.length - 1] = settle;
    }
    return server.listen(...(given as []));
  }
}

export type Application = ApplicationMembers & Handler;

/** An application is a function, so it cannot inherit from EventEmitter; it gets the methods instead. */
export const applicationPrototype = Object.create(Function.prototype);
for (const source of [EventEmitter.prototype, ApplicationMembers.prototype]) {
  const { constructor: _, ...members } = Object.getOwnPropertyDescriptors(source as object);
  Object.defineProperties(applicationPrototype, members);
}
defineVerbs(applicationPrototype, (app: Application, method, [path, ...handlers]) =>
  app.route(path as Path).add(method, handlers),
);

function isApplication(value: unknown): value is Application {
  return typeof value === 'function' && kSettings in value;
}

export function createApplication(): Application {
  const app: Application = setPrototypeOf(
    sessionless((req: Request, res: Response, next: Next) => app.handle(req, res, next)),
    applicationPrototype,
  );
  EventEmitter.call(app);
  const settings = new Settings();
  const classes = { IncomingMessage: class extends Request {}, ServerResponse: class extends Response {} };
  const extend = <T extends object>(target: T) =>
    Object.defineProperties(target, {
      app: { value: app, writable: true, configurable: true },
      [kSettings]: { value: settings },
    });
  return Object.assign(app, {
    [kSettings]: settings,
    [kMessageClasses]: classes,
    request: extend(classes.IncomingMessage.prototype),
    response: extend(classes.ServerResponse.prototype),
    settings: settings.values,
    engines: Object.create(null),
    locals: Object.assign(Object.create(null), { settings: settings.values }),
    mountpath: '/',
  });
}
