// Node's switches for its compile cache. Ours is always on, so they only choose its folder.

import * as native from 'binding:modules';
import { invalidArgType } from '../errors/common.ts';
import { resolve } from '../path/posix.ts';
import { process } from '../process/process.ts';

export const compileCacheStatus = Object.freeze({
  __proto__: null,
  FAILED: 0,
  ENABLED: 1,
  ALREADY_ENABLED: 2,
  DISABLED: 3,
});

let chosen: string | undefined;

export function getCompileCacheDir(): string | undefined {
  const { NODE_COMPILE_CACHE: named, NODE_DISABLE_COMPILE_CACHE: isOff } = process.env;
  return isOff ? undefined : (chosen ?? (named ? resolve(named) : undefined));
}

export function enableCompileCache(options?: unknown): { status: number; message?: string; directory?: string } {
  const given =
    typeof options === 'object' && options !== null ? (options as { directory?: unknown }).directory : options;
  if (given !== undefined && typeof given !== 'string') throw invalidArgType('cacheDir', 'string', given);
  if (process.env.NODE_DISABLE_COMPILE_CACHE) {
    return { status: compileCacheStatus.DISABLED, message: 'Disabled by NODE_DISABLE_COMPILE_CACHE' };
  }
  const current = getCompileCacheDir();
  if (current !== undefined) return { status: compileCacheStatus.ALREADY_ENABLED, directory: current };
  const [directory, cause] = native.moveCodeCache(given ? resolve(given) : undefined);
  if (cause !== undefined)
    return { status: compileCacheStatus.FAILED, message: `Cannot create cache directory: ${cause}` };
  chosen = directory;
  return { status: compileCacheStatus.ENABLED, directory };
}

export function flushCompileCache(): void {
  native.flushCodeCache();
}
