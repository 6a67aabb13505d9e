// Whatever this module imports, directly or not, is in the snapshot.

import * as tasks from 'binding:tasks';
import * as native from 'binding:process';
import { systemCallError } from '../errors/system.ts';
import { hasTicks, nextTick, runTicks } from '../loop/ticks.ts';
import './globals.ts';
import { loadInternal } from './loader.ts';

function onUncaught(error: unknown): void {
  native.writeError(`${(error as Error)?.stack ?? error}\n`);
  native.exit(1);
}

export function start(): void {
  tasks.connect(hasTicks, runTicks, onUncaught, () => {}, systemCallError);
  const print = (...values: unknown[]) => native.writeError(`${values.join(' ')}\n`);
  const require = (name: string) => loadInternal(`node/${name.replace('node:', '')}`).default;
  const run = new Function('require', 'loadInternal', 'print', 'nextTick', native.readText(native.arguments()[1]));
  run(require, loadInternal, print, nextTick);
}
