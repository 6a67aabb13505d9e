// Exit codes, and the ways to end this process or another.

import { signals } from 'binding:constants';
import * as native from 'binding:process';
import { invalidArgType, unknownSignal } from '../errors/common.ts';
import { errnoError } from '../errors/system.ts';
import { getOption } from '../options.ts';
import { validateInteger } from '../validators.ts';
import { ending, process } from './process.ts';

const UNSETTLED_TOP_LEVEL_AWAIT = 13;

export function setExitCode(given: unknown): void {
  const isNumeral = typeof given === 'string' && given !== '' && !Number.isNaN(+given);
  const code = isNumeral ? +given : (given ?? undefined);
  if (code !== undefined) validateInteger(code, 'code');
  ending.code = code;
}

function announceExit(): void {
  if (ending.hasBegun) return;
  ending.hasBegun = true;
  process.emit('exit', ending.code ?? 0);
}

export function exit(code?: number | string | null): never {
  if (code !== undefined) setExitCode(code);
  announceExit();
  return process.reallyExit(ending.code ?? 0);
}

export function reallyExit(code?: number): never {
  if (getOption('--trace-exit')) {
    const { stack } = new Error(`Exited the environment with code ${code}`);
    native.writeStandard(2, `(node:${process.pid}) WARNING: ${stack?.slice('Error: '.length)}\n`);
  }
  exitThread(Number(code) | 0);
}

const lastTasks: (() => void)[] = [];

/** Runs `task` after the listeners of `exit`, however the thread ends. */
export function beforeThreadExit(task: () => void): void {
  lastTasks.push(task);
}

export function exitThread(code: number): never {
  try {
    while (lastTasks.length > 0) lastTasks.pop()!();
  } finally {
    native.exitThread(code);
  }
  // In a worker that call returns, and V8 stops the script at its next jump.
  for (;;);
}

export function onIdle(): void {
  process.emit('beforeExit', ending.code ?? 0);
}

export function onEnd(isLast: boolean): void {
  if (isLast) exitThread(ending.code ?? 0);
  if (ending.onStall !== undefined && ending.code === undefined) {
    ending.code = UNSETTLED_TOP_LEVEL_AWAIT;
    ending.onStall();
  }
  announceExit();
}

export function kill(pid: number | string, signal?: number | string): true {
  // oxlint-disable-next-line eqeqeq -- a numeral is as good as its number
  if (pid != ((pid as number) | 0)) throw invalidArgType('pid', 'number', pid);
  const name = signal || 'SIGTERM';
  const isNumber = typeof signal === 'number' && signal === (signal | 0);
  if (!isNumber && !Object.hasOwn(signals, name)) throw unknownSignal(name);
  const errno = process._kill(pid, isNumber ? signal : signals[name]);
  if (errno) throw errnoError(errno, 'kill');
  return true;
}
