// A running child: its pipes, its signals and the order of its last events.

import * as native from 'binding:child';
import { callable } from '../callable.ts';
import { isInternalLoaded } from '../bootstrap/loader.ts';
import defer * as diagnostics from '../diagnostics/channel.ts';
import defer * as traces from '../diagnostics/tracing.ts';
import { errnoError, errnoOf } from '../errors/system.ts';
import { EventEmitter } from '../events/emitter.ts';
import { nextTick } from '../loop/ticks.ts';
import type { Socket } from '../net/socket.ts';
import { validateArray, validateObject, validateOneOf, validateString } from '../validators.ts';
import { isObject } from '../values.ts';
import defer * as channels from './channel.ts';
import type { ChannelOwner } from './channel.ts';
import { PIPE, type StdioPlan, launchError, planStdio, toLaunch } from './launch.ts';
import { type Invocation, signalName, signalNumber } from './options.ts';
import defer * as piping from './pipes.ts';
import type { ChildPipe } from './pipes.ts';

/** These come as an `error` event; any other failure to start is thrown. */
const EMITTED_FAILURES = ['EACCES', 'EAGAIN', 'EMFILE', 'ENFILE', 'ENOENT'].map((name) => errnoOf[name]);

/** How many of the exit, the output pipes and the channel `close` still waits for. */
const kOpenParts = Symbol('openParts');
const kIsRunning = Symbol('isRunning');
const kPipes = Symbol('pipes');
/** What `stdin`, `stdout`, `stderr` and `stdio` have been found or set to be. */
const kStreams = Symbol('streams');

class Members extends EventEmitter {
  declare connected: boolean;
  declare exitCode: number | null;
  declare signalCode: string | null;
  declare killed: boolean;
  declare timedOut: boolean;
  declare pid: number | undefined;
  declare spawnfile: string | null;
  declare spawnargs: string[];
  declare stdin: Socket | null;
  declare stdout: Socket | null;
  declare stderr: Socket | null;
  declare stdio: (Socket | null)[];
  declare channel: ChannelOwner['channel'];
  declare send: ChannelOwner['send'];
  declare disconnect: ChannelOwner['disconnect'];
  declare [kOpenParts]: number;
  declare [kIsRunning]: boolean;
  declare [kPipes]: (ChildPipe | undefined)[];
  declare [kStreams]: Map<string, unknown> | undefined;

  spawn(command: Invocation): number {
    validateObject(command, 'options');
    const plan = planStdio(command.stdio, false);
    const { file, args = [], envPairs = [], serialization = 'json' } = command;
    validateOneOf(command.serialization, 'options.serialization', [undefined, 'json', 'advanced']);
    validateArray(envPairs, 'options.envPairs');
    validateString(file, 'options.file');
    validateArray(args, 'options.args');
    this.spawnfile = file;
    this.spawnargs = args;

    const environment = plan.channel === -1 ? envPairs : withChannel(envPairs, plan.channel, serialization);
    const trace = tracing();
    trace?.start.publish({ process: this, options: command });
    const [outcome, pipes] = native.spawn(toLaunch(command, environment, plan), (code, signal) => {
      this.signalCode = signalName(signal);
      this.exitCode = signal === 0 ? code : null;
      conclude(this);
    });
    if (outcome > 0) {
      this.pid = outcome;
      this[kIsRunning] = true;
      trace?.end.publish({ process: this });
      nextTick(() => this.emit('spawn'));
    } else {
      const error = launchError(outcome, 'spawn', file, args);
      trace?.error.publish({ process: this, error });
      if (!EMITTED_FAILURES.includes(outcome)) throw errnoError(outcome, 'spawn');
      nextTick(() => {
        this.exitCode = outcome;
        conclude(this, error);
      });
      if (outcome === errnoOf.EMFILE || outcome === errnoOf.ENFILE) return outcome;
    }
    connectPipes(this, plan, pipes);
    if (plan.channel !== -1) {
      this[kOpenParts]++;
      channels.attachChannel(this, pipes[plan.channel], serialization, () => closePart(this));
    }
    return Math.min(outcome, 0);
  }

  kill(signal: string | number = 'SIGTERM'): boolean {
    const number = signal === 0 ? 0 : signalNumber(signal);
    if (!this[kIsRunning]) return false;
    const errno = native.kill(this.pid!, number);
    if (errno === 0) this.killed = true;
    else if (errno !== errnoOf.ESRCH) this.emit('error', errnoError(errno, 'kill'));
    return errno === 0;
  }

  ref(): void {
    if (this[kIsRunning]) native.setReferenced(this.pid!, true);
  }

  unref(): void {
    if (this[kIsRunning]) native.setReferenced(this.pid!, false);
  }

  [Symbol.dispose](): void {
    if (!this.killed) this.kill();
  }
}

export type ChildProcess = Members;
export const ChildProcess = callable(Members, function ChildProcess(this: Members) {
  EventEmitter.call(this);
  this[kOpenParts] = 1;
  this[kIsRunning] = false;
  this[kPipes] = [];
  this[kStreams] = undefined;
  this.connected = false;
  this.signalCode = null;
  this.exitCode = null;
  this.killed = false;
  this.timedOut = false;
  this.spawnfile = null;
  if (isTraceable()) diagnostics.channel('child_process').publish({ process: this });
});

/** Nobody can have subscribed without loading the module. */
const isTraceable = () => isInternalLoaded('node/diagnostics_channel');
const tracing = () => (isTraceable() ? traces.tracingChannel('child_process.spawn') : undefined);

function withChannel(environment: string[], fd: number, serialization: string): string[] {
  const others = environment.filter((pair) => !pair.startsWith('NODE_CHANNEL_'));
  return [...others, `NODE_CHANNEL_FD=${fd}`, `NODE_CHANNEL_SERIALIZATION_MODE=${serialization}`];
}

function streamProperty(name: string, find: (pipes: (ChildPipe | undefined)[]) => unknown): PropertyDescriptor {
  return {
    enumerable: true,
    configurable: true,
    get(this: ChildProcess) {
      const streams = (this[kStreams] ??= new Map());
      if (!streams.has(name)) streams.set(name, find(this[kPipes]));
      return streams.get(name);
    },
    set(this: ChildProcess, value: unknown) {
      (this[kStreams] ??= new Map()).set(name, value);
    },
  };
}

const socketOf = (pipe: ChildPipe | undefined) => pipe?.socket() ?? null;

const STREAM_PROPERTIES = {
  stdin: streamProperty('stdin', (pipes) => socketOf(pipes[0])),
  stdout: streamProperty('stdout', (pipes) => socketOf(pipes[1])),
  stderr: streamProperty('stderr', (pipes) => socketOf(pipes[2])),
  stdio: streamProperty('stdio', (pipes) => pipes.map(socketOf)),
};

function connectPipes(child: ChildProcess, plan: StdioPlan, descriptors: number[]): void {
  const onClose = () => closePart(child);
  child[kPipes] = plan.sources.map((source, number) => {
    if (source !== PIPE || number === plan.channel) {
      if (isObject(plan.entries[number])) piping.lend(plan.entries[number]);
      return undefined;
    }
    if (number > 0) child[kOpenParts]++;
    return new piping.ChildPipe(descriptors[number], number > 0 ? onClose : undefined);
  });
  Object.defineProperties(child, STREAM_PROPERTIES);
}

export type OutputSource = ChildPipe | Socket | null;

/** The bare pipe, unless a wrapper of `spawn` has had a hand in the streams. */
export function outputOf(child: ChildProcess, name: 'stdout' | 'stderr'): OutputSource {
  return (child[kStreams] === undefined && child[kPipes][name === 'stdout' ? 1 : 2]) || child[name];
}

function conclude(child: ChildProcess, failure?: Error): void {
  child[kIsRunning] = false;
  child[kPipes][0]?.destroy();
  nextTick(() => child[kPipes].forEach((pipe) => pipe?.abandon()));
  if (failure === undefined) child.emit('exit', child.exitCode, child.signalCode);
  else child.emit('error', failure);
  closePart(child);
}

function closePart(child: ChildProcess): void {
  if (--child[kOpenParts] === 0) child.emit('close', child.exitCode, child.signalCode);
}
