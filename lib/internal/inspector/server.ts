// Opens and closes the port on which debuggers connect.

import * as native from 'binding:inspector';
import * as host from 'binding:process';
import { crypto } from '../../whatwg/crypto.ts';
import { defineError } from '../errors/coded.ts';
import { errorMessage, type SystemError } from '../errors/system.ts';
import { getOption } from '../options.ts';
import { resolve } from '../path/posix.ts';
import { process } from '../process/process.ts';
import { emitWarning } from '../process/warnings.ts';
import { pathToFileURL } from '../url/file.ts';
import { validateInt32 } from '../validators.ts';
import { shareConsole, startAgent } from './agent.ts';

const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|\[?::1\]?)$/i;

const alreadyOpen = defineError(
  Error,
  'ERR_INSPECTOR_ALREADY_ACTIVATED',
  'Inspector is already activated. Close it with inspector.close() before activating it again.',
);
const notOpen = defineError(Error, 'ERR_INSPECTOR_NOT_ACTIVE', 'Inspector is not active');

/** The host for when none is named. The port is `process.debugPort`. */
export const preferred = { host: '127.0.0.1' };
let address: string | undefined;

export const url = () => address;

function warnIfPublic(name: string): void {
  if (LOOPBACK.test(name)) return;
  emitWarning(
    'Binding the inspector to a public IP with an open port is insecure, as it allows external hosts to connect to ' +
      'the inspector and perform a remote code execution attack. Documentation can be found at ' +
      'https://nodejs.org/api/cli.html#--inspecthostport',
    'SecurityWarning',
  );
}

export function open(port?: unknown, hostName?: unknown, wait?: unknown): Disposable {
  if (address !== undefined) throw alreadyOpen();
  if (typeof port === 'number') validateInt32(port, 'port', 0, 65535);
  const wanted = typeof port === 'number' ? port : (Reflect.get(process, 'debugPort') as number);
  const name = typeof hostName === 'string' ? hostName : preferred.host;
  warnIfPublic(name);
  startAgent();
  shareConsole();
  const id = crypto.randomUUID();
  const script = process.argv[1];
  const publishing = `${getOption('--inspect-publish-uid') || 'stderr,http'}`.split(',');
  const target = [
    script ?? `${process.argv0}[${process.pid}]`,
    script ? pathToFileURL(resolve(script)).href : 'file://',
  ] as const;
  const bare = name.replace(/^\[|\]$/g, '');
  try {
    const debugPort = native.listen(bare, wanted, id, ...target, publishing.includes('http'));
    Object.assign(process, { debugPort });
    address = `ws://${bare.includes(':') ? `[${bare}]` : bare}:${debugPort}/${id}`;
    const notice =
      `Debugger listening on ${address}\n` + `For help, see: https://nodejs.org/learn/getting-started/debugging\n`;
    if (publishing.includes('stderr')) host.writeStandard(2, notice);
  } catch (error) {
    host.writeStandard(
      2,
      `Starting inspector on ${name}:${wanted} failed: ${errorMessage((error as SystemError).errno)}\n`,
    );
  }
  if (wait && address !== undefined) native.waitForDebugger();
  return { [Symbol.dispose]: close };
}

export function close(): void {
  address = undefined;
  native.close();
}

export function waitForDebugger(): void {
  if (address === undefined) throw notOpen();
  native.waitForDebugger();
}
