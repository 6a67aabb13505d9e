// `--test-rerun-failures`: a file that lists, for each attempt so far, the tests that have passed.

import fs from '../../node/fs.ts';
import { invalidArgValue } from '../errors/common.ts';
import { relative, resolve } from '../path/posix.ts';
import type { Place } from './events.ts';
import type { Session } from './session.ts';

type Attempt = Record<string, { name: string; passed_on_attempt: number } | undefined>;

function readAttempts(path: string): Attempt[] {
  if (!fs.existsSync(path)) return [];
  try {
    const attempts: unknown = JSON.parse((fs.readFileSync(path, 'utf8') as string).trim());
    if (Array.isArray(attempts)) return attempts;
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
  }
  throw invalidArgValue('--test-rerun-failures', path, 'must name a file that a test run wrote');
}

/** Lets tests that passed before pass without running. Only the process that has the whole report writes it. */
export function rememberPasses(session: Session, file: string, writes: boolean): void {
  const { cwd } = session.settings;
  const path = resolve(cwd, file);
  const attempts = readAttempts(path);
  const keyOf = (place: Place, name: string) =>
    `${relative(cwd, place.file ?? '')}:${place.line}:${place.column}:${name}`;
  const passed: Attempt = { ...attempts.at(-1) };
  /** Tests made in a loop can share a key, and are all run again if one fails. */
  const failed = new Set<string>();
  session.attempt = attempts.length;
  session.passedOnAttempt = (node) => attempts.at(-1)?.[keyOf(node.declaration.place, node.name)]?.passed_on_attempt;
  if (!writes) return;
  session.listeners.push((event) => {
    if (event === undefined) {
      for (const key of failed) delete passed[key];
      return fs.writeFileSync(path, JSON.stringify([...attempts, passed], null, 2));
    }
    const { type, data } = event;
    if (type === 'test:fail') failed.add(keyOf(data, data.name));
    if (type === 'test:pass' && !data.skip)
      passed[keyOf(data, data.name)] ??= { name: data.name, passed_on_attempt: attempts.length };
  });
}
