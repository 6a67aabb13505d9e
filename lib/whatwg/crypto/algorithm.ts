// What each of WebCrypto's algorithms provides, and the table of them.

import type { Done } from 'binding:crypto';
import type { Buffer } from '../../internal/buffer/buffer.ts';
import type { Material } from '../../internal/crypto/key-details.ts';
import { DOMException } from '../dom-exception.ts';
import type { KeyAlgorithm, Slots } from './crypto-key.ts';
import { type Convert, dictionary, type Dictionary, identifier, text } from './idl.ts';

/** `decrypt` takes the parameters of `encrypt`, and `verify` those of `sign`. */
export type Operation =
  | 'encrypt'
  | 'sign'
  | 'digest'
  | 'generateKey'
  | 'importKey'
  | 'deriveBits'
  | 'wrapKey'
  | 'keyLength'
  | 'encapsulate';

/** A normalized algorithm. It has those members that its dictionary gave it. */
export interface Params {
  name: string;
  hash: Params;
  public: Slots;
  namedCurve: string;
  length: number;
  outputLength: number;
  tagLength?: number;
  modulusLength: number;
  saltLength: number;
  iterations: number;
  memory: number;
  passes: number;
  parallelism: number;
  version?: number;
  publicExponent: Buffer;
  iv: Buffer;
  counter: Buffer;
  salt: Buffer;
  info: Buffer;
  nonce: Buffer;
  label?: Buffer;
  context?: Buffer;
  additionalData?: Buffer;
  associatedData?: Buffer;
  secretValue?: Buffer;
  functionName?: Buffer;
  customization?: Buffer;
}

export interface Algorithm {
  name: string;
  /** The operations that it supports, each with its parameters. */
  takes: Partial<Record<Operation, Dictionary>>;
  /** False if the OpenSSL in use lacks it. */
  isAvailable?(): boolean;
  /** Throws for parameters that can never work. `length` is that of `deriveBits`. */
  check?(operation: Operation, params: Params, length?: number | null): void;
  keys?: KeyRules;
  cipher?(params: Params, key: Slots, data: Buffer, encrypts: boolean): Promise<ArrayBuffer>;
  sign?(params: Params, key: Slots, data: Buffer): Promise<ArrayBuffer>;
  verify?(params: Params, key: Slots, data: Buffer, signature: Buffer): Promise<boolean>;
  digest?(params: Params, data: Buffer): Promise<ArrayBuffer>;
  deriveBits?(params: Params, key: Slots, length: number | null): Promise<ArrayBuffer>;
  keyLength?(params: Params): number | null;
}

export interface KeyRules {
  usages: Partial<Record<Material['type'], string[]>>;
  /** `asymmetricKeyType`, for a pair. */
  kind?: string;
  /** Beside `jwk`, and for a pair `spki` and `pkcs8`. */
  rawFormats: string[];
  /** The key of a derivation function is only ever imported raw. */
  isInputOnly?: boolean;
  generate?(params: Params): Promise<Material>;
  /** Throws if the material does not suit the parameters. */
  describe(params: Params, material: Material): KeyAlgorithm;
  /** The `alg` of an exported JWK, followed by any others that are accepted. */
  jwkNames?(algorithm: KeyAlgorithm): (string | undefined)[];
}

const failure = (name: string) => (message: string, cause?: unknown) =>
  new DOMException(message, cause === undefined ? name : { name, cause });

export const notSupported = failure('NotSupportedError');
export const operationError = failure('OperationError');
export const dataError = failure('DataError');
export const invalidAccess = failure('InvalidAccessError');
export const syntaxError = failure('SyntaxError');

/** Runs a job on the thread pool. */
export function job<Value>(start: (done: Done<Value>) => void): Promise<Value> {
  return new Promise<Value>((resolve, reject) =>
    start((error, value) => (error ? reject(error) : resolve(value))),
  ).catch((cause) => {
    throw cause instanceof DOMException
      ? cause
      : operationError('The operation failed for an operation-specific reason', cause);
  });
}

const byLowerName = new Map<string, Algorithm>();

export function register(...algorithms: Algorithm[]): void {
  for (const algorithm of algorithms) byLowerName.set(algorithm.name.toLowerCase(), algorithm);
}

export const algorithmOf = ({ name }: { name: string }) => byLowerName.get(name.toLowerCase())!;

export const NO_PARAMS = dictionary('Algorithm', {});
const NAMED = dictionary('Algorithm', { name: text });
const PREFIX = 'Failed to normalize algorithm';

export function normalize(given: unknown, operation: Operation): Params {
  const object = typeof given === 'string' ? { name: given } : given;
  const name = NAMED(object, PREFIX, 'passed algorithm').name as string;
  // Only ASCII's letter case is ignored: the Kelvin sign is no K.
  const algorithm = /^[ -~]*$/.test(name) ? byLowerName.get(name.toLowerCase()) : undefined;
  const read = algorithm?.takes[operation];
  if (!algorithm || !read || algorithm.isAvailable?.() === false) throw notSupported('Unrecognized algorithm name');
  return Object.assign(read(object, PREFIX, 'passed algorithm'), { name: algorithm.name }) as unknown as Params;
}

export const hash: Convert<Params> = (value, place) => normalize(identifier(value, place), 'digest');
