import { getOption } from '../internal/options.ts';
import {
  DONT_CONTEXTIFY,
  contextify,
  globalOf,
  isContext,
  measureMemory,
  SCRIPT_KEYS,
} from '../internal/vm/context.ts';
import { USE_MAIN_CONTEXT_DEFAULT_LOADER } from '../internal/vm/imports.ts';
import defer * as modules from '../internal/vm/module.ts';
import { Script, compileFunction, kCompilesIn } from '../internal/vm/script.ts';

function asObject(options: unknown): unknown {
  return typeof options === 'string' ? { filename: options } : options;
}

function createContext(contextObject?: unknown, options?: unknown): object {
  return contextify(contextObject, options);
}

function createScript(code: unknown, options?: unknown): Script {
  return new Script(code, options);
}

function runInContext(code: unknown, contextifiedObject: unknown, options?: unknown): unknown {
  const merged = { ...(asObject(options) as object), [kCompilesIn]: globalOf(contextifiedObject) };
  return new Script(code, merged).runInContext(contextifiedObject, merged);
}

function runInNewContext(code: unknown, contextObject?: unknown, options?: unknown): unknown {
  return runInContext(code, contextify(contextObject, asObject(options) || undefined, SCRIPT_KEYS), options);
}

function runInThisContext(code: unknown, options?: unknown): unknown {
  return new Script(code, options).runInThisContext(asObject(options));
}

const constants = Object.freeze({ __proto__: null, USE_MAIN_CONTEXT_DEFAULT_LOADER, DONT_CONTEXTIFY });
const vm = {
  Script,
  createContext,
  createScript,
  runInContext,
  runInNewContext,
  runInThisContext,
  isContext,
  compileFunction,
  measureMemory,
  constants,
};

// This module is never in the snapshot, and its exports depend on the flag.
if (getOption('--experimental-vm-modules') === true) {
  Object.assign(vm, {
    Module: modules.Module,
    SourceTextModule: modules.SourceTextModule,
    SyntheticModule: modules.SyntheticModule,
  });
}

export default vm;
