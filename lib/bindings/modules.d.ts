// A `List` is its items parted by NUL.

type List = string;
export type Wrapper = (this: unknown, ...parameters: unknown[]) => unknown;
/** Keys and values in turn. */
export type AttributeList = string[];

export function configure(
  builtins: List,
  makeError: (code: string, message: string, subject?: string, request?: string) => Error,
  deprecate: (code: string, message: string) => void,
): void;
export function findPath(
  request: string,
  folders: List,
  extensions: List,
  conditions: List,
  keepLinks: boolean,
): string | undefined;
export function findInOwnPackage(
  request: string,
  parent: string,
  conditions: List,
  keepLinks: boolean,
): string | undefined;
export function resolveImport(specifier: string, parentURL: string, conditions: List, keepLinks: boolean): string;
export function packageType(file: string): 'commonjs' | 'module' | undefined;
/** The path of the package.json that governs a file. */
export function packageScope(file: string): string | undefined;
export function packageFolder(name: string, importer: string): string | undefined;
/** 0 for a file, 1 for a folder, or a negative errno. */
export function kindOf(path: string): number;
export function forgetListings(): void;
export function pathToUrl(path: string): string;
export function urlToPath(url: string): string;

export function readBytes(path: string): ArrayBuffer;
export function readSource(path: string): string;
export function stripTypes(source: string): string | [isUnsupported: boolean, message: string, before?: string];

export function compileCommonjs(source: string, filename: string): Wrapper;
export function runScript(source: string, filename: string): unknown;
export function checkScript(source: string, filename: string): void;
export function lexExports(source: string): [names: string[], reexports: string[]];

export function onDynamicImport(
  load: (
    specifier: string,
    attributes: AttributeList,
    isSource: boolean,
    referrer: unknown,
    tag: unknown,
    global: object,
  ) => Promise<unknown>,
): void;

declare const handle: unique symbol;
export type Handle = { [handle]: never };

export interface SourceOwner {
  /** The handle of what a request was linked to, or for `import source` its source object. */
  dependency(specifier: string, attributes: AttributeList, isSource: boolean): object;
  fillMeta(meta: Record<string, unknown>): void;
}

export function compileModule(
  owner: SourceOwner,
  source: string,
  url: string,
  line?: number,
  column?: number,
  tag?: symbol,
  global?: object,
  cache?: ArrayBufferView,
): Handle;
export function createSyntheticModule(owner: { fillExports(): void }, url: string, names: string[]): Handle;
export function setExport(module: Handle, name: string, value: unknown): void;
export function requestsOf(module: Handle): [specifier: string, attributes: AttributeList, isSource: boolean][];
export function instantiate(module: Handle, global?: object): void;
export function evaluate(module: Handle): Promise<void>;
/** Throws the reason of a rejected promise, which then counts as handled. */
export function settleNow(promise: Promise<unknown>): void;
export function statusOf(module: Handle): number;
export function namespaceOf(module: Handle): Record<string, unknown>;
export function exceptionOf(module: Handle): unknown;
export function isGraphAsync(module: Handle): boolean;
export function hasTopLevelAwait(module: Handle): boolean;
export function stalledAwaits(module: Handle): string[];

/** Names the program whose code is cached. */
export function openCodeCache(entry: string, savesDrafts: boolean): void;
/** Moves the cache to `folder`, or only makes sure of its usual one. */
export function moveCodeCache(folder: string | undefined): [folder: string, failure: string | undefined];
export function closeCodeCache(): void;
export function flushCodeCache(): void;

/** Six numbers a mapping, in order of position: line, column, source, its line and column, name. -1 is none. */
export function decodeMappings(mappings: string): ArrayBuffer;
export function sourceMapUrl(code: Wrapper | Handle): string | undefined;
/** `path.normalize`, for a path with no device. */
export function tidyPath(path: string, isWindows?: boolean): string;
