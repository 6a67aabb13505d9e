import * as native from 'binding:performance';
import { defineInterface, inspectAs, type InspectionOptions } from '../../whatwg/webidl.ts';
import defer * as exceptions from '../../whatwg/dom-exception.ts';
import { illegalConstructor, invalidArgType, invalidArgValue, missingArgs } from '../errors/common.ts';
import { setImmediate } from '../loop/immediates.ts';
import { kInspect, kPermit } from '../symbols.ts';
import { validateFunction, validateObject } from '../validators.ts';
import { type PerformanceEntry, PerformanceNodeEntry, selectEntries } from './entry.ts';
import { observerCounts } from './observed.ts';

const SUPPORTED = Object.freeze(Object.keys(observerCounts));

/** The entries that `performance.getEntries` lists. */
export const timeline: Record<string, PerformanceEntry[] | undefined> = Object.assign(Object.create(null), {
  mark: [],
  measure: [],
  resource: [],
});

export class PerformanceObserverEntryList {
  readonly #entries: PerformanceEntry[];

  constructor(permit: unknown = undefined, entries: PerformanceEntry[] = []) {
    if (permit !== kPermit) throw illegalConstructor();
    this.#entries = entries;
  }

  getEntries(): PerformanceEntry[] {
    return selectEntries(this.#entries);
  }

  getEntriesByType(type: unknown): PerformanceEntry[] {
    if (arguments.length === 0) throw missingArgs('type');
    return selectEntries(this.#entries, undefined, `${type}`);
  }

  getEntriesByName(name: unknown, type: string | undefined = undefined): PerformanceEntry[] {
    if (arguments.length === 0) throw missingArgs('name');
    return selectEntries(this.#entries, `${name}`, type);
  }

  [kInspect](depth: number, options: InspectionOptions): unknown {
    return inspectAs(this, this.getEntries(), depth, options);
  }
}
defineInterface(PerformanceObserverEntryList);

const observers = new Set<PerformanceObserver>();
let offer: (observer: PerformanceObserver, entry: PerformanceEntry) => void;

function onCollected(start: number, duration: number, kind: number, flags: number): void {
  publish(new PerformanceNodeEntry(kPermit, 'gc', 'gc', start, duration, { kind, flags }));
}

export class PerformanceObserver {
  readonly #callback: Function;
  #types = new Set<string>();
  #records: PerformanceEntry[] = [];
  #takesOneType: boolean | undefined;

  constructor(callback: unknown) {
    validateFunction(callback, 'callback');
    this.#callback = callback;
  }

  static get supportedEntryTypes(): readonly string[] {
    return SUPPORTED;
  }

  observe(options: { entryTypes?: unknown; type?: string; buffered?: boolean } = {}): void {
    validateObject(options, 'options');
    const { entryTypes, type, buffered } = options;
    if (entryTypes === undefined && type === undefined) throw missingArgs('options.entryTypes', 'options.type');
    if (entryTypes != null && type != null) {
      throw invalidArgValue('options.entryTypes', entryTypes, 'can not be set with options.type together');
    }
    const isSingle = entryTypes === undefined;
    if ((this.#takesOneType ??= isSingle) !== isSingle) {
      const wanted = isSingle ? 'single observation' : 'multiple observations';
      const message = `PerformanceObserver can not change to ${wanted}`;
      throw new exceptions.DOMException(message, 'InvalidModificationError');
    }
    if (!isSingle && !Array.isArray(entryTypes)) throw invalidArgType('options.entryTypes', 'string[]', entryTypes);
    this.#watch(isSingle ? [...this.#types, type!] : (entryTypes as string[]));
    for (const entry of (isSingle && buffered && timeline[type!]) || []) offer(this, entry);
  }

  disconnect(): void {
    this.#watch([]);
    this.#records = [];
    this.#takesOneType = undefined;
  }

  takeRecords(): PerformanceEntry[] {
    return this.#records.splice(0);
  }

  #watch(types: string[]): void {
    const watchedCollections = observerCounts.gc > 0;
    for (const type of this.#types) observerCounts[type]--;
    this.#types = new Set(types.filter((type) => SUPPORTED.includes(type)));
    for (const type of this.#types) observerCounts[type]++;
    if (this.#types.size > 0) observers.add(this);
    else observers.delete(this);
    if (watchedCollections !== observerCounts.gc > 0)
      native.watchCollections(watchedCollections ? undefined : onCollected);
  }

  [kInspect](depth: number, options: InspectionOptions): unknown {
    const state = {
      connected: observers.has(this),
      pending: this.#records.length > 0,
      entryTypes: [...this.#types],
      buffer: this.#records,
    };
    return inspectAs(this, state, depth, options);
  }

  static {
    const deliver = (observer: PerformanceObserver) => {
      if (observer.#records.length === 0) return;
      observer.#callback(new PerformanceObserverEntryList(kPermit, observer.takeRecords()), observer);
    };
    offer = (observer, entry) => {
      if (observer.#types.has(entry.entryType) && observer.#records.push(entry) === 1) setImmediate(deliver, observer);
    };
  }
}
defineInterface(PerformanceObserver);

export function publish(entry: PerformanceEntry): void {
  for (const observer of observers) offer(observer, entry);
}

export function publishSpan(name: string, type: string, startTime: number, detail: unknown): void {
  publish(new PerformanceNodeEntry(kPermit, name, type, startTime, native.now() - startTime, detail));
}
