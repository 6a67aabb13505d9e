// `cluster` in a worker: its tie to the primary, and leaving in good order.

import type { ChildProcess } from '../child/child-process.ts';
import { EventEmitter } from '../events/emitter.ts';
import { nextTick } from '../loop/ticks.ts';
import { process } from '../process/process.ts';
import { Conversation, type FromPrimary, type FromWorker } from './protocol.ts';
import { becomeClusterWorker } from './role.ts';
import defer * as supervised from './supervised.ts';
import { Worker, side } from './worker.ts';

/** A server or a datagram socket on one of the primary's ports. */
export interface PortUser {
  close(callback: () => void): unknown;
  getConnections?(callback: (error: Error | null, count?: number) => void): unknown;
}

const self = process as unknown as ChildProcess;
const worker = new Worker({ process: self, state: 'online' });

export const cluster = Object.assign(new EventEmitter(), {
  isWorker: true,
  isMaster: false,
  isPrimary: false,
  worker,
  Worker,
});

/** By the key of their port. */
export const portUsers = new Map<string, PortUser>();

export const primary = new Conversation<FromPrimary, FromWorker>(self, ({ act }) => {
  if (act === 'disconnect') leave(() => self.disconnect!());
  else if (act === 'drain') supervised.drain();
});

/** Closes every shared server, and waits for its connections. */
export function closePorts(): Promise<unknown> {
  return Promise.all([...portUsers.values()].map((user) => new Promise<void>((resolve) => user.close(resolve))));
}

function leave(then: () => void): void {
  worker.exitedAfterDisconnect = true;
  void closePorts().then(() => self.connected && nextTick(then));
}

/** The primary must know that the parting is meant before it sees the channel close. */
function sayGoodbye(): void {
  primary.ask({ act: 'exitedAfterDisconnect' }, () => self.connected && self.disconnect!());
}

side.disconnect = () => {
  if (worker.state === 'disconnecting' || worker.state === 'destroying') return;
  worker.state = 'disconnecting';
  leave(sayGoodbye);
};

side.kill = () => {
  if (worker.state === 'destroying') return;
  worker.exitedAfterDisconnect = true;
  if (!self.connected) process.exit(0);
  worker.state = 'destroying';
  self.once('disconnect', () => process.exit(0));
  sayGoodbye();
};

/** `blockedThreshold` is set under `rondo serve`. */
export function joinPrimary(id: number, blockedThreshold: string | undefined): void {
  becomeClusterWorker();
  worker.id = id;
  self.once('disconnect', () => {
    worker.emit('disconnect');
    // The primary is gone, and with it every port.
    if (!worker.exitedAfterDisconnect) process.exit(0);
  });
  if (blockedThreshold !== undefined) supervised.supervise(Number(blockedThreshold));
  primary.tell({ act: 'online' });
}
