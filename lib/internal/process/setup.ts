// Gives `process` its members. What few programs use is loaded when it is first called.

import { arch, platform } from 'binding:constants';
import * as native from 'binding:process';
import { unbuilt } from '../errors/common.ts';
import { EventEmitter } from '../events/emitter.ts';
import defer * as formatting from '../inspect/format.ts';
import defer * as debugServer from '../inspector/server.ts';
import { defineLazy, defineLazyGetter, keepFast } from '../lazy.ts';
import { nextTick, runTicks } from '../loop/ticks.ts';
import * as uncaught from '../loop/uncaught.ts';
import defer * as addons from '../modules/addons.ts';
import defer * as modules from '../modules/main.ts';
import defer * as sourceMaps from '../modules/source-maps/registry.ts';
import { getOption } from '../options.ts';
import * as stdio from '../stdio/streams.ts';
import { validateBoolean, validateString } from '../validators.ts';
import defer * as active from './active.ts';
import defer * as flags from './allowed-flags.ts';
import defer * as dotenv from './dotenv.ts';
import defer * as finalization from './finalization.ts';
import defer * as legacy from './legacy-binding.ts';
import { beforeThreadExit, exit, kill, reallyExit, setExitCode } from './lifetime.ts';
import { ending, process } from './process.ts';
import defer * as reports from './report.ts';
import { startListeningIfSignal, stopListeningIfSignal } from './signals.ts';
import * as system from './system.ts';
import { cpuUsage, hrtime, memoryUsage, resourceUsage, threadCpuUsage } from './usage.ts';
import { emitWarning } from './warnings.ts';

type Id = number | string;
type Finalizer = Parameters<typeof finalization.register>[2];

const NODE_VERSION = '26.15.1';

function setReferenced(target: unknown, method: 'ref' | 'unref'): void {
  const members = target as Record<string | symbol, unknown> | undefined;
  const change = members?.[Symbol.for(`nodejs.${method}`)] ?? members?.[method];
  if (typeof change === 'function') change.call(target);
}

export const fixedMembers = {
  version: `v${NODE_VERSION}`,
  arch,
  platform,
  release: {
    name: 'node',
    lts: 'Lithium',
    sourceUrl: `https://nodejs.org/download/release/v${NODE_VERSION}/node-v${NODE_VERSION}.tar.gz`,
    headersUrl: `https://nodejs.org/download/release/v${NODE_VERSION}/node-v${NODE_VERSION}-headers.tar.gz`,
  },
  config: Object.freeze({
    target_defaults: Object.freeze({ default_configuration: 'Release' }),
    variables: Object.freeze({
      asan: 0,
      host_arch: arch,
      target_arch: arch,
      napi_build_version: '10',
      node_module_version: 147,
      node_shared: false,
      node_use_amaro: true,
      node_use_openssl: true,
      v8_enable_i18n_support: 1,
      v8_enable_inspector: 1,
    }),
  }),
  features: {
    inspector: true,
    debug: false,
    uv: true,
    ipv6: true,
    tls_alpn: true,
    tls_sni: true,
    tls_ocsp: true,
    tls: true,
    openssl_is_boringssl: false,
    cached_builtins: true,
    get require_module(): boolean {
      return getOption('--require-module');
    },
    dtls: false,
    quic: false,
    get typescript(): 'strip' | false {
      return getOption('--strip-types') && 'strip';
    },
  },
};

export const methods = {
  abort: (): never => native.abort(),
  addUncaughtExceptionCaptureCallback: uncaught.addUncaughtExceptionCaptureCallback,
  availableMemory: (): number => native.availableMemory(),
  binding: (name: string): object => legacy.legacyBinding(name),
  chdir: system.chdir,
  constrainedMemory: (): number => native.constrainedMemory(),
  cpuUsage,
  cwd: system.cwd,
  dlopen: (...values: Parameters<typeof addons.dlopen>): void => addons.dlopen(...values),
  emitWarning,
  execve: system.execve,
  exit,
  finalization: {
    register: (target: object, callback: Finalizer): void => finalization.register('exit', target, callback),
    registerBeforeExit: (target: object, callback: Finalizer): void =>
      finalization.register('beforeExit', target, callback),
    unregister: (target: object): void => finalization.unregister(target),
  },
  getActiveResourcesInfo: (): string[] => active.activeTypes(),
  getBuiltinModule(id: string): unknown {
    validateString(id, 'id');
    return modules.isBuiltin(id) ? modules.requireBuiltin(id) : undefined;
  },
  getegid: (): number => native.credential('egid'),
  geteuid: (): number => native.credential('euid'),
  getgid: (): number => native.credential('gid'),
  getgroups: system.getgroups,
  getuid: (): number => native.credential('uid'),
  hasUncaughtExceptionCaptureCallback: uncaught.hasUncaughtExceptionCaptureCallback,
  hrtime,
  initgroups: system.initgroups,
  kill,
  loadEnvFile: (path?: string): void => dotenv.loadEnvFile(path),
  memoryUsage,
  nextTick,
  openStdin: (): object => process.stdin.resume(),
  reallyExit,
  ref: (target: unknown): void => setReferenced(target, 'ref'),
  resourceUsage,
  setegid: (id: Id): void => system.setCredential('egid', id),
  seteuid: (id: Id): void => system.setCredential('euid', id),
  setgid: (id: Id): void => system.setCredential('gid', id),
  setgroups: system.setgroups,
  setSourceMapsEnabled(isOn: boolean): void {
    validateBoolean(isOn, 'enabled');
    sourceMaps.setSourceMapsSupport(isOn, { nodeModules: isOn, generatedCode: isOn });
  },
  setuid: (id: Id): void => system.setCredential('uid', id),
  setUncaughtExceptionCaptureCallback: uncaught.setUncaughtExceptionCaptureCallback,
  threadCpuUsage,
  umask: system.umask,
  unref: (target: unknown): void => setReferenced(target, 'unref'),
  uptime: (): number => native.uptime(),
  _debugEnd: (): void => debugServer.close(),
  _debugProcess: unbuilt('process._debugProcess'),
  _fatalException: uncaught.offerToHandlers,
  _getActiveHandles: (): object[] => active.activeOwners('handles'),
  _getActiveRequests: (): object[] => active.activeOwners('requests'),
  _kill: (pid: Id, signal: number): number => native.kill(Number(pid), signal),
  _rawDebug: (...values: unknown[]): void => void native.writeStandard(2, `${formatting.format(...values)}\n`),
  _tickCallback: (): void => runTicks(),
};

function listVersions(): object {
  const versions = [['node', NODE_VERSION], ...[['modules', '147'], ['napi', '10'], ...native.versions()].sort()];
  const descriptors = versions.map(([name, value]) => [name, { value, enumerable: true, configurable: true }]);
  return Object.defineProperties({}, Object.fromEntries(descriptors));
}

function defineGetter(name: string, get: () => unknown, set?: (value: never) => void, configurable = true): void {
  Object.defineProperty(process, name, { get, set, enumerable: true, configurable });
}

Object.setPrototypeOf(Object.getPrototypeOf(process), EventEmitter.prototype);
Reflect.apply(EventEmitter, process, []);
Object.defineProperty(process, Symbol.toStringTag, { value: 'process', writable: true });
// These get their values at the start; having the properties already keeps the object's shape.
Object.assign(process, { argv: [], execArgv: [], execPath: '', env: {}, pid: 0, argv0: '', _preload_modules: [] });
Object.assign(process, { domain: null, debugPort: 9229, moduleLoadList: [] }, methods);
for (const [name, value] of Object.entries(fixedMembers)) {
  Object.defineProperty(process, name, { value, enumerable: true, configurable: true });
}
defineLazy(process, 'versions', listVersions);
defineLazyGetter(process, 'report', () => reports.report);
defineLazyGetter(process, 'allowedNodeEnvironmentFlags', () => flags.listAllowedFlags());
defineGetter('exitCode', () => ending.code, setExitCode, false);
defineGetter(
  '_exiting',
  () => ending.hasBegun,
  (value: boolean) => (ending.hasBegun = Boolean(value)),
);
defineGetter(
  'title',
  () => native.title(),
  (title: string) => native.setTitle(`${title}`),
);
defineGetter(
  'ppid',
  () => native.parentId(),
  () => {},
);
defineGetter('sourceMapsEnabled', () => sourceMaps.getSourceMapsSupport().enabled);
defineGetter('stdin', () => stdio.getStdin());
defineGetter('stdout', () => stdio.getStdout());
defineGetter('stderr', () => stdio.getStderr());
process.on('newListener', startListeningIfSignal);
process.on('removeListener', stopListeningIfSignal);
beforeThreadExit(stdio.flushStdio);
keepFast(process);
