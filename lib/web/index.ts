// `rondo:web`. Each part loads when it is first used.

import { defineLazy } from '../internal/lazy.ts';
import { applicationPrototype, createApplication } from './application.ts';
import defer * as multipart from './bodies/multipart.ts';
import defer * as parsers from './bodies/parsers.ts';
import defer * as compression from './compress.ts';
import { httpError } from './errors.ts';
import defer * as statics from './files/static.ts';
import { Request } from './request.ts';
import { Response } from './response.ts';
import defer * as controllers from './routing/controllers.ts';
import defer * as fileRoutes from './routing/file-routes.ts';
import { Route } from './routing/route.ts';
import { type RouterOptions, createRouter } from './routing/router.ts';
import defer * as sessions from './session/middleware.ts';

function web() {
  return createApplication();
}

// A plain function, since it is called both with `new` and without.
function Router(options?: RouterOptions) {
  return createRouter(options);
}

Object.assign(web, {
  application: applicationPrototype,
  request: Request.prototype,
  response: Response.prototype,
  Route,
  Router,
  httpError,
});

const PARTS = {
  json: () => parsers.json,
  urlencoded: () => parsers.urlencoded,
  xml: () => parsers.xml,
  text: () => parsers.text,
  raw: () => parsers.raw,
  multipart: () => multipart.multipart,
  static: () => statics.serveStatic,
  compress: () => compression.compress,
  session: () => sessions.session,
  routes: () => fileRoutes.routes,
  controllers: () => controllers.controllers,
};
for (const [name, load] of Object.entries(PARTS)) defineLazy(web, name, load);

export default web;
