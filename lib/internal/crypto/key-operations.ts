// RSA encryption, key agreement between KeyObjects, and key encapsulation.

import * as native from 'binding:crypto';
import type { Buffer } from '../buffer/buffer.ts';
import { FastBuffer } from '../buffer/memory.ts';
import { codedError } from '../errors/coded.ts';
import { invalidArgValue } from '../errors/common.ts';
import { validateFunction, validateObject, validateString } from '../validators.ts';
import { type BufferCallback, givingBuffer, toBytes } from './bytes.ts';
import { constants } from './constants.ts';
import { findDigest } from './digests.ts';
import { incompatibleKey, operationFailed, wrongValue } from './errors.ts';
import type { PairMaterial } from './key-details.ts';
import { privateKeyOf, publicKeyOf } from './key-input.ts';

export const OPERATION = { encrypt: 0, decrypt: 1, sign: 2, recover: 3, decapsulate: 4 };

interface RsaOptions {
  padding?: number;
  oaepHash?: string;
  oaepLabel?: unknown;
  encoding?: string;
}

function rsaOperation(operation: number, keyOf: (given: unknown) => PairMaterial, defaultPadding: number) {
  return (options: unknown, buffer: unknown): Buffer => {
    const { padding: asked, oaepHash, oaepLabel, encoding } = (options ?? {}) as RsaOptions;
    const padding = asked || defaultPadding;
    if (oaepHash !== undefined) validateString(oaepHash, 'key.oaepHash');
    const label = oaepLabel === undefined ? undefined : toBytes(oaepLabel, 'key.oaepLabel', encoding);
    const data = toBytes(buffer, 'buffer', encoding);
    const digest = oaepHash === undefined ? undefined : findDigest(oaepHash);
    if (oaepHash !== undefined && !digest)
      throw codedError(Error, 'ERR_OSSL_EVP_INVALID_DIGEST', 'Invalid digest used');
    // Before 3.2, OpenSSL reveals whether the padding was right, which is enough to decrypt (the Marvin attack).
    if (
      operation === OPERATION.decrypt &&
      padding === constants.RSA_PKCS1_PADDING &&
      native.opensslVersion() < 0x30200000
    ) {
      throw wrongValue('RSA_PKCS1_PADDING is no longer supported for private decryption');
    }
    const params = { 'pad-mode': padding, digest: digest?.name, 'oaep-label': label?.byteLength ? label : undefined };
    return new FastBuffer(native.applyKey(operation, keyOf(options).handle, params, data));
  };
}

export const publicEncrypt = rsaOperation(OPERATION.encrypt, publicKeyOf, constants.RSA_PKCS1_OAEP_PADDING);
export const privateDecrypt = rsaOperation(OPERATION.decrypt, privateKeyOf, constants.RSA_PKCS1_OAEP_PADDING);
export const privateEncrypt = rsaOperation(OPERATION.sign, privateKeyOf, constants.RSA_PKCS1_PADDING);
export const publicDecrypt = rsaOperation(OPERATION.recover, publicKeyOf, constants.RSA_PKCS1_PADDING);

export function diffieHellman(
  options: { privateKey?: unknown; publicKey?: unknown },
  callback?: BufferCallback,
): Buffer | void {
  validateObject(options, 'options');
  if (callback !== undefined) validateFunction(callback, 'callback');
  const { privateKey, publicKey } = options;
  if (privateKey === undefined) throw invalidArgValue('options.privateKey', privateKey);
  if (publicKey === undefined) throw invalidArgValue('options.publicKey', publicKey);
  const [own, peer] = [privateKeyOf(privateKey), publicKeyOf(publicKey)];
  if (own.kind !== peer.kind || !['dh', 'ec', 'x25519', 'x448'].includes(own.kind)) {
    throw incompatibleKey('key types for Diffie-Hellman', `${own.kind} and ${peer.kind}`);
  }
  const secret = native.agree(
    own.handle,
    peer.handle,
    own.kind === 'dh' ? { pad: 1 } : {},
    callback && givingBuffer(callback),
  );
  return callback ? undefined : new FastBuffer(secret);
}

const kemSettings = ({ kind }: PairMaterial) =>
  kind.startsWith('ml-') ? {} : { operation: kind === 'rsa' ? 'RSASVE' : 'DHKEM' };

/** Runs a binding at once or on the pool, with one error for whatever goes wrong. */
function runKem<Raw, Result>(
  failure: string,
  work: (done?: native.Done<Raw>) => Raw,
  shape: (raw: Raw) => Result,
  callback?: (error: Error | null, result?: Result) => void,
): Result | void {
  if (callback)
    return void work((error, raw) => (error ? callback(operationFailed(failure)) : callback(null, shape(raw))));
  try {
    return shape(work());
  } catch {
    throw operationFailed(failure);
  }
}

export function encapsulate(key: unknown, callback?: (error: Error | null, result?: object) => void): object | void {
  if (callback !== undefined) validateFunction(callback, 'callback');
  const material = publicKeyOf(key);
  return runKem<native.Encapsulated, object>(
    'Encapsulation failed',
    (done) => native.encapsulate(material.handle, kemSettings(material), done),
    ([secret, ciphertext]) => ({ sharedKey: new FastBuffer(secret), ciphertext: new FastBuffer(ciphertext) }),
    callback,
  );
}

export function decapsulate(key: unknown, ciphertext: unknown, callback?: BufferCallback): Buffer | void {
  if (callback !== undefined) validateFunction(callback, 'callback');
  const material = privateKeyOf(key);
  const data = toBytes(ciphertext, 'ciphertext');
  return runKem<ArrayBuffer, Buffer>(
    'Decapsulation failed',
    (done) => native.applyKey(OPERATION.decapsulate, material.handle, kemSettings(material), data, done),
    (secret) => new FastBuffer(secret),
    callback,
  );
}
