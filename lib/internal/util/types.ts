// What a value really is, whatever its prototype says and whichever context made it.

import * as native from 'binding:util';
import * as kinds from './kinds.ts';

export type TypedArray =
  | Int8Array
  | Uint8Array
  | Uint8ClampedArray
  | Int16Array
  | Uint16Array
  | Int32Array
  | Uint32Array
  | Float16Array
  | Float32Array
  | Float64Array
  | BigInt64Array
  | BigUint64Array;

/** Marks crypto's keys, as `'KeyObject'` or `'CryptoKey'`, so that telling them needs no crypto module. */
export const keyBrands = new WeakMap<object, 'KeyObject' | 'CryptoKey'>();

/** The true class name of a typed array, and `undefined` for any other value. */
export const typedArrayName: (value: unknown) => string | undefined = Function.prototype.call.bind(
  Object.getOwnPropertyDescriptor(Object.getPrototypeOf(Uint8Array.prototype), Symbol.toStringTag)!.get!,
);

const is = (value: unknown, kind: number) => native.kindOf(value) === kind;
/** For a kind that V8 must be asked about, since it shares its instance type. */
const proves = (value: unknown, kind: number) => typeof value === 'object' && native.isKind(value, kind);

export const isArrayBufferView = ArrayBuffer.isView;
export const isTypedArray = (value: unknown): value is TypedArray => typedArrayName(value) !== undefined;
export const isDataView = (value: unknown): value is DataView => isArrayBufferView(value) && !isTypedArray(value);
export const isUint8Array = (value: unknown): value is Uint8Array => typedArrayName(value) === 'Uint8Array';
export const isUint8ClampedArray = (value: unknown): value is Uint8ClampedArray =>
  typedArrayName(value) === 'Uint8ClampedArray';
export const isUint16Array = (value: unknown): value is Uint16Array => typedArrayName(value) === 'Uint16Array';
export const isUint32Array = (value: unknown): value is Uint32Array => typedArrayName(value) === 'Uint32Array';
export const isInt8Array = (value: unknown): value is Int8Array => typedArrayName(value) === 'Int8Array';
export const isInt16Array = (value: unknown): value is Int16Array => typedArrayName(value) === 'Int16Array';
export const isInt32Array = (value: unknown): value is Int32Array => typedArrayName(value) === 'Int32Array';
export const isFloat16Array = (value: unknown): value is Float16Array => typedArrayName(value) === 'Float16Array';
export const isFloat32Array = (value: unknown): value is Float32Array => typedArrayName(value) === 'Float32Array';
export const isFloat64Array = (value: unknown): value is Float64Array => typedArrayName(value) === 'Float64Array';
export const isBigInt64Array = (value: unknown): value is BigInt64Array => typedArrayName(value) === 'BigInt64Array';
export const isBigUint64Array = (value: unknown): value is BigUint64Array => typedArrayName(value) === 'BigUint64Array';

export const isArgumentsObject = (value: unknown): value is IArguments => is(value, kinds.ARGUMENTS);
export const isArrayBuffer = (value: unknown): value is ArrayBuffer => proves(value, kinds.ARRAY_BUFFER);
export const isSharedArrayBuffer = (value: unknown): value is SharedArrayBuffer =>
  proves(value, kinds.SHARED_ARRAY_BUFFER);
export const isAnyArrayBuffer = (value: unknown): value is ArrayBufferLike =>
  isArrayBuffer(value) || isSharedArrayBuffer(value);
export const isDate = (value: unknown): value is Date => is(value, kinds.DATE);
export const isExternal = (value: unknown): boolean => is(value, kinds.EXTERNAL);
export const isGeneratorObject = (value: unknown): value is Generator => proves(value, kinds.GENERATOR);
export const isMap = (value: unknown): value is Map<unknown, unknown> => is(value, kinds.MAP);
export const isMapIterator = (value: unknown): boolean => is(value, kinds.MAP_ITERATOR);
export const isModuleNamespaceObject = (value: unknown): boolean => is(value, kinds.NAMESPACE);
export const isNativeError = (value: unknown): value is Error => is(value, kinds.ERROR);
export const isPromise = (value: unknown): value is Promise<unknown> => is(value, kinds.PROMISE);
export const isRegExp = (value: unknown): value is RegExp => is(value, kinds.REGEXP);
export const isSet = (value: unknown): value is Set<unknown> => is(value, kinds.SET);
export const isSetIterator = (value: unknown): boolean => is(value, kinds.SET_ITERATOR);
export const isWeakMap = (value: unknown): value is WeakMap<object, unknown> => is(value, kinds.WEAK_MAP);
export const isWeakSet = (value: unknown): value is WeakSet<object> => is(value, kinds.WEAK_SET);

export const isBigIntObject = (value: unknown): boolean => proves(value, kinds.BOXED_BIGINT);
export const isBooleanObject = (value: unknown): boolean => proves(value, kinds.BOXED_BOOLEAN);
export const isNumberObject = (value: unknown): boolean => proves(value, kinds.BOXED_NUMBER);
export const isStringObject = (value: unknown): boolean => proves(value, kinds.BOXED_STRING);
export const isSymbolObject = (value: unknown): boolean => proves(value, kinds.BOXED_SYMBOL);
export const isBoxedPrimitive = (value: unknown): boolean =>
  typeof value === 'object' && value !== null && native.kindOf(value) >= kinds.BOXED_NUMBER;

export const isProxy = (value: unknown): boolean => is(value, kinds.PROXY);
export const isAsyncFunction = (value: unknown): boolean => native.isKind(value, kinds.ASYNC_FUNCTION);
export const isGeneratorFunction = (value: unknown): boolean => native.isKind(value, kinds.GENERATOR_FUNCTION);

export const isKeyObject = (value: unknown): boolean => keyBrands.get(value as object) === 'KeyObject';
export const isCryptoKey = (value: unknown): boolean => keyBrands.get(value as object) === 'CryptoKey';

/** A native error, or an object that inherits from `Error`. */
export const isError = (value: unknown): value is Error => isNativeError(value) || value instanceof Error;
