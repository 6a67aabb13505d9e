// printf for JavaScript. Strings and plain numbers are formatted without loading `inspect`.

import * as native from 'binding:util';
import { invalidArgType } from '../errors/common.ts';
import { PROXY } from '../util/kinds.ts';
import defer * as inspection from './inspect.ts';
import defer * as naming from './naming.ts';
import { defaults, type InspectOptions } from './options.ts';
import { bigintText, numberText } from './primitives.ts';

type Options = InspectOptions | undefined;

const PERCENT = 37;

const isGrouped = (options: Options) => options?.numericSeparator ?? defaults.numericSeparator;

function toJson(value: unknown): string {
  try {
    return JSON.stringify(value) ?? 'undefined';
  } catch (error) {
    if (error instanceof TypeError && error.message.startsWith('Converting circular structure')) return '[Circular]';
    throw error;
  }
}

/** Whether `String(value)` would run code that a user wrote for the purpose. */
function hasOwnConversion(object: object): boolean {
  let value: object | null = object;
  while (value !== null && native.isKind(value, PROXY)) [value] = native.proxyParts(value);
  if (value === null) return false;
  const keys = ['toString', Symbol.toPrimitive].filter((key) => typeof Reflect.get(value, key) === 'function');
  if (keys.length === 0) return false;
  let holder = value;
  while (!keys.some((key) => Object.hasOwn(holder, key))) holder = Object.getPrototypeOf(holder);
  const maker: unknown = Object.getOwnPropertyDescriptor(holder, 'constructor')?.value;
  return holder === value || typeof maker !== 'function' || !naming.LANGUAGE_CLASSES.has(maker.name);
}

function toText(value: unknown, options: Options): string {
  if (typeof value === 'number' || typeof value === 'bigint') return toNumber(value, Number, options);
  if (typeof value !== 'object' || value === null || hasOwnConversion(value)) return String(value);
  return inspection.inspect(value, { ...options, depth: 0, colors: false, compact: 3 });
}

function toNumber(value: unknown, parse: (text: string) => number, options: Options): string {
  if (typeof value === 'bigint' && parse !== parseFloat) return bigintText(value, isGrouped(options));
  return typeof value === 'symbol' ? 'NaN' : numberText(parse(value as string), isGrouped(options));
}

/** `undefined` for a letter that is no specifier. */
function convert(letter: number, value: unknown, options: Options): string | undefined {
  switch (letter) {
    case 0x73: // s
      return typeof value === 'string' ? value : toText(value, options);
    case 0x64: // d
      return typeof value === 'number' ? numberText(value, isGrouped(options)) : toNumber(value, Number, options);
    case 0x69: // i
      return toNumber(value, parseInt, options);
    case 0x66: // f
      return toNumber(value, parseFloat, options);
    case 0x6a: // j
      return toJson(value);
    case 0x4f: // O
      return inspection.inspect(value, options);
    case 0x6f: // o
      return inspection.inspect(value, { ...options, showHidden: true, showProxy: true, depth: 4 });
    case 0x63: // c
      return '';
  }
}

function toWord(value: unknown, options: Options): string {
  if (typeof value === 'string') return value;
  const isPlain = !(options?.colors ?? defaults.colors) && options?.stylize === undefined;
  if (isPlain && typeof value === 'number') return numberText(value, isGrouped(options));
  return isPlain && (typeof value === 'boolean' || value == null) ? `${value}` : inspection.inspect(value, options);
}

export function formatList(options: Options, values: unknown[]): string {
  if (values.length === 0) return '';
  const template = values[0];
  if (typeof template !== 'string' || values.length === 1)
    return appendWords(toWord(template, options), 1, values, options);
  let text = '';
  let copied = 0;
  let next = 1;
  for (let at = 0; at < template.length - 1; at++) {
    if (template.charCodeAt(at) !== PERCENT) continue;
    const letter = template.charCodeAt(++at);
    const piece = letter === PERCENT ? '%' : next < values.length ? convert(letter, values[next], options) : undefined;
    if (piece === undefined) continue;
    if (letter !== PERCENT) next++;
    // Most specifiers are a space apart, and V8 has single characters ready.
    const gap = at - 1 - copied;
    if (gap > 0) text += gap === 1 ? template[copied] : template.slice(copied, at - 1);
    text = text === '' ? piece : text + piece;
    copied = at + 1;
  }
  if (copied < template.length) text += template.slice(copied);
  return appendWords(text, next, values, options);
}

function appendWords(text: string, first: number, values: unknown[], options: Options): string {
  for (let index = first; index < values.length; index++) text += ` ${toWord(values[index], options)}`;
  return text;
}

export function format(...values: unknown[]): string {
  return formatList(undefined, values);
}

export function formatWithOptions(inspectOptions: InspectOptions, ...values: unknown[]): string {
  if (typeof inspectOptions !== 'object' || inspectOptions === null) {
    throw invalidArgType('inspectOptions', 'object', inspectOptions);
  }
  return formatList(inspectOptions, values);
}
