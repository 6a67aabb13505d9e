// A signal is caught for as long as `process` has a listener for it.

import { signals } from 'binding:constants';
import * as native from 'binding:signals';
import { errnoError } from '../errors/system.ts';
import { process, thread } from './process.ts';

const caught = new Set<unknown>();

function emitSignal(name: string, number: number): void {
  process.emit(name, name, number);
}

export function startListeningIfSignal(event: string | symbol): void {
  if (!Object.hasOwn(signals, event) || caught.has(event) || thread.id !== 0) return;
  const errno = native.start(event as string, signals[event as string], emitSignal);
  if (errno !== 0) throw errnoError(errno, 'uv_signal_start');
  caught.add(event);
}

export function stopListeningIfSignal(event: string | symbol): void {
  if (caught.has(event) && process.listenerCount(event) === 0 && caught.delete(event)) native.stop(event as string);
}
