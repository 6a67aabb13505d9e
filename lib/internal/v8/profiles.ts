// Profiles that a script starts and stops, of its own thread or of a worker.

import { defineError } from '../errors/coded.ts';
import { connectDirectly } from '../inspector/agent.ts';

export type ProfileKind = 'cpu' | 'heap';

const alreadyStarted = defineError(Error, 'ERR_HEAP_PROFILE_HAVE_BEEN_STARTED', 'heap profile has been started');

let isSamplingHeap = false;

/** Returns the function that stops the profile and gives its JSON. */
export function startProfile(kind: ProfileKind): () => string {
  if (kind === 'heap' && isSamplingHeap) throw alreadyStarted();
  const command = connectDirectly();
  if (kind === 'heap') isSamplingHeap = true;
  else command('Profiler.enable');
  command(kind === 'heap' ? 'HeapProfiler.startSampling' : 'Profiler.start');
  let json: string | undefined;
  return () => {
    if (json !== undefined) return json;
    if (kind === 'heap') isSamplingHeap = false;
    return (json = JSON.stringify(command(kind === 'heap' ? 'HeapProfiler.stopSampling' : 'Profiler.stop').profile));
  };
}
