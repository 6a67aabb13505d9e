// Starts the program of a worker, on the worker's own thread.

import * as heap from 'binding:heap';
import * as native from 'binding:worker';
import { loadInternal } from '../bootstrap/loader.ts';
import * as inspection from '../inspector/threads.ts';
import { defineLazyGetter } from '../lazy.ts';
import { Immediate } from '../loop/immediates.ts';
import { lastResort } from '../loop/uncaught.ts';
import defer * as moduleEntry from '../modules/esm/entry.ts';
import defer * as evaluation from '../modules/eval.ts';
import { prepareModules, runEval, runMain } from '../modules/main.ts';
import { getOption } from '../options.ts';
import { unmanagedFds } from '../process/active.ts';
import { beforeThreadExit } from '../process/lifetime.ts';
import { process } from '../process/process.ts';
import { unsupportedInWorker } from '../process/system.ts';
import { threadCpuUsage } from '../process/usage.ts';
import { emitWarning } from '../process/warnings.ts';
import defer * as profiles from '../v8/profiles.ts';
import defer * as statistics from '../v8/statistics.ts';
import defer * as errors from './errors.ts';
import { Line } from './line.ts';
import { wrapPort } from './ports.ts';
import { type Briefing, type Entry, type Notice, type Question, self } from './protocol.ts';
import defer * as stdio from './stdio.ts';
import { receiveFrom } from './thread-messages.ts';

const MAIN_THREAD_ONLY = ['abort', 'chdir', 'initgroups', 'setegid', 'seteuid', 'setgid', 'setgroups', 'setuid'];

const profileStops: (() => string)[] = [];

const ANSWERS: Record<Question, (detail: never) => unknown> = {
  startProfile: (kind: profiles.ProfileKind) => profileStops.push(profiles.startProfile(kind)) - 1,
  stopProfile: (index: number) => profileStops[index](),
  cpuUsage: () => threadCpuUsage(),
  heapStatistics() {
    const sizes = statistics.getHeapStatistics();
    return { ...sizes, does_zap_garbage: sizes.does_zap_garbage !== 0 };
  },
  heapSnapshot: () => heap.heapSnapshot(),
};

function answer(question: Question, detail: unknown): Notice {
  try {
    return ['answer', ANSWERS[question](detail as never)];
  } catch (error) {
    return ['answer', undefined, errors.packError(error)];
  }
}

function refuser(what: string) {
  function refuse(): never {
    throw unsupportedInWorker(`process.${what}`);
  }
  return Object.assign(refuse, { disabled: true });
}

function restrictProcess(): void {
  const hasChannel = process.env.NODE_CHANNEL_FD !== undefined;
  for (const name of [...MAIN_THREAD_ONLY, ...(hasChannel ? ['send', 'disconnect'] : [])]) {
    Reflect.set(process, name, refuser(`${name}()`));
  }
  for (const name of hasChannel ? ['channel', 'connected'] : [])
    Object.defineProperty(process, name, { get: refuser(name) });
  Object.defineProperty(process, 'title', { value: process.title, writable: true });
  for (const name of ['_debugEnd', '_debugProcess']) Reflect.deleteProperty(process, name);
}

/** V8's own flag is one for the whole process. */
function applyStackTraceLimit(): void {
  const limit = [...process.execArgv.join(' ').matchAll(/--stack[-_]trace[-_]limit=(\d+)/g)].at(-1);
  if (limit) Error.stackTraceLimit = Number(limit[1]);
}

function replaceStreams(line: Line, hasStdin: boolean): void {
  defineLazyGetter(process, 'stdout', () => stdio.openWriter(line, 'stdout'));
  defineLazyGetter(process, 'stderr', () => stdio.openWriter(line, 'stderr'));
  defineLazyGetter(process, 'stdin', () => {
    const reader = stdio.openReader(line, 'stdin', true);
    if (!hasStdin) line.onData.stdin?.(null);
    return reader;
  });
  // Output that waits for the parent to catch up must not be lost.
  beforeThreadExit(() => Object.values(line.onRead).forEach((release) => release(Infinity)));
}

const leaveOpen = (fd: number): void => void native.trackDescriptor(fd, false);

function trackDescriptors(): void {
  unmanagedFds.opened = (fd) => {
    if (!native.trackDescriptor(fd, true)) emitWarning(`File descriptor ${fd} opened in unmanaged mode twice`);
  };
  // It only looks: the worker may be stopped before the close, which is what strikes the descriptor off.
  unmanagedFds.closing = (fd) => {
    if (!native.holdsDescriptor(fd)) emitWarning(`File descriptor ${fd} closed but not opened in unmanaged mode`);
  };
  unmanagedFds.passedOn = leaveOpen;
}

function run({ kind, text }: Entry): void {
  if (kind === 'file') return runMain(text);
  self.isInternal = kind === 'library';
  if (self.isInternal) return (loadInternal(text).main as () => void)();
  prepareModules();
  if (kind === 'url') return moduleEntry.importEntry(text);
  evaluation.exposeBuiltins(globalThis);
  runEval(text, { name: '[worker eval]', inputType: getOption('--input-type') });
}

export function startWorker(): void {
  const control = wrapPort(native.controlPort());
  lastResort.show = (error) => control.postMessage(['error', errors.packError(error)] satisfies Notice);
  const begin = (briefing: Briefing) => {
    const { name, parentPort, workerData, resourceLimits, environmentData, entry } = briefing;
    Object.assign(self, { name, parentPort, workerData, resourceLimits, environmentData });
    const line: Line = new Line(control, (notice) => {
      if (notice[0] === 'data') void process.stdin;
      else if (notice[0] === 'ask') line.send(answer(notice[1], notice[2]));
    });
    restrictProcess();
    applyStackTraceLimit();
    if (briefing.tracksDescriptors) trackDescriptors();
    else unmanagedFds.opened = leaveOpen;
    replaceStreams(line, briefing.hasStdin);
    receiveFrom(briefing.mailbox);
    process.argv.push(entry.kind === 'file' ? entry.text : '[worker eval]', ...briefing.argv);
    line.send(['online']);
    if (entry.kind !== 'library') inspection.announceWorker(name, entry.kind === 'file' ? entry.text : undefined);
    run(entry);
  };
  // Not inside the listener, whose exceptions are delayed.
  control.once('message', (briefing: Briefing) => new Immediate(begin, [briefing]));
}
