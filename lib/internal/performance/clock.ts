import * as native from 'binding:process';

/** Milliseconds since the process started, on the monotonic clock. */
export function now(): number {
  return native.uptime() * 1000;
}
