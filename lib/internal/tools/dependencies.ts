// Watches the files that child processes load. A child lists them on a descriptor, as it finds them.

import childProcess from '../../node/child_process.ts';
import fs from '../../node/fs.ts';
import { clearTimeout, setTimeout } from '../loop/timers.ts';
import { dirname, join } from '../path/posix.ts';
import { process } from '../process/process.ts';

type Child = ReturnType<typeof childProcess.spawn>;
type Watcher = ReturnType<typeof fs.watch>;

/** An editor's save is several events. */
const QUIET_MS = 100;

export class Dependencies {
  /** For each file, the programs that loaded it. */
  readonly #owners = new Map<string, Set<string>>();
  readonly #watchers = new Map<string, Watcher>();
  readonly #onChange: (owners: Set<string>) => void;
  #affected = new Set<string>();
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(onChange: (owners: Set<string>) => void) {
    this.#onChange = onChange;
  }

  #report(owners: Iterable<string>): void {
    for (const owner of owners) this.#affected.add(owner);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      const affected = this.#affected;
      this.#affected = new Set();
      this.#onChange(affected);
    }, QUIET_MS);
  }

  /** The folder is watched, as editors save by putting a new file in place of the old. */
  add(path: string, owner: string): void {
    this.#owners.set(path, (this.#owners.get(path) ?? new Set<string>()).add(owner));
    const folder = dirname(path);
    if (this.#watchers.has(folder) || !fs.existsSync(folder)) return;
    const onEvent = (_: string, name: string | null) => {
      const owners = this.#owners.get(join(folder, name ?? ''));
      if (owners !== undefined) this.#report(owners);
    };
    this.#watchers.set(folder, fs.watch(folder, onEvent));
  }

  /** Any change in or below `path` affects `owner`. */
  addTree(path: string, owner: string): void {
    if (!fs.statSync(path)!.isDirectory()) return this.add(path, owner);
    this.#watchers.set(
      `${path}/**`,
      fs.watch(path, { recursive: true }, () => this.#report([owner])),
    );
  }

  /** A file that appears or goes is reported as a change that affects no owner. */
  watchForNewFiles(folder: string): void {
    this.#watchers.set(
      `${folder}/+`,
      fs.watch(folder, { recursive: true }, (kind: string) => kind === 'rename' && this.#report([])),
    );
  }

  spawn(owner: string, words: string[], options: { env: object; stdio: string[] }): Child {
    for (const owners of this.#owners.values()) owners.delete(owner);
    this.add(owner, owner);
    const fd = options.stdio.length;
    const env = { ...options.env, RONDO_WATCH_FD: `${fd}` };
    const child = childProcess.spawn(process.execPath, words, { ...options, env, stdio: [...options.stdio, 'pipe'] });
    let unfinished = '';
    child.stdio[fd]?.setEncoding('utf8').on('data', (text: string) => {
      const paths = (unfinished + text).split('\0');
      unfinished = paths.pop()!;
      for (const path of paths) this.add(path, owner);
    });
    return child;
  }

  close(): void {
    clearTimeout(this.#timer);
    for (const watcher of this.#watchers.values()) watcher.close();
  }
}
