// What the asynchronous and the blocking forms share: the child's descriptors and a failure to start.

import type { Launch } from 'binding:child';
import { invalidArgValue } from '../errors/common.ts';
import { type SystemError, errnoError } from '../errors/system.ts';
import { channelInSyncCall, inputInAsyncCall, secondChannel } from './errors.ts';
import type { Invocation } from './options.ts';

const IGNORE = -1;
export const PIPE = -2;

export interface StdioPlan {
  /** For each of the child's descriptors: IGNORE, PIPE or one of ours. */
  sources: number[];
  /** Where the IPC channel is, or -1. */
  channel: number;
  /** As the user gave them, at least three. */
  entries: unknown[];
}

export function expandStdio(stdio: unknown): unknown[] {
  if (Array.isArray(stdio)) return [...stdio];
  if (['ignore', 'pipe', 'overlapped', 'inherit'].includes(stdio as string)) return [stdio, stdio, stdio];
  throw invalidArgValue('stdio', stdio);
}

function sourceOf(entry: unknown, number: number, isBlocking: boolean): number {
  entry ??= number < 3 ? 'pipe' : 'ignore';
  if (entry === 'ignore') return IGNORE;
  if (entry === 'inherit') return number;
  if (entry === 'pipe' || entry === 'overlapped' || entry === 'ipc') return PIPE;
  if (typeof entry === 'number') return entry < 0 ? PIPE : entry;
  const stream = entry as { fd?: unknown; handle?: { fd?: unknown }; _handle?: { fd?: unknown } };
  const fd = [stream.fd, stream.handle?.fd, stream._handle?.fd].find((fd) => typeof fd === 'number' && fd >= 0);
  if (fd !== undefined) return fd as number;
  const isInput = typeof entry === 'string' || ArrayBuffer.isView(entry);
  throw isInput && !isBlocking ? inputInAsyncCall(entry) : invalidArgValue('stdio', entry);
}

export function planStdio(stdio: unknown, isBlocking: boolean): StdioPlan {
  const entries = expandStdio(stdio || 'pipe');
  while (entries.length < 3) entries.push(undefined);
  const channel = entries.indexOf('ipc');
  if (channel !== -1 && isBlocking) throw channelInSyncCall();
  if (channel !== entries.lastIndexOf('ipc')) throw secondChannel();
  return { sources: entries.map((entry, number) => sourceOf(entry, number, isBlocking)), channel, entries };
}

export function toLaunch(command: Invocation, environment: string[], plan: StdioPlan): Launch {
  const { file, args = [file], cwd, uid, gid, detached } = command;
  return [file, args, environment, cwd || undefined, plan.sources, uid, gid, Boolean(detached)];
}

export function launchError(errno: number, call: string, file: string, args: string[]): SystemError {
  return Object.assign(errnoError(errno, `${call} ${file}`), { path: file, spawnargs: args.slice(1) });
}
