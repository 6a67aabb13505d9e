// A prepared statement.

import * as native from 'binding:sqlite';
import { wrongType, wrongValue } from '../errors/common.ts';
import { checkFitsNumber, illegalConstructor, isStorable, isTooWide, required, wrongState } from './arguments.ts';
import { Link } from './link.ts';

export interface Manners {
  readBigInts: boolean;
  returnArrays: boolean;
  allowBareNamedParameters: boolean;
  allowUnknownNamedParameters: boolean;
}

type Row = native.Row;

const ROWS_AT_ONCE = 256;
const COUNTERS = new Map(
  Object.entries({
    fullscanStep: 1,
    sort: 2,
    autoindex: 3,
    vmStep: 4,
    reprepare: 5,
    run: 6,
    filterMiss: 7,
    filterHit: 8,
    memused: 99,
  }),
);

function toStorable(value: unknown, index: number): native.Storable {
  if (typeof value === 'boolean') return value ? 1n : 0n;
  if (!isStorable(value)) throw wrongType(`Provided value cannot be bound to SQLite parameter ${index + 1}.`);
  if (isTooWide(value)) throw wrongValue('BigInt value is too large to bind.');
  return value;
}

export class Statement {
  readonly #link: Link;
  readonly #id: number;
  readonly #watch: number;
  readonly #manners: Manners;
  readonly #parameters: (string | undefined)[];
  readonly #isPositional: boolean;
  readonly #nulls: null[];
  #places: Map<string, number> | undefined;
  #isFinalized = false;
  #isRunning = false;
  /** Counts the starts, so that an iterator can tell that another has taken over. */
  #runs = 0;

  constructor(link: Link, sql: string, manners: Manners) {
    if (!(link instanceof Link)) throw illegalConstructor();
    const prepared = link.call(native.prepare, sql, link.mayReuseStatements());
    if (prepared === undefined) throw wrongValue('The SQL query contains no statements.');
    this.#link = link;
    [this.#id, this.#parameters] = prepared;
    this.#isPositional = this.#parameters.every((name) => name === undefined);
    this.#nulls = this.#parameters.map(() => null);
    this.#manners = manners;
    this.#watch = link.freeWith(this, native.finalize, this.#id);
    Object.defineProperty(this, 'sourceSQL', Statement.#texts.sourceSQL);
    Object.defineProperty(this, 'expandedSQL', Statement.#texts.expandedSQL);
  }

  /** Shared, since V8 keeps an object with getters of its own as a slow dictionary. */
  static readonly #texts: PropertyDescriptorMap & ThisType<Statement> = {
    sourceSQL: {
      enumerable: true,
      get() {
        return this.#call(native.text, false);
      },
    },
    expandedSQL: {
      enumerable: true,
      get() {
        return this.#call(native.text, true);
      },
    },
  };

  #checkUsable(): void {
    if (this.#isFinalized || !this.#link.isOpen) throw wrongState('statement has been finalized');
  }

  #call<Values extends unknown[], T>(
    binding: (id: number, statement: number, ...values: Values) => T,
    ...values: Values
  ): T {
    this.#checkUsable();
    if (this.#isRunning) throw wrongState('statement is already being executed');
    this.#isRunning = true;
    try {
      return this.#link.call(binding, this.#id, ...values);
    } finally {
      this.#isRunning = false;
    }
  }

  /** Where each name goes, with its prefix and, if that is allowed, without. */
  #findPlaces(): Map<string, number> {
    const places = new Map<string, number>();
    for (const [index, name] of this.#parameters.entries()) {
      if (name === undefined) continue;
      places.set(name, index);
      if (!this.#manners.allowBareNamedParameters) continue;
      const rival = places.get(name.slice(1));
      if (rival !== undefined) {
        throw wrongState(
          `Cannot create bare named parameter '${name.slice(1)}' because of conflicting names '${this.#parameters[rival]}' and '${name}'.`,
        );
      }
      places.set(name.slice(1), index);
    }
    return places;
  }

  /** A value for each parameter, in SQLite's order. Any that are left over follow, for SQLite to refuse. */
  #arrange(given: unknown[]): native.Storable[] {
    this.#checkUsable();
    const parameters = this.#parameters;
    const named = given[0];
    const hasNames = typeof named === 'object' && !isStorable(named);
    if (!hasNames && this.#isPositional && given.length >= parameters.length) {
      for (let index = 0; index < given.length; index++) {
        const value = given[index];
        if (typeof value !== 'number' && typeof value !== 'string') given[index] = toStorable(value, index);
      }
      if (!this.#isRunning) this.#runs++;
      return given as native.Storable[];
    }
    const values: native.Storable[] = this.#nulls.slice();
    for (const name of hasNames ? Object.keys(named!) : []) {
      const index = (this.#places ??= this.#findPlaces()).get(name);
      if (index !== undefined) values[index] = toStorable((named as Record<string, unknown>)[name], index);
      else if (!this.#manners.allowUnknownNamedParameters) throw wrongState(`Unknown named parameter '${name}'`);
    }
    for (let at = hasNames ? 1 : 0, index = 0; at < given.length; at++, index++) {
      while (parameters[index] !== undefined && parameters[index]![0] !== '?') index++;
      values[index] = toStorable(given[at], index);
    }
    if (!this.#isRunning) this.#runs++;
    return values;
  }

  #fetch(values: native.Storable[] | undefined, most: number, isLast: boolean): Row[] {
    const { readBigInts, returnArrays } = this.#manners;
    const rows = this.#call(native.fetch, values, most, readBigInts, returnArrays, isLast);
    checkFitsNumber(rows);
    return rows;
  }

  all(...given: unknown[]): Row[] {
    const rows = this.#fetch(this.#arrange(given), ROWS_AT_ONCE, false);
    for (let latest = rows; latest.length === ROWS_AT_ONCE;) {
      latest = this.#fetch(undefined, ROWS_AT_ONCE, false);
      for (let index = 0; index < latest.length; index++) rows.push(latest[index]);
    }
    return rows;
  }

  get(...given: unknown[]): Row | undefined {
    return this.#fetch(this.#arrange(given), 1, true).at(0);
  }

  run(...given: unknown[]): { changes: number | bigint; lastInsertRowid: number | bigint } {
    const { readBigInts } = this.#manners;
    const lastInsertRowid = this.#call(native.run, this.#arrange(given), readBigInts);
    const changes = native.changes(this.#link.id);
    return { changes: readBigInts ? BigInt(changes) : changes, lastInsertRowid };
  }

  iterate(...given: unknown[]): object {
    this.#fetch(this.#arrange(given), 0, false);
    const run = this.#runs;
    let isOver = false;
    const next = () => {
      this.#checkUsable();
      if (isOver) return native.stepOf(null);
      if (run !== this.#runs) throw wrongState('iterator was invalidated');
      // After a failure the statement has been reset, and would begin again.
      isOver = true;
      const row = this.#fetch(undefined, 1, false).at(0) ?? null;
      isOver = row === null;
      return native.stepOf(row);
    };
    const finish = () => {
      if (!isOver && run === this.#runs) this.#call(native.reset);
      isOver = true;
      return native.stepOf(null);
    };
    return Object.assign(Object.create(Iterator.prototype), { next, return: finish });
  }

  columns(): object[] {
    return this.#call(native.columns).map(([name, column = null, table = null, database = null, type = null]) => ({
      __proto__: null,
      column,
      database,
      name,
      table,
      type,
    }));
  }

  stat(counter: unknown): number {
    const which = COUNTERS.get(required(counter, 'counter', 'a string'));
    if (which === undefined) throw wrongValue('The "counter" argument is not a valid statistic name.');
    return this.#call(native.counter, which, false);
  }

  resetStats(): void {
    for (const which of COUNTERS.values()) this.#call(native.counter, which, true);
  }

  #adopt(name: keyof Manners, value: unknown, label: string = name): void {
    this.#checkUsable();
    this.#manners[name] = required(value, label, 'a boolean');
    this.#places = undefined;
  }

  setAllowBareNamedParameters(isOn: unknown): void {
    this.#adopt('allowBareNamedParameters', isOn);
  }

  setAllowUnknownNamedParameters(isOn: unknown): void {
    this.#adopt('allowUnknownNamedParameters', isOn, 'enabled');
  }

  setReadBigInts(isOn: unknown): void {
    this.#adopt('readBigInts', isOn);
  }

  setReturnArrays(isOn: unknown): void {
    this.#adopt('returnArrays', isOn);
  }

  close(): void {
    this.#call(native.finalize);
    this.#isFinalized = true;
    this.#link.spare(this.#watch);
  }

  [Symbol.dispose](): void {
    if (!this.#isFinalized && this.#link.isOpen) this.close();
  }
}
