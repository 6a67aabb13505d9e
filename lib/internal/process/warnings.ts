// process.emitWarning.

import { invalidArgType } from '../errors/common.ts';
import { nextTick } from '../loop/ticks.ts';
import { validateString } from '../validators.ts';
import { process } from './process.ts';

export interface Warning extends Error {
  code?: string;
  detail?: string;
}

interface WarningOptions {
  type?: string;
  code?: string;
  detail?: string;
  ctor?: Function;
}

export function emitWarning(
  warning: string | Error,
  type?: string | WarningOptions | Function,
  code?: string | Function,
  above?: Function,
): void {
  let options = { type, code, ctor: above } as WarningOptions;
  if (typeof type === 'function') options = { ctor: type };
  else if (typeof type === 'object' && type !== null && !Array.isArray(type)) options = type;
  else if (typeof code === 'function') options = { type, ctor: code } as WarningOptions;
  if (options.type !== undefined) validateString(options.type, 'type');
  if (options.code !== undefined) validateString(options.code, 'code');
  if (typeof warning === 'string') warning = makeWarning(warning, options);
  if (!(warning instanceof Error)) throw invalidArgType('warning', ['Error', 'string'], warning);
  const isDeprecation = warning.name === 'DeprecationWarning';
  if (isDeprecation && process.noDeprecation) return;
  nextTick(isDeprecation && process.throwDeprecation ? raise : announce, warning);
}

function makeWarning(message: string, { type, code, detail, ctor }: WarningOptions): Warning {
  const warning: Warning = new Error(message);
  warning.name = type || 'Warning';
  if (code !== undefined) warning.code = code;
  if (typeof detail === 'string') warning.detail = detail;
  Error.captureStackTrace(warning, ctor ?? emitWarning);
  return warning;
}

function announce(warning: Error): void {
  process.emit('warning', warning);
}

function raise(warning: Error): void {
  throw warning;
}

const said = new Set<string>();

/** Each message is emitted once in a thread. */
export function warnOnce(message: string, type?: string, code?: string): void {
  if (said.has(message)) return;
  said.add(message);
  emitWarning(message, type, code, warnOnce);
}

export function warnExperimental(feature: string): void {
  warnOnce(`${feature} is an experimental feature and might change at any time`, 'ExperimentalWarning');
}
