// Where `require` looks. Packages replace these steps on `Module`, so each reaches the next through it.

import * as native from 'binding:modules';
import { invalidArgValue } from '../errors/common.ts';
import { dirname, resolve } from '../path/posix.ts';
import { getOption } from '../options.ts';
import { process } from '../process/process.ts';
import { validateString } from '../validators.ts';
import { isBuiltin } from './builtins.ts';
import type { Module } from './commonjs.ts';
import { settings, workingFolder } from './settings.ts';
import { stateOf } from './state.ts';

export type Parent = Partial<Module> | null | undefined;

export interface ResolveOptions {
  paths?: unknown;
  conditions?: Iterable<string>;
}

/** Modules without a file, which belong to the package of the working folder. */
const FILELESS: unknown[] = ['<repl>', 'internal/preload'];

/** NODE_PATH and the other folders that every module searches last. */
let sharedFolders: string[] = [];

function isRelative(request: string): boolean {
  return request === '.' || request === '..' || request.startsWith('./') || request.startsWith('../');
}

function absolute(folder: string): string {
  return folder[0] === '/' ? folder : resolve(folder);
}

function absoluteList(folders: string[]): string {
  const list = folders.join('\0');
  return /(^|\0)([^/]|$)/.test(list) ? folders.map(absolute).join('\0') : list;
}

function conditionList(conditions: Iterable<string> | undefined): string {
  return conditions === undefined ? settings.requireConditions : [...conditions].join('\0');
}

const knownFolders = new Map([['/', ['/node_modules']]]);

function packageFoldersAbove(folder: string): string[] {
  const known = knownFolders.get(folder);
  if (known !== undefined) return known;
  const above = packageFoldersAbove(dirname(folder));
  const found = folder.endsWith('/node_modules') ? above : [`${folder}/node_modules`].concat(above);
  knownFolders.set(folder, found);
  return found;
}

/** The file of `module` and of each module that led to it. */
function requirersOf(module: Parent): string[] {
  const chain = new Set<Partial<Module>>();
  for (let link = module; link && !chain.has(link); link = stateOf(link).parent) chain.add(link);
  return [...chain].map((link) => link.filename || link.id!);
}

export function lookupSteps(host: () => typeof Module) {
  function foldersFor(request: string, parent: Parent, roots: unknown): string[] {
    if (roots === undefined) return host()._resolveLookupPaths(request, parent) ?? [];
    if (!Array.isArray(roots)) throw invalidArgValue('options.paths', roots);
    for (const root of roots) validateString(root, 'paths');
    if (isRelative(request)) return roots;
    const visitors = roots.map((root) => ({ id: '', paths: host()._nodeModulePaths(root) }));
    return [...new Set(visitors.flatMap((visitor) => host()._resolveLookupPaths(request, visitor) ?? []))];
  }

  return {
    globalPaths: [] as string[],
    _pathCache: Object.create(null) as Record<string, string | undefined>,
    _stat: (path: string): number => native.kindOf(path),

    _initPaths(): void {
      const { HOME: home, NODE_PATH: listed } = process.env;
      sharedFolders = listed ? listed.split(':').filter(Boolean) : [];
      if (home) sharedFolders.push(resolve(home, '.node_modules'), resolve(home, '.node_libraries'));
      sharedFolders.push(resolve(process.execPath, '../../lib/node'));
      if (getOption('--global-search-paths') === false) sharedFolders = [];
      host().globalPaths = sharedFolders.slice();
    },

    _nodeModulePaths(start: string): string[] {
      return (knownFolders.get(start) ?? packageFoldersAbove(resolve(start))).slice();
    },

    _resolveLookupPaths(request: string, parent?: Parent): string[] | null {
      if (isBuiltin(request)) return null;
      if (isRelative(request)) return [parent?.id && parent.filename ? dirname(parent.filename) : '.'];
      const folders = (parent?.paths ?? []).concat(sharedFolders);
      return folders.length > 0 ? folders : null;
    },

    _findPath(
      request: string,
      folders?: string[] | null,
      isMain?: boolean,
      conditions?: Iterable<string>,
    ): string | false {
      if (request.includes('\0')) return false;
      const list = request[0] === '/' || !folders ? '' : absoluteList(folders);
      const { _pathCache: known, _extensions: handlers } = host();
      const key = `${request}\0${list}`;
      const remembered = conditions === undefined && known[key];
      if (remembered) return remembered;
      const keepsLinks = isMain ? settings.keepsLinksOfMain : settings.keepsLinks;
      const found = native.findPath(
        request,
        list,
        Object.keys(handlers).join('\0'),
        conditionList(conditions),
        keepsLinks,
      );
      if (found !== undefined && conditions === undefined) known[key] = found;
      return found ?? false;
    },

    _resolveFilename(request: string, parent?: Parent, isMain?: boolean, options?: ResolveOptions | null): string {
      if (isBuiltin(request)) return request;
      const folders = foldersFor(request, parent, options?.paths);
      const asker = parent?.filename ?? (FILELESS.includes(parent?.id) ? `${workingFolder()}/` : undefined);
      const conditions = options?.conditions;
      const found =
        (asker &&
          request[0] !== '.' &&
          request[0] !== '/' &&
          native.findInOwnPackage(request, absolute(asker), conditionList(conditions), settings.keepsLinks)) ||
        host()._findPath(request, folders, isMain, conditions);
      if (found) return found;
      const requireStack = requirersOf(parent);
      const trail = requireStack.length > 0 ? ['\nRequire stack:', ...requireStack].join('\n- ') : '';
      throw Object.assign(new Error(`Cannot find module '${request}'${trail}`), {
        code: 'MODULE_NOT_FOUND',
        requireStack,
      });
    },
  };
}
