// Signing and verifying, at once and as streams.

import * as native from 'binding:crypto';
import type { Buffer } from '../buffer/buffer.ts';
import { FastBuffer } from '../buffer/memory.ts';
import { callable } from '../callable.ts';
import { defineError } from '../errors/coded.ts';
import { invalidArgType, invalidArgValue } from '../errors/common.ts';
import type { Callback, WritableOptions } from '../stream/types.ts';
import { Writable } from '../stream/writable.ts';
import { validateBytes, validateFunction, validateString } from '../validators.ts';
import { type BufferCallback, type Bytes, encoded, isBytes, toBytes, VIEW_OR_TEXT_TYPES } from './bytes.ts';
import { constants } from './constants.ts';
import { Digesting, findDigest, requireDigest } from './digests.ts';
import { invalidCryptoState, invalidDigest, operationFailed, unsupportedOperation, wrongRange } from './errors.ts';
import { isRsa, numberOf, type PairMaterial } from './key-details.ts';
import { privateKeyOf, publicKeyOf } from './key-input.ts';

interface SigningOptions {
  padding?: number;
  saltLength?: number;
  dsaEncoding?: string;
  context?: Bytes;
}

const keyRequired = defineError(Error, 'ERR_CRYPTO_SIGN_KEY_REQUIRED', 'No key provided to sign');
const LONGEST_CONTEXT = 255;

/** Reads and checks the options that travel with a key. */
function optionsOf(key: unknown): SigningOptions {
  const {
    padding,
    saltLength,
    dsaEncoding = 'der',
    context,
  } = (typeof key === 'object' ? (key ?? {}) : {}) as SigningOptions;
  for (const [name, value] of [
    ['padding', padding],
    ['saltLength', saltLength],
  ] as const) {
    if (value !== undefined && (typeof value !== 'number' || value !== (value | 0)))
      throw invalidArgValue(`options.${name}`, value);
  }
  if (dsaEncoding !== 'der' && dsaEncoding !== 'ieee-p1363') throw invalidArgValue('options.dsaEncoding', dsaEncoding);
  if (context !== undefined) validateBytes(context, 'options.context');
  if (context && context.byteLength > LONGEST_CONTEXT) throw wrongRange('context string must be at most 255 bytes');
  return { padding, saltLength, dsaEncoding, context };
}

/** One use of a key: OpenSSL's settings for it, and the form that its signatures take. */
export class Scheme {
  handle: native.Key;
  params: native.Params = {};
  /** The bytes of each half of an IEEE P1363 signature; 0 when signatures stay as OpenSSL has them. */
  #width = 0;

  constructor(key: PairMaterial, { padding, saltLength, dsaEncoding, context }: SigningOptions) {
    const { kind, handle } = key;
    this.handle = handle;
    if (isRsa(kind)) {
      const isPss = padding === undefined ? kind === 'rsa-pss' : padding === constants.RSA_PKCS1_PSS_PADDING;
      const defaultSalt = padding === undefined ? undefined : constants.RSA_PSS_SALTLEN_AUTO;
      this.params = { 'pad-mode': padding, saltlen: isPss ? (saltLength ?? defaultSalt) : undefined };
    } else if (dsaEncoding === 'ieee-p1363' && (kind === 'ec' || kind === 'dsa')) {
      this.#width = kind === 'ec' ? Math.ceil(native.keyBits(handle) / 8) : numberOf(key, 'q')!.length;
    }
    if (context === undefined || context.byteLength === 0) return;
    // An OpenSSL that does not know the setting would ignore it, and sign without the context.
    if (!/^(?:ed|ml-dsa|slh-dsa)/.test(kind) || native.opensslVersion() < 0x30200000)
      throw operationFailed('Context parameter is unsupported');
    this.params = { instance: kind === 'ed25519' ? 'Ed25519ctx' : undefined, 'context-string': context };
  }

  outward(signature: ArrayBuffer): ArrayBuffer {
    return this.#width === 0 ? signature : native.signatureToPair(signature, this.#width)!;
  }

  /** `undefined` if the signature cannot be one. */
  inward(signature: Bytes): Bytes | undefined {
    return this.#width === 0 ? signature : native.signatureFromPair(signature, this.#width);
  }

  sign(digest: string | undefined, data: Bytes, done: native.Done<ArrayBuffer>): void {
    native.sign(this.handle, digest, this.params, data, (error, signature) =>
      done(error, signature && this.outward(signature)),
    );
  }

  verify(digest: string | undefined, data: Bytes, signature: Bytes, done?: native.Done<boolean>): boolean {
    return native.verify(this.handle, digest, this.params, data, this.inward(signature) ?? new FastBuffer(), done);
  }
}

function digestNamed(algorithm: unknown): string | undefined {
  return algorithm == null ? undefined : requireDigest(algorithm as string).name;
}

export function sign(
  algorithm: string | null | undefined,
  data: unknown,
  key: unknown,
  callback?: BufferCallback,
): Buffer | void {
  if (algorithm != null) validateString(algorithm, 'algorithm');
  if (callback !== undefined) validateFunction(callback, 'callback');
  const message = toBytes(data, 'data');
  if (!key) throw keyRequired();
  const options = optionsOf(key);
  const scheme = new Scheme(privateKeyOf(key), options);
  const digest = digestNamed(algorithm);
  if (callback === undefined)
    return new FastBuffer(scheme.outward(native.sign(scheme.handle, digest, scheme.params, message)));
  scheme.sign(digest, message, (error, signature) =>
    error ? callback(error) : callback(null, new FastBuffer(signature)),
  );
}

export function verify(
  algorithm: string | null | undefined,
  data: unknown,
  key: unknown,
  signature: unknown,
  callback?: native.Done<boolean>,
): boolean | void {
  if (algorithm != null) validateString(algorithm, 'algorithm');
  if (callback !== undefined) validateFunction(callback, 'callback');
  const message = toBytes(data, 'data');
  const options = optionsOf(key);
  if (!isBytes(signature))
    throw invalidArgType('signature', ['ArrayBuffer', 'Buffer', 'TypedArray', 'DataView'], signature);
  return new Scheme(publicKeyOf(key), options).verify(digestNamed(algorithm), message, signature, callback);
}

const kWork = Symbol('kWork');
const SIGN_WITHOUT_HASHING = 2;

class Signing extends Writable {
  declare [kWork]: Digesting;

  update(data: unknown, encoding?: string): this {
    unfinished(this).absorb(data, encoding);
    return this;
  }

  override _write(chunk: unknown, encoding: string, callback: Callback): void {
    this.update(chunk, encoding);
    callback();
  }
}

function unfinished(stream: Signing): Digesting {
  if (stream[kWork].isFinished) throw invalidCryptoState('Not initialised');
  return stream[kWork];
}

function setUp(stream: Signing, algorithm: string, options: WritableOptions | undefined): void {
  validateString(algorithm, 'algorithm');
  // DSS1 was OpenSSL's name for SHA-1 with DSA.
  const digest = findDigest(/^dss1$/i.test(algorithm) ? 'sha1' : algorithm);
  if (digest === undefined) throw invalidDigest();
  Writable.call(stream, options);
  stream[kWork] = new Digesting(digest, digest.size);
}

/** Ends the hash, and gives it with the settings for signing or verifying it. */
function conclude(stream: Signing, key: PairMaterial, scheme: Scheme): [native.Params, Buffer] {
  // These algorithms need the whole message.
  if (/^(?:ed|ml-|slh-)/.test(key.kind)) throw unsupportedOperation();
  const work = unfinished(stream);
  return [{ digest: work.digest.name, ...scheme.params }, work.finish() as Buffer];
}

class SignMembers extends Signing {
  sign(privateKey: unknown, encoding?: string): Buffer | string {
    if (!privateKey) throw keyRequired();
    const key = privateKeyOf(privateKey);
    const scheme = new Scheme(key, optionsOf(privateKey));
    return encoded(
      scheme.outward(native.applyKey(SIGN_WITHOUT_HASHING, key.handle, ...conclude(this, key, scheme))),
      encoding,
    );
  }
}

class VerifyMembers extends Signing {
  verify(publicKey: unknown, signature: unknown, encoding?: string): boolean {
    const key = publicKeyOf(publicKey);
    const scheme = new Scheme(key, optionsOf(publicKey));
    if (typeof signature !== 'string' && !isBytes(signature))
      throw invalidArgType('signature', ['ArrayBuffer', ...VIEW_OR_TEXT_TYPES], signature);
    const bytes = scheme.inward(toBytes(signature, 'signature', encoding));
    if (bytes === undefined) throw operationFailed('Malformed signature');
    return native.verifyDigest(key.handle, ...conclude(this, key, scheme), bytes);
  }
}

export const Sign = callable(
  SignMembers,
  function Sign(this: SignMembers, algorithm: string, options?: WritableOptions) {
    return this instanceof Sign ? setUp(this, algorithm, options) : Reflect.construct(Sign, [algorithm, options]);
  },
);

export const Verify = callable(
  VerifyMembers,
  function Verify(this: VerifyMembers, algorithm: string, options?: WritableOptions) {
    return this instanceof Verify ? setUp(this, algorithm, options) : Reflect.construct(Verify, [algorithm, options]);
  },
);
