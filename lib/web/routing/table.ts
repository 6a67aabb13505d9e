// A router's routes and middleware, filed by path so that a lookup meets only those that may match.

import { intern } from '../../internal/http/fields.ts';
import type { Handler } from '../handler.ts';
import { type Path, type Pattern, compilePath } from './pattern.ts';
import type { Route } from './route.ts';

/** One pattern of a route or of a piece of middleware. */
export interface Entry {
  /** The place in line of what it leads to. The patterns of one path share it. */
  readonly order: number;
  readonly rank: number;
  /** `undefined` for middleware that takes every request. */
  readonly pattern: Pattern | undefined;
  readonly route: Route | undefined;
  readonly handler: Handler | undefined;
  readonly arity: number;
}

const NONE: readonly Entry[] = [];

/** The segments that have parameters between the same lengths of plain text. */
interface Frame {
  lead: number;
  tail: number;
  branches: Map<string, Branch>;
}

class Branch {
  literals: Map<string, Branch> | undefined = undefined;
  /** For a segment that is nothing but parameters. */
  any: Branch | undefined = undefined;
  frames: Frame[] | undefined = undefined;
  /** Those whose path ends here. */
  ending: Entry[] = [];
  /** Those that take whatever follows. */
  openEnded: Entry[] = [];

  child(segment: string): Branch {
    const lead = segment.indexOf('\0');
    const tail = segment.length - segment.lastIndexOf('\0') - 1;
    if (lead === 0 && tail === 0) return (this.any ??= new Branch());
    let branches = (this.literals ??= new Map());
    if (lead >= 0) {
      const frames = (this.frames ??= []);
      const known = frames.find((frame) => frame.lead === lead && frame.tail === tail);
      branches = known?.branches ?? new Map();
      if (known === undefined) frames.push({ lead, tail, branches });
      segment = outerText(segment, lead, tail);
    }
    if (!branches.has(segment)) branches.set(intern(segment), new Branch());
    return branches.get(segment)!;
  }

  /** Adds to `found` the entries at and below this branch for the path from the slash at `at` on. */
  collect(path: string, at: number, found: readonly Entry[]): readonly Entry[] {
    found = merge(found, this.openEnded);
    if (at >= path.length - 1) found = merge(found, this.ending);
    if (at >= path.length) return found;
    const slash = path.indexOf('/', at + 1);
    const end = slash < 0 ? path.length : slash;
    if (this.any !== undefined) found = this.any.collect(path, end, found);
    if (this.literals === undefined) return found;
    const segment = path.slice(at + 1, end);
    const literal = this.literals.get(segment) ?? this.literals.get(segment.toLowerCase());
    if (literal !== undefined) found = literal.collect(path, end, found);
    if (this.frames === undefined) return found;
    for (const { lead, tail, branches } of this.frames) {
      found = branches.get(outerText(segment, lead, tail).toLowerCase())?.collect(path, end, found) ?? found;
    }
    return found;
  }
}

function outerText(segment: string, lead: number, tail: number): string {
  return segment.slice(0, lead) + segment.slice(segment.length - tail);
}

/** Never changes either list. */
function merge(one: readonly Entry[], other: readonly Entry[]): readonly Entry[] {
  if (other.length === 0) return one;
  if (one.length === 0) return other;
  const merged = [];
  let [left, right] = [0, 0];
  while (left < one.length || right < other.length) {
    const takesLeft = right === other.length || (left < one.length && one[left].rank < other[right].rank);
    merged.push(takesLeft ? one[left++] : other[right++]);
  }
  return merged;
}

export type ParamCallback = (...values: unknown[]) => unknown;

export class Table {
  readonly caseSensitive: boolean;
  readonly strict: boolean;
  readonly mergeParams: boolean;
  paramCallbacks: Map<string, ParamCallback[]> | undefined = undefined;
  /** How many patterns there are. */
  size = 0;
  private readonly root = new Branch();

  constructor(caseSensitive: boolean, strict: boolean, mergeParams: boolean) {
    this.caseSensitive = caseSensitive;
    this.strict = strict;
    this.mergeParams = mergeParams;
  }

  add(path: Path, route: Route | undefined, handler: Handler | undefined): void {
    const { caseSensitive, strict, size: order } = this;
    const isPrefix = route === undefined;
    for (const pattern of isPrefix && path === '/'
      ? [undefined]
      : compilePath(path, { caseSensitive, strict, isPrefix })) {
      const branch = (pattern?.segments ?? []).reduce((parent, segment) => parent.child(segment), this.root);
      branch[pattern?.isOpenEnded === false ? 'ending' : 'openEnded'].push({
        order,
        rank: this.size++,
        pattern,
        route,
        handler,
        arity: handler?.length ?? 0,
      });
    }
  }

  /** In the order of their adding. Each one's pattern has yet to be tried. */
  candidates(path: string): readonly Entry[] {
    return path[0] === '/' ? this.root.collect(path, 0, NONE) : this.root.openEnded;
  }
}
