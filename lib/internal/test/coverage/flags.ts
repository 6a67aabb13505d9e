import { getOption } from '../../options.ts';
import { validateInteger } from '../../validators.ts';
import type { RunOptions } from '../run-options.ts';

function percentage(flag: string): number {
  const value = Number(getOption(flag));
  validateInteger(value, flag, 0, 100);
  return value;
}

export function coverageFlags(): RunOptions {
  const globs = (flag: '--test-coverage-exclude' | '--test-coverage-include') =>
    getOption(flag).length > 0 ? getOption(flag) : undefined;
  return {
    coverage: getOption('--experimental-test-coverage'),
    coverageExcludeGlobs: globs('--test-coverage-exclude'),
    coverageIncludeGlobs: globs('--test-coverage-include'),
    lineCoverage: percentage('--test-coverage-lines'),
    branchCoverage: percentage('--test-coverage-branches'),
    functionCoverage: percentage('--test-coverage-functions'),
  };
}
