// Routing by file: `users/[id].js` answers `/users/:id`.

import { invalidState } from '../../internal/errors/common.ts';
import type { Handler } from '../handler.ts';
import { toAbsolutePath } from '../text.ts';
import { type Exports, findModules, handlerFromModule } from './module-folder.ts';
import { type Router, createRouter } from './router.ts';
import { membersByMethod, refuseOtherMethods } from './verbs.ts';

function toPattern(name: string): string {
  const translate = (text: string, dots?: string, parameter?: string) =>
    parameter === undefined ? `\\${text}` : `${dots ? '*' : ':'}"${parameter}"`;
  return `/${name.replace(/(?:^|\/)index$/, '').replace(/\[(\.\.\.)?([^\]"/]+)\]|[:*(){}[\]+?!\\]/g, translate)}`;
}

/** Segment by segment, a plain name comes before a parameter, and that before a wildcard. */
const precedence = (name: string) =>
  name
    .split('/')
    .map((part) => (part.includes('[...') ? 2 : part.includes('[') ? 1 : 0))
    .join('');

function toHandler(exports: Exports, file: string): Handler {
  const router = createRouter({ mergeParams: true });
  const route = router.route(/(?:)/);
  const byMethod = membersByMethod(exports);
  for (const [method, handlers] of byMethod) route.add(method, [handlers]);
  if (exports.default === undefined && byMethod.size === 0)
    throw invalidState(`${file} exports neither a default handler nor one such as GET`);
  route.add(undefined, [exports.default ?? refuseOtherMethods([...byMethod.keys()])]);
  return router;
}

export function routes(folder: unknown): Router {
  const router = createRouter({ mergeParams: true });
  const modules = [...findModules(toAbsolutePath(folder, 'folder'))];
  for (const [name, file] of modules.sort(([one], [other]) => precedence(one).localeCompare(precedence(other)))) {
    router.route(toPattern(name)).add(undefined, [handlerFromModule(file, (exports) => toHandler(exports, file))]);
  }
  return router;
}
