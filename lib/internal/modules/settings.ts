// What the command line and the program have asked of both loaders.

import * as native from 'binding:modules';
import { getOption } from '../options.ts';
import { resolve } from '../path/posix.ts';
import { process } from '../process/process.ts';
import { emitWarning, warnOnce } from '../process/warnings.ts';
import { plainBuiltins } from './builtins.ts';
import defer * as dynamic from './dynamic-import.ts';
import { resolutionError } from './errors.ts';

let isInspected = false;

export const settings = {
  /** Lists are parted by NUL, as the resolver takes them. */
  requireConditions: '',
  importConditions: '',
  keepsLinks: false,
  keepsLinksOfMain: false,
  requiresModules: true,
  detectsModules: true,
  stripsTypes: true,
  isPreloading: false,
  /** Whether `registerHooks` has any in place. */
  hasHooks: false,
  /** Code from the cache lacks the counters that a debugger's coverage needs. */
  get isInspected(): boolean {
    return isInspected;
  },
  set isInspected(isOn: boolean) {
    isInspected = isOn;
    if (isOn) native.closeCodeCache();
  },
  /** For the debugger: called right before the program's first line, and for each context of `node:vm`. */
  beforeEntry: undefined as (() => void) | undefined,
  onContextCreated: undefined as ((global: object, name: string) => void) | undefined,
  /** Set while source maps are wanted. */
  onSource: undefined as
    | ((filename: string, source: string, code: native.Wrapper | native.Handle, owner: object) => void)
    | undefined,
};

/** Reads the options; false if that was done before. */
export function readSettings(): boolean {
  if (settings.requireConditions !== '') return false;
  const isOn = (flag: string) => getOption(flag) !== false;
  settings.keepsLinks = getOption('--preserve-symlinks') || process.env.NODE_PRESERVE_SYMLINKS === '1';
  settings.keepsLinksOfMain = getOption('--preserve-symlinks-main') === true;
  settings.requiresModules = isOn('--require-module');
  settings.detectsModules = isOn('--experimental-detect-module');
  settings.stripsTypes = isOn('--strip-types');
  let shared = (settings.requiresModules ? '\0module-sync' : '') + (isOn('--addons') ? '\0node-addons' : '');
  for (const condition of getOption('--conditions')) shared += `\0${condition}`;
  settings.requireConditions = `require\0node${shared}`;
  settings.importConditions = `node\0import${shared}`;
  native.configure(plainBuiltins.join('\0'), resolutionError, (code, message) =>
    (code === 'DEP0155' ? warnOnce : emitWarning)(message, 'DeprecationWarning', code),
  );
  native.onDynamicImport((...request) => dynamic.importDynamically(...request));
  return true;
}

/** For a warning that explains an error, which may end the program before the next tick. */
export function warnNow(message: string): void {
  process.emit('warning', Object.assign(new Error(message), { name: 'Warning' }));
}

/** A program can start in a folder that has been deleted. */
export function workingFolder(): string {
  try {
    return process.cwd();
  } catch {
    return resolve(process.execPath, '..');
  }
}
