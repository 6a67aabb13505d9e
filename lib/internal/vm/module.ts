// `vm.SourceTextModule` and `vm.SyntheticModule`.

import * as records from 'binding:modules';
import * as native from 'binding:vm';
import { asGiven, defineError } from '../errors/coded.ts';
import { invalidArgType, invalidArgValue, invalidThis } from '../errors/common.ts';
import defer * as inspection from '../inspect/inspect.ts';
import { noSourcePhase } from '../modules/errors.ts';
import { attributesOf, requestKey } from '../modules/esm/attributes.ts';
import { warnExperimental } from '../process/warnings.ts';
import { kInspect } from '../symbols.ts';
import { validateArray, validateFunction, validateObject, validateString } from '../validators.ts';
import { type Options, globalOf } from './context.ts';
import { tagFor } from './imports.ts';
import { bufferOf, limitsOf, placeOf } from './script.ts';

const STATUSES = ['unlinked', 'linking', 'linked', 'evaluating', 'evaluated', 'errored'];

const wrongStatus = defineError(Error, 'ERR_VM_MODULE_STATUS', (rule: string) => `Module status ${rule}`);
const alreadyLinked = defineError(Error, 'ERR_VM_MODULE_ALREADY_LINKED', 'Module has already been linked');
const notAModule = defineError(Error, 'ERR_VM_MODULE_NOT_MODULE', 'Provided module is not an instance of Module');
const otherContext = defineError(Error, 'ERR_VM_MODULE_DIFFERENT_CONTEXT', 'Linked modules must use the same context');
const linkFailure = defineError(Error, 'ERR_VM_MODULE_LINK_FAILURE', asGiven);
const linkMismatch = defineError(TypeError, 'ERR_MODULE_LINK_MISMATCH', asGiven);
const tooLateToCache = defineError(
  Error,
  'ERR_VM_MODULE_CANNOT_CREATE_CACHED_DATA',
  'Cached data cannot be created for a module which has been evaluated',
);

export interface Request {
  specifier: string;
  attributes: object;
  phase: string;
}

type Linker = (specifier: string, referrer: Module, extra: object) => unknown;

/** The inside of a `Module`, which answers V8's questions about it. */
class State {
  handle!: records.Handle;
  identifier: string;
  context: object | undefined;
  global: object | undefined;
  keys: string[] = [];
  requests: readonly Request[] = [];
  /** Set once the requests are answered. */
  links: Map<string, State> | undefined;
  /** V8 knows nothing of a `link()` that is under way, or that failed. */
  linking: { error?: unknown } | undefined;
  fillMeta: (meta: object) => void = () => {};
  fillExports = () => {};

  constructor({ identifier, context }: Options) {
    warnExperimental('VM Modules');
    if (context !== undefined) validateObject(context, 'context');
    this.context = context;
    this.global = context && globalOf(context, 'options.context');
    if (identifier !== undefined) validateString(identifier, 'options.identifier');
    const count = unnamed.get(context ?? globalThis) ?? 0;
    if (identifier === undefined) unnamed.set(context ?? globalThis, count + 1);
    this.identifier = identifier ?? `vm:module(${count})`;
  }

  get status(): string {
    if (this.linking === undefined) return STATUSES[records.statusOf(this.handle)]!;
    return 'error' in this.linking ? 'errored' : 'linking';
  }

  dependency(specifier: string, attributes: records.AttributeList, isSource: boolean): object {
    const linked = this.links?.get(requestKey(specifier, attributes));
    if (linked === undefined)
      throw linkFailure(
        `request for '${specifier}' can not be resolved on module '${this.identifier}' that is not linked`,
      );
    if (isSource) throw noSourcePhase(linked.identifier);
    return linked.handle;
  }

  accept(candidate: unknown): State {
    const other = states.get(candidate as Module);
    if (other === undefined) throw notAModule();
    if (other.context !== this.context) throw otherContext();
    return other;
  }

  setLinks(modules: State[]): void {
    const links = new Map<string, State>();
    for (const [index, key] of this.keys.entries()) {
      if ((links.get(key) ?? modules[index]) !== modules[index]) {
        throw linkMismatch(
          `Module request '${this.requests[index]!.specifier}' at index ${index} must be linked to the same module requested at ${this.keys.indexOf(key)}`,
        );
      }
      links.set(key, modules[index]!);
    }
    this.links = links;
  }
}

const states = new WeakMap<Module, State>();
/** How many modules of each context have been given a name. */
const unnamed = new WeakMap<object, number>();
/** A module's code holds its tag, and so keeps alive what `import.meta` needs. */
const statesByTag = new WeakMap<symbol, State>();

function stateOf(module: Module, kind = 'Module'): State {
  const state = states.get(module);
  if (state === undefined) throw invalidThis(kind);
  return state;
}

async function answerRequests(module: Module, state: State, linker: Linker): Promise<void> {
  const linking: State['linking'] = (state.linking = {});
  const answer = async ({ specifier, attributes }: Request) => {
    const candidate = (await linker(specifier, module, { attributes, assert: attributes })) as Module;
    const other = state.accept(candidate);
    if (other.status === 'errored') {
      const failure = linkFailure(`request for '${specifier}' resolved to an errored module`);
      throw Object.defineProperty(failure, 'cause', { value: candidate.error, writable: true, configurable: true });
    }
    if (other.status === 'unlinked' && other.links === undefined) await answerRequests(candidate, other, linker);
    return other;
  };
  try {
    state.setLinks(await Promise.all(state.requests.map(answer)));
    state.linking = undefined;
  } catch (error) {
    linking.error = error;
    throw error;
  }
}

export class Module {
  constructor(state: unknown) {
    warnExperimental('VM Modules');
    if (new.target === Module) throw new TypeError('Module is not a constructor');
    states.set(this, state as State);
  }

  get identifier(): string {
    return stateOf(this).identifier;
  }

  get context(): object | undefined {
    return stateOf(this).context;
  }

  get status(): string {
    return stateOf(this).status;
  }

  get namespace(): object {
    const { handle } = stateOf(this);
    if (records.statusOf(handle) < STATUSES.indexOf('linked')) throw wrongStatus('must not be unlinked or linking');
    return records.namespaceOf(handle);
  }

  get error(): unknown {
    const { status, linking, handle } = stateOf(this);
    if (status !== 'errored') throw wrongStatus('must be errored');
    return linking ? linking.error : records.exceptionOf(handle);
  }

  async link(linker: unknown): Promise<void> {
    const state = stateOf(this);
    validateFunction(linker, 'linker');
    if (state.status === 'linked') throw alreadyLinked();
    if (state.status !== 'unlinked') throw wrongStatus('must be unlinked');
    await answerRequests(this, state, linker as Linker);
    records.instantiate(state.handle, state.global);
  }

  evaluate(options: unknown = {}): Promise<void> {
    try {
      const state = stateOf(this);
      const limits = limitsOf(options);
      if (state.linking || !['linked', 'evaluated', 'errored'].includes(state.status))
        throw wrongStatus('must be one of linked, evaluated, or errored');
      return native.evaluateModule(state.handle, state.global, ...limits);
    } catch (error) {
      return Promise.reject(error);
    }
  }

  [kInspect](depth: number, options: object): unknown {
    const { status, identifier, context } = stateOf(this);
    if (depth < 0) return `[${this.constructor.name}]`;
    return `${this.constructor.name} ${inspection.inspect({ status, identifier, context }, { ...options, customInspect: false })}`;
  }
}

export class SourceTextModule extends Module {
  #specifiers: readonly string[] | undefined;

  constructor(sourceText: unknown, options: unknown = {}) {
    validateString(sourceText, 'sourceText');
    validateObject(options, 'options');
    const { initializeImportMeta, importModuleDynamically } = options as Options;
    const [line, column, cachedData] = placeOf(options as Options);
    if (initializeImportMeta !== undefined) validateFunction(initializeImportMeta, 'options.initializeImportMeta');
    const tag = tagFor(importModuleDynamically, () => this, true);
    const state = new State(options as Options);
    super(state);
    statesByTag.set(tag, state);
    state.fillMeta = (meta) => initializeImportMeta?.(meta, this);
    state.handle = records.compileModule(
      state,
      sourceText,
      state.identifier,
      line,
      column,
      tag,
      state.global,
      cachedData,
    );
    const requests = records.requestsOf(state.handle);
    state.keys = requests.map(([specifier, attributes]) => requestKey(specifier, attributes));
    const describe = ([specifier, attributes, isSource]: (typeof requests)[0]) =>
      Object.freeze({
        __proto__: null,
        specifier,
        attributes: Object.freeze(attributesOf(attributes)),
        phase: isSource ? 'source' : 'evaluation',
      });
    state.requests = Object.freeze(requests.map(describe));
  }

  get moduleRequests(): readonly Request[] {
    return stateOf(this, 'SourceTextModule').requests;
  }

  get dependencySpecifiers(): readonly string[] {
    const { requests } = stateOf(this, 'SourceTextModule');
    return (this.#specifiers ??= Object.freeze(requests.map(({ specifier }) => specifier)));
  }

  linkRequests(modules: unknown): void {
    const state = stateOf(this, 'SourceTextModule');
    if (state.status !== 'unlinked') throw wrongStatus('must be unlinked');
    validateArray(modules, 'modules');
    const others = modules.map((module) => state.accept(module));
    if (others.length !== state.keys.length) {
      throw linkMismatch(`Modules array length must equal the number of requests: ${state.keys.length}`);
    }
    state.setLinks(others);
  }

  instantiate(): void {
    const { status, handle, global, links } = stateOf(this, 'SourceTextModule');
    if (status !== 'unlinked') throw wrongStatus('must be unlinked');
    if (links === undefined) throw linkFailure('module is not linked');
    records.instantiate(handle, global);
  }

  hasAsyncGraph(): boolean {
    const { handle } = stateOf(this, 'SourceTextModule');
    if (records.statusOf(handle) < STATUSES.indexOf('linked')) throw wrongStatus('must be instantiated');
    return records.isGraphAsync(handle);
  }

  hasTopLevelAwait(): boolean {
    return records.hasTopLevelAwait(stateOf(this, 'SourceTextModule').handle);
  }

  createCachedData(): Uint8Array {
    const { status, handle } = stateOf(this, 'SourceTextModule');
    if (STATUSES.indexOf(status) >= STATUSES.indexOf('evaluating')) throw tooLateToCache();
    return bufferOf(native.moduleCache(handle));
  }
}

export class SyntheticModule extends Module {
  constructor(exportNames: unknown, evaluateCallback: unknown, options: unknown = {}) {
    if (!Array.isArray(exportNames) || exportNames.some((name) => typeof name !== 'string')) {
      throw invalidArgType('exportNames', 'Array of unique strings', exportNames);
    }
    const seen = new Set<string>();
    for (const name of exportNames) {
      if (seen.has(name)) throw invalidArgValue(`exportNames.${name}`, name, 'is duplicated');
      seen.add(name);
    }
    validateFunction(evaluateCallback, 'evaluateCallback');
    validateObject(options, 'options');
    const state = new State(options as Options);
    super(state);
    state.fillExports = () => evaluateCallback.call(this);
    state.handle = records.createSyntheticModule(state, state.identifier, [...seen]);
    records.instantiate(state.handle, state.global);
  }

  /** There is nothing to link. */
  override async link(): Promise<void> {}

  setExport(name: unknown, value: unknown): void {
    const { handle } = stateOf(this, 'SyntheticModule');
    validateString(name, 'name');
    records.setExport(handle, name, value);
  }
}

/** What `import()` gives when `importModuleDynamically` answers with `module`. */
export function importedValue(module: unknown, isSource: boolean): object {
  const state = states.get(module as Module);
  if (state === undefined) throw notAModule();
  if (state.status === 'errored') throw (module as Module).error;
  if (isSource) throw noSourcePhase(state.identifier);
  return (module as Module).namespace;
}
