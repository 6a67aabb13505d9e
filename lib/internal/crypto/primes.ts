import * as native from 'binding:crypto';
import { Buffer } from '../buffer/buffer.ts';
import { invalidArgType, outOfRange } from '../errors/common.ts';
import { validateBoolean, validateFunction, validateInt32, validateObject } from '../validators.ts';
import { type Bytes, isBytes, viewOf } from './bytes.ts';
import { toBigInt } from './der.ts';

interface PrimeOptions {
  safe?: boolean;
  bigint?: boolean;
  add?: unknown;
  rem?: unknown;
  checks?: number;
}

export function numberBytes(value: unknown, name: string): Bytes {
  if (isBytes(value)) return value;
  if (typeof value !== 'bigint')
    throw invalidArgType(name, ['ArrayBuffer', 'TypedArray', 'Buffer', 'DataView', 'bigint'], value);
  if (value < 0n) throw outOfRange(name, '>= 0', value);
  const digits = value.toString(16);
  return Buffer.from(digits.length % 2 === 0 ? digits : `0${digits}`, 'hex');
}

function generate(size: number, options: PrimeOptions, callback?: Function): ArrayBuffer | bigint | undefined {
  validateObject(options, 'options');
  const { safe = false, bigint = false, add, rem } = options;
  validateBoolean(safe, 'options.safe');
  validateBoolean(bigint, 'options.bigint');
  const modulus = add === undefined ? undefined : numberBytes(add, 'options.add');
  const remainder = rem === undefined ? undefined : numberBytes(rem, 'options.rem');
  const shape = (prime: ArrayBuffer) => (bigint ? toBigInt(viewOf(prime)) : prime);
  if (callback === undefined) return shape(native.generatePrime(size, safe, modulus, remainder));
  native.generatePrime(size, safe, modulus, remainder, (error, prime) =>
    error ? callback(error) : callback(undefined, shape(prime)),
  );
  return undefined;
}

export function generatePrimeSync(size: number, options: PrimeOptions = {}): ArrayBuffer | bigint {
  validateInt32(size, 'size', 1);
  return generate(size, options)!;
}

export function generatePrime(size: number, options: PrimeOptions | Function = {}, callback?: Function): void {
  validateInt32(size, 'size', 1);
  if (typeof options === 'function') return generatePrime(size, {}, options);
  validateFunction(callback, 'callback');
  generate(size, options, callback);
}

function checksIn(options: PrimeOptions): number {
  validateObject(options, 'options');
  const { checks = 0 } = options;
  validateInt32(checks, 'options.checks', 0);
  return checks;
}

export function checkPrimeSync(candidate: unknown, options: PrimeOptions = {}): boolean {
  return native.isPrime(numberBytes(candidate, 'candidate'), checksIn(options));
}

export function checkPrime(candidate: unknown, options: PrimeOptions | Function = {}, callback?: Function): void {
  if (typeof options === 'function') return checkPrime(candidate, {}, options);
  const bytes = numberBytes(candidate, 'candidate');
  validateFunction(callback, 'callback');
  native.isPrime(bytes, checksIn(options), (error, isPrime) =>
    error ? callback(error) : callback(undefined, isPrime),
  );
}
