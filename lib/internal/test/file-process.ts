// Runs one test file in a process of its own, and passes on what it reports.

import childProcess from '../../node/child_process.ts';
import { resolve } from '../path/posix.ts';
import { process } from '../process/process.ts';
import { flagsWithout } from '../tools/flags.ts';
import type { Dependencies } from '../tools/dependencies.ts';
import { getOption } from '../options.ts';
import type { TestEvent } from './events.ts';
import { testFailure } from './failure.ts';
import type { RunOptions } from './run-options.ts';
import type { Session } from './session.ts';
import type { TestNode } from './tree.ts';
import { createReader } from './wire.ts';

const RUNNER_SWITCHES =
  /^--(?:test|experimental-test-coverage|test-(?:only|force-exit|randomize)|watch|watch-preserve-output)$/;
const RUNNER_OPTIONS = new RegExp(
  '^--test-(?:reporter.*|concurrency|shard|global-setup|timeout|random-seed|\\w+-pattern)$|' +
    '^(?:--experimental-test-tag-filter|--watch-path|--input-type|--eval|-e)$',
);
const DEBUGGER_NOTICE = /^(?:Debugger (?:listening|attached|ending)|For help, see|Waiting for the debugger)/;

export const isInspecting = () => ['--inspect', '--inspect-brk', '--inspect-wait'].some((flag) => getOption(flag));

function flagsFor({ settings }: Session, options: RunOptions): string[] {
  const { inspectPort, rerunFailuresFilePath } = options;
  return [
    ...flagsWithout(RUNNER_SWITCHES, RUNNER_OPTIONS),
    inspectPort !== undefined && `--inspect-port=${typeof inspectPort === 'function' ? inspectPort() : inspectPort}`,
    rerunFailuresFilePath && `--test-rerun-failures=${rerunFailuresFilePath}`,
    settings.only && '--test-only',
    settings.forceExit && '--test-force-exit',
    settings.timeout !== Infinity && `--test-timeout=${settings.timeout}`,
    settings.randomSeed !== undefined && `--test-random-seed=${settings.randomSeed}`,
    ...settings.namePatterns.map((pattern) => `--test-name-pattern=${pattern}`),
    ...settings.skipPatterns.map((pattern) => `--test-skip-pattern=${pattern}`),
    ...settings.tags.map((tag) => `--experimental-test-tag-filter=${tag}`),
    ...(options.execArgv ?? []),
  ].filter((flag) => typeof flag === 'string' && flag !== '') as string[];
}

export interface Launch {
  options: RunOptions;
  /** The lowest number that no running file has. */
  workerId: number;
  variables: Record<string, string>;
  dependencies?: Dependencies;
}

/** `node` stands for the file. It is reported itself only if the file's own tests do not explain its outcome. */
export function runInProcess(node: TestNode, { options, workerId, variables, dependencies }: Launch): Promise<void> {
  const { session, name: file } = node;
  const { cwd } = session.settings;
  const entryFile = resolve(cwd, file);
  const env = {
    ...(options.env ?? process.env),
    ...variables,
    NODE_TEST_CONTEXT: 'child-v8',
    NODE_TEST_WORKER_ID: `${workerId}`,
  };
  const words = [...flagsFor(session, options), file, ...(options.argv ?? [])];
  const settings = { cwd, env, stdio: ['ignore', 'pipe', 'pipe'], signal: node.signal };
  const child = dependencies
    ? dependencies.spawn(entryFile, words, settings)
    : childProcess.spawn(process.execPath, words, settings);
  let [reported, hasFailed] = [0, false];

  function relay({ type, data }: TestEvent): void {
    if (type === 'test:plan' && data.nesting === 0) return;
    const isResult = type === 'test:pass' || type === 'test:fail';
    if (isResult) reported++;
    hasFailed ||= type === 'test:fail' && !data.todo && !data.skip;
    session.inTurn(node, () => {
      if (isResult) session.count(data);
      session.emit(type, { ...data, entryFile });
    });
  }
  const output = (type: string) => (message: string) => {
    if (isInspecting() && DEBUGGER_NOTICE.test(message)) process.stderr.write(message);
    else session.inTurn(node, () => session.emit(type, { file, message, entryFile }));
  };
  for (const name of ['stdout', 'stderr'] as const) {
    const read = createReader(relay, output(`test:${name}`));
    child[name]!.setEncoding('utf8').on('data', read).on('end', read);
  }
  return new Promise((done, fail) => {
    child.on('error', fail).on('close', (exitCode: number | null, signal: string | null) => {
      node.isSilent = exitCode === 0 ? reported > 0 : hasFailed && exitCode === 1;
      if (exitCode === 0 || node.isSilent) done();
      else fail(Object.assign(testFailure('test failed', 'testCodeFailure'), { exitCode, signal }));
    });
  });
}
