// What the web platform's classes have in common.

import { invalidArgType } from '../internal/errors/common.ts';
import defer * as inspection from '../internal/inspect/inspect.ts';
import { keepFast } from '../internal/lazy.ts';

export interface InspectionOptions {
  depth?: number | null;
  breakLength?: number;
  showHidden?: boolean;
}

/** Shapes a class as Web IDL does: enumerable members, and a tag. */
export function defineInterface(Class: { prototype: object; name: string }, tag = Class.name): void {
  const { prototype } = Class;
  for (const key of Object.getOwnPropertyNames(prototype)) {
    if (key !== 'constructor') Object.defineProperty(prototype, key, { enumerable: true });
  }
  const statics = Object.getOwnPropertyNames(Class).filter((key) => typeof Reflect.get(Class, key) === 'function');
  for (const key of statics) Object.defineProperty(Class, key, { enumerable: true });
  if (statics.length > 0) keepFast(Class);
  Object.defineProperty(prototype, Symbol.toStringTag, { value: tag, configurable: true });
}

export function defineConstants(target: object, constants: Record<string, number>): void {
  for (const [name, value] of Object.entries(constants))
    Object.defineProperty(target, name, { value, enumerable: true });
}

/** For a `[kInspect]` method: `ClassName { ...fields }`. */
export function inspectAs<Self extends object>(self: Self, fields: object, depth: number, options: InspectionOptions) {
  if (depth < 0) return self;
  const nested = { ...options, depth: options?.depth == null ? null : options.depth - 1 };
  return `${self.constructor.name} ${inspection.inspect(fields, nested)}`;
}

export function toUSVString(value: unknown): string {
  return `${value}`.toWellFormed();
}

/** Not by `Object.create(null)`, whose result V8 reads slowly. */
const NO_MEMBERS = Object.freeze(Object.setPrototypeOf({}, null));

/** `null` and `undefined` are an empty dictionary; any other primitive is refused. */
export function toDictionary<Members extends object>(
  value: Members | null | undefined,
  name: string,
): Partial<Members> {
  if (value === undefined || value === null) return NO_MEMBERS;
  if (typeof value !== 'object' && typeof value !== 'function') throw invalidArgType(name, 'Object', value);
  return value;
}
