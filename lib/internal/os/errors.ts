import { type CodedError, codedError } from '../errors/coded.ts';

export interface SystemFailure {
  errno: number;
  code: string;
  message: string;
  syscall: string;
  path?: string;
}

/** Node's `SystemError`: a coded error that carries the system's own as `info`. */
export function wrappedSystemError(code: string, summary: string, info: SystemFailure): CodedError {
  const { errno, syscall, path } = info;
  const message = `${summary}: ${syscall} returned ${info.code} (${info.message})${path === undefined ? '' : ` ${path}`}`;
  const error = codedError(Error, code, message, wrappedSystemError);
  error.stack = `System${error.stack}`;
  Object.defineProperty(error, 'name', { value: 'SystemError', writable: true, configurable: true });
  return Object.assign(error, { info, errno, syscall }, path === undefined ? undefined : { path });
}
