// Keys from passwords and from other keys: PBKDF2, scrypt, HKDF and Argon2.

import * as native from 'binding:crypto';
import type { Buffer } from '../buffer/buffer.ts';
import { FastBuffer } from '../buffer/memory.ts';
import { incompatibleOptions, invalidArgType, outOfRange } from '../errors/common.ts';
import {
  validateFunction,
  validateInt32,
  validateInteger,
  validateObject,
  validateOneOf,
  validateString,
  validateUint32,
} from '../validators.ts';
import { type BufferCallback, type Bytes, BYTES_TYPES, givingBuffer, isBytes, toBytes } from './bytes.ts';
import { type Digest, requireDigest } from './digests.ts';
import { defineBareError } from './errors.ts';
import { materialOf } from './key-object.ts';
import { secretOf } from './key-input.ts';

/** Runs at once, or with a callback on the pool. */
export type Derivation = (done?: native.Done<ArrayBuffer>) => ArrayBuffer;

const invalidKeyLength = defineBareError(RangeError, 'ERR_CRYPTO_INVALID_KEYLEN', 'Invalid key length');
const invalidScrypt = defineBareError(
  RangeError,
  'ERR_CRYPTO_INVALID_SCRYPT_PARAMS',
  (why: string) => `Invalid scrypt params${why}`,
);
const noArgon2 = defineBareError(Error, 'ERR_CRYPTO_ARGON2_NOT_SUPPORTED', 'Argon2 algorithm not supported');

function byName(name: string, params: native.Params, length: number): Derivation {
  return (done) => native.derive(name, params, length, done);
}

const now = (derivation: Derivation) => new FastBuffer(derivation());

function later(derivation: Derivation, callback: unknown): void {
  validateFunction(callback, 'callback');
  derivation(givingBuffer(callback as BufferCallback));
}

/** `pkcs5` lifts the lower limits of SP 800-132, which Node does not apply. */
export function pbkdf2Of(pass: Bytes, salt: Bytes, iter: number, length: number, digest: Digest): Derivation {
  // The other way refuses a secret that is too long.
  const isShort = Math.max(pass.byteLength, salt.byteLength) < 2 ** 31;
  if (isShort && !digest.isOpenSsl) return (done) => native.pbkdf2(digest.id, pass, salt, iter, length, done);
  return byName('PBKDF2', { pass, salt, iter, digest: digest.name, pkcs5: 1 }, length);
}

function checkedPbkdf2(
  password: unknown,
  salt: unknown,
  iterations: unknown,
  keylen: unknown,
  digest: unknown,
): Derivation {
  validateString(digest, 'digest');
  const [secret, seasoning] = [toBytes(password, 'password'), toBytes(salt, 'salt')];
  validateInt32(iterations, 'iterations', 1);
  validateInt32(keylen, 'keylen', 0);
  return pbkdf2Of(secret, seasoning, iterations, keylen, requireDigest(digest));
}

export function pbkdf2Sync(
  password: unknown,
  salt: unknown,
  iterations: number,
  keylen: number,
  digest: string,
): Buffer {
  return now(checkedPbkdf2(password, salt, iterations, keylen, digest));
}

export function pbkdf2(
  password: unknown,
  salt: unknown,
  iterations: number,
  keylen: number,
  digest: unknown,
  callback?: unknown,
): void {
  later(checkedPbkdf2(password, salt, iterations, keylen, typeof digest === 'function' ? undefined : digest), callback);
}

function scryptOption(options: Record<string, unknown>, short: string, long: string, fallback: number): number {
  if (options[short] !== undefined && options[long] !== undefined) throw incompatibleOptions(short, long);
  const name = options[short] === undefined ? long : short;
  const value = options[name] === undefined ? 0 : options[name];
  validateUint32(value, name);
  return value || fallback;
}

function checkedScrypt(
  password: unknown,
  saltInput: unknown,
  keylen: unknown,
  options: Record<string, unknown> = {},
): Derivation {
  const [pass, salt] = [toBytes(password, 'password'), toBytes(saltInput, 'salt')];
  validateInt32(keylen, 'keylen', 0);
  const chosen = options ?? {};
  const n = scryptOption(chosen, 'N', 'cost', 16384);
  const r = scryptOption(chosen, 'r', 'blockSize', 8);
  const p = scryptOption(chosen, 'p', 'parallelization', 1);
  const { maxmem = 0 } = chosen;
  validateInteger(maxmem, 'maxmem', 0);
  const limit = maxmem || 32 * 1024 * 1024;
  // RFC 7914's conditions, and OpenSSL's count of memory; checked here so that the error is thrown, not passed on.
  if (n < 2 || !Number.isInteger(Math.log2(n))) throw invalidScrypt('');
  if (p * r >= 2 ** 30 || n >= 2 ** (16 * r) || 128 * r * (n + 2 + p) > limit)
    throw invalidScrypt(': memory limit exceeded');
  return byName('SCRYPT', { pass, salt, n, r, p, maxmem_bytes: limit }, keylen);
}

export function scryptSync(
  password: unknown,
  salt: unknown,
  keylen: number,
  options?: Record<string, unknown>,
): Buffer {
  return now(checkedScrypt(password, salt, keylen, options));
}

export function scrypt(password: unknown, salt: unknown, keylen: number, options: unknown, callback?: unknown): void {
  if (callback === undefined) return later(checkedScrypt(password, salt, keylen), options);
  later(checkedScrypt(password, salt, keylen, options as Record<string, unknown>), callback);
}

export function hkdfOf(digest: Digest, key: Bytes, salt: Bytes, info: Bytes, length: number): Derivation {
  if (length > 255 * digest.size) throw invalidKeyLength();
  return (done) => native.hkdf(digest.id, digest.size, key, salt, info, length, done);
}

const LONGEST_INFO = 1024;

function checkedHkdf(
  digest: unknown,
  ikm: unknown,
  saltInput: unknown,
  infoInput: unknown,
  length: unknown,
): Derivation {
  validateString(digest, 'digest');
  if (typeof ikm !== 'string' && !isBytes(ikm) && !materialOf(ikm))
    throw invalidArgType('ikm', ['string', 'SecretKeyObject', ...BYTES_TYPES], ikm);
  const [salt, info] = [toBytes(saltInput, 'salt'), toBytes(infoInput, 'info')];
  validateInteger(length, 'length', 0);
  if (info.byteLength > LONGEST_INFO)
    throw outOfRange('info', `must not contain more than ${LONGEST_INFO} bytes`, info.byteLength);
  return hkdfOf(requireDigest(digest), secretOf(ikm), salt, info, length);
}

export function hkdfSync(digest: string, ikm: unknown, salt: unknown, info: unknown, length: number): ArrayBuffer {
  return checkedHkdf(digest, ikm, salt, info, length)();
}

export function hkdf(
  digest: string,
  ikm: unknown,
  salt: unknown,
  info: unknown,
  length: number,
  callback: native.Done<ArrayBuffer>,
): void {
  const derivation = checkedHkdf(digest, ikm, salt, info, length);
  validateFunction(callback, 'callback');
  derivation(callback);
}

export function argon2Of(algorithm: unknown, parameters: unknown): Derivation {
  if (native.opensslVersion() < 0x30200000) throw noArgon2();
  validateString(algorithm, 'algorithm');
  validateOneOf(algorithm, 'algorithm', ['argon2d', 'argon2i', 'argon2id']);
  validateObject(parameters, 'parameters');
  const { message, nonce, parallelism, tagLength, memory, passes, secret, associatedData } = parameters as Record<
    string,
    unknown
  >;
  const most = 2 ** 32 - 1;
  const [pass, salt] = [toBytes(message, 'parameters.message'), toBytes(nonce, 'parameters.nonce')];
  validateInteger(salt.byteLength, 'parameters.nonce.byteLength', 8, most);
  validateInteger(parallelism, 'parameters.parallelism', 1, 2 ** 24 - 1);
  validateInteger(tagLength, 'parameters.tagLength', 4, most);
  validateInteger(memory, 'parameters.memory', 8 * parallelism, most);
  validateUint32(passes, 'parameters.passes', 1);
  const optional = (value: unknown, name: string) =>
    value === undefined ? undefined : toBytes(value, `parameters.${name}`);
  const extras = { secret: optional(secret, 'secret'), ad: optional(associatedData, 'associatedData') };
  return byName(algorithm, { pass, salt, lanes: parallelism, memcost: memory, iter: passes, ...extras }, tagLength);
}

export function argon2Sync(algorithm: string, parameters: object): Buffer {
  return now(argon2Of(algorithm, parameters));
}

export function argon2(algorithm: string, parameters: object, callback: BufferCallback): void {
  later(argon2Of(algorithm, parameters), callback);
}
