// What other modules need in order to add to the timeline. Importing this loads nothing else.

import defer * as clock from './clock.ts';
import defer * as observers from './observer.ts';

/** How many observers want each type of entry. Take times only while it is not 0. */
export const observerCounts: Record<string, number> = {
  dns: 0,
  function: 0,
  gc: 0,
  http: 0,
  http2: 0,
  mark: 0,
  measure: 0,
  net: 0,
  resource: 0,
};

/** Reports work that began at `startTime`, by the clock in clock.ts, and ends now. */
export function reportSpan(
  name: string,
  type: 'dns' | 'http' | 'http2' | 'net',
  startTime: number,
  detail?: object,
): void {
  if (observerCounts[type] > 0) observers.publishSpan(name, type, startTime, detail);
}

/** If entries of this type are observed, returns the function that completes one. */
export function startMeasuring(type: 'net' | 'dns', name: string): ((detail: object) => void) | undefined {
  if (observerCounts[type] === 0) return undefined;
  const start = clock.now();
  return (detail) => reportSpan(name, type, start, detail);
}
