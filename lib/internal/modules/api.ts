// The functions of `node:module`. Packages also reach them as `module.constructor`, so they are always there.

import * as native from 'binding:modules';
import { invalidArgValue } from '../errors/common.ts';
import { defineLazy } from '../lazy.ts';
import { builtinModules, isBuiltin } from './builtins.ts';
import { Module, moduleAt, requireOf } from './commonjs.ts';
import { compileCacheStatus, enableCompileCache, flushCompileCache, getCompileCacheDir } from './compile-cache.ts';
import defer * as builtinUnits from './esm/builtin.ts';
import defer * as packages from './find-package.ts';
import defer * as hooks from './hooks.ts';
import defer * as registration from './register/client.ts';
import defer * as registry from './source-maps/registry.ts';
import defer * as maps from './source-maps/source-map.ts';
import defer * as typescript from './typescript.ts';

function createRequire(filename: unknown) {
  const text = typeof filename === 'string' ? filename : (filename as { href?: unknown } | undefined)?.href;
  const isUrl = typeof text === 'string' && /^file:/i.test(text);
  if (!isUrl && (text !== filename || !`${text}`.startsWith('/'))) {
    throw invalidArgValue('filename', filename, 'must be a file URL object, file URL string, or absolute path string');
  }
  const path = isUrl ? native.urlToPath(text) : (text as string);
  return requireOf(moduleAt(path.endsWith('/') ? `${path}noop.js` : path));
}

const api = {
  isBuiltin,
  createRequire,
  syncBuiltinESMExports: () => builtinUnits.syncBuiltinESMExports(),
  Module,
  registerHooks: (given: Parameters<typeof hooks.registerHooks>[0]) => hooks.registerHooks(given),
  builtinModules: Object.freeze(builtinModules),
  register: (specifier: unknown, parentURL?: unknown, options?: unknown) =>
    registration.register(specifier, parentURL, options),
  constants: Object.freeze({ __proto__: null, compileCacheStatus }),
  enableCompileCache,
  findPackageJSON: (...given: [unknown?, unknown?]) => packages.findPackageJSON(...given),
  flushCompileCache,
  getCompileCacheDir,
  stripTypeScriptTypes: (code: unknown, options?: unknown) => typescript.stripTypeScriptTypes(code, options),
  findSourceMap: (path: unknown) => registry.findSourceMap(path),
  getSourceMapsSupport: () => registry.getSourceMapsSupport(),
  setSourceMapsSupport: (enabled: unknown, options?: unknown) => registry.setSourceMapsSupport(enabled, options),
};

defineLazy(Module, 'SourceMap', () => maps.SourceMap);

export const PublicModule = Object.assign(Module, api);
