// What the operating system tells of the machine and the user.

import * as native from 'binding:os';
import { Buffer } from '../buffer/buffer.ts';
import { normalizeEncoding } from '../buffer/encodings.ts';
import { type SystemError, errorMessage } from '../errors/system.ts';
import { process } from '../process/process.ts';
import { validateInt32 } from '../validators.ts';
import { constants } from './constants.ts';
import { wrappedSystemError } from './errors.ts';

function ask<T>(call: () => T): T {
  try {
    return call();
  } catch (error) {
    const { errno, code, syscall } = error as SystemError;
    const info = { errno, code, message: errorMessage(errno), syscall };
    throw wrappedSystemError('ERR_SYSTEM_ERROR', 'A system error occurred', info);
  }
}

function cpus(): object[] {
  return native
    .cpus()
    .map(([model, speed, [user, nice, sys, idle, irq]]) => ({ model, speed, times: { user, nice, sys, idle, irq } }));
}

function networkInterfaces(): Record<string, object[]> {
  const byName = new Map<string, object[]>();
  for (const [name, address, netmask, prefix, mac, internal, scopeid] of ask(native.interfaces)) {
    const family = scopeid === undefined ? 'IPv4' : 'IPv6';
    const entry = { address, netmask, family, mac, internal, cidr: `${address}/${prefix}` };
    byName.set(name, [...(byName.get(name) ?? []), scopeid === undefined ? entry : { ...entry, scopeid }]);
  }
  return Object.fromEntries(byName);
}

function userInfo(options?: { encoding?: string } | null) {
  const encoding = options?.encoding;
  const [uid, gid, ...texts] = ask(native.user);
  const [username, homedir, shell = null] = texts.map((text) => {
    const bytes = text && Buffer.from(text);
    return encoding === 'buffer' ? bytes : bytes?.toString(normalizeEncoding(encoding));
  });
  return { __proto__: null, uid, gid, username, homedir, shell };
}

function getPriority(pid = 0): number {
  validateInt32(pid, 'pid');
  return ask(() => native.priority(pid));
}

function setPriority(pid: number, priority?: number): void {
  if (priority === undefined) [pid, priority] = [0, pid];
  validateInt32(pid, 'pid');
  validateInt32(priority, 'priority', -20, 19);
  ask(() => native.setPriority(pid, priority));
}

function fixedName(which: number): () => string {
  let name: string | undefined;
  return () => (name ??= native.name(which));
}

/** Each of these also converts to its result, as in `${os.hostname}`. */
const facts = {
  arch: () => process.arch,
  availableParallelism: () => native.availableParallelism(),
  endianness: () => (new Uint8Array(Uint16Array.of(1).buffer)[0] === 1 ? 'LE' : 'BE'),
  freemem: () => native.freeMemory(),
  homedir: () => process.env.HOME ?? (userInfo().homedir as string),
  hostname: () => native.name(1),
  machine: fixedName(4),
  platform: () => process.platform,
  release: fixedName(2),
  tmpdir: () => (process.env.TMPDIR || process.env.TMP || process.env.TEMP || '/tmp').replace(/(?<=.)\/$/, ''),
  totalmem: () => native.totalMemory(),
  type: fixedName(0),
  uptime: () => native.uptime(),
  version: fixedName(3),
};
for (const fact of Object.values(facts)) Object.assign(fact, { [Symbol.toPrimitive]: () => fact() });

export const os = {
  ...facts,
  cpus,
  getPriority,
  loadavg: () => native.loadAverages(),
  networkInterfaces,
  setPriority,
  userInfo,
};

Object.defineProperties(os, {
  constants: { value: constants, enumerable: true },
  EOL: { value: '\n', enumerable: true, configurable: true },
  devNull: { value: '/dev/null', enumerable: true, configurable: true },
});
