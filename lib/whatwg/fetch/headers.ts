import { defineCloning } from '../../internal/serialize.ts';
import { isToken } from '../../internal/http/fields.ts';
import { kInspect } from '../../internal/symbols.ts';
import { defineInterface, inspectAs, type InspectionOptions } from '../webidl.ts';
import { definePairs, type Pairs, requireArguments, toByteString } from './conversions.ts';

interface Field {
  /** As it was first spelled. */
  name: string;
  value: string;
}

/** Checked fields, by their lower-case names. Repeats are joined. */
export class HeaderList {
  readonly fields = new Map<string, Field>();
  /** These cannot be told apart once joined. */
  cookies: readonly string[] = [];
  private sorted: [string, string][] | undefined;

  /** From names and values in turn. */
  static from(raw: readonly string[]): HeaderList {
    const list = new HeaderList();
    for (let i = 0; i < raw.length; i += 2) list.append(raw[i], raw[i + 1]);
    return list;
  }

  get(lower: string): string | undefined {
    return this.fields.get(lower)?.value;
  }

  append(name: string, value: string): void {
    const lower = name.toLowerCase();
    const field = this.fields.get(lower);
    if (field) field.value += (lower === 'cookie' ? '; ' : ', ') + value;
    else this.fields.set(lower, { name, value });
    if (lower === 'set-cookie') (this.cookies as string[]).push(value);
    this.sorted = undefined;
  }

  set(name: string, value: string): void {
    const lower = name.toLowerCase();
    this.fields.set(lower, { name, value });
    if (lower === 'set-cookie') this.cookies = [value];
    this.sorted = undefined;
  }

  delete(lower: string): void {
    this.fields.delete(lower);
    if (lower === 'set-cookie') this.cookies = [];
    this.sorted = undefined;
  }

  copy(): HeaderList {
    const list = new HeaderList();
    for (const [lower, { name, value }] of this.fields) list.fields.set(lower, { name, value });
    list.cookies = [...this.cookies];
    return list;
  }

  inOrder(): [string, string][] {
    if (this.sorted) return this.sorted;
    const pairs: [string, string][] = [];
    for (const lower of [...this.fields.keys()].sort()) {
      if (lower === 'set-cookie') for (const cookie of this.cookies) pairs.push([lower, cookie]);
      else pairs.push([lower, this.get(lower)!]);
    }
    return (this.sorted = pairs);
  }
}

function toName(value: unknown, where: string): string {
  const name = `${value}`;
  if (!isToken(name)) throw new TypeError(`${where}: "${toByteString(name)}" is an invalid header name.`);
  return name;
}

const isBlank = (code: number) => code === 32 || code === 9 || code === 10 || code === 13;

function toValue(given: unknown, where: string): string {
  const text = `${given}`;
  let [start, end] = [0, text.length];
  while (start < end && isBlank(text.charCodeAt(start))) start++;
  while (start < end && isBlank(text.charCodeAt(end - 1))) end--;
  const value = text.slice(start, end);
  if (/[\0\r\n\u0100-\uffff]/.test(value))
    throw new TypeError(`${where}: "${toByteString(value)}" is an invalid header value.`);
  return value;
}

let peek: (value: object) => HeaderList | undefined;

export function toHeaderList(init: unknown): HeaderList {
  if (Object(init) !== init) {
    throw new TypeError(
      'Headers constructor: Argument 1 could not be converted to one of: ' +
        'sequence<sequence<ByteString>>, record<ByteString, ByteString>.',
    );
  }
  const iterate = (init as Headers)[Symbol.iterator];
  const known = iterate === Headers.prototype.entries && peek(init as object);
  if (known) return known.copy();
  const list = new HeaderList();
  const add = (name: unknown, value: unknown) =>
    list.append(toName(name, 'Headers.append'), toValue(value, 'Headers.append'));
  if (iterate == null) {
    for (const name of Object.keys(init as object)) add(name, (init as Record<string, unknown>)[name]);
    return list;
  }
  for (const item of init as Iterable<Iterable<unknown>>) {
    if (Object(item) !== item) throw new TypeError('Headers constructor: expected each entry to be a name/value pair.');
    const pair = [...item];
    if (pair.length !== 2)
      throw new TypeError(`Headers constructor: expected name/value pair to be length 2, found ${pair.length}.`);
    add(pair[0], pair[1]);
  }
  return list;
}

export interface Headers extends Pairs<string> {}

export class Headers {
  readonly #list: HeaderList;
  readonly #isImmutable: boolean;

  static {
    peek = (value) => (#list in value ? value.#list : undefined);
    definePairs(Headers, (headers) => headers.#list.inOrder());
  }

  /** The library passes a list to look at, and whether it may be changed. */
  constructor(init: unknown = undefined, isImmutable = false) {
    const isInternal = init instanceof HeaderList;
    this.#list = isInternal ? init : init === undefined ? new HeaderList() : toHeaderList(init);
    this.#isImmutable = isInternal && isImmutable;
  }

  get #editable(): HeaderList {
    if (this.#isImmutable) throw new TypeError('immutable');
    return this.#list;
  }

  append(name: string, value: string): void {
    requireArguments(arguments.length, 2, 'Headers.append');
    this.#editable.append(toName(name, 'Headers.append'), toValue(value, 'Headers.append'));
  }

  delete(name: string): void {
    requireArguments(arguments.length, 1, 'Headers.delete');
    this.#editable.delete(toName(name, 'Headers.delete').toLowerCase());
  }

  get(name: string): string | null {
    requireArguments(arguments.length, 1, 'Headers.get');
    const text = `${name}`;
    // A name that is found as it is needs no check.
    return this.#list.get(text) ?? this.#list.get(toName(text, 'Headers.get').toLowerCase()) ?? null;
  }

  has(name: string): boolean {
    requireArguments(arguments.length, 1, 'Headers.has');
    return this.#list.fields.has(toName(name, 'Headers.has').toLowerCase());
  }

  set(name: string, value: string): void {
    requireArguments(arguments.length, 2, 'Headers.set');
    this.#editable.set(toName(name, 'Headers.set'), toValue(value, 'Headers.set'));
  }

  getSetCookie(): string[] {
    return [...this.#list.cookies];
  }

  [kInspect](depth: number, options: InspectionOptions): unknown {
    const pairs = Array.from(this.#list.fields.values(), ({ name, value }) => [name, value]);
    return inspectAs(this, Object.fromEntries(pairs), Math.max(depth, 0), options);
  }
}

defineInterface(Headers);
defineCloning(Headers);
