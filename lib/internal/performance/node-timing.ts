// The milestones of this thread, and how busy its loop has been.

import * as native from 'binding:performance';
import { notBuilt } from '../errors/common.ts';
import { kPermit } from '../symbols.ts';
import { PerformanceEntry } from './entry.ts';

export const MILESTONES = ['nodeStart', 'v8Start', 'environment', 'bootstrapComplete', 'loopStart', 'loopExit'];
const LOOP_START = MILESTONES.indexOf('loopStart');

export interface Utilization {
  idle: number;
  active: number;
  utilization: number;
}

class PerformanceNodeTiming extends PerformanceEntry {
  get uvMetricsInfo(): never {
    throw notBuilt('nodeTiming.uvMetricsInfo');
  }

  override toJSON(): object {
    return { ...this };
  }
}

export const nodeTiming = new PerformanceNodeTiming(kPermit, 'node', 'node');

const readers = {
  name: () => 'node',
  entryType: () => 'node',
  startTime: () => 0,
  duration: () => native.now(),
  ...Object.fromEntries(MILESTONES.map((name, index) => [name, () => native.milestone(index)])),
  idleTime: () => native.idleTime(),
};
for (const [name, get] of Object.entries(readers))
  Object.defineProperty(nodeTiming, name, { get, enumerable: true, configurable: true });

export function utilizationBetween(later: Omit<Utilization, 'utilization'>, earlier?: Utilization): Utilization {
  const idle = later.idle - (earlier?.idle ?? 0);
  const active = later.active - (earlier?.active ?? 0);
  return { idle, active, utilization: active / (idle + active) };
}

export function eventLoopUtilization(one?: Utilization, other?: Utilization): Utilization {
  const loopStart = native.milestone(LOOP_START);
  if (loopStart < 0) return { idle: 0, active: 0, utilization: 0 };
  if (other) return utilizationBetween(one!, other);
  const idle = native.idleTime();
  return utilizationBetween({ idle, active: native.now() - loopStart - idle }, one);
}
