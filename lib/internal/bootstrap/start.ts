// Whatever this module imports, directly or not, is in the snapshot.

import * as native from 'binding:process';
import * as tasks from 'binding:tasks';
import { tracing } from '../async/tracing.ts';
import defer * as child from '../child/setup.ts';
import { systemCallError } from '../errors/system.ts';
import '../formats/methods.ts';
import '../json/parse.ts';
import '../json/stringify.ts';
import { onRejection } from '../loop/rejections.ts';
import { hasTicks, runTicks } from '../loop/ticks.ts';
import { reportUncaught } from '../loop/uncaught.ts';
import { runMain } from '../modules/main.ts';
import { getOption } from '../options.ts';
import { resolve } from '../path/posix.ts';
import { onEnd, onIdle } from '../process/lifetime.ts';
import defer * as warningOutput from '../process/print-warning.ts';
import { process, thread } from '../process/process.ts';
import '../process/setup.ts';
import { warnOnce } from '../process/warnings.ts';
import defer * as tools from '../tools/start.ts';
import defer * as worker from '../worker/inside.ts';
import defer * as flagged from './flagged.ts';
import './globals.ts';
import defer * as otherModes from './other-modes.ts';

const MODES = ['--check', '--eval', '--test'];
const TOOLS = /^--(?:run|watch|inspect|cpu-prof|heap-prof|experimental-test-coverage)/;

// Packages filter stack traces by this frame's name.
const runTicksOnProcess = Object.defineProperty(runTicks, 'name', { value: 'processTicksAndRejections' }).bind(process);

function onUncaught(error: unknown, site?: tasks.ThrowSite): void {
  reportUncaught(error, false, site);
}

function onWarning(warning: Error): void {
  warningOutput.printWarning(warning);
}

function onOddEnvironmentValue(): void {
  if (!getOption('--pending-deprecation')) return;
  const message =
    'Assigning any value other than a string, number, or boolean to a process.env property is deprecated. ' +
    'Please make sure to convert the value to a string before setting process.env with it.';
  warnOnce(message, 'DeprecationWarning', 'DEP0104');
}

export function start(): void {
  try {
    startProgram();
  } finally {
    tracing.isInFirstScript = false;
  }
}

function startProgram(): void {
  tasks.connect(hasTicks, runTicksOnProcess, onUncaught, onRejection, systemCallError);
  native.connectLifetime(onIdle, onEnd);
  const [execPath, argv0, execArgv, words, pid, threadId, given, skipped] = native.describeLaunch();
  const env = native.createEnvironment(onOddEnvironmentValue);
  thread.id = threadId;
  Object.assign(process, { argv: [execPath, ...words], execArgv, execPath, env, pid, argv0 });
  if (env.NODE_NO_WARNINGS !== '1' && getOption('--warnings')) process.on('warning', onWarning);
  if (given.length > 0) flagged.applyFlags(given, skipped);
  if (threadId === 0 && env.NODE_CHANNEL_FD !== undefined) child.setUpChild();
  const needsTools = env.NODE_V8_COVERAGE || env.RONDO_WATCH_FD || given.some((name) => TOOLS.test(name));
  if (needsTools && tools.startTools(given)) return;
  if (threadId !== 0) return worker.startWorker();

  const script = words[0];
  const isOrdinary = script !== undefined && script !== '-' && !given.some((name) => MODES.includes(name));
  if (!isOrdinary) return otherModes.runOtherMode(given.includes('--eval'));
  if (!getOption('--entry-url')) process.argv[1] = resolve(script);
  runMain(process.argv[1]);
}
