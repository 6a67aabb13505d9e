// `vm.Script` and `vm.compileFunction`.

import * as native from 'binding:vm';
import defer * as buffers from '../buffer/buffer.ts';
import { invalidArgType } from '../errors/common.ts';
import {
  validateArray,
  validateBoolean,
  validateBytes,
  validateInt32,
  validateObject,
  validateString,
  validateStringArray,
  validateUint32,
} from '../validators.ts';
import { type Options, contextify, globalOf, isContext, SCRIPT_KEYS } from './context.ts';
import { tagFor } from './imports.ts';

/** Lets `runInContext` compile in the context, so that a syntax error is that context's. */
export const kCompilesIn = Symbol('compilesIn');

export function bufferOf(bytes: ArrayBuffer | undefined): Uint8Array {
  return buffers.Buffer.from(bytes ?? new ArrayBuffer(0));
}

export function placeOf(options: Options): [line: number, column: number, cachedData: ArrayBufferView | undefined] {
  const { lineOffset = 0, columnOffset = 0, cachedData } = options;
  validateInt32(lineOffset, 'options.lineOffset');
  validateInt32(columnOffset, 'options.columnOffset');
  if (cachedData !== undefined) validateBytes(cachedData, 'options.cachedData');
  return [lineOffset, columnOffset, cachedData];
}

function describeCode(text: string, options: Options, defaultName: string, owner: () => object): native.Code {
  const { filename = defaultName, produceCachedData = false } = options;
  validateString(filename, 'options.filename');
  const [line, column, cachedData] = placeOf(options);
  validateBoolean(produceCachedData, 'options.produceCachedData');
  return [text, filename, line, column, tagFor(options.importModuleDynamically, owner), cachedData];
}

function reportCache(
  target: object,
  isRejected: boolean | undefined,
  options: Options,
  make: () => ArrayBuffer | undefined,
): void {
  if (isRejected !== undefined) Object.assign(target, { cachedDataRejected: isRejected });
  else if (options.produceCachedData) {
    const bytes = make();
    Object.assign(target, bytes && { cachedData: bufferOf(bytes) }, { cachedDataProduced: bytes !== undefined });
  }
}

export function limitsOf(options: unknown): [timeout: number | undefined, breaksOnSigint: boolean] {
  validateObject(options, 'options');
  const { timeout, breakOnSigint = false } = options as Options;
  if (timeout !== undefined) validateUint32(timeout, 'options.timeout', 1);
  validateBoolean(breakOnSigint, 'options.breakOnSigint');
  return [timeout, breakOnSigint];
}

export class Script {
  declare sourceURL: string | undefined;
  declare sourceMapURL: string | undefined;
  #handle: native.ScriptHandle;

  constructor(code: unknown, options: unknown = {}) {
    const text = `${code}`;
    if (typeof options === 'string') options = { filename: options };
    validateObject(options, 'options');
    const described = describeCode(text, options as Options, 'evalmachine.<anonymous>', () => this);
    const [handle, isRejected, mapURL, url] = native.compileScript(
      described,
      (options as { [kCompilesIn]?: object })[kCompilesIn],
    );
    this.#handle = handle;
    reportCache(this, isRejected, options as Options, () => native.scriptCache(handle));
    this.sourceURL = url;
    this.sourceMapURL = mapURL;
  }

  #run(global: object | undefined, options: unknown = {}): unknown {
    const [timeout, breaksOnSigint] = limitsOf(options);
    const { displayErrors = true } = options as Options;
    validateBoolean(displayErrors, 'options.displayErrors');
    return native.runScript(this.#handle, global, timeout, breaksOnSigint, displayErrors);
  }

  runInThisContext(options?: unknown): unknown {
    return this.#run(undefined, options);
  }

  runInContext(contextifiedObject: unknown, options?: unknown): unknown {
    return this.#run(globalOf(contextifiedObject), options);
  }

  runInNewContext(contextObject?: unknown, options?: unknown): unknown {
    const context = contextify(contextObject, options || undefined, SCRIPT_KEYS);
    return this.runInContext(context, options);
  }

  createCachedData(): Uint8Array {
    return bufferOf(native.scriptCache(this.#handle));
  }
}

export function compileFunction(code: unknown, params?: unknown, options: unknown = {}): Function {
  validateString(code, 'code');
  validateObject(options, 'options');
  if (params !== undefined) validateStringArray(params, 'params');
  const described = describeCode(code, options as Options, '', () => compiled);
  const { parsingContext, contextExtensions = [] } = options as Options;
  if (
    parsingContext !== undefined &&
    (typeof parsingContext !== 'object' || !parsingContext || !isContext(parsingContext))
  ) {
    throw invalidArgType('options.parsingContext', 'Context', parsingContext);
  }
  validateArray(contextExtensions, 'options.contextExtensions');
  for (const [index, extension] of contextExtensions.entries())
    validateObject(extension, `options.contextExtensions[${index}]`);
  const global = parsingContext && globalOf(parsingContext);
  const [compiled, isRejected] = native.compileFunction(described, global, [...(params ?? [])], [
    ...contextExtensions,
  ] as object[]);
  reportCache(compiled, isRejected, options as Options, () => native.functionCache(compiled));
  return compiled;
}
