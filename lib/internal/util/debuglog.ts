// Logging that NODE_DEBUG switches on by section.

import defer * as formatting from '../inspect/format.ts';
import defer * as current from '../process/process.ts';
import defer * as warnings from '../process/warnings.ts';
import defer * as colors from './colors.ts';

type Log = (...values: unknown[]) => void;
export type DebugLog = Log & { readonly enabled: boolean };

const SENSITIVE = ['HTTP', 'HTTP2'];
const logs = new Map<string, Log>();
let wanted: RegExp | undefined;

function isWanted(section: string): boolean {
  if (wanted === undefined) {
    const names = (current.process.env.NODE_DEBUG ?? '').split(',').filter(Boolean);
    const patterns = names.map((name) => name.split('*').map(RegExp.escape).join('.*'));
    wanted = patterns.length > 0 ? new RegExp(`^(?:${patterns.join('|')})$`, 'i') : /(?!)/;
  }
  return wanted.test(section);
}

function makeLog(section: string): Log {
  if (!isWanted(section)) return () => {};
  if (SENSITIVE.includes(section)) {
    warnings.emitWarning(
      `Setting the NODE_DEBUG environment variable to '${section.toLowerCase()}' can expose sensitive data ` +
        '(such as passwords, tokens and authentication headers) in the resulting log.',
    );
  }
  return (...values) => {
    const { stderr, pid } = current.process;
    const options = { colors: colors.wantsColor(stderr) };
    const [shownPid, text] = [[pid], values].map((parts) => formatting.formatWithOptions(options, ...parts));
    stderr.write(`${section} ${shownPid}: ${text}\n`);
  };
}

/** Reads the environment only when the result is first used, so it may be called at a module's top level. */
export function debuglog(name: string, onFirstUse?: (log: DebugLog) => void): DebugLog {
  let log: Log | undefined;
  const withSwitch = (fn: Log) =>
    Object.defineProperty(fn, 'enabled', { get: () => isWanted(name), enumerable: true, configurable: true });
  return withSwitch(function logger(...values) {
    if (log === undefined) {
      const section = name.toUpperCase();
      log = logs.get(section) ?? withSwitch(makeLog(section));
      logs.set(section, log);
      if (typeof onFirstUse === 'function') onFirstUse(log as DebugLog);
    }
    log(...values);
  }) as DebugLog;
}
