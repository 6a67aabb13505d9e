// Finds the files of a run.

import fs from '../../node/fs.ts';
import { basename, resolve } from '../path/posix.ts';
import { getOption } from '../options.ts';
import type { RunOptions } from './run-options.ts';

export function defaultPattern(): string {
  return `**/{test,test/**/*,test-*,*[._-]test}.{js,mjs,cjs${getOption('--strip-types') ? ',ts,mts,cts' : ''}}`;
}

/** The patterns that name a file outright, when none of them matches anything. */
export function missingFiles(patterns: string[], cwd: string): string[] {
  const isMissing = (pattern: string) => !/[*?[{(]/.test(pattern) && !fs.existsSync(resolve(cwd, pattern));
  return patterns.every(isMissing) ? patterns : [];
}

export function findTestFiles({ files, globPatterns, shard }: RunOptions, cwd: string): string[] {
  const patterns = globPatterns?.length ? globPatterns : [defaultPattern()];
  const exclude = (path: unknown) => basename(path as string) === 'node_modules';
  const found = files ?? (fs.globSync(patterns, { cwd, exclude }) as string[]).sort();
  return shard ? found.filter((_, index) => index % shard.total === shard.index - 1) : found;
}
