// Watches the files that child processes load. A child lists them on a descriptor, as it finds them.

import * as native from 'binding:watch';
import childProcess from '../../node/child_process.ts';
import { process } from '../process/process.ts';

type Child = ReturnType<typeof childProcess.spawn>;

export class Dependencies {
  /** For each watched path, the programs that depend on it. */
  readonly #owners = new Map<string, Set<string>>();
  readonly #id: number;

  constructor(onChange: (owners: Set<string>) => void) {
    this.#id = native.open((paths) => onChange(new Set(paths.flatMap((path) => [...this.#owners.get(path)!]))));
  }

  /** A tree takes in everything below `path`. */
  add(path: string, owner: string, isTree = false): void {
    this.#owners.set(path, (this.#owners.get(path) ?? new Set<string>()).add(owner));
    native.add(this.#id, path, isTree);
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
    native.close(this.#id);
  }
}
