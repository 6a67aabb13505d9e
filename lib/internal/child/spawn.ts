// spawn and fork.

import { abortedBy, invalidArgType } from '../errors/common.ts';
import defer * as aborting from '../events/abort.ts';
import defer * as paths from '../fs/arguments.ts';
import { nextTick } from '../loop/ticks.ts';
import { clearTimeout, setTimeout } from '../loop/timers.ts';
import { process } from '../process/process.ts';
import { validateAbortSignal, validateObject } from '../validators.ts';
import { ChildProcess } from './child-process.ts';
import { channelRequired } from './errors.ts';
import { expandStdio } from './launch.ts';
import { type SpawnOptions, checkLimits, describeCommand, ownOptions, refuseNullBytes } from './options.ts';

export interface ForkOptions extends SpawnOptions {
  execArgv?: string[];
  execPath?: string;
  silent?: boolean;
}

export function spawn(file: unknown, args?: unknown, options?: unknown): ChildProcess {
  const command = describeCommand(file, args, options);
  const { timeout, signal, killSignal: signalOption } = command;
  const killSignal = checkLimits({ timeout, killSignal: signalOption });
  validateAbortSignal(signal, 'options.signal');
  const child = new ChildProcess();
  child.spawn(command);
  if (child.pid === undefined) return child;

  if (timeout) {
    const timer = setTimeout(() => (child.timedOut = child.kill(killSignal)), timeout);
    child.once('exit', () => clearTimeout(timer));
  }
  const abort = () => {
    if (child.kill(killSignal)) child.emit('error', abortedBy(signal!));
  };
  if (signal?.aborted) {
    nextTick(abort);
  } else if (signal) {
    const listening = aborting.addAbortListener(signal, abort);
    child.once('exit', () => listening[Symbol.dispose]());
  }
  return child;
}

/** The parent's flags, but not its `-e` script, which the child would run instead of its own. */
function inheritedFlags(): string[] {
  const flags = [...process.execArgv];
  const script = process._eval === undefined ? -1 : flags.lastIndexOf(process._eval);
  if (script > 0) flags.splice(script - 1, 2);
  return flags.filter((flag) => !flag.startsWith('--eval=') && !flag.startsWith('--print='));
}

export function fork(modulePath: unknown, second?: unknown, third?: unknown): ChildProcess {
  const script = paths.pathText(paths.toPath(modulePath, 'modulePath'));
  if (second != null && typeof second !== 'object') throw invalidArgType('args', 'Array', second);
  const given = second == null || Array.isArray(second) ? third : second;
  if (given != null) validateObject(given, 'options');
  const options = ownOptions(given as ForkOptions);
  const flags = !options.execArgv || options.execArgv === process.execArgv ? inheritedFlags() : options.execArgv;
  refuseNullBytes(options.execPath, 'options.execPath');
  flags.forEach((flag, index) => refuseNullBytes(flag, `options.execArgv[${index}]`));

  if (!Array.isArray(options.stdio)) {
    const standard = typeof options.stdio === 'string' ? options.stdio : options.silent ? 'pipe' : 'inherit';
    options.stdio = [...expandStdio(standard), 'ipc'];
  } else if (!options.stdio.includes('ipc')) {
    throw channelRequired();
  }
  options.shell = false;
  return spawn(
    options.execPath || process.execPath,
    [...flags, script, ...(Array.isArray(second) ? second : [])],
    options,
  );
}
