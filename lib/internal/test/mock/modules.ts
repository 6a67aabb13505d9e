// `mock.module`: makes `require` and `import` give something else for a module.

import { invalidArgValue, invalidState } from '../../errors/common.ts';
import { isBuiltin } from '../../modules/builtins.ts';
import { Module, moduleAt, requireOf } from '../../modules/commonjs.ts';
import { registerHooks } from '../../modules/hooks.ts';
import { fileURLToPath, isURL, pathToFileURL } from '../../url/file.ts';
import { validateBoolean, validateObject, validateString } from '../../validators.ts';
import { callerPlace } from '../options.ts';

interface Options {
  cache?: boolean;
  defaultExport?: unknown;
  namedExports?: object;
  exports?: { default?: unknown };
}

interface Mock {
  /** An import of the same version gives the same namespace. */
  version: number;
  isCached: boolean;
  hasDefault: boolean;
  defaultExport: unknown;
  namedExports: Record<string, unknown>;
  required?: { exports: unknown };
}

const SCHEME = 'rondo-mock:';
const kMocks = 'rondo.test.mocks';
/** By URL. The source of a mocked ES module finds its values here. */
const mocks = new Map<string, Mock>();
let lastVersion = 0;

function asCommonJs({ hasDefault, defaultExport, namedExports }: Mock): unknown {
  if (!hasDefault) return { ...namedExports };
  if (Object.keys(namedExports).length === 0) return defaultExport;
  if (Object(defaultExport) !== defaultExport) {
    throw new Error('Cannot create mock because named exports cannot be applied to the provided default export.');
  }
  return Object.assign(defaultExport as object, namedExports);
}

function sourceOf(url: string): string {
  const { hasDefault, namedExports } = mocks.get(url)!;
  const named = Object.keys(namedExports).map((name, index) => {
    return (
      `const value${index} = mock.namedExports[${JSON.stringify(name)}]; ` +
      `export { value${index} as ${JSON.stringify(name)} };`
    );
  });
  const main = hasDefault ? 'mock.defaultExport' : url.startsWith('node:') ? '{ ...mock.namedExports }' : undefined;
  const find = `const mock = globalThis[Symbol.for('${kMocks}')].get(${JSON.stringify(url)});`;
  return [find, ...named, main ? `export default ${main};` : ''].join('\n');
}

const urlOf = (resolved: string) =>
  isBuiltin(resolved) ? resolved.replace(/^(?:node:)?/, 'node:') : pathToFileURL(resolved).href;

function intercept(): void {
  Object.defineProperty(globalThis, Symbol.for(kMocks), { value: mocks });
  const { _load: load } = Module;
  Module._load = function (this: unknown, ...request: Parameters<typeof load>) {
    const mock =
      mocks.size === 0 ? undefined : mocks.get(urlOf(Module._resolveFilename(request[0], request[1], false)));
    if (mock === undefined) return Reflect.apply(load, this, request);
    return mock.isCached ? (mock.required ??= { exports: asCommonJs(mock) }).exports : asCommonJs(mock);
  };
  registerHooks({
    resolve(specifier, context, next) {
      const resolved = next(specifier, context);
      const mock = context.conditions?.includes('import') ? mocks.get(resolved.url) : undefined;
      if (mock === undefined) return resolved;
      return { url: `${SCHEME}${mock.isCached ? mock.version : ++lastVersion}/${resolved.url}`, format: 'module' };
    },
    load(url, context, next) {
      if (!url.startsWith(SCHEME)) return next(url, context);
      return { format: 'module', source: sourceOf(url.slice(url.indexOf('/') + 1)), shortCircuit: true };
    },
  });
}

export function mockModule(specifier: unknown, options: Options = {}): { restore(): void } {
  if (!isURL(specifier)) validateString(specifier, 'specifier');
  validateObject(options, 'options');
  const { cache = false, exports } = options;
  validateBoolean(cache, 'options.cache');
  for (const name of ['namedExports', 'exports'] as const)
    if (name in options) validateObject(options[name], `options.${name}`);
  for (const name of exports ? ['namedExports', 'defaultExport'] : []) {
    if (name in options) throw invalidArgValue('options.exports', exports, `cannot be used with 'options.${name}'`);
  }
  const { default: defaultExport = options.defaultExport, ...namedExports } = exports ?? { ...options.namedExports };
  const hasDefault = exports ? 'default' in exports : 'defaultExport' in options;

  const request = `${specifier}`.startsWith('file:') ? fileURLToPath(`${specifier}`) : `${specifier}`;
  const url = urlOf(requireOf(moduleAt(callerPlace().file ?? '')).resolve(request));
  if (mocks.has(url)) throw invalidState(`Cannot mock '${specifier}'. The module is already mocked.`);
  if (lastVersion === 0) intercept();
  const mock = { version: ++lastVersion, isCached: cache, hasDefault, defaultExport, namedExports };
  mocks.set(url, mock);
  return { restore: () => void (mocks.get(url) === mock && mocks.delete(url)) };
}
