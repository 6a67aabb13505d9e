import * as native from 'binding:performance';

/** Milliseconds since the process started, on the monotonic clock. */
export function now(): number {
  return native.now();
}
