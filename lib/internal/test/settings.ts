// The settings of a test run, as the command line gives them.

import { invalidArgValue } from '../errors/common.ts';
import { getOption } from '../options.ts';
import { process } from '../process/process.ts';

export interface Settings {
  cwd: string;
  only: boolean;
  /** Whether `only` has an effect without `--test-only`. */
  honoursOnly: boolean;
  namePatterns: RegExp[];
  skipPatterns: RegExp[];
  /** A test must have all of these, in lower case. */
  tags: string[];
  timeout: number;
  forceExit: boolean;
  /** Tests run in an order drawn from this, if it is set. */
  randomSeed: number | undefined;
}

/** `/source/flags`, or a bare source. */
export function toPattern(text: string, name: string): RegExp {
  const [, source = text, flags] = /^\/(.*)\/([a-z]*)$/.exec(text) ?? [];
  try {
    return new RegExp(source, flags);
  } catch (error) {
    throw invalidArgValue(name, text, `is an invalid regular expression. ${(error as Error).message}`);
  }
}

/** This process runs one file for a parent, to which it reports. */
export function isRunnersChild(): boolean {
  return process.env.NODE_TEST_CONTEXT === 'child-v8';
}

export function drawSeed(): number {
  return Math.floor(Math.random() * 2 ** 32);
}

/** Mulberry32: numbers from 0 up to 1. */
export function seededRandom(seed: number): () => number {
  return () => {
    seed = (seed + 0x6d2b79f5) | 0;
    let mixed = Math.imul(seed ^ (seed >>> 15), seed | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

export function settingsFromFlags(): Settings {
  const patterns = (flag: '--test-name-pattern' | '--test-skip-pattern') =>
    getOption(flag).map((text) => toPattern(text, flag));
  const only = getOption('--test-only');
  const hasSeed = process.execArgv.some((flag) => flag.startsWith('--test-random-seed'));
  return {
    cwd: process.cwd(),
    only,
    honoursOnly: only || !isRunnersChild(),
    namePatterns: patterns('--test-name-pattern'),
    skipPatterns: patterns('--test-skip-pattern'),
    tags: [getOption('--experimental-test-tag-filter') || []].flat().map((tag) => `${tag}`.toLowerCase()),
    timeout: getOption('--test-timeout') || Infinity,
    forceExit: getOption('--test-force-exit'),
    randomSeed: hasSeed ? getOption('--test-random-seed') : getOption('--test-randomize') ? drawSeed() : undefined,
  };
}
