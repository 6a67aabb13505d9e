// Makes a module of each format.

import * as native from 'binding:modules';
import { Module, type Prepared, moduleAt, prepared, readFile } from '../commonjs.ts';
import { unknownFormat } from '../errors.ts';
import { extensionOf, parseJson, withoutBom } from '../formats.ts';
import { fileOfUrl } from '../hooked-require.ts';
import { type Loaded, textOf } from '../hooks.ts';
import { settings } from '../settings.ts';
import { warnExperimental } from '../../process/warnings.ts';
import { stateOf } from '../state.ts';
import defer * as typescript from '../typescript.ts';
import { BuiltinUnit } from './builtin.ts';
import { lastCompiled } from './defaults.ts';
import { registered } from './pipeline.ts';
import defer * as interop from './require.ts';
import { Unit } from './unit.ts';
import defer * as wasm from './wasm.ts';

type Exports = Record<string, unknown>;

function valueUnit(url: string, format: string, value: unknown): Unit {
  return new Unit(url, format, ['default'], () => [['default', value]]);
}

/** `import` and `require` of one JSON file give one object. */
function jsonUnit(url: string, text: string): Unit {
  const filename = fileOfUrl(url);
  if (filename === url || /[?#]/.test(url)) return valueUnit(url, 'json', parseJson(text, filename));
  if (!Module._cache[filename]?.loaded) {
    Module._cache[filename] = Object.assign(moduleAt(filename), { exports: parseJson(text, filename), loaded: true });
  }
  return valueUnit(url, 'json', Module._cache[filename]!.exports);
}

/** The names that a CommonJS source exports, itself or by passing on another file's. */
function exportNames(filename: string, source: string): Set<string> {
  const names = new Set<string>();
  const files = new Map([[filename, source]]);
  for (const [file, text] of files) {
    const [own, passedOn] = native.lexExports(withoutBom(text));
    for (const name of own) names.add(name);
    for (const request of passedOn) {
      try {
        const target = Module._resolveFilename(request, moduleAt(file));
        const isScript = /^\.c?js$/.test(extensionOf(target)) || !Module._extensions[extensionOf(target)];
        if (isScript && target.startsWith('/') && !files.has(target)) files.set(target, readFile(target));
      } catch {
        // The module reports this itself, if it does require the file.
      }
    }
  }
  return names;
}

function readExport(exports: unknown, name: string): unknown {
  try {
    return Object.hasOwn(exports as object, name) ? (exports as Exports)[name] : undefined;
  } catch {
    // One getter that throws must not fail an import that may never use it.
    return undefined;
  }
}

function commonjsUnit(url: string, source: string | undefined, isMain: boolean): Unit {
  const filename = fileOfUrl(url);
  const known: Prepared = { url, format: 'commonjs', source };
  if (source === lastCompiled.source) known.wrapper = lastCompiled.wrapper;
  lastCompiled.wrapper = undefined;
  if (source !== undefined && registered.hooks) known.require = (request) => interop.requireThroughHooks(request, url);
  const found =
    extensionOf(filename) === '.node' ? new Set<string>() : exportNames(filename, source ?? readFile(filename));
  const names = [...found].filter((name) => name !== 'default' && name !== 'module.exports');
  return new Unit(url, 'commonjs', [...names, 'default', 'module.exports'], () => {
    prepared.set(filename, known);
    const current = loadPrepared(filename, isMain);
    const module = Module._cache[filename];
    const exports = (module && stateOf(module).firstExports) ?? current;
    return [
      ...names.map((name): [string, unknown] => [name, readExport(exports, name)]),
      ['default', exports],
      ['module.exports', exports],
    ];
  });
}

function loadPrepared(filename: string, isMain: boolean): unknown {
  if (filename.startsWith('/') && native.kindOf(filename) === 0)
    return Module._load(filename, isMain ? null : undefined, isMain);
  // A hook has made this module up.
  const module = (Module._cache[filename] ??= moduleAt(filename));
  if (!module.loaded) Module._extensions['.js']!(module, filename);
  module.loaded = true;
  prepared.delete(filename);
  return module.exports;
}

export function sourceUnit(url: string, source: string): Unit {
  const unit = new Unit(url, 'module', source);
  settings.onSource?.(url, source, unit.handle, unit);
  return unit;
}

export function translate(requested: string, { format, source, responseURL }: Loaded, isMain: boolean): Unit {
  const url = responseURL ?? requested;
  const text = () => withoutBom(textOf(source));
  const stripped = () => typescript.stripFile(source == null ? readFile(fileOfUrl(url)) : text(), fileOfUrl(url));
  switch (format) {
    case 'module':
      return sourceUnit(url, text());
    case 'module-typescript':
      return sourceUnit(url, stripped());
    case 'commonjs':
      return commonjsUnit(url, source == null ? undefined : textOf(source), isMain);
    case 'commonjs-typescript':
      return commonjsUnit(url, stripped(), isMain);
    case 'builtin':
      return new BuiltinUnit(url);
    case 'json':
      return jsonUnit(url, text());
    case 'text':
      warnExperimental('Text import');
      return valueUnit(url, format, text());
    case 'wasm':
      return wasm.wasmUnit(url, source);
    case 'addon':
      warnExperimental('Importing addons');
      return commonjsUnit(url, undefined, isMain);
    default:
      throw unknownFormat(format, url);
  }
}
