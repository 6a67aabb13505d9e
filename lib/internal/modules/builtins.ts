// The modules that come with the runtime.

import { builtinModules as files } from 'binding:constants';
import { loadInternal } from '../bootstrap/loader.ts';
import { keepFast } from '../lazy.ts';
import { unknownBuiltin } from './errors.ts';

/** Added to Node after packages had taken their names. */
const PREFIXED = ['ffi', 'sea', 'sqlite', 'test', 'test/reporters'];

export const plainBuiltins = files.filter((name) => !PREFIXED.includes(name));
export const builtinModules = [
  ...plainBuiltins,
  ...PREFIXED.filter((name) => files.includes(name)).map((name) => `node:${name}`),
];

/** Each accepted spelling, to the library module behind it. */
const sources: Record<string, string | undefined> = Object.create(null);
for (const name of files) sources[`node:${name}`] = `node/${name}`;
for (const name of plainBuiltins) sources[name] = `node/${name}`;
sources['rondo:web'] = 'web/index';

interface FileReader {
  readFileSync(path: string, encoding?: string): string;
}

let fs: FileReader | undefined;
let ownReadFile: unknown;

export function isBuiltin(name: unknown): boolean {
  return typeof name === 'string' && sources[name] !== undefined;
}

/** What `require(name)` gives for a builtin, with or without its prefix. */
export function requireBuiltin(name: string): unknown {
  const id = sources[name] ?? sources[`node:${name}`];
  if (id === undefined) throw unknownBuiltin(name);
  const exports = loadInternal(id).default as object;
  keepFast(exports);
  if (fs === undefined && id === 'node/fs') ownReadFile = (fs = exports as FileReader).readFileSync;
  return exports;
}

/** `node:fs`, if a package has replaced its `readFileSync` to change the modules that are loaded. */
export function patchedFs(): FileReader | undefined {
  return fs?.readFileSync === ownReadFile ? undefined : fs;
}
