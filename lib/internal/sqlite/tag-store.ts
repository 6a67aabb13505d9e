// Statements written as tagged templates, each prepared once while it is among the latest used.

import { wrongType } from '../errors/common.ts';
import type { Database } from './database.ts';
import { type Link, kLink } from './link.ts';
import type { Statement } from './statement.ts';

export class SQLTagStore {
  readonly #database: Database;
  #link: Link | undefined;
  readonly #capacity: number;
  /** The one that was used longest ago comes first. */
  readonly #statements = new Map<string, Statement>();

  constructor(database: Database, capacity: number) {
    this.#database = database;
    this.#capacity = capacity;
    Object.defineProperties(this, {
      capacity: { enumerable: true, value: capacity },
      db: { enumerable: true, value: database },
      size: { enumerable: true, get: () => this.#statements.size },
    });
  }

  #statementFor(parts: unknown): Statement {
    // Statements end with their connection.
    if (this.#link !== this.#database[kLink]()) this.clear();
    this.#link = this.#database[kLink]();
    if (!Array.isArray(parts)) throw wrongType('First argument must be an array of strings (template literal).');
    const statements = this.#statements;
    const sql = parts.join('?');
    const statement = statements.get(sql) ?? this.#database.prepare(sql);
    statements.delete(sql);
    statements.set(sql, statement);
    if (statements.size > this.#capacity) statements.delete(statements.keys().next().value!);
    return statement;
  }

  // The empty object stands where named parameters would, so that no value is taken for those.
  all(parts: unknown, ...values: unknown[]) {
    return this.#statementFor(parts).all({}, ...values);
  }

  get(parts: unknown, ...values: unknown[]) {
    return this.#statementFor(parts).get({}, ...values);
  }

  iterate(parts: unknown, ...values: unknown[]) {
    return this.#statementFor(parts).iterate({}, ...values);
  }

  run(parts: unknown, ...values: unknown[]) {
    return this.#statementFor(parts).run({}, ...values);
  }

  clear(): void {
    this.#statements.clear();
  }
}
