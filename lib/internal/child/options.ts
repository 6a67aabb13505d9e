// From the arguments of spawn and its relatives to one checked description of a command.

import { signals } from 'binding:constants';
import * as native from 'binding:process';
import { invalidArgType, invalidArgValue, unknownSignal } from '../errors/common.ts';
import defer * as paths from '../fs/arguments.ts';
import { process } from '../process/process.ts';
import { deprecate } from '../util/deprecate.ts';
import {
  validateBoolean,
  validateInt32,
  validateInteger,
  validateNumber,
  validateObject,
  validateString,
} from '../validators.ts';
import type { AbortSignal } from '../../whatwg/abort.ts';

export type Serialization = 'json' | 'advanced';

export interface SpawnOptions {
  argv0?: string;
  cwd?: unknown;
  detached?: boolean;
  encoding?: string | null;
  env?: Record<string, unknown>;
  gid?: number;
  input?: unknown;
  killSignal?: string | number;
  maxBuffer?: number;
  serialization?: Serialization;
  shell?: string | boolean;
  signal?: AbortSignal;
  stdio?: unknown;
  timeout?: number;
  uid?: number;
  windowsHide?: boolean;
  windowsVerbatimArguments?: boolean;
}

/** What `ChildProcess.prototype.spawn` takes. Packages wrap that method and read these names. */
export interface Invocation extends SpawnOptions {
  file: string;
  /** With the program's own name first. */
  args: string[];
  /** `NAME=value` each. */
  envPairs: string[];
  cwd?: string;
}

/** A null byte would cut the text short on its way to the kernel. */
export function refuseNullBytes(text: unknown, name: string): void {
  if (typeof text === 'string' && text.includes('\0')) {
    throw invalidArgValue(name, text, 'must be a string without null bytes');
  }
}

export function signalNumber(signal: unknown): number {
  const number = typeof signal === 'string' ? signals[signal.toUpperCase()] : signal;
  if (typeof number !== 'number' || signalName(number) === null) throw unknownSignal(signal);
  return number;
}

export function signalName(number: number): string | null {
  return number === 0 ? null : (Object.keys(signals).find((name) => signals[name] === number) ?? null);
}

/** Checks the options that bound a run, and returns the signal that ends it. */
export function checkLimits({ timeout, maxBuffer, killSignal }: SpawnOptions): number {
  if (timeout != null) validateInteger(timeout, 'timeout', 0);
  if (maxBuffer != null) validateNumber(maxBuffer, 'options.maxBuffer', 0);
  if (killSignal == null) return signals.SIGTERM;
  if (typeof killSignal === 'string' || typeof killSignal === 'number') return signalNumber(killSignal);
  throw invalidArgType('options.killSignal', ['string', 'number'], killSignal);
}

/** An object without any prototype would be a slow one. */
const NOTHING_INHERITED = Object.create(null);

/** A copy that a polluted `Object.prototype` cannot reach into. */
export function ownOptions<Options extends object>(options: Options | null | undefined): Options {
  return Object.assign(Object.create(NOTHING_INHERITED), options);
}

function checkTypes(options: SpawnOptions): void {
  for (const name of ['detached', 'windowsHide', 'windowsVerbatimArguments'] as const) {
    if (options[name] != null) validateBoolean(options[name], `options.${name}`);
  }
  for (const name of ['uid', 'gid'] as const) {
    if (options[name] != null) validateInt32(options[name], `options.${name}`);
  }
  const { shell, argv0 } = options;
  if (shell != null && typeof shell !== 'boolean' && typeof shell !== 'string') {
    throw invalidArgType('options.shell', ['boolean', 'string'], shell);
  }
  if (argv0 != null) validateString(argv0, 'options.argv0');
  refuseNullBytes(shell, 'options.shell');
  refuseNullBytes(argv0, 'options.argv0');
}

function environmentPairs(environment: Record<string, unknown>): string[] {
  const ofProcess = native.environmentPairs(environment);
  const pairs = ofProcess ?? [];
  // Inherited variables count, as in Node.
  for (const name in ofProcess === undefined ? environment : Object.getPrototypeOf(environment)) {
    if (ofProcess !== undefined && Object.hasOwn(environment, name)) continue;
    const value = environment[name];
    if (value === undefined) continue;
    const pair = `${name}=${value}`;
    if (pair.includes('\0')) refuseNullBytes(name.includes('\0') ? name : `${value}`, `options.env['${name}']`);
    pairs.push(pair);
  }
  return pairs;
}

const warnOfUnescapedArguments = deprecate(
  () => {},
  'Passing args to a child process with shell option true can lead to security vulnerabilities, as the arguments are not escaped, only concatenated.',
  'DEP0190',
);

/** `(file, args?, options?)`. */
export function describeCommand(file: unknown, second: unknown, third: unknown): Invocation {
  validateString(file, 'file');
  refuseNullBytes(file, 'file');
  if (file === '') throw invalidArgValue('file', file, 'cannot be empty');
  if (second != null && typeof second !== 'object') throw invalidArgType('args', 'object', second);
  const given = second == null || Array.isArray(second) ? third : second;
  let words = Array.isArray(second) ? Array.from(second, (word) => `${word}`) : [];
  words.forEach((word, index) => refuseNullBytes(word, `args[${index}]`));
  if (given !== undefined) validateObject(given, 'options');

  const command = ownOptions(given as Invocation);
  command.cwd = command.cwd == null ? undefined : paths.pathText(paths.toPath(command.cwd, 'options.cwd'));
  checkTypes(command);
  command.file = file;
  if (command.shell) {
    if (words.length > 0) warnOfUnescapedArguments();
    words = ['-c', [file, ...words].join(' ')];
    command.file = command.shell === true ? '/bin/sh' : command.shell;
  }
  command.args = [command.argv0 ?? command.file, ...words];
  command.envPairs = environmentPairs(command.env || process.env);
  command.detached = Boolean(command.detached);
  command.windowsHide = Boolean(command.windowsHide);
  command.windowsVerbatimArguments = Boolean(command.windowsVerbatimArguments);
  return command;
}
