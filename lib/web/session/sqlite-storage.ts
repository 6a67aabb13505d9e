// The default store: an SQLite file that all of an application's workers share.

import * as files from 'binding:fs';
import * as native from 'binding:web';
import { setInterval } from '../../internal/loop/timers.ts';
import { basename, dirname, extname, isAbsolute, join, resolve } from '../../internal/path/posix.ts';
import { process } from '../../internal/process/process.ts';
import { ignore } from '../../internal/values.ts';
import defer * as os from '../../node/os.ts';
import type { Next } from '../handler.ts';
import type { Loaded, Storage, Stored } from './storage.ts';

const SWEEP_INTERVAL = 10 * 60_000;
const WRITES_BETWEEN_CHECKPOINTS = 1000;

/** Named after the main script, so that no application accepts another's sessions. */
export function defaultFile(): string {
  const given = process.env.XDG_STATE_HOME;
  const state = given && isAbsolute(given) ? given : join(os.default.homedir(), '.local/state');
  const main = resolve(process.argv[1] ?? '.');
  const digest = native.entityTag(main, false, new Float64Array(0)).slice(1, 17);
  return join(state, 'rondo/sessions', `${basename(main, extname(main))}-${digest}.db`);
}

type Answer = (error: unknown, row?: native.Row) => void;

export class SqliteStorage implements Storage {
  readonly #store: number;
  #writes = 0;

  constructor(file: string) {
    try {
      files.mkdir(undefined, dirname(file), 0o700, true);
      this.#store = native.openSessions(file);
    } catch (cause) {
      const advice = 'Choose another with web.session({ file }).';
      throw Object.assign(
        new Error(`Cannot keep sessions in ${file}: ${(cause as Error).message}. ${advice}`, { cause }),
        { code: 'ERR_SESSION_STORE' },
      );
    }
    // A sweep that fails is made up for by the next.
    const sweep = () => native.querySessions(() => this.#checkpoint(), this.#store, 'sweep', '', Date.now());
    sweep();
    setInterval(sweep, SWEEP_INTERVAL).unref();
  }

  #checkpoint(): void {
    const restart = () => native.querySessions(ignore, this.#store, 'restartLog', '', 0);
    native.querySessions(restart, this.#store, 'copyLog', '', 0);
  }

  /** On this thread, unless another worker holds the lock; then the pool waits for it. */
  #query(
    statement: native.Statement,
    id: string,
    time: number,
    data: string | undefined,
    expected: string | undefined,
    done: Answer,
  ): void {
    let row;
    try {
      row = native.querySessions(undefined, this.#store, statement, id, time, data, expected);
    } catch (error) {
      if ((error as { code?: string }).code !== 'ERR_SESSION_STORE_BUSY') return done(error);
      return void native.querySessions(done, this.#store, statement, id, time, data, expected);
    }
    done(undefined, row);
  }

  #write(
    statement: native.Statement,
    id: string,
    { text, expires }: Partial<Stored>,
    expected: string | undefined,
    done: Answer,
  ): void {
    if (++this.#writes % WRITES_BETWEEN_CHECKPOINTS === 0) this.#checkpoint();
    this.#query(statement, id, Math.floor(expires ?? 0), text, expected, done);
  }

  load(id: string, done: Loaded): void {
    this.#query('load', id, Date.now(), undefined, undefined, (error, row) =>
      done(error, row?.[1] === undefined ? undefined : { text: row[1], expires: row[0] }),
    );
  }

  insert(id: string, session: Stored, done: Next): void {
    this.#write('store', id, session, undefined, done);
  }

  /** Compare and swap: if another request got there first, the change is made again on top of that one's. */
  update(id: string, known: string, change: (current: string) => Stored, done: Next): void {
    this.#write('swap', id, change(known), known, (error, row) => {
      if (error || row![0] > 0) return done(error);
      this.load(id, (failure, current) =>
        current === undefined ? done(failure) : this.update(id, current.text, change, done),
      );
    });
  }

  extend(id: string, { expires }: Stored, done: Next): void {
    this.#write('extend', id, { expires }, undefined, done);
  }

  remove(id: string, done: Next): void {
    this.#write('remove', id, {}, undefined, done);
  }
}
