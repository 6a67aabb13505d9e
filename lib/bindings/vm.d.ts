// A context is known by its global object; `undefined` is the main one.

import type { Handle } from './modules.d.ts';

declare const script: unique symbol;
export type ScriptHandle = { [script]: never };
export type Code = [
  text: string,
  filename: string,
  line: number,
  column: number,
  tag: symbol,
  cachedData: ArrayBufferView | undefined,
];

export function createContext(
  sandbox: object | undefined,
  allowsStrings: boolean,
  allowsWasm: boolean,
  hasOwnQueue: boolean,
): object;
export function heapInUse(collectsFirst: boolean): number;
export function compileScript(
  code: Code,
  global: object | undefined,
): [ScriptHandle, isCacheRejected?: boolean, sourceMapURL?: string, sourceURL?: string];
export function compileFunction(
  code: Code,
  global: object | undefined,
  parameters: string[],
  extensions: object[],
): [Function, isCacheRejected?: boolean];
export function runScript(
  script: ScriptHandle,
  global: object | undefined,
  timeout: number | undefined,
  breaksOnSigint: boolean,
  showsSourceLine: boolean,
): unknown;
export function evaluateModule(
  module: Handle,
  global: object | undefined,
  timeout: number | undefined,
  breaksOnSigint: boolean,
): Promise<void>;
export function scriptCache(script: ScriptHandle): ArrayBuffer | undefined;
export function functionCache(compiled: Function): ArrayBuffer | undefined;
export function moduleCache(module: Handle): ArrayBuffer | undefined;
export function formatStacksWith(format: (global: object, error: object, sites: object[]) => unknown): void;
