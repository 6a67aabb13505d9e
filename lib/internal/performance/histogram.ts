import * as native from 'binding:performance';
import type { InspectionOptions } from '../../whatwg/webidl.ts';
import {
  illegalConstructor,
  invalidArgType,
  invalidArgValueRange,
  notBuilt,
  outOfRange,
  unbuiltMembers,
} from '../errors/common.ts';
import defer * as inspection from '../inspect/inspect.ts';
import { clearInterval, setInterval } from '../loop/timers.ts';
import { defineCloning } from '../serialize.ts';
import { kInspect } from '../symbols.ts';
import { validateArray, validateInteger, validateNumber, validateObject } from '../validators.ts';
import { Buckets, type Scale } from './buckets.ts';

/** The least of no values, as HdrHistogram has it. */
const NO_LEAST = 2n ** 63n - 1n;
const DEFAULT_SCALE = { lowest: 1, highest: Number.MAX_SAFE_INTEGER, figures: 3 };

let bucketsOf: (histogram: Histogram) => Buckets;

class Histogram {
  readonly #buckets: Buckets;

  constructor(buckets?: Buckets) {
    if (!(buckets instanceof Buckets)) throw illegalConstructor();
    this.#buckets = buckets;
  }

  static {
    bucketsOf = (histogram) => histogram.#buckets;
  }

  get count(): number {
    return this.#buckets.count;
  }

  get countBigInt(): bigint {
    return BigInt(this.count);
  }

  get min(): number {
    return this.count === 0 ? Number(NO_LEAST) : this.#buckets.least;
  }

  get minBigInt(): bigint {
    return this.count === 0 ? NO_LEAST : BigInt(this.#buckets.least);
  }

  get max(): number {
    return this.#buckets.most;
  }

  get maxBigInt(): bigint {
    return BigInt(this.max);
  }

  get mean(): number {
    return this.#buckets.average((value) => value);
  }

  get exceeds(): number {
    return this.#buckets.exceeds;
  }

  get exceedsBigInt(): bigint {
    return BigInt(this.exceeds);
  }

  get stddev(): number {
    const { mean } = this;
    return Math.sqrt(this.#buckets.average((value) => (value - mean) ** 2));
  }

  get skewness(): number {
    return this.count < 3 ? 0 : this.#standardMoment(3, 0);
  }

  /** The excess over that of a normal distribution. */
  get kurtosis(): number {
    return this.count < 4 ? 0 : this.#standardMoment(4, 3);
  }

  #standardMoment(order: number, normal: number): number {
    const { mean, stddev } = this;
    return stddev === 0 ? 0 : this.#buckets.average((value) => ((value - mean) / stddev) ** order) - normal;
  }

  countAt(value: number): number {
    validateNumber(value, 'value');
    return this.#buckets.countAt(value);
  }

  /** The share of values that are at most `value`. */
  cdf(value: number): number {
    validateNumber(value, 'value');
    return this.#buckets.sum((start, _, count) => (start <= value ? count : 0)) / (this.count || 1);
  }

  ccdf(value: number): number {
    return 1 - this.cdf(value);
  }

  percentilesAt(percentiles: number[]): Map<number, number> {
    validateArray(percentiles, 'percentiles');
    return new Map(percentiles.map((percentile) => [percentile, this.percentile(percentile)]));
  }

  percentile(percentile: number): number {
    validateNumber(percentile, 'percentile');
    if (!(percentile > 0 && percentile <= 100)) throw outOfRange('percentile', '> 0 && <= 100', percentile);
    return this.#buckets.atRank(Math.round((percentile / 100) * this.count))[1];
  }

  percentileBigInt(percentile: number): bigint {
    return BigInt(this.percentile(percentile));
  }

  /** At 0, 50, 75, 87.5 and so on, until the largest value is reached. */
  get percentiles(): Map<number, number> {
    const found = new Map<number, number>();
    let [value, reached] = [0, 0];
    for (let above = 100; reached < this.count; above /= 2) {
      [value, , reached] = this.#buckets.atRank((1 - above / 100) * this.count);
      found.set(100 - above, value);
    }
    return found.set(100, value);
  }

  get percentilesBigInt(): Map<number, bigint> {
    return new Map(this.percentiles.entries().map(([percentile, value]) => [percentile, BigInt(value)]));
  }

  reset(): void {
    this.#buckets.cells.fill(0);
  }

  toJSON(): object {
    const { count, min, max, mean, exceeds, stddev, skewness, kurtosis } = this;
    return {
      count,
      min,
      max,
      mean,
      exceeds,
      stddev,
      skewness,
      kurtosis,
      percentiles: Object.fromEntries(this.percentiles),
    };
  }

  [kInspect](depth: number, options: InspectionOptions): string {
    if (depth < 0) return `[${this.constructor.name}]`;
    const { min, max, mean, exceeds, stddev, skewness, kurtosis, count, percentiles } = this;
    const fields = { min, max, mean, exceeds, stddev, skewness, kurtosis, count, percentiles };
    return `Histogram ${inspection.inspect(fields, { ...options, depth })}`;
  }
}

const UNBUILT = `burnRate cliffsD cohensD diff export ksTest linearBuckets logBuckets mannWhitneyTest meanCI
  percentileCI qrde recordCorrected snapshot subtract welchTest`;
for (const [name, value] of Object.entries(unbuiltMembers('histogram', UNBUILT))) {
  Object.defineProperty(Histogram.prototype, name, { value, writable: true, configurable: true });
}

for (const [name, get] of Object.entries(unbuiltMembers('histogram', 'ewmaErrorRate ewmaMean ewmaStddev resetCount'))) {
  Object.defineProperty(Histogram.prototype, name, { get, configurable: true });
}

/** Records the nanoseconds between its calls. */
function stopwatch(buckets: Buckets): () => void {
  let previous: number | undefined;
  return () => {
    const time = native.now();
    if (previous !== undefined) buckets.record(Math.round((time - previous) * 1e6));
    previous = time;
  };
}

export class RecordableHistogram extends Histogram {
  #lap: (() => void) | undefined;

  record(val: number | bigint): void {
    if (typeof val !== 'bigint') validateInteger(val, 'val', 0);
    else if (val < 0n || val > NO_LEAST) throw outOfRange('val', `>= 0 && <= ${NO_LEAST}`, val);
    bucketsOf(this).record(Number(val));
  }

  recordDelta(): void {
    (this.#lap ??= stopwatch(bucketsOf(this)))();
  }

  add(other: unknown): void {
    if (!(other instanceof RecordableHistogram)) throw invalidArgType('other', 'RecordableHistogram', other);
    bucketsOf(this).add(bucketsOf(other));
  }

  override reset(): void {
    super.reset();
    this.#lap = undefined;
  }
}

class ELDHistogram extends Histogram {
  readonly #resolution: number;
  #timer: ReturnType<typeof setInterval> | undefined;

  constructor(buckets: Buckets, resolution: number) {
    super(buckets);
    this.#resolution = resolution;
  }

  enable(): boolean {
    if (this.#timer !== undefined) return false;
    this.#timer = setInterval(stopwatch(bucketsOf(this)), this.#resolution).unref();
    return true;
  }

  disable(): boolean {
    const wasEnabled = this.#timer !== undefined;
    clearInterval(this.#timer);
    this.#timer = undefined;
    return wasEnabled;
  }

  [Symbol.dispose](): void {
    this.disable();
  }
}

export function createHistogram(options: Partial<Record<keyof Scale, number | bigint>> = {}): RecordableHistogram {
  validateObject(options, 'options');
  const { lowest = DEFAULT_SCALE.lowest, highest = DEFAULT_SCALE.highest, figures = DEFAULT_SCALE.figures } = options;
  if (typeof lowest !== 'bigint') validateInteger(lowest, 'options.lowest', 1);
  else if (lowest < 1n || lowest > NO_LEAST) throw invalidArgValueRange('options.lowest', lowest);
  if (typeof highest !== 'bigint') validateInteger(highest, 'options.highest', 2 * Number(lowest));
  else if (highest < 2 * Number(lowest) || highest > NO_LEAST) throw invalidArgValueRange('options.highest', highest);
  validateInteger(figures, 'options.figures', 1, 5);
  return new RecordableHistogram(new Buckets({ lowest: Number(lowest), highest: Number(highest), figures }));
}

export function monitorEventLoopDelay(
  options: { resolution?: number; samplePerIteration?: boolean } = {},
): ELDHistogram {
  validateObject(options, 'options');
  const { resolution = 10, samplePerIteration } = options;
  if (samplePerIteration) throw notBuilt('The option samplePerIteration');
  validateInteger(resolution, 'options.resolution', 1);
  return new ELDHistogram(new Buckets({ ...DEFAULT_SCALE, lowest: 1000 }), resolution);
}

export function reviveHistogram([scale, cells, isRecordable]: [Scale, Float64Array, boolean]): Histogram {
  return new (isRecordable ? RecordableHistogram : Histogram)(new Buckets(scale, cells));
}

defineCloning(Histogram, {
  revive: ['internal/performance/histogram', 'reviveHistogram'],
  clone: (histogram) => [
    bucketsOf(histogram).scale,
    bucketsOf(histogram).cells,
    histogram instanceof RecordableHistogram,
  ],
});
