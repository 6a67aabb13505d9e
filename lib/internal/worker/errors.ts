// Carries a worker's fatal error to its parent. A plain clone would lose its properties and its name.

import { structuredClone } from '../../whatwg/structured-clone.ts';
import { inspect } from '../inspect/inspect.ts';

const CLASSES = [EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError, AggregateError, Error];
const DEEPEST_CAUSE = 16;

type Property = [name: string, value: PackedError, isEnumerable: boolean];
export type PackedError = { classIndex: number; properties: Property[] } | { value: unknown } | { symbol: string };

/** `seen` keeps errors that refer to each other from being packed again at every mention. */
export function packError(error: unknown, depth = 0, seen = new Map<unknown, PackedError>()): PackedError {
  if (seen.has(error)) return seen.get(error)!;
  try {
    if (typeof error === 'symbol' && Symbol.keyFor(error) !== undefined) return { symbol: Symbol.keyFor(error)! };
    const classIndex = CLASSES.findIndex((Class) => error instanceof Class);
    if (depth > DEEPEST_CAUSE || (classIndex < 0 && !Error.isError(error))) return { value: structuredClone(error) };
    const packed = { classIndex, properties: [] as Property[] };
    seen.set(error, packed);
    packed.properties = listProperties(error as Error, (value) => packError(value, depth + 1, seen));
    return packed;
  } catch {
    return { value: inspect(error) };
  }
}

function listProperties(error: Error, pack: (value: unknown) => PackedError): Property[] {
  const inherited = ['name', 'message', 'code'].filter((name) => name in error);
  return [...new Set([...Object.getOwnPropertyNames(error), ...inherited])].flatMap((name): Property[] => {
    try {
      const value: unknown = Reflect.get(error, name);
      const isEnumerable = Object.prototype.propertyIsEnumerable.call(error, name);
      return typeof value === 'function' ? [] : [[name, pack(value), isEnumerable]];
    } catch {
      return [];
    }
  });
}

export function unpackError(packed: PackedError, seen = new Map<PackedError, Error>()): unknown {
  if (seen.has(packed)) return seen.get(packed);
  if ('value' in packed) return packed.value;
  if ('symbol' in packed) return Symbol.for(packed.symbol);
  const error: Error = Reflect.construct(Error, [], CLASSES.at(packed.classIndex));
  seen.set(packed, error);
  delete error.stack;
  for (const [name, value, enumerable] of packed.properties) {
    Object.defineProperty(error, name, {
      value: unpackError(value, seen),
      enumerable,
      writable: true,
      configurable: true,
    });
  }
  return error;
}
