// process.report. Packages with native code read `header.glibcVersionRuntime` to choose a binary.

import * as native from 'binding:process';
import defer * as fs from '../../node/fs.ts';
import { codedError } from '../errors/coded.ts';
import { notBuilt } from '../errors/common.ts';
import { getOption } from '../options.ts';
import { os } from '../os/os.ts';
import { resolve } from '../path/posix.ts';
import { getHeapSpaceStatistics, getHeapStatistics } from '../v8/statistics.ts';
import { validateBoolean, validateObject, validateString } from '../validators.ts';
import { diagnosticFileName } from './diagnostic-files.ts';
import { process, thread } from './process.ts';

const settings = {
  directory: getOption('--report-dir'),
  filename: getOption('--report-filename'),
  compact: getOption('--report-compact'),
  excludeEnv: getOption('--report-exclude-env'),
  excludeNetwork: getOption('--report-exclude-network'),
  signal: getOption('--report-signal') || 'SIGUSR2',
  reportOnFatalError: false,
  reportOnSignal: false,
  reportOnUncaughtException: false,
};

function describeHost(event: string, trigger: string, filename: string | null): object {
  const now = new Date();
  const interfaces = Object.entries(settings.excludeNetwork ? {} : os.networkInterfaces());
  return {
    reportVersion: 5,
    event,
    trigger,
    filename,
    dumpEventTime: now.toISOString().replace(/\.\d+/, ''),
    dumpEventTimeStamp: `${now.getTime()}`,
    processId: process.pid,
    threadId: thread.id,
    cwd: process.cwd(),
    commandLine: [process.argv0, ...process.execArgv, ...process.argv.slice(1)],
    nodejsVersion: process.version,
    glibcVersionRuntime: native.glibcVersion(),
    wordSize: 64,
    arch: process.arch,
    platform: process.platform,
    componentVersions: { ...process.versions },
    release: { ...process.release },
    osName: os.type(),
    osRelease: os.release(),
    osVersion: os.version(),
    osMachine: os.machine(),
    cpus: (os.cpus() as { times: object }[]).map(({ times, ...cpu }) => ({ ...cpu, ...times })),
    networkInterfaces: interfaces.flatMap(([name, all]) => (all as object[]).map((each) => ({ name, ...each }))),
    host: os.hostname(),
  };
}

function describeStack(error: object): object {
  const [message, ...frames] = `${(error as Error).stack ?? 'No stack.'}`.split('\n');
  const errorProperties = Object.fromEntries(Object.entries(error).map(([name, value]) => [name, String(value)]));
  return { message, stack: frames.map((frame) => frame.trim()), errorProperties };
}

function describeHeap(): object {
  const heap = getHeapStatistics();
  const spaces = getHeapSpaceStatistics().map((space) => {
    const { space_size, physical_space_size, space_used_size: used, space_available_size: available } = space;
    const sizes = { memorySize: space_size, committedMemory: physical_space_size, capacity: used + available };
    return [space.space_name, { ...sizes, used, available }];
  });
  return {
    totalMemory: heap.total_heap_size,
    executableMemory: heap.total_heap_size_executable,
    totalCommittedMemory: heap.total_physical_size,
    availableMemory: heap.total_available_size,
    usedMemory: heap.used_heap_size,
    memoryLimit: heap.heap_size_limit,
    mallocedMemory: heap.malloced_memory,
    externalMemory: heap.external_memory,
    heapSpaces: Object.fromEntries(spaces),
  };
}

function describeUsage(): object {
  const used = process.resourceUsage();
  return {
    free_memory: os.freemem(),
    total_memory: os.totalmem(),
    rss: process.memoryUsage.rss(),
    available_memory: process.availableMemory(),
    userCpuSeconds: used.userCPUTime / 1e6,
    kernelCpuSeconds: used.systemCPUTime / 1e6,
    cpuConsumptionPercent: (used.userCPUTime + used.systemCPUTime) / 1e4 / process.uptime(),
    maxRss: used.maxRSS * 1024,
    pageFaults: { IORequired: used.majorPageFault, IONotRequired: used.minorPageFault },
    fsActivity: { reads: used.fsRead, writes: used.fsWrite },
  };
}

function listSharedObjects(): string[] {
  const maps = '/proc/self/maps';
  const text = fs.default.existsSync(maps) ? fs.default.readFileSync(maps).toString() : '';
  return [...new Set(text.match(/\/.*\.(so[\d.]*|node)$/gm))];
}

function compose(event: string, trigger: string, filename: string | null, given: unknown): object {
  const error = given === undefined ? codedError(Error, 'ERR_SYNTHETIC', 'JavaScript Callstack') : given;
  validateObject(error, 'err');
  return {
    header: describeHost(event, trigger, filename),
    javascriptStack: describeStack(error),
    javascriptHeap: describeHeap(),
    resourceUsage: describeUsage(),
    environmentVariables: settings.excludeEnv ? undefined : { ...process.env },
    sharedObjects: listSharedObjects(),
  };
}

function write(event: string, trigger: string, name: string | undefined, error: unknown): string {
  const filename = name || settings.filename || diagnosticFileName('report', 'json');
  const text = `${JSON.stringify(compose(event, trigger, filename, error), null, settings.compact ? 0 : 2)}\n`;
  if (filename === 'stdout' || filename === 'stderr') {
    native.writeStandard(filename === 'stdout' ? 1 : 2, text);
    return filename;
  }
  native.writeStandard(2, `\nWriting Node.js report to file: ${filename}`);
  // The environment may hold secrets.
  fs.default.writeFileSync(resolve(settings.directory, filename), text, { mode: 0o600 });
  native.writeStandard(2, '\nNode.js report completed\n');
  return filename;
}

function onSignal(name: string): void {
  write(name, 'Signal', undefined, undefined);
}

function onUncaught(error: unknown): void {
  const isFatal = process.listenerCount('uncaughtException') === 0 && !process.hasUncaughtExceptionCaptureCallback();
  if (isFatal) write('Exception', 'Exception', undefined, Object(error) === error ? error : undefined);
}

function change(name: keyof typeof settings, value: unknown): void {
  if (typeof settings[name] === 'string') validateString(value, name);
  else validateBoolean(value, name);
  if (name === 'reportOnFatalError' && value) throw notBuilt('process.report.reportOnFatalError');
  process.off(settings.signal, onSignal).off('uncaughtExceptionMonitor', onUncaught);
  Reflect.set(settings, name, value);
  if (settings.reportOnSignal) process.on(settings.signal, onSignal);
  if (settings.reportOnUncaughtException) process.on('uncaughtExceptionMonitor', onUncaught);
}

export const report = {
  getReport: (error?: object): object =>
    JSON.parse(JSON.stringify(compose('JavaScript API', 'GetReport', null, error))),
  writeReport(filename?: string | object, error?: object): string {
    if (typeof filename === 'object' && filename !== null) return write('JavaScript API', 'API', undefined, filename);
    if (filename !== undefined) validateString(filename, 'file');
    return write('JavaScript API', 'API', filename, error);
  },
} as typeof settings & { getReport(error?: object): object; writeReport(filename?: string): string };

for (const name of Object.keys(settings) as (keyof typeof settings)[]) {
  Object.defineProperty(report, name, {
    enumerable: true,
    get: () => settings[name],
    set(value) {
      change(name, value);
    },
  });
}
