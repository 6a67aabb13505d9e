// Makes each exchange a resource of async hooks, so that tracers built on them can tell requests apart.

import { tracing } from '../async/tracing.ts';
import type { EventEmitter } from '../events/emitter.ts';

/** The resource lasts until `message` closes. */
export function openExchange(type: string, fields: object, message: Pick<EventEmitter, 'once'>): object {
  const resource = { type, ...fields };
  tracing.open(type, resource);
  message.once('close', () => tracing.close(resource));
  return resource;
}
