// The options of `run()`.

import type { AbortSignal } from '../../whatwg/abort.ts';
import { invalidArgType, invalidArgValue } from '../errors/common.ts';
import { process } from '../process/process.ts';
import { isRegExp } from '../util/types.ts';
import * as check from '../validators.ts';
import { validateConcurrency, validateLimits } from './options.ts';
import { drawSeed, type Settings, toPattern } from './settings.ts';

type OneOrMore<T> = T | T[];

export interface RunOptions {
  argv?: string[];
  branchCoverage?: number;
  concurrency?: number | boolean;
  coverage?: boolean;
  coverageExcludeGlobs?: OneOrMore<string>;
  coverageIncludeGlobs?: OneOrMore<string>;
  cwd?: string;
  env?: Record<string, string | undefined>;
  execArgv?: string[];
  files?: string[];
  forceExit?: boolean;
  functionCoverage?: number;
  globalSetupPath?: string;
  globPatterns?: string[];
  inspectPort?: number | (() => number);
  isolation?: string;
  lineCoverage?: number;
  only?: boolean;
  randomize?: boolean;
  randomSeed?: number;
  rerunFailuresFilePath?: string;
  setup?: (stream: object) => unknown;
  shard?: { index: number; total: number };
  signal?: AbortSignal;
  testNamePatterns?: OneOrMore<string | RegExp>;
  testSkipPatterns?: OneOrMore<string | RegExp>;
  testTagFilters?: OneOrMore<string>;
  timeout?: number;
  watch?: boolean;
}

type Check = (value: unknown, name: string) => void;

const validatePercentage: Check = (value, name) => check.validateInteger(value, name, 0, 100);
const validateTexts: Check = (value, name) => check.validateStringArray([value].flat(), name);

const CHECKS: [Check, (keyof RunOptions)[]][] = [
  [check.validateArray, ['files', 'globPatterns']],
  [check.validateBoolean, ['watch', 'forceExit', 'only', 'coverage', 'randomize']],
  [check.validateString, ['cwd', 'globalSetupPath', 'rerunFailuresFilePath']],
  [check.validateStringArray, ['argv', 'execArgv']],
  [check.validateObject, ['shard', 'env']],
  [check.validateFunction, ['setup']],
  [check.validateUint32, ['randomSeed']],
  [validateTexts, ['coverageExcludeGlobs', 'coverageIncludeGlobs', 'testTagFilters']],
  [validatePercentage, ['lineCoverage', 'branchCoverage', 'functionCoverage']],
  [(value, name) => check.validateOneOf(value, name, ['process', 'none']), ['isolation']],
];

function toPatterns(given: RunOptions['testNamePatterns'], name: string): RegExp[] {
  return [given ?? []].flat().map((pattern, index) => {
    if (isRegExp(pattern)) return pattern;
    if (typeof pattern !== 'string') throw invalidArgType(`${name}[${index}]`, ['string', 'RegExp'], pattern);
    return toPattern(pattern, `${name}[${index}]`);
  });
}

export function toSettings(options: RunOptions): Settings {
  check.validateObject(options, 'options');
  for (const [validate, names] of CHECKS) {
    for (const name of names) if (options[name] != null) validate(options[name], `options.${name}`);
  }
  validateLimits(options);
  validateConcurrency(options.concurrency);
  const { shard, only = false, forceExit = false } = options;
  if (shard != null) {
    check.validateInteger(shard.total, 'options.shard.total', 1);
    check.validateInteger(shard.index, 'options.shard.index', 1, shard.total);
  }
  const notInWatchMode = {
    forceExit: 'is not supported with watch mode',
    shard: 'shards not supported with watch mode',
  };
  for (const [name, reason] of Object.entries(options.watch ? notInWatchMode : {})) {
    if (Reflect.get(options, name)) throw invalidArgValue(`options.${name}`, true, reason);
  }
  if (options.files?.length && options.globPatterns?.length) {
    throw invalidArgValue(
      'options.globPatterns',
      options.globPatterns,
      "is not supported when specifying 'options.files'",
    );
  }
  if (options.env != null && options.isolation === 'none') {
    throw invalidArgValue('options.env', options.env, "is not supported with isolation='none'");
  }
  return {
    cwd: options.cwd ?? process.cwd(),
    only,
    honoursOnly: true,
    namePatterns: toPatterns(options.testNamePatterns, 'options.testNamePatterns'),
    skipPatterns: toPatterns(options.testSkipPatterns, 'options.testSkipPatterns'),
    tags: [options.testTagFilters ?? []].flat().map((tag) => tag.toLowerCase()),
    timeout: options.timeout ?? Infinity,
    forceExit,
    randomSeed: options.randomSeed ?? (options.randomize ? drawSeed() : undefined),
  };
}
