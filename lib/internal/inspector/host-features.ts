// What a debugger's commands need from the runtime, beyond what V8 gives.

import { announceRequests } from '../async/requests.ts';
import { type TaskMaker, recordTasks } from '../async/resources.ts';
import { console } from '../console/global.ts';
import { moduleAt, requireOf } from '../modules/commonjs.ts';
import { workingFolder } from '../modules/main.ts';
import type { Message } from './agent.ts';

let consoleRequire: Function | undefined;

/** Like V8's own `$0` and `keys`, it is a global only while the console evaluates. */
function lendRequire(): (() => void) | undefined {
  if ('require' in globalThis) return undefined;
  consoleRequire ??= requireOf(moduleAt(`${workingFolder()}/console`, '<inspector console>'));
  Reflect.defineProperty(globalThis, 'require', { value: consoleRequire, writable: true, configurable: true });
  return () => Reflect.deleteProperty(globalThis, 'require');
}

/** V8 follows promises by itself. Timers, ticks and callbacks of requests must be shown to it. */
function followCallbacks(isWanted: boolean): void {
  if (isWanted) announceRequests();
  recordTasks(isWanted ? (Reflect.get(console, 'createTask') as TaskMaker) : undefined);
}

/** Returns what to do once V8 has handled the command. */
export function prepareFor({ method, params }: Message): (() => void) | undefined {
  if (method?.endsWith('.setAsyncCallStackDepth')) followCallbacks(Number(params?.maxDepth) > 0);
  return params?.includeCommandLineAPI === true ? lendRequire() : undefined;
}
