import { errorName } from '../errors/system.ts';

/** `getaddrinfo ENOTFOUND example.invalid`. A failure is an errno, or for a query its code. */
export function dnsError(failure: number | string, syscall: string, hostname?: string): Error {
  const name = typeof failure === 'number' ? errorName(failure) : failure;
  const code = name === 'EAI_NONAME' || name === 'EAI_NODATA' ? 'ENOTFOUND' : name;
  const error = new Error(`${syscall} ${code}${hostname ? ` ${hostname}` : ''}`);
  Error.captureStackTrace(error, dnsError);
  const errno = typeof failure === 'number' ? failure : undefined;
  return Object.assign(error, { errno, code, syscall }, hostname ? { hostname } : undefined);
}
