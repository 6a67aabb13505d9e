import * as native from 'binding:util';
import { defineError } from '../../internal/errors/coded.ts';
import { invalidThis, missingArgs } from '../../internal/errors/common.ts';
import defer * as inspection from '../../internal/inspect/inspect.ts';
import { kInspect } from '../../internal/symbols.ts';
import { parseForm, serializeForm } from '../../internal/url/form.ts';
import { isProxy } from '../../internal/util/types.ts';
import { validateFunction } from '../../internal/validators.ts';
import { defineInterface, type InspectionOptions, toUSVString } from '../webidl.ts';
import type { URLContext } from './context.ts';

const notIterable = defineError(TypeError, 'ERR_ARG_NOT_ITERABLE', 'Query pairs must be iterable');
const badPair = defineError(TypeError, 'ERR_INVALID_TUPLE', 'Each query pair must be an iterable [name, value] tuple');

type Pair = [name: string, value: string];

const isObject = (value: unknown): value is Partial<Iterable<unknown>> =>
  typeof value === 'function' || (typeof value === 'object' && value !== null);

function flatten(pairs: Iterable<Pair>): string[] {
  const fields: string[] = [];
  for (const pair of pairs) fields.push(pair[0], pair[1]);
  return fields;
}

function pairsOf(fields: string[]): Pair[] {
  const pairs: Pair[] = [];
  for (let at = 0; at < fields.length; at += 2) pairs.push([fields[at], fields[at + 1]]);
  return pairs;
}

function fieldsOfRecord(record: object): string[] {
  const fields: string[] = [];
  let isMended = false;
  // The general way is through V8's runtime, and takes ten times as long.
  const names = isProxy(record) ? undefined : Object.keys(record);
  const isPlain = names !== undefined && native.lacksSymbols(record);
  for (const key of isPlain ? names : Reflect.ownKeys(record)) {
    if (!(isPlain ? Object.hasOwn(record, key) : Object.prototype.propertyIsEnumerable.call(record, key))) continue;
    const name = toUSVString(key);
    isMended ||= name !== key;
    fields.push(name, toUSVString(Reflect.get(record, key)));
  }
  // Two names may become one when their lone surrogates are replaced.
  return isMended ? flatten(new Map(pairsOf(fields))) : fields;
}

function fieldsFrom(init: unknown): string[] {
  if (!isObject(init)) {
    const query = toUSVString(init);
    return parseForm(query[0] === '?' ? query.slice(1) : query);
  }
  const iterate = init[Symbol.iterator];
  if (iterate === undefined || iterate === null) return fieldsOfRecord(init);
  if (typeof iterate !== 'function') throw notIterable();
  const fields: string[] = [];
  for (const pair of init as Iterable<unknown>) {
    if (!isObject(pair) || typeof pair[Symbol.iterator] !== 'function') throw badPair();
    const parts = [...(pair as Iterable<unknown>)];
    if (parts.length !== 2) throw badPair();
    fields.push(toUSVString(parts[0]), toUSVString(parts[1]));
  }
  return fields;
}

/** The place of the first name, from `start`, that matches; with that value, if one is given. */
function locate(fields: string[], name: string, value?: string, start = 0): number {
  for (let at = start; at < fields.length; at += 2) {
    if (fields[at] === name && (value === undefined || fields[at + 1] === value)) return at;
  }
  return -1;
}

function removeFrom(fields: string[], start: number, name: string, value?: string): void {
  let kept = start;
  for (let at = start; at < fields.length; at += 2) {
    if (fields[at] === name && (value === undefined || fields[at + 1] === value)) continue;
    fields[kept++] = fields[at];
    fields[kept++] = fields[at + 1];
  }
  fields.length = kept;
}

/** Up to this many names and values, moving them in place beats making pairs for `Array.prototype.sort`. */
const FEW_FIELDS = 64;

function sortByName(fields: string[]): string[] {
  if (fields.length > FEW_FIELDS) {
    return flatten(pairsOf(fields).sort((one, other) => (one[0] < other[0] ? -1 : one[0] > other[0] ? 1 : 0)));
  }
  for (let next = 2; next < fields.length; next += 2) {
    const name = fields[next];
    const value = fields[next + 1];
    let at = next;
    for (; at > 0 && fields[at - 2] > name; at -= 2) {
      fields[at] = fields[at - 2];
      fields[at + 1] = fields[at - 1];
    }
    fields[at] = name;
    fields[at + 1] = value;
  }
  return fields;
}

const optional = (value: unknown) => (value === undefined ? undefined : toUSVString(value));

let fieldsOf: (params: URLSearchParams) => string[];
let link: (params: URLSearchParams, query: string, url?: URLContext) => URLSearchParams;

export const linkToUrl = (url: URLContext) => link(new URLSearchParams(), url.query(), url);
export const replaceQuery = (params: URLSearchParams, query: string) => link(params, query);

function listed(items: string[], isBroken: boolean): string {
  return isBroken ? `{\n  ${items.join(',\n  ')} }` : `{ ${items.join(', ')} }`;
}

export class URLSearchParams {
  /** Names and values in turn. */
  #fields: string[];
  #url: URLContext | undefined;
  declare [Symbol.iterator]: () => IterableIterator<Pair>;

  static {
    fieldsOf = (params) => {
      if (!isObject(params) || !(#fields in params)) throw invalidThis('URLSearchParams');
      return params.#fields;
    };
    link = (params, query, url) => {
      params.#fields = parseForm(query);
      params.#url ??= url;
      return params;
    };
  }

  constructor(init: unknown = undefined) {
    this.#fields = init === undefined || init === null ? [] : fieldsFrom(init);
  }

  #changed(): void {
    this.#url?.changeQueryLater(() => serializeForm(this.#fields));
  }

  get size(): number {
    return fieldsOf(this).length / 2;
  }

  append(name: string, value: string): void {
    const fields = fieldsOf(this);
    if (arguments.length < 2) throw missingArgs('name', 'value');
    fields.push(toUSVString(name), toUSVString(value));
    this.#changed();
  }

  delete(name: string, value: string | undefined = undefined): void {
    const fields = fieldsOf(this);
    if (arguments.length < 1) throw missingArgs('name');
    removeFrom(fields, 0, toUSVString(name), optional(value));
    this.#changed();
  }

  get(name: string): string | null {
    const fields = fieldsOf(this);
    if (arguments.length < 1) throw missingArgs('name');
    const at = locate(fields, toUSVString(name));
    return at < 0 ? null : fields[at + 1];
  }

  getAll(name: string): string[] {
    const fields = fieldsOf(this);
    if (arguments.length < 1) throw missingArgs('name');
    const wanted = toUSVString(name);
    return fields.filter((_, at) => at % 2 === 1 && fields[at - 1] === wanted);
  }

  has(name: string, value: string | undefined = undefined): boolean {
    const fields = fieldsOf(this);
    if (arguments.length < 1) throw missingArgs('name');
    return locate(fields, toUSVString(name), optional(value)) >= 0;
  }

  set(name: string, value: string): void {
    const fields = fieldsOf(this);
    if (arguments.length < 2) throw missingArgs('name', 'value');
    const [key, text] = [toUSVString(name), toUSVString(value)];
    const at = locate(fields, key);
    if (at < 0) {
      fields.push(key, text);
    } else {
      fields[at + 1] = text;
      removeFrom(fields, at + 2, key);
    }
    this.#changed();
  }

  sort(): void {
    const fields = fieldsOf(this);
    this.#fields = sortByName(fields);
    this.#changed();
  }

  entries(): IterableIterator<Pair> {
    return new FieldIterator(this, (name, value): Pair => [name, value]);
  }

  forEach(callback: (value: string, name: string, params: this) => void, thisArg: unknown = undefined): void {
    fieldsOf(this);
    validateFunction(callback, 'callback');
    for (let at = 0; at < this.#fields.length; at += 2)
      callback.call(thisArg, this.#fields[at + 1], this.#fields[at], this);
  }

  keys(): IterableIterator<string> {
    return new FieldIterator(this, (name) => name);
  }

  values(): IterableIterator<string> {
    return new FieldIterator(this, (_, value) => value);
  }

  toString(): string {
    return serializeForm(fieldsOf(this));
  }

  [kInspect](depth: number, options: InspectionOptions & { stylize(text: string, style: string): string }): string {
    const pairs = pairsOf(fieldsOf(this));
    if (depth < 0) return options.stylize('[Object]', 'special');
    const show = (settings: object) =>
      pairs.map((pair) => pair.map((text) => inspection.inspect(text, settings)).join(' => '));
    const isBroken = show({ ...options, colors: false }).join(', ').length > (options?.breakLength ?? Infinity);
    return `${this.constructor.name} ${pairs.length === 0 ? '{}' : listed(show({ ...options }), isBroken)}`;
  }
}

class FieldIterator<Item> {
  #params: URLSearchParams;
  #pick: (name: string, value: string) => Item;
  #at = 0;
  declare [Symbol.iterator]: () => this;

  constructor(params: URLSearchParams, pick: (name: string, value: string) => Item) {
    fieldsOf(params);
    this.#params = params;
    this.#pick = pick;
  }

  next(): IteratorResult<Item> {
    if (!isObject(this) || !(#at in this)) throw invalidThis('URLSearchParamsIterator');
    const fields = fieldsOf(this.#params);
    const at = this.#at;
    if (at >= fields.length) return { value: undefined, done: true };
    this.#at += 2;
    return { value: this.#pick(fields[at], fields[at + 1]), done: false };
  }

  [kInspect](_depth: number, options: InspectionOptions): string {
    const items = pairsOf(fieldsOf(this.#params).slice(this.#at)).map((pair) => this.#pick(...pair));
    const isBroken = inspection.inspect(items, options).includes('\n');
    return `URLSearchParams Iterator ${listed(
      items.map((item) => inspection.inspect(item, options)),
      isBroken,
    )}`;
  }
}

defineInterface(URLSearchParams);
const iteration = { value: URLSearchParams.prototype.entries, writable: true, configurable: true };
Object.defineProperty(URLSearchParams.prototype, Symbol.iterator, iteration);
defineInterface(FieldIterator, 'URLSearchParams Iterator');
Object.setPrototypeOf(FieldIterator.prototype, Iterator.prototype);
Reflect.deleteProperty(FieldIterator.prototype, 'constructor');
