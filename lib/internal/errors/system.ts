// Errors from the operating system. Their numbers are negative, as in Node.

import { errors } from 'binding:constants';
import { errorFrom, errorWithoutStack } from './coded.ts';

export interface SystemError extends Error {
  errno: number;
  code: string;
  syscall: string;
  path?: string;
  dest?: string;
  address?: string | null;
  port?: number;
}

/** Number to `[name, message]`. */
export const systemErrors = new Map(errors.map(([errno, name, message]) => [errno, [name, message] as const]));

/** Name to number: `errnoOf.ENOENT` is -2. */
export const errnoOf: Record<string, number> = Object.fromEntries(errors.map(([errno, name]) => [name, errno]));

export function errorName(errno: number): string {
  return systemErrors.get(errno)?.[0] ?? `Unknown system error ${errno}`;
}

export function errorMessage(errno: number): string {
  return systemErrors.get(errno)?.[1] ?? `Unknown system error ${errno}`;
}

function describe(bare: Error, errno: number, syscall: string): SystemError {
  const error = bare as SystemError;
  error.errno = errno;
  error.code = errorName(errno);
  error.syscall = syscall;
  return error;
}

/** The latest error that came from the loop. Its stack has no frames, which reading it would be slow to show. */
export const latestFromLoop = { error: undefined as Error | undefined };

/** `ENOENT: no such file or directory, open 'path'`. Rust's `Error::system` becomes this. */
export function systemCallError(
  errno: number,
  syscall: string,
  path?: string,
  dest?: string,
  isFromLoop = false,
): SystemError {
  const paths = (path === undefined ? '' : ` '${path}'`) + (dest === undefined ? '' : ` -> '${dest}'`);
  const message = `${errorName(errno)}: ${errorMessage(errno)}, ${syscall}${paths}`;
  const bare = isFromLoop ? errorWithoutStack(Error, message) : errorFrom(systemCallError, Error, message);
  const error = describe(bare, errno, syscall);
  if (path !== undefined) error.path = path;
  if (dest !== undefined) error.dest = dest;
  if (isFromLoop) {
    error.stack = `Error: ${message}`;
    latestFromLoop.error = error;
  }
  return error;
}

/** `write EPIPE`. */
export function errnoError(errno: number, syscall: string, detail?: string): SystemError {
  const message = `${syscall} ${errorName(errno)}${detail ? ` ${detail}` : ''}`;
  return describe(errorFrom(errnoError, Error, message), errno, syscall);
}
