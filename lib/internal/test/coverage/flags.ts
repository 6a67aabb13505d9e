import { getOption } from '../../options.ts';
import type { RunOptions } from '../run-options.ts';

export function coverageFlags(): RunOptions {
  const globs = (flag: '--test-coverage-exclude' | '--test-coverage-include') =>
    getOption(flag).length > 0 ? getOption(flag) : undefined;
  return {
    coverage: getOption('--experimental-test-coverage'),
    coverageExcludeGlobs: globs('--test-coverage-exclude'),
    coverageIncludeGlobs: globs('--test-coverage-include'),
    lineCoverage: Number(getOption('--test-coverage-lines')),
    branchCoverage: Number(getOption('--test-coverage-branches')),
    functionCoverage: Number(getOption('--test-coverage-functions')),
  };
}
