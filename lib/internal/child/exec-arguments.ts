// The optional arguments of exec, execFile and their blocking forms.

import { invalidArgType, invalidArgValue } from '../errors/common.ts';
import { validateFunction, validateObject, validateString } from '../validators.ts';
import { type SpawnOptions, ownOptions, refuseNullBytes } from './options.ts';

export const DEFAULT_MAX_BUFFER = 1024 * 1024;

export type ExecCallback = (error: Error | null, stdout: unknown, stderr: unknown) => void;

/** `(args?, options?, callback?)`, where `null` holds a place. */
export function sortExecFileArguments(...given: [unknown, unknown, unknown]) {
  const takes = (fits: boolean) => (fits ? given.shift() : undefined);
  const args = (takes(given[0] == null || Array.isArray(given[0])) ?? []) as unknown[];
  if (given.length === 3 && typeof given[0] !== 'object' && typeof given[0] !== 'function') {
    throw invalidArgType('args', 'object', given[0]);
  }
  const options = takes(typeof given[0] !== 'function') ?? {};
  validateObject(options, 'options');
  const callback = given[0] ?? undefined;
  if (callback !== undefined) validateFunction(callback, 'callback');
  return { args, options: ownOptions<SpawnOptions>(options), callback: callback as ExecCallback | undefined };
}

export function withShell(command: unknown, options: SpawnOptions | null | undefined): SpawnOptions {
  validateString(command, 'command');
  refuseNullBytes(command, 'command');
  if (command === '') throw invalidArgValue('command', command, 'cannot be empty');
  const own = ownOptions(options);
  if (typeof own.shell !== 'string' || own.shell === '') own.shell = true;
  return own;
}
