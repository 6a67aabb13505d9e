// `require` while `registerHooks` has hooks in place.

import * as native from 'binding:modules';
import { invalidArgValue } from '../errors/common.ts';
import { isBuiltin } from './builtins.ts';
import { Module, prepared, readFile } from './commonjs.ts';
import { type Loaded, loadChain, resolveChain, textOf } from './hooks.ts';
import type { Parent, ResolveOptions } from './lookup.ts';
import { settings } from './settings.ts';

export function urlOfFile(filename: string): string {
  if (filename.startsWith('/')) return native.pathToUrl(filename);
  return isBuiltin(filename) && !filename.includes(':') ? `node:${filename}` : filename;
}

export function fileOfUrl(url: string): string {
  return url.startsWith('file:') ? native.urlToPath(url) : url;
}

function withoutPrefix(name: string): string {
  const bare = name.replace(/^node:/, '');
  return isBuiltin(bare) ? bare : name;
}

export function resolveName(request: string, parent: Parent, isMain?: boolean, options?: ResolveOptions) {
  const usual = settings.requireConditions;
  const parentURL = parent?.filename ? urlOfFile(parent.filename) : undefined;
  let found: string | undefined;
  const context = { conditions: usual.split('\0'), importAttributes: undefined, parentURL };
  const { url, format } = resolveChain.run(request, context, (specifier, { conditions, parentURL: askerURL }) => {
    if (!Array.isArray(conditions)) throw invalidArgValue('context.conditions', conditions, 'expected an array');
    const changed = conditions.join('\0') === usual ? options : { ...options, conditions };
    found = Module._resolveFilename(
      fileOfUrl(specifier),
      askerURL === parentURL ? parent : askerAt(askerURL),
      isMain,
      changed,
    );
    return { url: urlOfFile(found), format: found.startsWith('node:') ? 'builtin' : undefined };
  });
  const filename = found !== undefined && urlOfFile(found) === url ? found : fileOfUrl(withoutPrefix(url));
  return { filename, url, format: format ?? undefined };
}

function askerAt(url: string | undefined): Parent {
  const filename = url && fileOfUrl(url);
  return filename ? { id: filename, filename, paths: Module._nodeModulePaths(`${filename}/..`) } : undefined;
}

export function locate(request: string, parent: Parent, isMain?: boolean): string {
  // The ES module loader has been through the hooks for this one.
  if (prepared.has(request) && !parent) return request;
  const { filename, url, format } = resolveName(request, parent, isMain);
  // Both spellings of a builtin must be one module, should a hook replace it.
  const name = withoutPrefix(filename);
  prepared.set(name, { url, format });
  return name;
}

function runLoad(url: string, format: string | undefined): Loaded {
  const context = { conditions: settings.requireConditions.split('\0'), format, importAttributes: undefined };
  return loadChain.run(url, context, (wanted, { format }) =>
    isBuiltin(wanted) ? { format: 'builtin', source: null } : { format, source: readFile(fileOfUrl(wanted)) },
  );
}

export function loadSource(filename: string, url = urlOfFile(filename), declared?: string) {
  const { source, format } = runLoad(url, declared);
  return { source: source == null ? readFile(filename) : textOf(source), format: format ?? declared };
}

/** Whether a hook supplies its own source for a builtin, which is then prepared. */
export function replacesBuiltin(name: string): boolean {
  const url = urlOfFile(name);
  prepared.delete(name);
  const { source, format } = runLoad(url, 'builtin');
  if (!format || format === 'builtin') return false;
  prepared.set(name, { url, format, source: textOf(source) });
  return true;
}
