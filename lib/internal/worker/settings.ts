// Checks the arguments of `new Worker`.

import { defineError } from '../errors/coded.ts';
import { invalidArgType, invalidArgValue } from '../errors/common.ts';
import { resolve } from '../path/posix.ts';
import { process } from '../process/process.ts';
import defer * as fileUrls from '../url/file.ts';
import { validateArray, validateString } from '../validators.ts';
import { type Entry, type ResourceLimits, SHARE_ENV } from './protocol.ts';

export const LIMIT_NAMES = [
  'maxYoungGenerationSizeMb',
  'maxOldGenerationSizeMb',
  'codeRangeSizeMb',
  'stackSizeMb',
] as const;

export interface WorkerOptions {
  argv?: unknown[];
  env?: Record<string, unknown> | symbol | null;
  eval?: boolean;
  execArgv?: unknown[];
  name?: string;
  resourceLimits?: ResourceLimits;
  stderr?: boolean;
  stdin?: boolean;
  stdout?: boolean;
  trackUnmanagedFds?: boolean;
  transferList?: object[];
  workerData?: unknown;
}

const badPath = defineError(TypeError, 'ERR_WORKER_PATH', (path: string) => {
  const scheme = /^(file:\/\/|data:)/.exec(path)?.[0];
  const advice = scheme ? ` Wrap ${scheme} URLs with \`new URL\`.` : '';
  const rule = "must be an absolute path or a relative path starting with './' or '../'.";
  return `The worker script or module filename ${rule}${advice} Received "${path}"`;
});

/** In place of a file's name, has a worker call the export `main` of a module in `lib/`. */
export class LibraryEntry implements Entry {
  readonly kind = 'library';
  readonly text: string;

  constructor(id: string) {
    this.text = id;
  }
}

function readEntry(given: unknown, isScript: unknown): Entry {
  if (given instanceof LibraryEntry) return given;
  if (typeof given === 'string') {
    if (isScript) return { kind: 'script', text: given };
    if (!/^\.{0,2}\//.test(given)) throw badPath(given);
    return { kind: 'file', text: resolve(given) };
  }
  if (isScript) throw invalidArgValue('options.eval', isScript, "must be false when 'filename' is not a string");
  if (!fileUrls.isURL(given)) throw invalidArgType('filename', ['string', 'URL'], given);
  return given.protocol === 'data:'
    ? { kind: 'url', text: given.href }
    : { kind: 'file', text: fileUrls.fileURLToPath(given) };
}

function readWords(given: unknown, name: string): string[] | undefined {
  if (!given) return undefined;
  validateArray(given, name);
  return given.map(String);
}

/** Names and values in turn. */
function readVariables(env: WorkerOptions['env']): string[] | undefined {
  if (env === SHARE_ENV) return undefined;
  if (env !== undefined && typeof env !== 'object') {
    throw invalidArgType('options.env', ['object', 'undefined', 'null', 'worker_threads.SHARE_ENV'], env);
  }
  return Object.entries(env ?? process.env).flatMap(([name, value]) => [name, `${value}`]);
}

export function readSettings(filename: unknown, options: WorkerOptions) {
  const execArgv = readWords(options.execArgv, 'options.execArgv');
  const argv = readWords(options.argv, 'options.argv') ?? [];
  const entry = readEntry(filename, options.eval);
  const variables = readVariables(options.env);
  if (options.name) validateString(options.name, 'options.name');
  const limits = Float64Array.from(LIMIT_NAMES, (name) => {
    const limit = options.resourceLimits?.[name];
    return typeof limit === 'number' ? limit : NaN;
  });
  // The parent's own options already hold those of its environment, unless they are being replaced.
  const ownEnv = typeof options.env === 'object' ? options.env : undefined;
  const given = (ownEnv ?? process.env).NODE_OPTIONS;
  const isNew = given !== undefined && (execArgv !== undefined || (ownEnv !== undefined && ownEnv !== null));
  return {
    argv,
    entry,
    execArgv,
    limits,
    name: options.name?.trim() ?? '',
    nodeOptions: isNew ? `${given}` : undefined,
    variables,
  };
}
