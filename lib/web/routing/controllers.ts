// MVC by convention: `/controller/action/args` calls an export of a module, and renders the view of that name.

import { type Handler, type Next, kClaimed } from '../handler.ts';
import type { Request } from '../request.ts';
import type { Locals, Response } from '../response.ts';
import { toAbsolutePath } from '../text.ts';
import { type Exports, findModules, handlerFromModule } from './module-folder.ts';
import { type Router, createRouter } from './router.ts';
import { membersByMethod, refuseOtherMethods } from './verbs.ts';

type Action = (req: Request, res: Response, ...values: string[]) => unknown;

const DEFAULT_ACTION = 'index';

function performer(action: Action, owner: Exports, view: string): Handler {
  return (req, res, next) => {
    const claim = () => (res[kClaimed] = true);
    res.once('pipe', claim);
    const show = (data: unknown) => {
      res.off('pipe', claim);
      if (res.headersSent || res.writableEnded || res[kClaimed] || data === res) return;
      if (data === null) return next();
      // With neither data nor a view, the action is going to answer by itself.
      if (data !== undefined || req.app.views.has(view)) res.render(view, data as Locals);
    };
    const result = action.call(owner, req, res, ...(req.params.args as string[]));
    return typeof (result as Promise<unknown> | undefined)?.then === 'function'
      ? (result as Promise<unknown>).then(show)
      : show(result);
  };
}

/** An action is a function, or an object with a function for each method. */
function toAction(member: unknown, owner: Exports, view: string): Handler | undefined {
  if (typeof member === 'function') {
    return /^class\b/.test(Function.prototype.toString.call(member))
      ? undefined
      : performer(member as Action, owner, view);
  }
  if (typeof member !== 'object' || member === null) return undefined;
  const byMethod = membersByMethod(member as Exports);
  // An exported model or cache may have a `get` too, but not only such members.
  if (byMethod.size === 0 || byMethod.size < Object.keys(member).length) return undefined;
  if (!byMethod.values().every((action) => typeof action === 'function')) return undefined;
  const performers = new Map(
    byMethod.entries().map(([method, action]) => [method, performer(action as Action, owner, view)]),
  );
  const refuse = refuseOtherMethods([...byMethod.keys()]);
  return (req, res, next) =>
    (performers.get(req.method!) ?? performers.get(req.method === 'HEAD' ? 'GET' : '') ?? refuse)(req, res, next);
}

function toController(name: string, exports: Exports): Handler {
  const isPublic = (key: string) => !key.startsWith('_') && key !== 'default' && key !== 'module.exports';
  const actions = new Map(
    Object.keys(exports)
      .filter(isPublic)
      .map((key) => [key, toAction(exports[key], exports, `${name}/${key}`)]),
  );
  return (req: Request, res: Response, next: Next) => {
    const [action = DEFAULT_ACTION, ...args] = ((req.params.args ?? []) as string[]).filter(Boolean);
    Object.assign(req.params, { controller: name, action, args });
    const perform = actions.get(action);
    return perform === undefined ? next() : perform(req, res, next);
  };
}

export function controllers(folder: unknown, { home = 'home' }: { home?: string } = {}): Router {
  const router = createRouter({ mergeParams: true, caseSensitive: true });
  // A controller in a subfolder comes before the one that has the subfolder's name.
  for (const [name, file] of [...findModules(toAbsolutePath(folder, 'folder'))].sort(
    ([one], [other]) => other.length - one.length,
  )) {
    const path = `/${name.replace(/\W/g, '\\$&')}{/*args}`;
    router
      .route(name === home ? [path, '/'] : path)
      .add(undefined, [handlerFromModule(file, (exports) => toController(name, exports))]);
  }
  return router;
}
