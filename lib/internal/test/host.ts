// Ties a session to this process: its uncaught errors, its end and its exit code.

import { relative } from '../path/posix.ts';
import { process } from '../process/process.ts';
import { isError } from '../util/types.ts';
import defer * as inspection from '../inspect/inspect.ts';
import { reportUncaught } from '../loop/uncaught.ts';
import { getOption } from '../options.ts';
import defer * as coverageOptions from './coverage/flags.ts';
import defer * as coverage from './coverage/measure.ts';
import { runWithGlobalSetup } from './global-setup.ts';
import defer * as reruns from './reruns.ts';
import { isTestFailure, testFailure } from './failure.ts';
import { attachReporters } from './reporting.ts';
import { Session } from './session.ts';
import { isRunnersChild, settingsFromFlags } from './settings.ts';
import { running } from './tree.ts';
import defer * as wire from './wire.ts';

/** The session to which `test()` adds. */
export const active = { session: undefined as Session | undefined };

function describeStray(session: Session, error: unknown, event: string): string {
  const activity = running.getStore();
  const shown = isError(error) ? `${error}` : inspection.inspect(error);
  if (activity === undefined) {
    return (
      `Error: A resource generated asynchronous activity after the test ended. ` +
      `This activity created the error "${shown}" ` +
      `which triggered an ${event} event, caught by the test runner.`
    );
  }
  const { file, line, column } = (activity.hook ?? activity.node.declaration).place;
  const who = activity.hook ? `Test hook "${activity.hook.kind}"` : `Test "${activity.node.name}"`;
  const where = file ? ` at ${relative(session.settings.cwd, file)}:${line}:${column}` : '';
  return (
    `Error: ${who}${where} generated asynchronous activity after the test ended. ` +
    `This activity created the error "${shown}" and would have caused the test to fail, ` +
    `but instead triggered an ${event} event.`
  );
}

/** An uncaught error fails the test that caused it, or if that has ended the run. */
export function catchStrayErrors(session: Session): void {
  for (const event of ['uncaughtException', 'unhandledRejection']) {
    const onError = (error: unknown) => {
      const activity = running.getStore();
      if (activity?.stop(isTestFailure(error) ? error : testFailure(error, event))) return;
      // An error in the file itself, before any test has run, is fatal as in any program.
      if (session.isOver || (activity === undefined && session.root.childCount === 0)) {
        process.removeListener(event, onError);
        session.listeners.length = 0;
        return reportUncaught(error, event === 'unhandledRejection');
      }
      session.root.diagnostics.push(describeStray(session, error, event));
      session.isSuccess = false;
    };
    process.on(event, onError);
  }
}

/** The session ends when the process has nothing left to do. */
function endWithProcess(session: Session, written: Promise<unknown>): void {
  session.listeners.push((event) => {
    if (event === undefined && !session.isSuccess) process.exitCode ||= 1;
  });
  process.once('beforeExit', () => session.close());
  if (!session.settings.forceExit) return;
  session.whenDrained = async () => {
    await session.close();
    await written;
    process.exit();
  };
}

/** The first `test()` of a program starts a session that reports to the terminal, or to the runner. */
export function currentSession(): Session {
  if (active.session !== undefined) return active.session;
  const session = (active.session = new Session(settingsFromFlags()));
  session.currentFile = process.argv[1];
  session.hasTotals = !isRunnersChild();
  const { ready, written } = isRunnersChild() ? wire.reportToParent(session) : attachReporters(session);
  catchStrayErrors(session);
  endWithProcess(session, written);
  const history = getOption('--test-rerun-failures');
  if (history) reruns.rememberPasses(session, history, session.hasTotals);
  if (session.hasTotals && getOption('--experimental-test-coverage')) {
    coverage.measureCoverage(session, { ...coverageOptions.coverageFlags(), isolation: 'none' });
  }
  const setup = runWithGlobalSetup(session, getOption('--test-global-setup'));
  void Promise.all([ready, setup]).then(() => session.root.admitChildren());
  return session;
}
