// Errors from the operating system. Their numbers are negative, as in Node.

import { errors } from 'binding:constants';
import { errorFrom } from './coded.ts';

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

function make(message: string, errno: number, syscall: string, factory: Function): SystemError {
  const error = errorFrom(factory, Error, message) as SystemError;
  error.errno = errno;
  error.code = errorName(errno);
  error.syscall = syscall;
  return error;
}

/** `ENOENT: no such file or directory, open 'path'`. Rust's `Error::system` becomes this. */
export function systemCallError(errno: number, syscall: string, path?: string, dest?: string): SystemError {
  const paths = (path === undefined ? '' : ` '${path}'`) + (dest === undefined ? '' : ` -> '${dest}'`);
  const error = make(
    `${errorName(errno)}: ${errorMessage(errno)}, ${syscall}${paths}`,
    errno,
    syscall,
    systemCallError,
  );
  if (path !== undefined) error.path = path;
  if (dest !== undefined) error.dest = dest;
  return error;
}

/** `write EPIPE`. */
export function errnoError(errno: number, syscall: string, detail?: string): SystemError {
  return make(`${syscall} ${errorName(errno)}${detail ? ` ${detail}` : ''}`, errno, syscall, errnoError);
}
