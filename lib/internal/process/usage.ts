// Clocks, and what the process has used.

import * as native from 'binding:process';
import { invalidArgValueRange, outOfRange } from '../errors/common.ts';
import { validateArray, validateNumber, validateObject } from '../validators.ts';
import { recordOf } from '../values.ts';

interface CpuUsage {
  user: number;
  system: number;
}

const clockBytes = new ArrayBuffer(24);
const clock = new Float64Array(clockBytes);
const nanoseconds = new BigUint64Array(clockBytes, 16);

export function hrtime(since?: [number, number]): [number, number] {
  native.hrtime(clock);
  if (since === undefined) return [clock[0], clock[1]];
  validateArray(since, 'time');
  if (since.length !== 2) throw outOfRange('time', '2', since.length);
  const fraction = clock[1] - since[1];
  return fraction < 0 ? [clock[0] - since[0] - 1, fraction + 1e9] : [clock[0] - since[0], fraction];
}

hrtime.bigint = (): bigint => {
  native.hrtime(clock);
  return nanoseconds[0];
};

function cpuTime(ofThread: boolean, since: CpuUsage | undefined): CpuUsage {
  const [user, system] = native.resourceUsage(ofThread);
  if (!since) return { user, system };
  validateObject(since, 'prevValue');
  for (const field of ['user', 'system'] as const) {
    const value = since[field];
    validateNumber(value, `prevValue.${field}`);
    if (!(value >= 0 && value <= Number.MAX_SAFE_INTEGER)) throw invalidArgValueRange(`prevValue.${field}`, value);
  }
  return { user: user - since.user, system: system - since.system };
}

export function cpuUsage(since?: CpuUsage): CpuUsage {
  return cpuTime(false, since);
}

export function threadCpuUsage(since?: CpuUsage): CpuUsage {
  return cpuTime(true, since);
}

const RESOURCES = (
  'userCPUTime systemCPUTime maxRSS sharedMemorySize unsharedDataSize unsharedStackSize minorPageFault ' +
  'majorPageFault swappedOut fsRead fsWrite ipcSent ipcReceived signalsCount voluntaryContextSwitches ' +
  'involuntaryContextSwitches'
).split(' ');

export function resourceUsage(): Record<string, number> {
  return recordOf(RESOURCES, native.resourceUsage(false));
}

export function memoryUsage() {
  const [heapTotal, heapUsed, external] = native.heapUsage();
  // Buffers are all the memory outside its heap that V8 is told of.
  return { rss: native.residentMemory(), heapTotal, heapUsed, external, arrayBuffers: external };
}

memoryUsage.rss = (): number => native.residentMemory();
