// Which kind of module a file is.

import * as native from 'binding:modules';
import { settings } from './settings.ts';

/** V8's complaints about syntax that only a module may use. */
const MODULE_SYNTAX = [
  'Cannot use import statement outside a module',
  "Unexpected token 'export'",
  "Cannot use 'import.meta' outside a module",
];

const BY_EXTENSION: Record<string, string | undefined> = {
  '.cjs': 'commonjs',
  '.mjs': 'module',
  '.cts': 'commonjs-typescript',
  '.mts': 'module-typescript',
};

export function extensionOf(path: string): string {
  const dot = path.lastIndexOf('.');
  return dot > path.lastIndexOf('/') + 1 ? path.slice(dot) : '';
}

/** The format that a script's name and package give it. `undefined` and `typescript` leave it to the syntax. */
export function declaredFormat(path: string): string | undefined {
  const extension = extensionOf(path);
  if (extension === '.js') return native.packageType(path);
  if (!settings.stripsTypes && extension.endsWith('ts')) return undefined;
  if (extension !== '.ts') return BY_EXTENSION[extension];
  const type = native.packageType(path);
  return type === undefined ? 'typescript' : `${type}-typescript`;
}

export function isModuleSyntaxError(error: unknown): boolean {
  return error instanceof SyntaxError && MODULE_SYNTAX.includes(error.message);
}

/** Whether a source that failed to compile as CommonJS, with `error`, is meant as an ES module. */
export function isMeantAsModule(error: unknown, source: string): boolean {
  if (!(error instanceof SyntaxError)) return false;
  if (isModuleSyntaxError(error)) return true;
  // Top-level await, or a declaration of `require` and its like.
  try {
    native.compileModule({ dependency: Object, fillMeta() {} }, withoutBom(source), '');
    return true;
  } catch {
    return false;
  }
}

export function isInDependency(path: string): boolean {
  return path.includes('/node_modules/');
}

export function withoutBom(text: string): string {
  return text.charCodeAt(0) === 0xfeff ? text.slice(1) : text;
}

export function parseJson(text: string, filename: string): unknown {
  try {
    return JSON.parse(withoutBom(text));
  } catch (error) {
    (error as Error).message = `${filename}: ${(error as Error).message}`;
    throw error;
  }
}
