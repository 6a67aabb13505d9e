// Chains of `resolve` and `load` hooks: what they are given, and what they must return.

import { Buffer } from '../buffer/buffer.ts';
import { defineError } from '../errors/coded.ts';
import { describeReceived } from '../errors/common.ts';
import { isAnyArrayBuffer } from '../util/types.ts';
import { validateFunction } from '../validators.ts';
import type { Attributes } from './esm/attributes.ts';
import { settings } from './settings.ts';

export type Source = string | ArrayBufferLike | ArrayBufferView;

export interface ResolveContext {
  conditions: string[];
  importAttributes?: Attributes;
  parentURL?: string;
}

export interface Resolved {
  url: string;
  format?: string | null;
  importAttributes?: Attributes;
  shortCircuit?: boolean;
}

export interface LoadContext {
  conditions?: string[];
  format?: string | null;
  importAttributes?: Attributes;
}

export interface Loaded {
  format?: string | null;
  source?: Source | null;
  responseURL?: string;
  shortCircuit?: boolean;
}

export type Step<Context, Outcome> = (subject: string, context: Context) => Outcome;
export type Hook<Context, Outcome> = (
  subject: string,
  context: Context,
  next: (subject: string, context?: Partial<Context>) => Outcome,
) => Outcome;

export const invalidProperty = defineError(
  TypeError,
  'ERR_INVALID_RETURN_PROPERTY_VALUE',
  (expected: string, hook: string, property: string, value: unknown) =>
    `Expected ${expected} to be returned for the "${property}" from the "${hook}" hook but got ${describeReceived(value)}.`,
);

export function isSource(value: unknown): value is Source {
  return typeof value === 'string' || ArrayBuffer.isView(value) || isAnyArrayBuffer(value);
}

export function bytesOf(source: Source): Uint8Array {
  if (typeof source === 'string') return Buffer.from(source);
  return ArrayBuffer.isView(source)
    ? new Uint8Array(source.buffer, source.byteOffset, source.byteLength)
    : new Uint8Array(source);
}

export function textOf(source: unknown): string {
  if (typeof source === 'string') return source;
  if (!isSource(source)) throw invalidProperty('string, ArrayBuffer, or TypedArray', 'load', 'source', source);
  const bytes = bytesOf(source);
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString();
}

function checkResolved({ url }: Resolved): void {
  if (typeof url !== 'string') throw invalidProperty('a URL string', 'resolve', 'url', url);
}

function checkLoaded({ source, format }: Loaded, url: string): void {
  const needsNone =
    url.startsWith('node:') || format === 'builtin' || format === 'addon' || (format === 'commonjs' && source == null);
  if (!needsNone && !isSource(source))
    throw invalidProperty('a string, an ArrayBuffer, or a TypedArray', 'load', 'source', source);
  if (format != null && typeof format !== 'string') throw invalidProperty('a string', 'load', 'format', format);
}

class Chain<Context extends object, Outcome extends { shortCircuit?: boolean }> {
  /** The hook registered last runs first. */
  hooks: { run: Hook<Context, Outcome> }[] = [];
  #name: string;
  #check: (outcome: Outcome, subject: string) => void;

  constructor(name: string, check: (outcome: Outcome, subject: string) => void) {
    this.#name = name;
    this.#check = check;
  }

  run(subject: string, context: Context, last: Step<Context, Outcome>): Outcome {
    const { hooks } = this;
    let hasReachedEnd = false;
    const step =
      (index: number) =>
      (subject: string, changes?: Partial<Context>): Outcome => {
        Object.assign(context, changes);
        if (index < 0) {
          hasReachedEnd = true;
          return last(subject, context);
        }
        const outcome = (0, hooks[index]!.run)(subject, context, step(index - 1));
        hasReachedEnd ||= outcome?.shortCircuit === true;
        if (!hasReachedEnd) throw invalidProperty('true', this.#name, 'shortCircuit', outcome?.shortCircuit);
        this.#check(Object(outcome), subject);
        return outcome;
      };
    return step(hooks.length - 1)(subject);
  }

  /** Returns what removes the hook again. */
  add(run: Hook<Context, Outcome> | undefined): () => void {
    const entry = run && { run };
    if (entry) this.hooks = [...this.hooks, entry];
    return () => void (this.hooks = this.hooks.filter((other) => other !== entry));
  }
}

export const resolveChain = new Chain<ResolveContext, Resolved>('resolve', checkResolved);
export const loadChain = new Chain<LoadContext, Loaded>('load', checkLoaded);

export function registerHooks({
  resolve,
  load,
}: {
  resolve?: Hook<ResolveContext, Resolved>;
  load?: Hook<LoadContext, Loaded>;
}) {
  if (resolve !== undefined) validateFunction(resolve, 'hooks.resolve');
  if (load !== undefined) validateFunction(load, 'hooks.load');
  const removers = [resolveChain.add(resolve), loadChain.add(load)];
  const update = () => void (settings.hasHooks = resolveChain.hooks.length + loadChain.hooks.length > 0);
  function deregister(): void {
    for (const remove of removers) remove();
    update();
  }
  update();
  return Object.freeze({ resolve, load, deregister, [Symbol.dispose]: deregister });
}
