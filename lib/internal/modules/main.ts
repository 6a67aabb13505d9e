// Runs a program's entry: a file, or text from the command line.

import * as native from 'binding:modules';
import { defineLazy } from '../lazy.ts';
import { getOption } from '../options.ts';
import { resolve } from '../path/posix.ts';
import { process, thread } from '../process/process.ts';
import { PublicModule } from './api.ts';
import { Module, moduleAt, startLoaders } from './commonjs.ts';
import defer * as entry from './esm/entry.ts';
import defer * as evaluation from './eval.ts';
import { extensionOf } from './formats.ts';
import { settings, workingFolder } from './settings.ts';
import defer * as sourceMaps from './source-maps/registry.ts';
import defer * as streaming from './wasm-streaming.ts';

export { isBuiltin, requireBuiltin } from './builtins.ts';
export { workingFolder };

export interface EvalOptions {
  print?: boolean;
  /** `[eval]`, `[stdin]` and the like. */
  name?: string;
  inputType?: string;
}

function preloadModules(requests: unknown): void {
  if (!Array.isArray(requests) || requests.length === 0) return;
  const asker = moduleAt(resolve(workingFolder(), 'preload'), 'internal/preload');
  asker.filename = null;
  settings.isPreloading = true;
  try {
    for (const request of requests) asker.require(request);
  } finally {
    settings.isPreloading = false;
  }
}

/** V8 leaves these two to its host, and makes `WebAssembly` anew at each start. */
function addStreamingWasm(): void {
  const wasm: object | undefined = Reflect.get(globalThis, 'WebAssembly');
  if (wasm === undefined) return;
  defineLazy(wasm, 'compileStreaming', () => streaming.compileStreaming);
  defineLazy(wasm, 'instantiateStreaming', () => streaming.instantiateStreaming);
}

let isPrepared = false;

/** Sets the loaders up and runs the modules of `--require`, once. Code is cached for a named `program`. */
export function prepareModules(program?: string): void {
  if (isPrepared) return;
  isPrepared = true;
  startLoaders();
  const hasParent = thread.id !== 0 || 'send' in process;
  if (program !== undefined && !settings.isInspected) native.openCodeCache(program, hasParent);
  addStreamingWasm();
  if (getOption('--enable-source-maps') === true)
    sourceMaps.setSourceMapsSupport(true, { nodeModules: true, generatedCode: true });
  preloadModules(getOption('--require'));
}

/** Whether ES modules must run before the entry does. */
export function hasImportsFirst(): boolean {
  return getOption('--import').length > 0 || getOption('--experimental-loader').length > 0;
}

function isModuleFile(file: string): boolean {
  const extension = extensionOf(file);
  if (extension === '.mjs' || extension === '.wasm') return true;
  if (extension === '.cjs') return false;
  if (settings.stripsTypes && (extension === '.mts' || extension === '.cts')) return extension === '.mts';
  return native.packageType(file) === 'module';
}

function runFile(path: string = process.argv[1]!): void {
  if (getOption('--entry-url') === true) return entry.importEntry(path);
  const wanted = resolve(path);
  const file = Module._findPath(wanted, null, true);
  if (hasImportsFirst() || (file && isModuleFile(file))) entry.importEntry(native.pathToUrl(file || wanted));
  else Module._load(wanted, null, true);
}

export const MainModule = Object.assign(PublicModule, { runMain: runFile, _preloadModules: preloadModules });

export function runMain(path: string): void {
  prepareModules(path);
  MainModule.runMain(path);
}

export function runEval(source: string, options: EvalOptions = {}): void {
  prepareModules(workingFolder());
  evaluation.evaluate(source, options);
}

/** For `--check`: throws the syntax error of a file, or of standard input. */
export function checkSyntax(source: string, filename: string | undefined): void {
  prepareModules();
  evaluation.check(source, filename);
}
