// `Module` and `require`. Packages wrap each step of loading, so each is reached through `Module`.

import * as native from 'binding:modules';
import { callable } from '../callable.ts';
import { invalidArgValue } from '../errors/common.ts';
import { getOption } from '../options.ts';
import { dirname } from '../path/posix.ts';
import { process } from '../process/process.ts';
import { warnOnce } from '../process/warnings.ts';
import { validateString } from '../validators.ts';
import { isBuiltin, patchedFs, requireBuiltin } from './builtins.ts';
import defer * as circular from './circular.ts';
import { requireOfModule, unknownBuiltin } from './errors.ts';
import defer * as interop from './esm/require.ts';
import { declaredFormat, isMeantAsModule, isModuleSyntaxError, parseJson, withoutBom } from './formats.ts';
import defer * as hooked from './hooked-require.ts';
import { type Parent, type ResolveOptions, lookupSteps } from './lookup.ts';
import { readSettings, settings, warnNow } from './settings.ts';
import { stateOf } from './state.ts';
import { listenersOf } from './tracing.ts';
import defer * as typescript from './typescript.ts';

/** What hooks or the ES module loader already know of a file that is about to be required. */
export interface Prepared {
  url: string;
  format?: string;
  source?: string;
  /** `source`, compiled. */
  wrapper?: native.Wrapper;
  /** Replaces the module's own `require`. */
  require?: (request: string) => unknown;
}

type Handler = (module: Module, filename: string) => void;

const PLAIN_WRAPPER = ['(function (exports, require, module, __filename, __dirname) { ', '\n});'];

export const prepared = new Map<string, Prepared>();
/** For each folder, the files that its modules' requests have led to. */
const resolvedIn = new Map<string, Map<string, string>>();
let depth = 0;

function warnOfParent(): void {
  if (getOption('--pending-deprecation') !== true) return;
  const message =
    'module.parent is deprecated due to accuracy issues. Please use require.main to find program entry point instead.';
  warnOnce(message, 'DeprecationWarning', 'DEP0144');
}

function sourceOf(filename: string, format: string | undefined): { source: string; format?: string } {
  const known = prepared.get(filename);
  if (known?.source !== undefined) return { source: known.source, format: known.format ?? format };
  if (settings.hasHooks) return hooked.loadSource(filename, known?.url, known?.format ?? format);
  return { source: readFile(filename), format };
}

export function readFile(filename: string): string {
  return patchedFs()?.readFileSync(filename, 'utf8') ?? native.readSource(filename);
}

function hasPlainWrapper(): boolean {
  return Module.wrap === wrap && Module.wrapper[0] === PLAIN_WRAPPER[0] && Module.wrapper[1] === PLAIN_WRAPPER[1];
}

export function compileWrapper(source: string, filename: string): native.Wrapper {
  if (hasPlainWrapper()) return native.compileCommonjs(withoutBom(source), filename);
  return native.runScript(Module.wrap(withoutBom(source).replace(/^#!/, '//')), filename) as native.Wrapper;
}

/** Gives `undefined` if the source turns out to be an ES module. */
function compile(source: string, filename: string, mayBeModule: boolean): native.Wrapper | undefined {
  const known = prepared.get(filename);
  if (known?.wrapper !== undefined && known.source === source && hasPlainWrapper()) return known.wrapper;
  try {
    return compileWrapper(source, filename);
  } catch (error) {
    if (mayBeModule && isMeantAsModule(error, source)) return undefined;
    if (isModuleSyntaxError(error)) {
      const advice = 'Make sure to set "type": "module" in the nearest package.json file or use the .mjs extension.';
      warnNow(`Failed to load the ES module: ${filename}. ${advice}`);
    }
    throw error;
  }
}

function wrap(source: string): string {
  return Module.wrapper[0] + source + Module.wrapper[1];
}

/** The longest extension of the file that has a handler, so that `.test.js` can have its own. */
function handlerFor(filename: string): Handler {
  const handlers = Module._extensions;
  for (
    let dot = filename.indexOf('.', filename.lastIndexOf('/') + 2);
    dot !== -1;
    dot = filename.indexOf('.', dot + 1)
  ) {
    const handler = handlers[filename.slice(dot)];
    if (handler) return handler;
  }
  return handlers['.js']!;
}

class ModuleMembers {
  declare id: string;
  declare path: string;
  declare exports: unknown;
  declare filename: string | null;
  declare loaded: boolean;
  declare children: ModuleMembers[];
  declare paths: string[];

  get isPreloading(): boolean {
    return settings.isPreloading;
  }

  get parent(): Parent {
    warnOfParent();
    return stateOf(this).parent;
  }

  set parent(parent: Parent) {
    warnOfParent();
    stateOf(this).parent = parent;
  }

  load(filename: string): void {
    this.filename ??= filename;
    this.paths ??= Module._nodeModulePaths(dirname(filename));
    handlerFor(filename).call(Module._extensions, this, filename);
    this.loaded = true;
  }

  require(id: string): unknown {
    validateString(id, 'id');
    if (id === '') throw invalidArgValue('id', id, 'must be a non-empty string');
    if (depth++ === 0) native.forgetListings();
    try {
      const channel = listenersOf('module.require');
      if (channel)
        return channel.traceSync(Module._load, { parentFilename: this.filename, id }, Module, id, this, false);
      return Module._load(id, this, false);
    } finally {
      depth--;
    }
  }

  _compile(source: string, filename: string, format?: string): unknown {
    if (format?.endsWith('typescript')) {
      source = typescript.stripFile(source, filename);
      format = format.slice(0, -'-typescript'.length) || undefined;
    }
    const mayBeModule =
      format === undefined && settings.detectsModules && (settings.requiresModules || this.id === '.');
    const wrapper = format === 'module' ? undefined : compile(source, filename, mayBeModule);
    const known = prepared.get(filename);
    if (wrapper === undefined)
      return interop.requireModule(this, source, filename, known?.url, stateOf(this).parent?.filename);
    settings.onSource?.(filename, source, wrapper, this);
    if (known?.require) this.require = known.require;
    const { exports } = this;
    const require = requireOf(this);
    const folder = dirname(filename);
    const state = stateOf(this);
    state.isRunning = true;
    try {
      if (this.id === '.') settings.beforeEntry?.();
      return wrapper.call(exports, exports, require, this, filename, folder);
    } finally {
      state.isRunning = false;
    }
  }
}

function adopt(parent: Parent, child: Module): void {
  if (parent?.children && !parent.children.includes(child)) parent.children.push(child);
}

function reuse(module: Module, parent: Parent): unknown {
  adopt(parent, module);
  if (module.loaded === false) circular.watch(module);
  return module.exports;
}

function loadFile(filename: string, parent: Parent, isMain: boolean | undefined): unknown {
  const module = new Module(filename, parent);
  if (isMain) {
    module.id = '.';
    (process as { mainModule?: Module }).mainModule = module;
  }
  Module._cache[filename] = module;
  let hasFailed = true;
  // Catching the error and throwing it again would move the line shown for it to here.
  try {
    module.load(filename);
    hasFailed = false;
  } finally {
    prepared.delete(filename);
    if (hasFailed) {
      delete Module._cache[filename];
      const place = parent?.children?.indexOf(module) ?? -1;
      if (place !== -1) parent!.children!.splice(place, 1);
    }
  }
  const state = stateOf(module);
  if (state.isWatched) circular.unwatch(module);
  state.firstExports = module.exports;
  return module.exports;
}

function shortcutsOf(parent: Parent): Map<string, string> | undefined {
  const folder = parent?.path;
  if (folder === undefined || settings.hasHooks) return undefined;
  let shortcuts = resolvedIn.get(folder);
  if (shortcuts === undefined) resolvedIn.set(folder, (shortcuts = new Map()));
  return shortcuts;
}

function load(request: string, parent?: Parent, isMain?: boolean): unknown {
  const shortcuts = shortcutsOf(parent);
  const earlier = shortcuts?.get(request);
  const seen = earlier !== undefined && Module._cache[earlier];
  if (seen) return reuse(seen, parent);
  if (!settings.hasHooks && request.startsWith('node:')) return requireBuiltin(request);

  const filename = settings.hasHooks
    ? hooked.locate(request, parent, isMain)
    : Module._resolveFilename(request, parent, isMain);
  const isPrefixed = filename.startsWith('node:');
  const cached = isPrefixed ? undefined : Module._cache[filename];
  if (cached) {
    prepared.delete(filename);
    shortcuts?.set(request, filename);
    return reuse(cached, parent);
  }
  if (isBuiltin(filename)) {
    if (!settings.hasHooks || !hooked.replacesBuiltin(filename)) return requireBuiltin(filename);
  } else if (isPrefixed && !settings.hasHooks) throw unknownBuiltin(filename);
  shortcuts?.set(request, filename);
  return loadFile(filename, parent, isMain);
}

function loadScript(module: Module, filename: string): void {
  const { source, format } = sourceOf(filename, declaredFormat(filename));
  if (format === 'json') module.exports = parseJson(source, filename);
  else if (format?.startsWith('module') && !settings.requiresModules && module.id !== '.') {
    const manifest = interop.mayBeCommonjs(source, filename) ? native.packageScope(filename) : undefined;
    throw requireOfModule(filename, stateOf(module).parent?.filename, manifest);
  } else module._compile(source, filename, format);
}

const extensions: Record<string, Handler | undefined> = Object.assign(Object.create(null), {
  '.js': loadScript,
  '.json'(module: Module, filename: string) {
    const { source, format } = sourceOf(filename, 'json');
    if (format === 'json') module.exports = parseJson(source, filename);
    else module._compile(source, filename, format);
  },
  '.node'(module: Module, filename: string) {
    (process as unknown as { dlopen(module: object, filename: string): void }).dlopen(module, filename);
  },
});

const constructor = callable(ModuleMembers, function Module(this: Module, id: string = '', parent?: Parent) {
  this.id = id;
  this.path = dirname(id);
  this.exports = {};
  this.filename = null;
  this.loaded = false;
  this.children = [];
  stateOf(this).parent = parent;
  parent?.children?.push(this);
});

interface Statics extends ReturnType<typeof lookupSteps> {
  _cache: Record<string, Module | undefined>;
  _extensions: typeof extensions;
  _load: typeof load;
  wrap: typeof wrap;
  wrapper: string[];
}

export type Module = ModuleMembers;
export const Module: typeof constructor & Statics = Object.assign(
  constructor,
  lookupSteps(() => Module),
  {
    _cache: Object.create(null),
    _extensions: extensions,
    _load: load,
    wrap,
    wrapper: [...PLAIN_WRAPPER],
  },
);

// A setter that a script puts on Object.prototype must not catch these.
for (const name of ['id', 'path', 'exports', 'filename', 'loaded', 'children', 'paths']) {
  Object.defineProperty(Module.prototype, name, { value: undefined, writable: true, configurable: true });
}

/** The `require` that the module's code sees. */
export function requireOf(module: Module) {
  function require(id: string): unknown {
    return module.require(id);
  }
  function resolve(request: string, options?: ResolveOptions): string {
    validateString(request, 'request');
    if (settings.hasHooks) return hooked.resolveName(request, module, false, options).filename;
    return Module._resolveFilename(request, module, false, options);
  }
  resolve.paths = function paths(request: string) {
    validateString(request, 'request');
    return Module._resolveLookupPaths(request, module);
  };
  require.resolve = resolve;
  const main = (process as { mainModule?: Module }).mainModule;
  // Assigning is much the quicker, but would run a setter that a script has put on a prototype.
  if ('main' in Function.prototype)
    Object.defineProperty(require, 'main', { value: main, enumerable: true, writable: true });
  else require.main = main;
  require.extensions = Module._extensions;
  require.cache = Module._cache;
  return require;
}

/** A module that stands for code outside any file, as if it were at `filename`. */
export function moduleAt(filename: string, id = filename): Module {
  startLoaders();
  const module = new Module(id);
  module.filename = filename;
  module.paths = Module._nodeModulePaths(dirname(filename));
  return module;
}

/** Must precede any loading. */
export function startLoaders(): void {
  if (readSettings()) Module._initPaths();
}
