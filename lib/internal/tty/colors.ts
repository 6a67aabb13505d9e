// How many colours the terminal shows, going by the environment.

import defer * as current from '../process/process.ts';
import defer * as warnings from '../process/warnings.ts';
import { validateInteger } from '../validators.ts';

export type Environment = Record<string, string | undefined>;

const MONOCHROME = 1;
const BASIC = 4;
const EXTENDED = 8;
const TRUE_COLOR = 24;

const BY_FORCE = new Map([
  ['', BASIC],
  ['1', BASIC],
  ['true', BASIC],
  ['2', EXTENDED],
  ['3', TRUE_COLOR],
]);

const BY_CI_VARIABLE: [string[], number][] = [
  [['APPVEYOR', 'BUILDKITE'], EXTENDED],
  [['CIRCLECI'], TRUE_COLOR],
  [['DRONE'], EXTENDED],
  [['GITEA_ACTIONS', 'GITHUB_ACTIONS'], TRUE_COLOR],
  [['GITLAB_CI', 'TRAVIS'], EXTENDED],
];

const BY_TERM: [RegExp, number][] = [
  [/truecolor|^(mosh|rxvt-unicode-24bit|terminator|xterm-kitty)$/i, TRUE_COLOR],
  [/^xterm-256/, EXTENDED],
  [/^(cons25|console|cygwin|dtterm|eterm|gnome|hurd|jfbterm|konsole|kterm|mlterm|putty|st)$/i, BASIC],
  [/ansi|color|direct|linux|^(con\d*x\d|rxvt|screen|vt100|vt220|xterm)/i, BASIC],
];

const isSet = (value: string | undefined) => value !== undefined && value !== '';

function warnOfOverride(env: Environment): void {
  const ignored = ['NODE_DISABLE_COLORS', 'NO_COLOR'].filter((name) => isSet(env[name]));
  if (ignored.length === 0) return;
  const message = `The '${ignored.join("' and '")}' env is ignored due to the 'FORCE_COLOR' env being set.`;
  warnings.warnOnce(message);
}

function depthInCi(env: Environment): number | undefined {
  if ('TF_BUILD' in env && 'AGENT_NAME' in env) return BASIC;
  if ('CI' in env) {
    const known = BY_CI_VARIABLE.find(([names]) => names.some((name) => name in env));
    return known?.[1] ?? (env.CI_NAME === 'codeship' ? EXTENDED : MONOCHROME);
  }
  if (!('TEAMCITY_VERSION' in env)) return undefined;
  const [major = 0, minor = 0] = String(env.TEAMCITY_VERSION).split('.').map(Number);
  return major > 9 || (major === 9 && minor > 0) ? BASIC : MONOCHROME;
}

function depthOfProgram({ TERM_PROGRAM: program, TERM_PROGRAM_VERSION: version }: Environment): number | undefined {
  if (program === 'iTerm.app') return !version || /^[0-2]\./.test(version) ? EXTENDED : TRUE_COLOR;
  if (program === 'HyperTerm' || program === 'MacTerm') return TRUE_COLOR;
  return program === 'Apple_Terminal' ? EXTENDED : undefined;
}

function depthOfTerminal({ TERM: term = '', COLORTERM: colorTerm }: Environment): number {
  if (colorTerm === 'truecolor' || colorTerm === '24bit') return TRUE_COLOR;
  return BY_TERM.find(([pattern]) => pattern.test(term))?.[1] ?? (colorTerm ? BASIC : MONOCHROME);
}

/** In bits: 1, 4, 8 or 24. */
export function getColorDepth(env: Environment = current.process.env): number {
  if (env.FORCE_COLOR !== undefined) {
    const forced = BY_FORCE.get(env.FORCE_COLOR);
    if (forced !== undefined) warnOfOverride(env);
    return forced ?? MONOCHROME;
  }
  if (isSet(env.NODE_DISABLE_COLORS) || isSet(env.NO_COLOR) || env.TERM === 'dumb') return MONOCHROME;
  if (env.TMUX) return TRUE_COLOR;
  return depthInCi(env) ?? depthOfProgram(env) ?? depthOfTerminal(env);
}

export function hasColors(count?: number | Environment, env?: Environment): boolean {
  if (env === undefined && (count === undefined || (typeof count === 'object' && count !== null))) {
    return getColorDepth(count) >= BASIC;
  }
  validateInteger(count, 'count', 2);
  return count <= 2 ** getColorDepth(env);
}
