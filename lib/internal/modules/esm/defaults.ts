// How an `import` is resolved and read when no hook says otherwise.

import * as native from 'binding:modules';
import { Buffer } from '../../buffer/buffer.ts';
import { invalidArgValue } from '../../errors/common.ts';
import { getOption } from '../../options.ts';
import { relative } from '../../path/posix.ts';
import { warnOnce } from '../../process/warnings.ts';
import { isBuiltin, patchedFs } from '../builtins.ts';
import { Module } from '../commonjs.ts';
import { workingFolderUrl } from '../dynamic-import.ts';
import {
  codeOf,
  inputTypeNotAllowed,
  resolutionError,
  reword,
  unknownBuiltin,
  unknownExtension,
  unknownFormat,
  unsupportedScheme,
} from '../errors.ts';
import { declaredFormat, extensionOf, isInDependency, isMeantAsModule, withoutBom } from '../formats.ts';
import { type LoadContext, type Loaded, type ResolveContext, type Resolved, textOf } from '../hooks.ts';
import { settings } from '../settings.ts';
import defer * as typescript from '../typescript.ts';
import { checkAttributes, importsText } from './attributes.ts';

const DATA_URL = /^data:([^;,]*)[^,]*?(;base64)?,([^#]*)/;
const WASM_MAGIC = '\0asm';

/** Says what `require` would have found, since people expect `import` to find it too. */
function suggestFile(error: Error, specifier: string, parentURL: string): void {
  try {
    const filename = native.urlToPath(parentURL);
    const asker = { id: filename, filename, paths: Module._nodeModulePaths(`${filename}/..`) };
    const found = Module._resolveFilename(
      specifier.startsWith('file:') ? native.urlToPath(specifier) : specifier,
      asker,
    );
    const url = native.pathToUrl(found);
    let meant = specifier.startsWith('file:') ? url : url.slice('file://'.length);
    if (specifier.startsWith('.'))
      meant = relative(native.pathToUrl(`${filename}/..`).slice(7), meant).replace(/^(?!\.\.\/)/, './');
    else if (!/^(\/|file:)/.test(specifier) && meant.includes(`/node_modules/${specifier.split('/')[0]}/`))
      meant = meant.slice(meant.lastIndexOf('/node_modules/') + '/node_modules/'.length);
    if (meant !== specifier) reword(error, `${error.message}\nDid you mean to import ${JSON.stringify(meant)}?`);
  } catch {
    // Then there is nothing to suggest.
  }
}

export function isMissingFile(error: unknown): boolean {
  return codeOf(error) === 'ERR_MODULE_NOT_FOUND' || codeOf(error) === 'ERR_UNSUPPORTED_DIR_IMPORT';
}

/** Only the program's entry has no parent. */
export function resolveUrl(
  specifier: string,
  parentURL: string | undefined,
  conditions = settings.importConditions,
): string {
  if (isBuiltin(specifier)) return specifier.includes(':') ? specifier : `node:${specifier}`;
  const isEntry = parentURL === undefined;
  if (isEntry && getOption('--input-type') && !specifier.startsWith('data:')) throw inputTypeNotAllowed();
  parentURL ??= workingFolderUrl();
  try {
    return native.resolveImport(
      specifier,
      parentURL,
      conditions,
      isEntry ? settings.keepsLinksOfMain : settings.keepsLinks,
    );
  } catch (error) {
    if (codeOf(error) === 'ERR_INVALID_FILE_URL_HOST')
      Object.assign(error as Error, { input: specifier, module: parentURL });
    if (isMissingFile(error)) suggestFile(error as Error, specifier, parentURL);
    throw error;
  }
}

function formatOfFile(path: string): string | undefined {
  const extension = extensionOf(path);
  if (extension === '.json' || extension === '.wasm') return extension.slice(1);
  if (extension === '.node' && getOption('--experimental-addon-modules') === true) return 'addon';
  if (extension !== '') return declaredFormat(path);
  const type = native.packageType(path);
  return type === 'module' && native.readSource(path).startsWith(WASM_MAGIC) ? 'wasm' : type;
}

function formatOfMediaType(type: string): string | undefined {
  if (/^\s*(text|application)\/javascript\s*$/i.test(type)) return 'module';
  return type === 'application/json' || type === 'application/wasm' ? type.slice('application/'.length) : undefined;
}

export function resolveForHooks(specifier: string, { parentURL, conditions }: Partial<ResolveContext>): Resolved {
  if (conditions !== undefined && !Array.isArray(conditions))
    throw invalidArgValue('conditions', conditions, 'expected an array');
  const url = resolveUrl(`${specifier}`, parentURL && `${parentURL}`, conditions?.join('\0'));
  if (!url.startsWith('file:')) return isBuiltin(url) && url !== specifier ? { url, format: 'builtin' } : { url };
  const format = formatOfFile(native.urlToPath(url));
  return { url, format: format === 'typescript' ? null : (format ?? null) };
}

/** Telling CommonJS by its syntax compiles it. This is the last result, which need not be made twice. */
export const lastCompiled = { source: '', wrapper: undefined as native.Wrapper | undefined };

function formatOfSyntax(source: string, path: string, url: string): string {
  if (!settings.detectsModules) return 'commonjs';
  try {
    lastCompiled.wrapper = native.compileCommonjs(withoutBom(source), path);
    lastCompiled.source = source;
    return 'commonjs';
  } catch (error) {
    if (!isMeantAsModule(error, source)) return 'commonjs';
  }
  warnOfMissingType(path, url);
  return 'module';
}

const typelessPackages = new Set<string>();

export function warnOfMissingType(path: string, url: string): void {
  const manifest = native.packageScope(path);
  if (manifest === undefined || extensionOf(path) === '' || isInDependency(path) || typelessPackages.has(manifest))
    return;
  typelessPackages.add(manifest);
  warnOnce(
    `Module type of ${url} is not specified and it doesn't parse as CommonJS.\nReparsing as ES module because module ` +
      `syntax was detected. This incurs a performance overhead.\nTo eliminate this warning, add "type": "module" to ${manifest}.`,
    'Warning',
    'MODULE_TYPELESS_PACKAGE_JSON',
  );
}

function loadFile(url: string, given: string | null | undefined, wantsText: boolean): Loaded {
  const path = native.urlToPath(url);
  let format = given ?? formatOfFile(path);
  const extension = extensionOf(path);
  if (format === undefined && extension !== '.js' && extension !== '') throw unknownExtension(extension, path);
  if (format === 'addon') return { format, source: null };
  const isText = wantsText && format !== 'wasm';
  const source =
    patchedFs()?.readFileSync(path) ?? (isText ? native.readSource(path) : Buffer.from(native.readBytes(path)));
  if (format === 'typescript')
    format = `${formatOfSyntax(typescript.stripFile(textOf(source), path), path, url)}-typescript`;
  return { format: format ?? formatOfSyntax(textOf(source), path, url), source };
}

function loadData(url: string, given: string | null | undefined): Loaded {
  const [, type, base64, body] = DATA_URL.exec(url) ?? [];
  if (body === undefined) throw Object.assign(resolutionError('ERR_INVALID_URL', 'Invalid URL'), { input: url });
  const format = given ?? formatOfMediaType(type!);
  if (format === undefined) throw unknownFormat(type, url);
  const octets = body.replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(parseInt(hex, 16)));
  return { format, source: Buffer.from(octets, base64 ? 'base64' : 'latin1') };
}

/** Hooks are given a file's bytes; the loader itself `wantsText`. */
export function loadByDefault(url: string, { format, importAttributes }: LoadContext, wantsText = false): Loaded {
  let loaded: Loaded;
  checkAttributes(url, undefined, importAttributes);
  if (importsText(importAttributes)) format = 'text';
  if (url.startsWith('file:')) loaded = loadFile(url, format, wantsText);
  else if (url.startsWith('data:')) loaded = loadData(url, format);
  else if (isBuiltin(url)) loaded = { format: 'builtin', source: null };
  else throw /^(node|rondo):/.test(url) ? unknownBuiltin(url) : unsupportedScheme(url.slice(0, url.indexOf(':') + 1));
  checkAttributes(url, loaded.format, importAttributes);
  return { format: loaded.format, responseURL: url, source: loaded.source };
}
