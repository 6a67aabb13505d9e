// A worker, as the primary sees it and as it sees itself.

import { callable } from '../callable.ts';
import type { ChildProcess } from '../child/child-process.ts';
import { EventEmitter } from '../events/emitter.ts';

interface WorkerOptions {
  id?: number;
  state?: string;
  process?: ChildProcess;
}

/** What differs between the two sides. Whichever runs in this process fills it in. */
export const side = {
  disconnect(_worker: Worker): void {},
  kill(_worker: Worker, _signal?: string): void {},
};

class Members extends EventEmitter {
  declare id: number;
  declare state: string;
  declare exitedAfterDisconnect: boolean | undefined;
  /** In the worker itself this is `process`, which has the same IPC members. */
  declare process: ChildProcess;

  send(message: unknown, handle?: unknown, options?: unknown, callback?: unknown): boolean {
    return this.process.send!(message, handle, options, callback);
  }

  disconnect(): this {
    side.disconnect(this);
    return this;
  }

  destroy(signal?: string): void {
    side.kill(this, signal);
  }

  kill(signal?: string): void {
    this.destroy(signal);
  }

  isConnected(): boolean {
    return this.process.connected;
  }

  isDead(): boolean {
    return this.process.exitCode != null || this.process.signalCode != null;
  }
}

export type Worker = Members;
export const Worker = callable(Members, function Worker(this: Members, options?: WorkerOptions | null): unknown {
  if (!(this instanceof Worker)) return Reflect.construct(Worker, [options]);
  EventEmitter.call(this);
  this.exitedAfterDisconnect = undefined;
  this.state = options?.state || 'none';
  this.id = Number(options?.id) | 0;
  if (!options?.process) return;
  this.process = options.process;
  for (const event of ['error', 'message'])
    this.process.on(event, (...values: unknown[]) => this.emit(event, ...values));
});
