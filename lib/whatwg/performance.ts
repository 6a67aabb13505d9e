import * as native from 'binding:performance';
import { illegalConstructor, missingArgs } from '../internal/errors/common.ts';
import { PerformanceEntry, selectEntries } from '../internal/performance/entry.ts';
import { eventLoopUtilization, nodeTiming } from '../internal/performance/node-timing.ts';
import { PerformanceObserver, PerformanceObserverEntryList, timeline } from '../internal/performance/observer.ts';
import {
  markResourceTiming,
  PerformanceResourceTiming,
  resourceBuffer,
} from '../internal/performance/resource-timing.ts';
import { timerify } from '../internal/performance/timerify.ts';
import {
  addMark,
  addMeasure,
  clearEntries,
  PerformanceMark,
  PerformanceMeasure,
} from '../internal/performance/user-timing.ts';
import { kInspect, kPermit } from '../internal/symbols.ts';
import { defineEventHandler, dispatchTrusted, Event, EventTarget } from './events.ts';
import { defineInterface, inspectAs, type InspectionOptions } from './webidl.ts';

export {
  PerformanceEntry,
  PerformanceMark,
  PerformanceMeasure,
  PerformanceObserver,
  PerformanceObserverEntryList,
  PerformanceResourceTiming,
};

const allEntries = () => Object.values(timeline).flat() as PerformanceEntry[];

export class Performance extends EventTarget {
  #timeOrigin: number | undefined;

  constructor(permit: unknown = undefined) {
    if (permit !== kPermit) throw illegalConstructor();
    super();
  }

  get timeOrigin(): number {
    return (this.#timeOrigin ??= Math.round(native.timeOrigin() * 1000) / 1000);
  }

  now(): number {
    return native.now();
  }

  mark(name: unknown, options: object | undefined = undefined): PerformanceMark {
    if (arguments.length === 0) throw missingArgs('name');
    return addMark(name, options);
  }

  measure(name: unknown, startOrOptions: unknown = undefined, endMark: unknown = undefined): PerformanceMeasure {
    if (arguments.length === 0) throw missingArgs('name');
    return addMeasure(name, startOrOptions, endMark);
  }

  clearMarks(name: unknown = undefined): void {
    clearEntries('mark', name);
  }

  clearMeasures(name: unknown = undefined): void {
    clearEntries('measure', name);
  }

  clearResourceTimings(name: unknown = undefined): void {
    clearEntries('resource', name);
  }

  setResourceTimingBufferSize(maxSize: number): void {
    if (arguments.length === 0) throw missingArgs('maxSize');
    resourceBuffer.size = Math.max(0, maxSize | 0);
  }

  getEntries(): PerformanceEntry[] {
    return selectEntries(allEntries());
  }

  getEntriesByName(name: unknown, type: unknown = undefined): PerformanceEntry[] {
    if (arguments.length === 0) throw missingArgs('name');
    return selectEntries(type === undefined ? allEntries() : (timeline[`${type}`] ?? []), `${name}`);
  }

  getEntriesByType(type: unknown): PerformanceEntry[] {
    if (arguments.length === 0) throw missingArgs('type');
    return selectEntries(timeline[`${type}`] ?? []);
  }

  toJSON(): object {
    return { nodeTiming, timeOrigin: this.timeOrigin, eventLoopUtilization: eventLoopUtilization() };
  }

  [kInspect](depth: number, options: InspectionOptions): unknown {
    return inspectAs(this, { nodeTiming, timeOrigin: this.timeOrigin }, depth, options);
  }
}
defineInterface(Performance);
defineEventHandler(Performance.prototype, 'resourcetimingbufferfull');
for (const [name, value] of Object.entries({ eventLoopUtilization, nodeTiming, markResourceTiming, timerify })) {
  Object.defineProperty(Performance.prototype, name, { value, writable: true, configurable: true });
}

export const performance = new Performance(kPermit);

resourceBuffer.onFull = () => dispatchTrusted(performance, new Event('resourcetimingbufferfull'));
