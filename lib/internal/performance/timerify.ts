import * as native from 'binding:performance';
import { invalidArgType } from '../errors/common.ts';
import { kPermit } from '../symbols.ts';
import { validateFunction, validateObject } from '../validators.ts';
import { PerformanceNodeEntry } from './entry.ts';
import defer * as histograms from './histogram.ts';
import { observerCounts } from './observed.ts';
import { publish } from './observer.ts';

export function timerify(fn: unknown, options: { histogram?: histograms.RecordableHistogram } = {}): Function {
  validateFunction(fn, 'fn');
  validateObject(options, 'options');
  const { histogram } = options;
  if (histogram !== undefined && !(histogram instanceof histograms.RecordableHistogram)) {
    throw invalidArgType('options.histogram', 'RecordableHistogram', histogram);
  }
  const original = fn;

  function report(start: number, values: unknown[]): void {
    const duration = native.now() - start;
    histogram?.record(Math.max(1, Math.ceil(duration * 1e6)));
    if (observerCounts.function === 0) return;
    publish(
      Object.assign(new PerformanceNodeEntry(kPermit, original.name, 'function', start, duration, values), values),
    );
  }

  function timerified(this: unknown, ...values: unknown[]): unknown {
    const start = native.now();
    const result = new.target ? Reflect.construct(original, values) : Reflect.apply(original, this, values);
    if (!new.target && typeof result?.finally === 'function') return result.finally(() => report(start, values));
    report(start, values);
    return result;
  }
  const fixed = (value: unknown) => ({ value, enumerable: true, configurable: false });
  return Object.defineProperties(timerified, { length: fixed(fn.length), name: fixed(`timerified ${fn.name}`) });
}
