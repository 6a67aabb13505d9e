// RESTful resources: one object gives the routes of a collection and of its items.

import { invalidArgValue } from '../../internal/errors/common.ts';
import { validateObject, validateString } from '../../internal/validators.ts';
import { type Route, toHandlers } from './route.ts';
import { refuseOtherMethods } from './verbs.ts';

export function addResource(
  router: { route(path: string): Route },
  path: string,
  middleware: unknown[],
  given: unknown,
): void {
  validateString(path, 'path');
  validateObject(given, 'resource');
  const resource = given as Record<string, unknown>;
  const item = `/:${resource.param ?? 'id'}`;
  const layout = {
    '': { GET: 'index', POST: 'create' },
    '/new': { GET: 'new' },
    [`${item}/edit`]: { GET: 'edit' },
    [item]: { GET: 'show', PUT: 'update', PATCH: resource.patch === undefined ? 'update' : 'patch', DELETE: 'destroy' },
  };
  let hasAction = false;
  for (const [suffix, actions] of Object.entries(layout)) {
    const present = Object.entries(actions).filter(([, name]) => resource[name] !== undefined);
    if (present.length === 0 && suffix !== '' && suffix !== item) continue;
    hasAction ||= present.length > 0;
    const route = router.route(path.replace(/\/$/, '') + suffix || '/');
    route.add(undefined, [refuseOtherMethods(present.map(([method]) => method)), ...middleware]);
    for (const [method, name] of present)
      route.add(
        method,
        toHandlers([resource[name]]).map((action) => action.bind(resource)),
      );
  }
  if (!hasAction)
    throw invalidArgValue('resource', given, 'must have index, create, show, update, destroy, new or edit');
}
