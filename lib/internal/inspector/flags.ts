// `--inspect` and its relatives.

import * as native from 'binding:inspector';
import * as host from 'binding:process';
import { settings } from '../modules/settings.ts';
import { getOption } from '../options.ts';
import { process } from '../process/process.ts';
import { shareConsole, startAgent } from './agent.ts';
import { open, preferred, url } from './server.ts';

const FLAGS = ['--inspect', '--inspect-brk', '--inspect-wait', '--inspect-port'];
const INVALID_ARGUMENT = 9;
const PORT_UNAVAILABLE = 12;

/** `port`, `host` or `host:port`. */
function applyAddress(flag: string, text: string): void {
  const [, name, port] = /^(?:(\[.*\]|[^:]*[^:\d][^:]*)(?::|$))?:?(.*)$/.exec(text)!;
  if (name !== undefined) preferred.host = name;
  if (port === '') return;
  const debugPort = Number(port);
  if (!/^\d+$/.test(port) || (debugPort > 0 && debugPort < 1024) || debugPort > 65535) {
    host.writeStandard(2, `${process.argv0}: ${flag} must be 0 or in range 1024 to 65535.\n`);
    process.exit(INVALID_ARGUMENT);
  }
  Object.assign(process, { debugPort });
}

export function applyInspectFlags(given: string[]): void {
  for (const flag of FLAGS.filter((name) => given.includes(name))) {
    const value: unknown = getOption(flag);
    if (typeof value === 'string') applyAddress(flag, value);
  }
  const [inspects, breaks, waits] = FLAGS.map((flag) => given.includes(flag) && (getOption(flag) as unknown) !== false);
  if (!inspects && !breaks && !waits) return;

  open(undefined, undefined, breaks || waits);
  if (!breaks && !waits) return;
  if (url() === undefined) process.exit(PORT_UNAVAILABLE);
  if (breaks) pauseAtEntry();
}

function pauseAtEntry(): void {
  settings.beforeEntry = () => {
    settings.beforeEntry = undefined;
    native.pauseOnNextCall();
  };
}

export function holdWorker(): void {
  startAgent();
  shareConsole();
  native.waitForDebugger();
  pauseAtEntry();
}
