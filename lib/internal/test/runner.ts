// `run()`: the tests of many files as one report.

import defer * as os from '../../node/os.ts';
import { addAbortListener } from '../events/abort.ts';
import { getOption } from '../options.ts';
import { resolve } from '../path/posix.ts';
import { process } from '../process/process.ts';
import { emitWarning } from '../process/warnings.ts';
import defer * as watching from '../tools/dependencies.ts';
import { debuglog } from '../util/debuglog.ts';
import defer * as coverage from './coverage/measure.ts';
import { testFailure } from './failure.ts';
import { isInspecting, type Launch, runInProcess } from './file-process.ts';
import { findTestFiles } from './files.ts';
import { runWithGlobalSetup } from './global-setup.ts';
import { active, catchStrayErrors } from './host.ts';
import { importFrom } from './load.ts';
import defer * as reruns from './reruns.ts';
import { type RunOptions, toSettings } from './run-options.ts';
import { Session } from './session.ts';
import { isRunnersChild } from './settings.ts';
import { TestsStream } from './stream.ts';
import { running, type TestNode } from './tree.ts';

export type { RunOptions };

const debug = debuglog('test_runner');

function concurrencyOf({ concurrency = 1, inspectPort }: RunOptions): number {
  if (isInspecting() && inspectPort === undefined) return 1;
  return concurrency === true ? Math.max(os.default.availableParallelism() - 1, 1) : concurrency || 1;
}

function addFileNode(
  session: Session,
  file: string,
  options: RunOptions,
  body: (node: TestNode) => unknown,
): Promise<void> {
  const place = { line: 1, column: 1, file: resolve(session.settings.cwd, file) };
  let self: TestNode;
  const declaration = { name: file, place, signal: options.signal, timeout: Infinity, body: () => body(self) };
  return session.root.add(declaration, false, (node) => ((self = node).isAlwaysSelected = true));
}

function runInProcesses(session: Session, files: string[], launch: Omit<Launch, 'workerId'>): Promise<unknown> {
  const busyIds = new Set<number>();
  const start = (node: TestNode) => {
    let workerId = 1;
    while (busyIds.has(workerId)) workerId++;
    busyIds.add(workerId);
    return runInProcess(node, { ...launch, workerId }).finally(() => busyIds.delete(workerId));
  };
  const ended = files.map((file) => addFileNode(session, file, launch.options, start));
  session.root.concurrency = concurrencyOf(launch.options);
  session.root.admitChildren();
  return Promise.all(ended);
}

async function runHere(session: Session, files: string[], options: RunOptions): Promise<void> {
  const { cwd } = session.settings;
  process.env.NODE_TEST_WORKER_ID = '1';
  for (const specifier of getOption('--import')) await importFrom(specifier, cwd);
  for (const file of files) {
    const declared = session.root.waiting.length;
    session.currentFile = resolve(cwd, file);
    const failure = await importFrom(session.currentFile, cwd).then(
      () => undefined,
      (error) => testFailure(error, 'testCodeFailure'),
    );
    if (failure || session.root.waiting.length === declared)
      void addFileNode(session, file, options, () => failure && Promise.reject(failure));
  }
  session.currentFile = undefined;
  session.isFullyDeclared = true;
  await new Promise<void>((done) => {
    if (!session.endsWithProcess) session.whenDrained = done;
    process.once('beforeExit', done);
    session.root.admitChildren();
  });
}

/** Runs each file again when it, or a module that it loads, changes. */
async function watchAndRun(session: Session, options: RunOptions, variables: Launch['variables']): Promise<void> {
  const { cwd } = session.settings;
  let rounds: Promise<unknown> = Promise.resolve();
  let known = new Set<string>();
  const runRound = (isAffected: (path: string) => boolean, isFirst = false) => {
    rounds = rounds.then(async () => {
      const all = findTestFiles(options, cwd);
      const files = all.filter((file) => !known.has(file) || isAffected(resolve(cwd, file)));
      known = new Set(all);
      if (files.length === 0 && !isFirst) return;
      if (!isFirst) session.emit('test:watch:restarted');
      session.resetTotals();
      await runInProcesses(session, files, { options, variables, dependencies });
      session.reportTotals();
      session.emit('test:watch:drained');
    });
  };
  const dependencies = new watching.Dependencies((owners) => runRound((path) => owners.has(path)));
  // For new test files.
  dependencies.add(resolve(cwd), '', true);
  runRound(() => true, true);
  await new Promise((done) => options.signal && addAbortListener(options.signal, done as () => void));
  dependencies.close();
  await rounds;
}

export function createSession(options: RunOptions): Session {
  const session = new Session(toSettings(options));
  const concurrency = options.isolation === 'none' ? 1 : options.concurrency;
  debug('test runner configuration: %o', {
    concurrency,
    timeout: session.settings.timeout,
    isolation: options.isolation,
  });
  if (options.rerunFailuresFilePath) reruns.rememberPasses(session, options.rerunFailuresFilePath, true);
  if (options.isolation !== 'none' || options.watch) return session;
  active.session = session;
  catchStrayErrors(session);
  return session;
}

export async function runSession(session: Session, options: RunOptions): Promise<void> {
  const { cwd } = session.settings;
  const variables = options.coverage ? coverage.measureCoverage(session, options) : {};
  if (isInspecting() && options.isolation !== 'none' && options.inspectPort === undefined) {
    emitWarning(
      'Using the inspector with --test forces running at a concurrency of 1. ' +
        'Use the inspectPort option to run with concurrency',
    );
  }
  await runWithGlobalSetup(session, options.globalSetupPath);
  if (options.watch) await watchAndRun(session, options, variables);
  else if (options.isolation === 'none') await runHere(session, findTestFiles(options, cwd), options);
  else await runInProcesses(session, findTestFiles(options, cwd), { options, variables });
  await session.close();
}

export function run(options: RunOptions = {}): TestsStream {
  const session = createSession(options);
  const stream = new TestsStream(session);
  const isRecursive = isRunnersChild() && options.isolation !== 'none';
  if (isRecursive)
    emitWarning('node:test run() is being called recursively within a test file. skipping running files.');
  running
    .run(undefined, async () => {
      await options.setup?.(stream);
      await (isRecursive ? session.close() : runSession(session, options));
    })
    .catch((error) => stream.destroy(error));
  return stream;
}
