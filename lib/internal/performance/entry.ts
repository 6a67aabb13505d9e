// The entries of the performance timeline.

import { defineInterface, inspectAs, type InspectionOptions } from '../../whatwg/webidl.ts';
import { illegalConstructor } from '../errors/common.ts';
import { kComparable, kInspect, kPermit } from '../symbols.ts';

export class PerformanceEntry {
  readonly #name: string;
  readonly #entryType: string;
  readonly #startTime: number;
  readonly #duration: number;

  constructor(permit: unknown = undefined, name = '', entryType = '', startTime = 0, duration = 0) {
    if (permit !== kPermit) throw illegalConstructor();
    this.#name = name;
    this.#entryType = entryType;
    this.#startTime = startTime;
    this.#duration = duration;
  }

  get name(): string {
    return this.#name;
  }

  get entryType(): string {
    return this.#entryType;
  }

  get startTime(): number {
    return this.#startTime;
  }

  get duration(): number {
    return this.#duration;
  }

  toJSON(): object {
    return { name: this.#name, entryType: this.#entryType, startTime: this.#startTime, duration: this.#duration };
  }

  [kComparable](): unknown {
    return #name in this && this.toJSON();
  }

  [kInspect](depth: number, options: InspectionOptions): unknown {
    return inspectAs(this, this.toJSON(), depth, options);
  }
}
defineInterface(PerformanceEntry);

/** A collection, a timed function, a request and the like. */
export class PerformanceNodeEntry extends PerformanceEntry {
  readonly #detail: unknown;

  constructor(permit: unknown, name: string, entryType: string, startTime: number, duration: number, detail: unknown) {
    super(permit, name, entryType, startTime, duration);
    this.#detail = detail;
  }

  get detail(): unknown {
    return this.#detail;
  }

  override toJSON(): object {
    return { ...super.toJSON(), detail: this.#detail };
  }
}

export function selectEntries(entries: PerformanceEntry[], name?: string, type?: string): PerformanceEntry[] {
  const isWanted = (entry: PerformanceEntry) =>
    (name ?? entry.name) === entry.name && (type ?? entry.entryType) === entry.entryType;
  return entries.filter(isWanted).sort((one, other) => one.startTime - other.startTime);
}
