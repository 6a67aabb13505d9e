// A database, which can be closed and opened again.

import * as native from 'binding:sqlite';
import { notBuilt, wrongRange, wrongType } from '../errors/common.ts';
import { optionsOf, required, toLocation, wrongState } from './arguments.ts';
import { Session, applyChangeset } from './changesets.ts';
import { LIMITS } from './constants.ts';
import { defineAggregate, defineScalar, toAuthorizer } from './functions.ts';
import { AUTHORIZER_SLOT, Link, kLink } from './link.ts';
import { type Manners, Statement } from './statement.ts';
import { SQLTagStore } from './tag-store.ts';

const NO_LIMIT = 2 ** 31 - 1;
const DEFAULT_MANNERS: Manners = {
  readBigInts: false,
  returnArrays: false,
  allowBareNamedParameters: true,
  allowUnknownNamedParameters: false,
};

function toManners(options: unknown, defaults: Manners): Manners {
  const manners = { ...defaults };
  if (options === undefined) return manners;
  const option = optionsOf(options);
  for (const name of Object.keys(manners) as (keyof Manners)[])
    manners[name] = option(name, 'a boolean') ?? manners[name];
  return manners;
}

/** A negative limit stays as SQLite has it. */
function toLimits(given: Record<string, unknown> = {}): number[] {
  return LIMITS.map((name) => {
    if (given[name] === undefined) return -1;
    const limit = required(given[name], `options.limits.${name}`, 'an integer');
    if (limit < 0) throw wrongRange(`The "options.limits.${name}" argument must be non-negative.`);
    return limit;
  });
}

const toSchema = (name: unknown = 'main') => required(name, 'dbName', 'a string');

export class Database {
  declare readonly isOpen: boolean;
  #link: Link | undefined;
  readonly #connect: () => Link;
  readonly #manners: Manners;
  readonly #allowsExtensions: boolean;
  #loadsExtensions: boolean;

  constructor(path: unknown, options?: unknown) {
    const location = toLocation(path);
    const option = optionsOf(options);
    const flag = (name: string, fallback: boolean) => option(name, 'a boolean') ?? fallback;
    const [opensNow, isReadOnly, timeout] = [
      flag('open', true),
      flag('readOnly', false),
      option('timeout', 'an integer') ?? 0,
    ];
    const allowsQuotedStrings = flag('enableDoubleQuotedStringLiterals', false);
    const switches: Record<native.Switch, boolean> = {
      foreignKeys: flag('enableForeignKeyConstraints', true),
      quotedStringsInQueries: allowsQuotedStrings,
      quotedStringsInSchema: allowsQuotedStrings,
      extensions: flag('allowExtension', false),
      defensive: flag('defensive', true),
    };
    const limits = toLimits(option('limits', 'an object'));
    this.#manners = toManners(options, DEFAULT_MANNERS);
    this.#allowsExtensions = this.#loadsExtensions = switches.extensions;
    this.#connect = () => {
      const link = new Link(native.open(location, isReadOnly, timeout));
      link.slots[AUTHORIZER_SLOT] = undefined;
      for (const [name, isOn] of Object.entries(switches)) native.configure(link.id, name as native.Switch, isOn);
      for (const [which, limit] of limits.entries()) native.limit(link.id, which, limit);
      return link;
    };
    let limitsView: object | undefined;
    Object.defineProperties(this, {
      isOpen: { enumerable: true, get: () => this.#link !== undefined },
      isTransaction: { enumerable: true, get: () => native.isInTransaction(this[kLink]().id) },
      limits: { enumerable: true, get: () => (limitsView ??= this.#viewLimits()) },
      [Symbol.for('sqlite-type')]: { enumerable: true, value: 'node:sqlite' },
    });
    if (opensNow) this.open();
  }

  [kLink](): Link {
    if (this.#link === undefined) throw wrongState('database is not open');
    return this.#link;
  }

  #viewLimits(): object {
    const describe = (which: number) => ({
      enumerable: true,
      get: () => native.limit(this[kLink]().id, which, -1),
      set: (limit: number) => {
        const { id } = this[kLink]();
        if (!Number.isInteger(limit) && limit !== Infinity)
          throw wrongType('Limit value must be a non-negative integer or Infinity.');
        if (limit < 0) throw wrongRange('Limit value must be non-negative.');
        native.limit(id, which, Math.min(limit, NO_LIMIT));
      },
    });
    return Object.defineProperties({}, Object.fromEntries(LIMITS.map((name, which) => [name, describe(which)])));
  }

  open(): void {
    if (this.#link !== undefined) throw wrongState('database is already open');
    this.#link = this.#connect();
  }

  close(): void {
    this[kLink]().close();
    this.#link = undefined;
  }

  [Symbol.dispose](): void {
    if (this.#link !== undefined) this.close();
  }

  exec(sql: unknown): void {
    this[kLink]().call(native.execute, required(sql, 'sql', 'a string'));
  }

  prepare(sql: unknown, options?: unknown): Statement {
    return new Statement(this[kLink](), required(sql, 'sql', 'a string'), toManners(options, this.#manners));
  }

  createTagStore(capacity: unknown = 1000): SQLTagStore {
    this[kLink]();
    return new SQLTagStore(this, required(capacity, 'maxSize', 'an integer'));
  }

  function(name: unknown, ...rest: unknown[]): void {
    defineScalar(
      this[kLink](),
      required(name, 'name', 'a string'),
      rest.length > 1 ? required(rest[0], 'options', 'an object') : {},
      rest.at(-1),
    );
  }

  aggregate(name: unknown, options: unknown): void {
    defineAggregate(this[kLink](), required(name, 'name', 'a string'), options);
  }

  setAuthorizer(callback: unknown): void {
    const link = this[kLink]();
    if (callback !== null && typeof callback !== 'function')
      throw wrongType('The "callback" argument must be a function or null.');
    link.call(native.setAuthorizer, callback === null ? undefined : AUTHORIZER_SLOT);
    link.slots[AUTHORIZER_SLOT] = callback === null ? undefined : toAuthorizer(link, callback as () => unknown);
  }

  location(schema?: unknown): string | null {
    return native.location(this[kLink]().id, toSchema(schema)) || null;
  }

  createSession(options?: unknown): Session {
    return new Session(this[kLink](), options);
  }

  applyChangeset(changeset: unknown, options?: unknown): boolean {
    return applyChangeset(this[kLink](), changeset, options);
  }

  enableDefensive(isOn: unknown): void {
    native.configure(this[kLink]().id, 'defensive', required(isOn, 'active', 'a boolean'));
  }

  enableLoadExtension(allow: unknown): void {
    const isOn = required(allow, 'allow', 'a boolean');
    if (isOn && !this.#allowsExtensions)
      throw wrongState('Cannot enable extension loading because it was disabled at database creation.');
    native.configure(this[kLink]().id, 'extensions', isOn);
    this.#loadsExtensions = isOn;
  }

  loadExtension(path: unknown, entry?: unknown): void {
    const link = this[kLink]();
    if (!this.#loadsExtensions) throw wrongState('extension loading is not allowed');
    link.call(
      native.loadExtension,
      required(path, 'path', 'a string'),
      entry === undefined ? entry : required(entry, 'entryPoint', 'a string'),
    );
  }

  serialize(schema?: unknown): Uint8Array {
    return this[kLink]().call(native.serialize, toSchema(schema));
  }

  deserialize(buffer: unknown, options?: unknown): void {
    const link = this[kLink]();
    const bytes = required(buffer, 'buffer', 'a Uint8Array');
    const schema = optionsOf(options)('dbName', 'a string') ?? 'main';
    link.checkIdle('database cannot be deserialized');
    link.call(native.deserialize, schema, bytes);
  }

  createModule(): never {
    throw notBuilt('Database.prototype.createModule');
  }
}
