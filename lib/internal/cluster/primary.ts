// `cluster` in the primary: it forks workers and holds their ports. Connections are dealt in Rust.

import * as native from 'binding:cluster';
import * as ipc from 'binding:ipc';
import type { Serialization } from '../child/options.ts';
import defer * as spawning from '../child/spawn.ts';
import { EventEmitter } from '../events/emitter.ts';
import { nextTick } from '../loop/ticks.ts';
import { process } from '../process/process.ts';
import { Conversation, type FromPrimary, type FromWorker, type Numbered } from './protocol.ts';
import { Worker, side } from './worker.ts';

const SCHED_NONE = 1;
const SCHED_RR = 2;
const DEFAULT_INSPECT_PORT = 9229;

interface Settings {
  args?: string[];
  cwd?: string;
  exec?: string;
  execArgv?: string[];
  gid?: number;
  inspectPort?: number | (() => number);
  serialization?: Serialization;
  silent?: boolean;
  stdio?: unknown[];
  uid?: number;
  windowsHide?: boolean;
}

const conversations = new WeakMap<Worker, Conversation<FromWorker, FromPrimary>>();
/** Workers that have yet to exit and disconnect, some of which `cluster.workers` no longer lists. */
const remaining = new Set<Worker>();
const whenNoneRemain: (() => void)[] = [];
let lastId = 0;
/** Fixed by the first set-up. */
let policy: number | undefined;

export const cluster = Object.assign(new EventEmitter(), {
  isWorker: false,
  isMaster: true,
  isPrimary: true,
  Worker,
  workers: {} as Record<string, Worker>,
  settings: {} as Settings,
  SCHED_NONE,
  SCHED_RR,
  schedulingPolicy: process.env.NODE_CLUSTER_SCHED_POLICY === 'none' ? SCHED_NONE : SCHED_RR,
  setupPrimary,
  setupMaster: setupPrimary,
  fork,
  disconnect,
});

function setupPrimary(changes?: Settings): void {
  const defaults = { args: process.argv.slice(2), exec: process.argv[1], execArgv: process.execArgv, silent: false };
  const settings = (cluster.settings = { ...defaults, ...cluster.settings, ...changes });
  policy ??= cluster.schedulingPolicy;
  if (policy !== SCHED_NONE && policy !== SCHED_RR) throw new Error(`Bad cluster.schedulingPolicy: ${policy}`);
  nextTick(() => cluster.emit('setup', settings));
}

/** Each inspected worker needs a port of its own. */
function flagsFor(id: number): string[] {
  const { execArgv = [], inspectPort } = cluster.settings;
  const isInspected = /--inspect(-brk|-port|-wait)?\b/.test(`${execArgv.join(' ')} ${process.env.NODE_OPTIONS}`);
  if (!isInspected) return [...execArgv];
  const port = typeof inspectPort === 'function' ? inspectPort() : inspectPort;
  const next = (Number(Reflect.get(process, 'debugPort') ?? DEFAULT_INSPECT_PORT) + id - 1024) % (65536 - 1024);
  return [...execArgv, `--inspect-port=${port ?? next + 1024}`];
}

function fork(env?: Record<string, unknown>): Worker {
  cluster.setupPrimary();
  const id = ++lastId;
  const { exec, args, cwd, gid, serialization, silent, stdio, uid, windowsHide } = cluster.settings;
  const child = spawning.fork(exec, args, {
    ...{ cwd, gid, serialization, silent, stdio, uid, windowsHide },
    env: { ...process.env, ...env, NODE_UNIQUE_ID: id },
    execArgv: flagsFor(id),
  });
  const worker = new Worker({ id, process: child });
  conversations.set(worker, new Conversation(child, (message) => onMessage(worker, message)));
  worker.on('message', (message: unknown, handle: unknown) => cluster.emit('message', worker, message, handle));
  child.once('disconnect', () => onParting(worker, 'disconnected', 'disconnect'));
  child.once('exit', (code: unknown, signal: unknown) => onParting(worker, 'dead', 'exit', code, signal));
  cluster.workers[id] = worker;
  remaining.add(worker);
  nextTick(() => cluster.emit('fork', worker));
  return worker;
}

function announce(worker: Worker, state: string, event: string, ...values: unknown[]): void {
  worker.state = state;
  worker.emit(event, ...values);
  cluster.emit(event, worker, ...values);
}

/** Exit and disconnect come in either order; the worker is forgotten after both. */
function onParting(worker: Worker, state: string, event: string, ...values: unknown[]): void {
  native.leave(worker.id);
  if (worker.isDead() && !worker.isConnected()) forget(worker);
  worker.exitedAfterDisconnect ??= false;
  announce(worker, state, event, ...values);
}

function forget(worker: Worker): void {
  delete cluster.workers[worker.id];
  remaining.delete(worker);
  if (remaining.size === 0) for (const callback of whenNoneRemain.splice(0)) nextTick(callback);
}

function onMessage(worker: Worker, message: Numbered<FromWorker>): void {
  const conversation = conversations.get(worker)!;
  switch (message.act) {
    case 'online':
      return announce(worker, 'online', 'online');
    case 'listening':
      return announce(worker, 'listening', 'listening', { ...message.endpoint, fd: message.endpoint.fd });
    case 'close':
      return native.leave(worker.id, message.key);
    case 'exitedAfterDisconnect':
      worker.exitedAfterDisconnect = true;
      return conversation.answer(message);
    case 'join': {
      if (worker.exitedAfterDisconnect || !worker.isConnected()) return;
      const [grant, fd] = native.join(worker.id, JSON.stringify(message.request), policy === SCHED_RR);
      conversation.answer(message, JSON.parse(grant), fd);
      ipc.closeDescriptor(fd);
    }
  }
}

function disconnect(callback?: () => void): void {
  const workers = Object.values(cluster.workers);
  if (typeof callback === 'function') {
    if (remaining.size === 0) nextTick(callback);
    else whenNoneRemain.push(callback);
  }
  for (const worker of workers) if (worker.isConnected()) worker.disconnect();
}

side.disconnect = (worker) => {
  worker.exitedAfterDisconnect = true;
  conversations.get(worker)?.tell({ act: 'disconnect' });
  native.leave(worker.id);
  delete cluster.workers[worker.id];
};

side.kill = (worker, signal) => void worker.process.kill(signal || 'SIGTERM');
