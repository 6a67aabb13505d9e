// One request's way through one router.

import { setImmediate } from '../../internal/loop/immediates.ts';
import {
  type ErrorHandler,
  type Handler,
  type Next,
  forwardRejection,
  isSessionless,
  kNext,
  kPutOff,
} from '../handler.ts';
import { lastResort } from '../last-resort.ts';
import type { Params, Request } from '../request.ts';
import type { Response } from '../response.ts';
import { originLength, pathOf } from '../text.ts';
import type { Pattern } from './pattern.ts';
import type { Step } from './route.ts';
import type { Entry, ParamCallback, Table } from './table.ts';
import { answerOptions } from './verbs.ts';

/** Handlers that call `next` at once nest on the stack; after so many, it is unwound. */
const DEEPEST_NESTING = 200;
const NO_ENTRIES: readonly Entry[] = [];

/** Numbered parameters go on from the parent's. */
function mergeParams(parent: Params, own: Params): Params {
  let offset = 0;
  while (offset in parent) offset++;
  const renumbered = Object.entries(own).map(([name, value]) => [
    /^\d+$/.test(name) ? Number(name) + offset : name,
    value,
  ]);
  return Object.assign(Object.create(null), parent, Object.fromEntries(renumbered));
}

export class Dispatch {
  readonly next: Next = (signal) => this.advance(signal);
  private readonly table: Table;
  private readonly req: Request;
  private readonly res: Response;
  /** `undefined` in the outermost router. */
  private readonly done: Next | undefined;
  // What the request had when it came in.
  private readonly outerNext: Next | undefined;
  private readonly outerParams: Params;
  private readonly outerBase: string | undefined;

  /** The entries for `url`, as they were when the table had `tableSize`. */
  private entries = NO_ENTRIES;
  private url = '';
  private path = '';
  private tableSize = -1;
  private position = 0;
  private lastOrder = -1;
  private nesting = 0;

  /** The route that is running, if one is. */
  private steps: Step[] | undefined = undefined;
  private stepIndex = 0;
  private method = '';

  /** What a mount has taken off the front of `req.url`. */
  private mount = '';
  private hasAddedSlash = false;
  private allowed: string[] | undefined = undefined;
  private paramOutcomes: Map<string, { text: string; value: Params[string]; error: unknown }> | undefined = undefined;

  constructor(table: Table, req: Request, res: Response, done: Next | undefined) {
    this.table = table;
    this.req = req;
    this.res = res;
    this.done = done;
    this.outerNext = req.next;
    this.outerParams = req.params;
    this.outerBase = req.baseUrl;
    req.baseUrl ??= '';
    req.originalUrl ??= req.url;
  }

  private advance(signal: unknown): void {
    if (++this.nesting > DEEPEST_NESTING) {
      this.nesting = 0;
      return void setImmediate(this.next, signal);
    }
    const { req } = this;
    req.next = req[kNext] = this.next;
    if (this.mount !== '') this.leaveMount();
    if (signal === 'router') return this.leave(undefined);
    let error: unknown = signal === 'route' ? undefined : signal || undefined;
    if (this.steps !== undefined && signal !== 'route' && this.continueRoute(error)) return;
    this.steps = undefined;
    if (req.url !== this.url || this.table.size !== this.tableSize) this.lookUp();

    while (this.position < this.entries.length) {
      const entry = this.entries[this.position++];
      const { pattern, route } = entry;
      if (entry.order <= this.lastOrder) continue;
      if (route === undefined ? !fits(entry.arity, error) : error !== undefined) continue;
      const match = pattern?.expression.exec(this.path);
      if (match === null || (route === undefined && match !== undefined && !this.isMountPoint(match))) continue;
      this.lastOrder = entry.order;
      if (route !== undefined) {
        const method = route.answering(req.method!);
        if (method === undefined && req.method === 'OPTIONS') (this.allowed ??= []).push(...route.allowed());
        if (method === undefined) continue;
        this.method = method;
      }
      try {
        const params: Params = match === undefined ? Object.create(null) : pattern!.paramsOf(match);
        req.params = this.table.mergeParams && this.outerParams ? mergeParams(this.outerParams, params) : params;
      } catch (failure) {
        error ??= failure;
        continue;
      }
      const matched = match === undefined ? '' : match[0];
      if (this.table.paramCallbacks === undefined || pattern === undefined) return this.enter(entry, matched, error);
      return this.runParamCallbacks(pattern, 0, (outcome) =>
        outcome ? this.next(error ?? outcome) : this.enter(entry, matched, error),
      );
    }
    this.leave(error);
  }

  private lookUp(): void {
    this.url = this.req.url;
    this.path = pathOf(this.url);
    this.tableSize = this.table.size;
    this.entries = this.table.candidates(this.path);
    this.position = 0;
  }

  /** A regular expression can match anywhere, but only whole segments at the front can be taken off. */
  private isMountPoint({ index, 0: { length } }: RegExpExecArray): boolean {
    return index === 0 && (length === this.path.length || this.path[length] === '/');
  }

  private enter({ route, handler }: Entry, matched: string, error: unknown): void {
    if (route === undefined) {
      if (matched !== '') this.enterMount(matched);
      return this.call(handler!, error);
    }
    this.req.route = route;
    this.steps = route.stack;
    this.stepIndex = 0;
    if (!this.continueRoute(undefined)) this.next('route');
  }

  private continueRoute(error: unknown): boolean {
    const steps = this.steps!;
    while (this.stepIndex < steps.length) {
      const { method, handle, arity } = steps[this.stepIndex++];
      if ((method === this.method || method === undefined) && fits(arity, error)) {
        this.call(handle, error);
        return true;
      }
    }
    return false;
  }

  private call(handler: Handler, error: unknown): void {
    const { req, res, next } = this;
    if (req[kPutOff] !== undefined && !isSessionless(handler)) {
      return this.catchUp((failure) => (failure && error === undefined ? next(failure) : this.call(handler, error)));
    }
    try {
      const result =
        error === undefined ? handler(req, res, next) : (handler as unknown as ErrorHandler)(error, req, res, next);
      if (result !== undefined) forwardRejection(result, next);
    } catch (failure) {
      next(failure || new Error(`A handler threw ${failure}`));
    }
  }

  private catchUp(resume: Next): void {
    const putOff = this.req[kPutOff]!;
    this.req[kPutOff] = undefined;
    putOff(resume);
  }

  /** The callbacks of a name run once for each value, however many routes have it. */
  private runParamCallbacks(pattern: Pattern, index: number, finish: Next): void {
    const { req } = this;
    if (index === pattern.placeholders.length) return finish();
    const { name } = pattern.placeholders[index];
    const given = req.params[name];
    const callbacks = this.table.paramCallbacks!.get(name);
    const goOn: Next = (error) => (error ? finish(error) : this.runParamCallbacks(pattern, index + 1, finish));
    if (callbacks === undefined || given === undefined) return goOn();
    if (req[kPutOff] !== undefined)
      return this.catchUp((error) => (error ? finish(error) : this.runParamCallbacks(pattern, index, finish)));
    const text = JSON.stringify(given);
    const known = (this.paramOutcomes ??= new Map()).get(name);
    if (known?.text === text) {
      req.params[name] = known.value;
      return goOn(known.error);
    }
    const waiting: ParamCallback[] = [...callbacks];
    const step: Next = (error) => {
      this.paramOutcomes!.set(name, { text, value: req.params[name], error });
      if (error || waiting.length === 0) return goOn(error);
      try {
        forwardRejection(waiting.shift()!(req, this.res, step, given, name), step);
      } catch (failure) {
        step(failure);
      }
    };
    step();
  }

  private enterMount(mount: string): void {
    const { req } = this;
    const start = originLength(req.url);
    const rest = req.url.slice(start + mount.length);
    this.mount = mount;
    this.hasAddedSlash = rest[0] !== '/';
    req.url = req.url.slice(0, start) + (this.hasAddedSlash ? '/' : '') + rest;
    req.baseUrl = (this.outerBase ?? '') + (mount.endsWith('/') ? mount.slice(0, -1) : mount);
  }

  /** Keeps any change that was made to the URL inside the mount. */
  private leaveMount(): void {
    const { req } = this;
    const start = originLength(req.url);
    const isBare = this.hasAddedSlash && pathOf(req.url) === '/';
    req.url = req.url.slice(0, start) + this.mount + req.url.slice(isBare ? start + 1 : start);
    req.baseUrl = this.outerBase ?? '';
    this.mount = '';
  }

  private leave(error: unknown): void {
    const { req, res } = this;
    this.position = this.entries.length;
    if (error === undefined && this.allowed?.length && !res.headersSent) return answerOptions(res, this.allowed);
    req.next = this.outerNext;
    req[kNext] = undefined;
    req.params = this.outerParams;
    if (this.done === undefined) lastResort(req, res, error);
    else this.done(error);
  }
}

/** A handler of four parameters takes errors, and nothing else. */
function fits(arity: number, error: unknown): boolean {
  return error === undefined ? arity < 4 : arity === 4;
}
