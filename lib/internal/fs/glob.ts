// fs.glob: walks only the folders that a pattern can match in.

import { invalidArgType } from '../errors/common.ts';
import { compileSegment, expandBraces, matchesGlob } from '../path/glob.ts';
import { basename, dirname, isAbsolute, join, normalize, relative, resolve } from '../path/posix.ts';
import { validateBoolean, validateObject, validateString, validateStringArray } from '../validators.ts';
import { pathText, toPath } from './arguments.ts';
import { type Done, promised } from './forms.ts';
import { Dirent, direntTypeOf, readdir } from './listing.ts';
import { lstat, realpathNative, stat } from './status-operations.ts';
import { type Steps, attempt, drive } from './steps.ts';

const ANY_DEPTH = Symbol('**');

/** A pattern from some segment on. An empty name, left by a final slash, matches only folders. */
interface Rest {
  segment: string | typeof ANY_DEPTH | { test(name: string): boolean };
  next: Rest | undefined;
  /** A `**` that begins a pattern never looks through a link; any other looks through one. */
  isFirst: boolean;
  visited: Set<string>;
}

type Match = string | Dirent;

function compile(pattern: string): Rest | undefined {
  return pattern.split('/').reduceRight<Rest | undefined>((next, text, index) => {
    if (next !== undefined && (text === '' || text === '.')) return next;
    const segment =
      text === '**' ? ANY_DEPTH : text === '' || text === '.' || text === '..' ? text : compileSegment(text);
    return { segment, next, isFirst: index === 0, visited: new Set() };
  }, undefined);
}

class Search {
  #root: string;
  #withTypes: boolean;
  #followsLinks: boolean;
  #isExcluded: ((path: string, entry: Dirent) => unknown) | undefined;
  #waiting: [path: string, rest: Rest][] = [];
  #reported = new Set<string>();
  #found: Match[] = [];
  #latest: { folder: string; entries: Dirent[] | undefined } | undefined;

  constructor(pattern: unknown, options: unknown = {}) {
    validateObject(options, 'options');
    const { cwd, exclude, withFileTypes, followSymlinks = false } = options as Record<string, unknown>;
    validateBoolean(followSymlinks, 'options.followSymlinks');
    this.#root = cwd === undefined || cwd === null ? '.' : pathText(toPath(cwd, 'options.cwd'));
    this.#withTypes = Boolean(withFileTypes);
    this.#followsLinks = followSymlinks;
    if (typeof exclude === 'function') this.#isExcluded = (path, entry) => exclude(withFileTypes ? entry : path);
    else if (Array.isArray(exclude)) this.#isExcluded = this.#excludeByPatterns(exclude);
    else if (exclude !== undefined && exclude !== null)
      throw invalidArgType('options.exclude', ['string[]', 'function'], exclude);
    if (typeof pattern === 'object') validateStringArray(pattern, 'patterns');
    else validateString(pattern, 'patterns');
    for (const each of [pattern]
      .flat()
      .flatMap((text) => expandBraces(text))
      .reverse()) {
      if (each !== '') this.#waiting.push([isAbsolute(each) ? '/' : '.', compile(each)!]);
    }
  }

  #excludeByPatterns(patterns: unknown): (path: string, entry: Dirent) => boolean {
    validateStringArray(patterns, 'options.exclude');
    const tidied = patterns.map((pattern) => normalize(pattern));
    return (path, entry) => {
      const full = resolve(this.#root, path);
      const below = relative(this.#root, full);
      return tidied.some((pattern) => {
        const subject = isAbsolute(pattern) ? full : below;
        if (subject.startsWith('../') && !pattern.startsWith('../')) return false;
        return (
          matchesGlob(subject, pattern, false) || (entry.isDirectory() && matchesGlob(`${subject}/`, pattern, false))
        );
      });
    };
  }

  get isOver(): boolean {
    return this.#waiting.length === 0;
  }

  #locate(path: string): string {
    return isAbsolute(path) ? path : join(this.#root, path);
  }

  #report(path: string, entry: Dirent): void {
    if (this.#reported.has(path)) return;
    this.#reported.add(path);
    this.#found.push(this.#withTypes ? entry : path);
  }

  *#describe(path: string): Steps<Dirent | undefined> {
    const place = this.#locate(path);
    const stats = yield* attempt(lstat, place, { throwIfNoEntry: false });
    return stats && new Dirent(basename(place), direntTypeOf(stats), dirname(place));
  }

  /** Whether `**` may go on through a link: it must lead to a folder that the walk is not already in. */
  *#leadsOnward(folder: string, link: string): Steps<boolean> {
    const target = (yield* attempt(realpathNative, this.#locate(link))) as string | undefined;
    if (target === undefined || !(yield* attempt(stat, target))?.isDirectory()) return false;
    for (let above = folder; ; above = dirname(above)) {
      if ((yield* attempt(realpathNative, this.#locate(above))) === target) return false;
      if (above === dirname(above)) return true;
    }
  }

  /** Takes one step of one pattern, and gives what that finds. */
  *advance(): Steps<Match[]> {
    const [path, rest] = this.#waiting.pop()!;
    if (!rest.visited.has(path)) {
      rest.visited.add(path);
      if (typeof rest.segment === 'string') yield* this.#followName(path, rest.segment, rest.next);
      else yield* this.#scan(path, rest);
    }
    return this.#found.splice(0);
  }

  *#followName(folder: string, name: string, next: Rest | undefined): Steps<void> {
    const path = join(folder, name).replace(/(?<=.)\/$/, '');
    const entry = yield* this.#describe(path);
    if (entry === undefined || this.#isExcluded?.(path, entry)) return;
    if (next !== undefined) {
      if (entry.isDirectory() || entry.isSymbolicLink()) this.#waiting.push([path, next]);
    } else if (name !== '' || entry.isDirectory() || entry.isSymbolicLink()) {
      this.#report(path, entry);
    }
  }

  /** After `**`, the next segment looks at the same folder straight away. */
  *#list(folder: string): Steps<Dirent[] | undefined> {
    if (this.#latest?.folder !== folder) {
      const entries = (yield* attempt(readdir, this.#locate(folder), { withFileTypes: true })) as Dirent[] | undefined;
      this.#latest = { folder, entries };
    }
    return this.#latest.entries;
  }

  *#scan(folder: string, rest: Rest): Steps<void> {
    const { segment, next } = rest;
    const entries = yield* this.#list(folder);
    const onward: [string, Rest][] = [];
    if (segment === ANY_DEPTH && entries !== undefined) {
      if (next === undefined) yield* this.#followName(folder, '.', undefined);
      else onward.push([folder, next]);
    }
    for (const entry of entries ?? []) {
      const name = entry.name as string;
      if (typeof segment === 'object' ? !segment.test(name) : name.startsWith('.')) continue;
      const path = folder === '.' ? name : folder === '/' ? `/${name}` : `${folder}/${name}`;
      if (this.#isExcluded?.(path, entry)) continue;
      if (next === undefined) this.#report(path, entry);
      const isLink = entry.isSymbolicLink();
      if (!isLink && !entry.isDirectory()) continue;
      if (segment === ANY_DEPTH && (!isLink || (this.#followsLinks && (yield* this.#leadsOnward(folder, path)))))
        onward.push([path, rest]);
      else if (next !== undefined && !(segment === ANY_DEPTH && rest.isFirst)) onward.push([path, next]);
    }
    for (const item of onward.reverse()) this.#waiting.push(item);
  }
}

export function glob(done: Done<Match[]>, pattern: unknown, options?: unknown): Match[] {
  const search = new Search(pattern, options);
  function* findAll(): Steps<Match[]> {
    const batches = [];
    while (!search.isOver) batches.push(yield* search.advance());
    return batches.flat();
  }
  return drive(done, findAll());
}

export async function* globLazily(pattern: unknown, options?: unknown): AsyncGenerator<Match> {
  const search = new Search(pattern, options);
  while (!search.isOver) yield* await promised(drive<Match[]>, search.advance());
}
