// The start of a process whose parent gave it a channel.

import defer * as clusterWorker from '../cluster/this-worker.ts';
import { process } from '../process/process.ts';
import { attachChannel } from './channel.ts';

/** Reads a variable and removes it, since it is not meant for this process's own children. */
function takeVariable(name: string): string | undefined {
  const value = process.env[name];
  delete process.env[name];
  return value;
}

export function setUpChild(): void {
  const fd = Number(takeVariable('NODE_CHANNEL_FD'));
  const serialization = takeVariable('NODE_CHANNEL_SERIALIZATION_MODE') === 'advanced' ? 'advanced' : 'json';
  const control = attachChannel(process, fd, serialization);

  // The channel keeps the child alive only while somebody listens to it.
  const isChannelEvent = (event: unknown) => event === 'message' || event === 'disconnect';
  process.on('newListener', (event: unknown) => isChannelEvent(event) && control.refCounted());
  process.on('removeListener', (event: unknown) => isChannelEvent(event) && control.unrefCounted());
  control.refCounted();
  control.unrefCounted();

  const id = takeVariable('NODE_UNIQUE_ID');
  if (id) clusterWorker.joinPrimary(Number(id), takeVariable('RONDO_SERVE_BLOCKED_MS'));
}
