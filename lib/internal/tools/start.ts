// The developer's tools that a flag or a variable switches on before the program starts.

import defer * as coverage from '../inspector/coverage.ts';
import defer * as debugging from '../inspector/flags.ts';
import defer * as profiles from '../inspector/profiles.ts';
import { getOption } from '../options.ts';
import { process, thread } from '../process/process.ts';
import defer * as loadedFiles from './loaded-files.ts';
import defer * as scripts from './run-script.ts';
import defer * as watch from './watch.ts';

/** Returns true if a tool has taken the program's place. */
export function startTools(given: string[]): boolean {
  const { env } = process;
  const isMain = thread.id === 0;
  const isTestRunner = given.includes('--test');
  if (isMain && given.includes('--run')) scripts.runScript(`${getOption('--run')}`);
  if (isMain && !isTestRunner && (getOption('--watch') || given.includes('--watch-path'))) {
    watch.watchProgram();
    return true;
  }
  if (isMain && env.RONDO_WATCH_FD !== undefined) {
    loadedFiles.reportLoadedFiles(Number(env.RONDO_WATCH_FD));
    delete env.RONDO_WATCH_FD;
  }
  if (isTestRunner && getOption('--test-isolation') !== 'none') return false;
  if (env.NODE_V8_COVERAGE || getOption('--experimental-test-coverage')) coverage.recordCoverage(env.NODE_V8_COVERAGE);
  if (given.some((flag) => /^--(?:cpu|heap)-prof/.test(flag))) profiles.startProfiles(given);
  if (isMain && given.some((flag) => flag.startsWith('--inspect'))) debugging.applyInspectFlags(given);
  return false;
}
