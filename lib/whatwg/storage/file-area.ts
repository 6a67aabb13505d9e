// Items in an SQLite file, which threads and processes may share. They are in the table that Node uses, so either
// runtime opens the other's file.

import { Buffer } from '../../internal/buffer/buffer.ts';
import { asBuffer } from '../../internal/buffer/memory.ts';
import { Database } from '../../internal/sqlite/database.ts';
import { type Area, QUOTA } from './area.ts';

const BUSY_TIMEOUT_MS = 3000;
const SQLITE_CONSTRAINT = 19;
const ITEMS = 'nodejs_webstorage';

/** Triggers keep the total, so that it is right whoever writes, and a write need not read every item. */
const tally = (change: string, count: string, bytes: string) => `
  CREATE TRIGGER IF NOT EXISTS rondo_usage_${change} AFTER ${change} ON ${ITEMS}
  BEGIN UPDATE rondo_usage SET items = items + ${count}, bytes = bytes + ${bytes}; END;`;

const SCHEMA = `
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = NORMAL;
  BEGIN IMMEDIATE;
  CREATE TABLE IF NOT EXISTS ${ITEMS} (key BLOB NOT NULL PRIMARY KEY, value BLOB NOT NULL);
  CREATE TABLE IF NOT EXISTS rondo_usage (items INTEGER NOT NULL, bytes INTEGER NOT NULL CHECK (bytes <= ${QUOTA}));
  INSERT INTO rondo_usage
    SELECT (SELECT count(*) FROM ${ITEMS}), (SELECT total(length(key) + length(value)) FROM ${ITEMS})
    WHERE NOT EXISTS (SELECT * FROM rondo_usage);
  ${tally('insert', '1', 'length(new.key) + length(new.value)')}
  ${tally('update', '0', 'length(new.value) - length(old.value)')}
  ${tally('delete', '-1', '-length(old.key) - length(old.value)')}
  COMMIT;`;

const QUERIES = {
  size: 'SELECT items FROM rondo_usage',
  keys: `SELECT key FROM ${ITEMS} ORDER BY key`,
  // It changes whenever another connection writes.
  version: 'PRAGMA data_version',
  get: `SELECT value FROM ${ITEMS} WHERE key = ?`,
  set: `INSERT INTO ${ITEMS} VALUES (?, ?) ON CONFLICT (key) DO UPDATE SET value = excluded.value`,
  delete: `DELETE FROM ${ITEMS} WHERE key = ?`,
  clear: `DELETE FROM ${ITEMS}`,
};

// UTF-16 keeps a lone surrogate as it is.
const encode = (text: string) => Buffer.from(text, 'utf16le');
const decode = (cell: unknown) => asBuffer(cell as Uint8Array).toString('utf16le');

export class FileArea implements Area {
  readonly #database: Database;
  readonly #statements: Partial<Record<keyof typeof QUERIES, ReturnType<Database['prepare']>>> = {};
  #listed: { version: unknown; size: number; keys: string[] } | undefined;

  constructor(path: string) {
    this.#database = new Database(path, { timeout: BUSY_TIMEOUT_MS, returnArrays: true });
    this.#database.exec(SCHEMA);
  }

  /** Gives the first column. */
  #run(name: keyof typeof QUERIES, ...values: string[]): unknown[] {
    const statement = (this.#statements[name] ??= this.#database.prepare(QUERIES[name]));
    return statement.all(...values.map(encode)).map((row) => (row as unknown[])[0]);
  }

  size(): number {
    return this.#run('size')[0] as number;
  }

  keys(): readonly string[] {
    const [version] = this.#run('version');
    const size = this.size();
    // Our own `set` changes the keys only if it changes their number.
    if (this.#listed?.size !== size || this.#listed.version !== version) {
      this.#listed = { version, size, keys: this.#run('keys').map(decode) };
    }
    return this.#listed.keys;
  }

  get(key: string): string | undefined {
    return this.#run('get', key).map(decode)[0];
  }

  set(key: string, value: string): boolean {
    try {
      this.#run('set', key, value);
      return true;
    } catch (error) {
      if (((error as { errcode: number }).errcode & 0xff) === SQLITE_CONSTRAINT) return false;
      throw error;
    }
  }

  delete(key: string): void {
    this.#listed = undefined;
    this.#run('delete', key);
  }

  clear(): void {
    this.#listed = undefined;
    this.#run('clear');
  }
}
