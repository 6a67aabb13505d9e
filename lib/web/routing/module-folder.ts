// The modules in a folder, for routing by file and by convention.

import { type Dirent, readdir } from '../../internal/fs/listing.ts';
import { stat } from '../../internal/fs/status-operations.ts';
import defer * as importing from '../../internal/modules/esm/graph.ts';
import { invalidState } from '../../internal/errors/common.ts';
import { pathToFileURL } from '../../internal/url/file.ts';
import { type Handler, forwardRejection } from '../handler.ts';

export type Exports = Record<string, unknown>;

const MODULE = /^(?!.*\.(?:d|test|spec)\.\w+$)(.+)\.[cm]?[jt]s$/;

/** Maps each name, with its folders and without its extension, to its file. Names that begin with `_` or `.` are private. */
export function findModules(folder: string, found = new Map<string, string>(), prefix = ''): Map<string, string> {
  for (const entry of readdir(undefined, folder, { withFileTypes: true }) as Dirent[]) {
    const name = entry.name as string;
    const path = `${folder}/${name}`;
    if (/^[_.]|^node_modules$/.test(name)) continue;
    const stem = MODULE.exec(name)?.[1];
    if ((entry.isSymbolicLink() ? stat(undefined, path) : entry).isDirectory())
      findModules(path, found, `${prefix}${name}/`);
    else if (stem !== undefined && found.has(prefix + stem))
      throw invalidState(`${path} and ${found.get(prefix + stem)} have the same route`);
    else if (stem !== undefined) found.set(prefix + stem, path);
  }
  return found;
}

/** A default export that is an object, as `module.exports` is, stands for the module. */
function exportsOf(namespace: Exports): Exports {
  const { default: main } = namespace;
  return typeof main === 'object' && main !== null && !Array.isArray(main)
    ? { ...namespace, default: undefined, ...main }
    : namespace;
}

/** A handler that is made from the module in `file` when the first request comes. */
export function handlerFromModule(file: string, build: (exports: Exports) => Handler): Handler {
  let handler: Handler | undefined;
  let loading: Promise<Handler> | undefined;
  return (req, res, next) => {
    if (handler !== undefined) return handler(req, res, next);
    loading ??= importing
      .importModule(pathToFileURL(file).href, 'file:///')
      .then((namespace) => (handler = build(exportsOf(namespace as Exports))));
    return loading.then((loaded) => forwardRejection(loaded(req, res, next), next));
  };
}
