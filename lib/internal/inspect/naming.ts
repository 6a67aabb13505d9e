// What to call an object: its class, its tag, and for functions their kind and name.

import * as native from 'binding:util';
import { isAsyncFunction, isGeneratorFunction } from '../util/types.ts';
import type { Printer } from './printer.ts';

const { getOwnPropertyDescriptor, getPrototypeOf } = Object;
const { toString: sourceOf } = Function.prototype;
const COMMENTS = /\/\/.*?\n|\/\*[^]*?\*\//g;

const TYPED = 'Int8 Uint8 Uint8Clamped Int16 Uint16 Int32 Uint32 Float16 Float32 Float64 BigInt64 BigUint64';
const ERRORS = 'Aggregate Eval Range Reference Suppressed Syntax Type URI';
const OTHERS = `Object Function Array Number Boolean String Symbol Date Promise RegExp Error ArrayBuffer DataView Map
  BigInt Set WeakMap WeakSet Proxy FinalizationRegistry WeakRef Iterator DisposableStack AsyncDisposableStack`;

/** The names of the language's own classes. */
export const LANGUAGE_CLASSES = new Set([
  ...TYPED.split(' ').map((name) => `${name}Array`),
  ...ERRORS.split(' ').map((name) => `${name}Error`),
  ...OTHERS.split(/\s+/),
]);

const COMMON_PROTOTYPES = new Map<object, Function>(
  [Object, Array, Map, Set, Date, Error, RegExp, Function, Promise].map((maker) => [maker.prototype, maker]),
);

function inherits(value: object, maker: Function): boolean {
  try {
    return value instanceof maker;
  } catch {
    return false;
  }
}

/** The nearest constructor of which `value` is an instance. */
export function findClass(value: object): Function | undefined {
  for (let holder = value; holder !== null; holder = getPrototypeOf(holder)) {
    const maker = COMMON_PROTOTYPES.get(holder);
    if (maker !== undefined && holder !== value) return maker;
    const own: unknown = getOwnPropertyDescriptor(holder, 'constructor')?.value;
    if (typeof own === 'function' && own.name !== '' && inherits(value, own)) return own;
  }
}

/** For an object that has prototypes but no constructor: `Name <its prototype>`. */
export function describeClassless(printer: Printer, value: object, level: number): string | null {
  const parent: object | null = getPrototypeOf(value);
  if (parent === null) return null;
  const name = native.constructorName(value);
  if (level > printer.depth) return `${name} <Complex prototype>`;
  const maker = findClass(parent);
  const parentName = maker ? String(maker.name) : describeClassless(printer, parent, level + 1);
  return `${name} <${parentName ?? printer.printAfresh(parent, { customInspect: false, depth: -1 })}>`;
}

/** `Map(2) [Tag] `, or `[Map(2): null prototype] ` when the class is `null`. */
export function title(name: string | null, tag: string, kind: string, size = ''): string {
  if (name === null) return `[${kind}${size}: null prototype] ${tag !== '' && tag !== kind ? `[${tag}] ` : ''}`;
  if (tag.endsWith(`.${name}`)) return `${tag}${size} `;
  return tag === '' ? `${name}${size} ` : `${name}${size} [${tag}] `;
}

function isClass(fn: Function): boolean {
  const source = sourceOf.call(fn);
  if (!source.startsWith('class') || !source.endsWith('}')) return false;
  // A method may be called `class`, or `classify`.
  return /^class(?:\s*\{|\s+[^(\s])/.test(source.replace(COMMENTS, ' '));
}

export function describeFunction(printer: Printer, fn: Function, name: string | null, tag: string): string {
  const shownTag = tag !== '' && tag !== name ? ` [${tag}]` : '';
  if (isClass(fn)) {
    const own = (Object.hasOwn(fn, 'name') && fn.name) || '(anonymous)';
    const parent = name === null ? '[null prototype]' : getPrototypeOf(fn).name;
    const maker = name === null || name === 'Function' ? '' : ` [${name}]`;
    return `[class ${String(own)}${maker}${shownTag}${parent ? ` extends ${String(parent)}` : ''}]`;
  }
  const kind = `${isAsyncFunction(fn) ? 'Async' : ''}${isGeneratorFunction(fn) ? 'Generator' : ''}Function`;
  const own: unknown = fn.name;
  const label = own === '' ? ' (anonymous)' : `: ${typeof own === 'string' ? own : printer.print(own, 0)}`;
  const maker = name === null || name === kind ? '' : ` ${name}`;
  return `[${kind}${name === null ? ' (null prototype)' : ''}${label}]${maker}${shownTag}`;
}

/** For `showHidden`: what is not a method in the nearest three prototypes of users' classes. */
export function inheritedProperties(value: object): [key: string | symbol, holder: object][] {
  const found = new Map<string | symbol, object>();
  let holder: object | null = getPrototypeOf(value);
  for (let distance = 0; distance < 3 && holder !== null; distance++, holder = getPrototypeOf(holder)) {
    if (LANGUAGE_CLASSES.has(getOwnPropertyDescriptor(holder, 'constructor')?.value?.name)) break;
    for (const key of Reflect.ownKeys(holder)) {
      if (key === 'constructor' || found.has(key) || Object.hasOwn(value, key)) continue;
      if (typeof getOwnPropertyDescriptor(holder, key)!.value !== 'function') found.set(key, holder);
    }
  }
  return [...found];
}
