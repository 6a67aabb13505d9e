// What net and dns tell diagnostics channels and performance observers.

import { channel } from '../diagnostics/channel.ts';
import { tracingChannel } from '../diagnostics/tracing.ts';
import defer * as clock from '../performance/clock.ts';
import { observerCounts, reportSpan } from '../performance/observed.ts';

export const clientSockets = channel('net.client.socket');
export const serverSockets = channel('net.server.socket');
export const datagramSockets = channel('udp.socket');
export const listens = tracingChannel('net.server.listen');

/** If entries of this type are observed, returns the function that completes one. */
export function startMeasuring(type: 'net' | 'dns', name: string): ((detail: object) => void) | undefined {
  if (observerCounts[type] === 0) return undefined;
  const start = clock.now();
  return (detail) => reportSpan(name, type, start, detail);
}
