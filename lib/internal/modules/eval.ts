// Programs given as text: `--eval`, `--print`, standard input and workers.

import * as native from 'binding:modules';
import defer * as output from '../console/global.ts';
import { defineLazyGetter } from '../lazy.ts';
import { getOption } from '../options.ts';
import { resolve } from '../path/posix.ts';
import { process } from '../process/process.ts';
import { plainBuiltins, requireBuiltin } from './builtins.ts';
import { compileWrapper, moduleAt, requireOf } from './commonjs.ts';
import { workingFolderUrl } from './dynamic-import.ts';
import { codeOf, evalCannotPrint } from './errors.ts';
import defer * as entry from './esm/entry.ts';
import { declaredFormat, isMeantAsModule } from './formats.ts';
import { type EvalOptions, hasImportsFirst } from './main.ts';
import { settings, workingFolder } from './settings.ts';
import defer * as typescript from './typescript.ts';

/** Makes `fs`, `path` and the rest usable without `require`, as they are in the REPL. */
export function exposeBuiltins(target: object): void {
  for (const name of plainBuiltins) {
    if (!/^_|\//.test(name) && !Object.hasOwn(target, name))
      defineLazyGetter(target, name, () => requireBuiltin(name), false);
  }
}

function isModuleText(source: string, name: string): boolean {
  try {
    native.checkScript(source, name);
    return false;
  } catch (error) {
    if (!settings.detectsModules || !isMeantAsModule(error, source)) throw error;
    return true;
  }
}

/** Text without a declared type is a script if it can be, else a module, with any types erased. */
function classify(source: string, name: string, inputType: string | undefined): [source: string, isModule: boolean] {
  if (inputType)
    return [inputType.endsWith('typescript') ? typescript.strip(source, name) : source, inputType.startsWith('module')];
  let failure;
  try {
    if (!isModuleText(source, name)) return [source, false];
  } catch (error) {
    failure = error;
  }
  try {
    if (settings.stripsTypes) source = typescript.strip(source, name);
  } catch (error) {
    if (codeOf(error) === 'ERR_UNSUPPORTED_TYPESCRIPT_SYNTAX') throw error;
    if (failure) throw failure;
  }
  return [source, isModuleText(source, name)];
}

function runScript(source: string, name: string, print: boolean): void {
  const module = moduleAt(resolve(workingFolder(), name), name);
  Object.assign(globalThis, {
    module,
    exports: module.exports,
    __dirname: '.',
    __filename: name,
    require: requireOf(module),
  });
  // Like the other builtins `crypto` needs no `require` here, though the global of that name is WebCrypto.
  if (name === '[eval]' && /\bcrypto\b/.test(source))
    source = `with ({ crypto: require('node:crypto') }) {${source.replace(/^#!/, '//')}\n}`;
  settings.beforeEntry?.();
  const result = native.runScript(source, name);
  // Printing last shows a promise as settled.
  if (print) process.once('exit', () => output.console.log(result));
}

export function evaluate(text: string, { print = false, name = '[eval]', inputType }: EvalOptions): void {
  if (name === '[eval]') exposeBuiltins(globalThis);
  const [source, isModule] = classify(text, name, inputType);
  if (isModule) {
    if (print) throw evalCannotPrint();
    entry.evaluateEntry(source, `${workingFolderUrl()}[eval1]`);
  } else if (hasImportsFirst()) entry.afterImports(() => runScript(source, name, print));
  else runScript(source, name, print);
}

export function check(source: string, filename = '[stdin]'): void {
  const format = filename === '[stdin]' ? getOption('--input-type') : declaredFormat(filename);
  if (format?.endsWith('typescript')) source = typescript.strip(source, filename);
  try {
    if (!format?.startsWith('module')) return void compileWrapper(source, filename);
  } catch (error) {
    if (format?.startsWith('commonjs') || !settings.detectsModules || !isMeantAsModule(error, source)) throw error;
  }
  native.compileModule({ dependency: Object, fillMeta() {} }, source, filename);
}
