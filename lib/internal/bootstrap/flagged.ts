// What options change before the program starts.

import defer * as v8 from '../../node/v8.ts';
import { defineError } from '../errors/coded.ts';
import { missingOption } from '../errors/common.ts';
import { getOption } from '../options.ts';
import { process, thread } from '../process/process.ts';
import defer * as reports from '../process/report.ts';
import { emitWarning } from '../process/warnings.ts';

const MIRRORED = {
  noDeprecation: '--no-deprecation',
  noProcessWarnings: '--no-warnings',
  throwDeprecation: '--throw-deprecation',
  traceDeprecation: '--trace-deprecation',
  traceProcessWarnings: '--trace-warnings',
};

const GLOBALS = {
  '--no-experimental-global-navigator': ['navigator', 'Navigator'],
  '--no-experimental-websocket': ['WebSocket', 'CloseEvent'],
  '--no-experimental-webstorage': ['Storage', 'localStorage', 'sessionStorage'],
};

const protoAccess = defineError(
  Error,
  'ERR_PROTO_ACCESS',
  'The `Object.prototype.__proto__` accessor has been disabled',
);

function refuseProto(): never {
  throw protoAccess();
}

export function applyFlags(given: string[], skipped: string[]): void {
  if (given.some((name) => name.startsWith('--allow-'))) {
    throw missingOption('--permission');
  }
  for (const [name, flag] of Object.entries(MIRRORED)) {
    if (getOption(flag)) Object.assign(process, { [name]: true });
  }
  if (getOption('--localstorage-file')) Object.defineProperty(globalThis, 'localStorage', { enumerable: true });
  for (const [flag, names] of Object.entries(GLOBALS)) {
    if (getOption(flag)) for (const name of names) Reflect.deleteProperty(globalThis, name);
  }
  process._preload_modules = getOption('--require');
  const protoMode = getOption('--disable-proto');
  if (protoMode === 'delete') Reflect.deleteProperty(Object.prototype, '__proto__');
  if (protoMode === 'throw')
    Reflect.defineProperty(Object.prototype, '__proto__', { get: refuseProto, set: refuseProto });
  if (thread.id !== 0) return;
  if (getOption('--report-on-signal')) reports.report.reportOnSignal = true;
  if (getOption('--report-uncaught-exception')) reports.report.reportOnUncaughtException = true;
  const signal = getOption('--heapsnapshot-signal');
  if (signal) process.on(signal, () => v8.default.writeHeapSnapshot());
  for (const flag of skipped) emitWarning(`${flag} is not built into Rondo, and has no effect`, 'UnsupportedWarning');
}
