// sqlite.backup().

import * as native from 'binding:sqlite';
import { wrongType } from '../errors/common.ts';
import { setTimeout } from '../loop/timers.ts';
import { optionsOf, toLocation } from './arguments.ts';
import { Database } from './database.ts';
import { kLink } from './link.ts';

const [OK, BUSY, LOCKED, DONE] = [0, 5, 6, 101];
const RETRY_DELAY = 10;

/** Gives the number of pages. */
export function backup(source: unknown, path: unknown, options: unknown = undefined): Promise<number> {
  if (!(source instanceof Database)) throw wrongType('The "sourceDb" argument must be an object.');
  const link = source[kLink]();
  const location = toLocation(path);
  const option = optionsOf(options);
  const rate = option('rate', 'an integer') || 100;
  const [schema = 'main', targetSchema = 'main'] = [option('source', 'a string'), option('target', 'a string')];
  const progress = option('progress', 'a function');

  async function copy(): Promise<number> {
    const id = native.beginBackup(link.id, schema, location, targetSchema);
    try {
      for (;;) {
        const [code, totalPages, remainingPages] = await new Promise<number[]>((resolve) =>
          native.continueBackup((_, state) => resolve(state), id, rate),
        );
        if (code === DONE) return totalPages;
        if (code === BUSY || code === LOCKED)
          await new Promise<void>((resolve) => setTimeout(() => resolve(), RETRY_DELAY));
        else if (code === OK) progress?.({ totalPages, remainingPages });
        else throw native.errorFor(code);
      }
    } finally {
      native.endBackup(id);
    }
  }
  return copy();
}
