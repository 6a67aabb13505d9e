// Marks and measures (W3C User Timing).

import * as native from 'binding:performance';
import defer * as exceptions from '../../whatwg/dom-exception.ts';
import defer * as cloning from '../../whatwg/structured-clone.ts';
import { defineInterface } from '../../whatwg/webidl.ts';
import { asGiven, defineError } from '../errors/coded.ts';
import { invalidArgValue, missingArgs } from '../errors/common.ts';
import defer * as warnings from '../process/warnings.ts';
import { kPermit } from '../symbols.ts';
import { validateNumber, validateObject, validateString } from '../validators.ts';
import { PerformanceEntry } from './entry.ts';
import { MILESTONES } from './node-timing.ts';
import { publish, timeline } from './observer.ts';

interface MeasureOptions {
  start?: unknown;
  end?: unknown;
  duration?: unknown;
  detail?: unknown;
}

const ENTRIES_BEFORE_WARNING = 1_000_000;
const latestMarks = new Map<string, number>();

const badTimestamp = defineError(
  TypeError,
  'ERR_PERFORMANCE_INVALID_TIMESTAMP',
  (time: number) => `${time} is not a valid timestamp`,
);
const badMeasure = defineError(TypeError, 'ERR_PERFORMANCE_MEASURE_INVALID_OPTIONS', asGiven);

const copyDetail = (detail: unknown) => (detail == null ? null : cloning.structuredClone(detail));

function markName(name: unknown): string {
  const text = `${name}`;
  if (MILESTONES.includes(text)) throw invalidArgValue('name', text);
  return text;
}

export class PerformanceMark extends PerformanceEntry {
  readonly #detail: unknown;

  constructor(name: unknown, options: { startTime?: unknown; detail?: unknown } | null | undefined = undefined) {
    if (arguments.length === 0) throw missingArgs('name');
    const text = markName(name);
    if (options != null) validateObject(options, 'options');
    const startTime = options?.startTime ?? native.now();
    validateNumber(startTime, 'startTime');
    if (startTime < 0) throw badTimestamp(startTime);
    super(kPermit, text, 'mark', startTime);
    this.#detail = copyDetail(options?.detail);
  }

  get detail(): unknown {
    return this.#detail;
  }

  override toJSON(): object {
    return { ...super.toJSON(), detail: this.#detail };
  }
}
defineInterface(PerformanceMark);

export class PerformanceMeasure extends PerformanceEntry {
  readonly #detail: unknown;

  constructor(permit: unknown = undefined, name = '', start = 0, duration = 0, detail: unknown = null) {
    super(permit, name, 'measure', start, duration);
    this.#detail = detail;
  }

  get detail(): unknown {
    return this.#detail;
  }

  override toJSON(): object {
    return { ...super.toJSON(), detail: this.#detail };
  }
}
defineInterface(PerformanceMeasure);

function record<Entry extends PerformanceEntry>(entry: Entry): Entry {
  const { entryType } = entry;
  const count = timeline[entryType]!.push(entry);
  publish(entry);
  if (count === ENTRIES_BEFORE_WARNING + 1) {
    const message =
      `Possible perf_hooks memory leak detected. ${count} ${entryType} entries added to the global performance ` +
      `entry buffer. Use performance.clear${entryType === 'mark' ? 'Marks' : 'Measures'} to clear the buffer.`;
    warnings.emitWarning(
      Object.assign(new Error(message), { name: 'MaxPerformanceEntryBufferExceededWarning', entryType, count }),
    );
  }
  return entry;
}

export function addMark(name: unknown, options?: object): PerformanceMark {
  const mark = new PerformanceMark(name, options);
  latestMarks.set(mark.name, mark.startTime);
  return record(mark);
}

function timeOf(mark: unknown): number {
  if (typeof mark === 'number') {
    if (mark < 0) throw badTimestamp(mark);
    return mark;
  }
  const name = `${mark}`;
  const time = MILESTONES.includes(name) ? native.milestone(MILESTONES.indexOf(name)) : latestMarks.get(name);
  if (time === undefined)
    throw new exceptions.DOMException(`The "${name}" performance mark has not been set`, 'SyntaxError');
  return time;
}

export function addMeasure(name: unknown, from: unknown, endMark: unknown): PerformanceMeasure {
  validateString(name, 'name');
  const options: MeasureOptions =
    typeof from === 'object' ? (from ?? {}) : { start: typeof from === 'string' ? from : undefined };
  const { start, end } = options;
  const duration = start === undefined && end === undefined ? undefined : options.duration;
  if (typeof from === 'object' && (start !== undefined || end !== undefined) && endMark !== undefined) {
    throw badMeasure('endMark must not be specified');
  }
  if (start !== undefined && end !== undefined && duration !== undefined) {
    throw badMeasure('Must not have options.start, options.end, and options.duration specified');
  }
  const last = endMark === undefined ? end : endMark;
  const endTime =
    last !== undefined ? timeOf(last) : duration === undefined ? native.now() : timeOf(start) + timeOf(duration);
  const startTime = start !== undefined ? timeOf(start) : duration === undefined ? 0 : endTime - timeOf(duration);
  return record(new PerformanceMeasure(kPermit, name, startTime, endTime - startTime, copyDetail(options.detail)));
}

export function clearEntries(type: string, name: unknown): void {
  const text = name === undefined ? undefined : type === 'mark' ? markName(name) : `${name}`;
  timeline[type] = text === undefined ? [] : timeline[type]!.filter((entry) => entry.name !== text);
  if (type !== 'mark') return;
  if (text === undefined) latestMarks.clear();
  else latestMarks.delete(text);
}
