// Contexts, and the objects that stand for them.

import * as native from 'binding:vm';
import { invalidArgType, notBuilt } from '../errors/common.ts';
import { prepareStackTrace } from '../errors/stack.ts';
import { importers } from '../modules/dynamic-import.ts';
import { settings } from '../modules/settings.ts';
import { warnExperimental } from '../process/warnings.ts';
import { validateBoolean, validateObject, validateOneOf, validateString } from '../validators.ts';
import { tagFor } from './imports.ts';

export type Options = Record<string, unknown>;

export const DONT_CONTEXTIFY = Symbol('vm_context_no_contextify');

/** From a contextified object to its context's global object. */
const globals = new WeakMap<object, object>();

let contextCount = 0;

type ErrorClass = { prepareStackTrace?: unknown } | undefined;

const MainError = Error as ErrorClass;

/** Unlike V8, Node lets the main `Error.prepareStackTrace` serve contexts that have none. */
function formatStack(global: object, error: object, sites: object[]): unknown {
  const own = Reflect.get(global, 'Error') as ErrorClass;
  const owner = typeof own?.prepareStackTrace === 'function' ? own : MainError;
  if (typeof owner?.prepareStackTrace === 'function') return owner.prepareStackTrace(error, sites);
  return prepareStackTrace(...([error, sites] as Parameters<typeof prepareStackTrace>));
}

export function isContext(object: unknown): boolean {
  if (!Array.isArray(object)) validateObject(object, 'object');
  return globals.has(object);
}

export function globalOf(object: unknown, name = 'contextifiedObject', kind = 'vm.Context'): object {
  if (!isContext(object)) throw invalidArgType(name, kind, object);
  return globals.get(object as object)!;
}

const OWN_KEYS = { name: 'name', origin: 'origin', generation: 'codeGeneration' };
/** What a context's options are called when they come among a script's. */
export const SCRIPT_KEYS = { name: 'contextName', origin: 'contextOrigin', generation: 'contextCodeGeneration' };

function makeContext(object: unknown, options: Options, keys: typeof OWN_KEYS): object {
  const { [keys.name]: name, [keys.origin]: origin, [keys.generation]: generation = {} } = options;
  if (name !== undefined) validateString(name, `options.${keys.name}`);
  if (origin !== undefined) validateString(origin, `options.${keys.origin}`);
  const generationName = `options.${keys.generation}`;
  const { microtaskMode, importModuleDynamically } = options;
  validateObject(generation, generationName);
  const { strings = true, wasm = true } = generation as Options;
  validateBoolean(strings, `${generationName}.strings`);
  validateBoolean(wasm, `${generationName}.wasm`);
  validateOneOf(microtaskMode, 'options.microtaskMode', ['afterEvaluate', undefined]);
  const tag = tagFor(keys === OWN_KEYS ? importModuleDynamically : undefined, () => contextified);

  if (contextCount++ === 0) native.formatStacksWith(formatStack);
  const sandbox = object === DONT_CONTEXTIFY ? undefined : (object as object);
  const global = native.createContext(sandbox, strings, wasm, microtaskMode !== undefined);
  const contextified = sandbox ?? global;
  globals.set(contextified, global);
  settings.onContextCreated?.(global, name ?? `VM Context ${contextCount}`);
  importers.set(global, importers.get(tag)!);
  return contextified;
}

export function contextify(object: unknown = {}, options: unknown = {}, keys = OWN_KEYS): object {
  if (object !== DONT_CONTEXTIFY && isContext(object)) return object as object;
  validateObject(options, 'options');
  return makeContext(object, options as Options, keys);
}

export function measureMemory(options: unknown = {}): Promise<object> {
  warnExperimental('vm.measureMemory');
  validateObject(options, 'options');
  const { mode = 'summary', execution = 'default' } = options as Options;
  validateOneOf(mode, 'options.mode', ['summary', 'detailed']);
  validateOneOf(execution, 'options.execution', ['default', 'eager']);
  if (mode === 'detailed') return Promise.reject(notBuilt("vm.measureMemory({ mode: 'detailed' })"));
  const used = native.heapInUse(execution === 'eager');
  return Promise.resolve({ total: { jsMemoryEstimate: used, jsMemoryRange: [used, used] } });
}
