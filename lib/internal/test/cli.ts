// `rondo --test`.

import { invalidArgValue } from '../errors/common.ts';
import { prepareModules } from '../modules/main.ts';
import { getOption } from '../options.ts';
import { process } from '../process/process.ts';
import { coverageFlags } from './coverage/flags.ts';
import type { EventData } from './events.ts';
import { missingFiles } from './files.ts';
import { attachReporters } from './reporting.ts';
import { createSession, type RunOptions, runSession } from './runner.ts';
import type { Session } from './session.ts';
import { settingsFromFlags } from './settings.ts';
import type { TestNode } from './tree.ts';

function shardFromFlag(): RunOptions['shard'] {
  const text = getOption('--test-shard');
  if (text === '') return undefined;
  const [, index, total] = /^(\d+)\/(\d+)$/.exec(text) ?? [];
  if (index === undefined) throw invalidArgValue('--test-shard', text, 'must be in the form of <index>/<total>');
  return { index: Number(index), total: Number(total) };
}

function optionsFromFlags(): RunOptions {
  const { only, forceExit, timeout, randomSeed, namePatterns, skipPatterns, tags } = settingsFromFlags();
  return {
    ...coverageFlags(),
    only,
    forceExit,
    timeout,
    randomSeed,
    testNamePatterns: namePatterns,
    testSkipPatterns: skipPatterns,
    testTagFilters: tags,
    concurrency: getOption('--test-concurrency') || true,
    globalSetupPath: getOption('--test-global-setup'),
    globPatterns: process.argv.slice(1),
    isolation: getOption('--test-isolation'),
    rerunFailuresFilePath: getOption('--test-rerun-failures'),
    shard: shardFromFlag(),
    watch: getOption('--watch'),
  };
}

function innermostRunning(parent: TestNode): TestNode[] {
  const running = parent.unreported.filter(({ state }) => state !== 'ended');
  return running.length === 0 && parent.parent !== undefined ? [parent] : running.flatMap(innermostRunning);
}

async function interrupt(session: Session): Promise<void> {
  const tests = innermostRunning(session.root).map(({ name, nesting, declaration }) => ({
    name,
    nesting,
    ...declaration.place,
  }));
  if (tests.length > 0) session.emit('test:interrupted', { tests: tests as EventData[] });
  await session.close();
  process.exit(1);
}

export async function runTestCommand(): Promise<void> {
  const options = optionsFromFlags();
  const missing = missingFiles(options.globPatterns!, process.cwd());
  if (missing.length > 0) {
    process.stderr.write(`Could not find '${missing.join(', ')}'\n`);
    process.exit(1);
  }
  const session = createSession(options);
  session.endsWithProcess = !options.forceExit;
  // Preloaded modules belong with the tests, which may run in other processes.
  if (options.isolation === 'none') prepareModules();
  const { ready, written } = attachReporters(session);
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => interrupt(session));
  await ready;
  await runSession(session, options);
  if (!session.isSuccess) process.exitCode ||= 1;
  await written;
  if (options.forceExit) process.exit();
}
