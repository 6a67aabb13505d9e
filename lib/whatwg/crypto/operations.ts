// SubtleCrypto's methods, once their arguments are converted.

import * as native from 'binding:crypto';
import type { Buffer } from '../../internal/buffer/buffer.ts';
import { viewOf } from '../../internal/crypto/bytes.ts';
import type { Jwk } from '../../internal/crypto/jwk.ts';
import type { Material } from '../../internal/crypto/key-details.ts';
import { OPERATION } from '../../internal/crypto/key-operations.ts';
import { TextDecoder, TextEncoder } from '../encoding.ts';
import {
  algorithmOf,
  dataError,
  invalidAccess,
  job,
  normalize,
  notSupported,
  type Operation,
  type Params,
  syntaxError,
} from './algorithm.ts';
import { type CryptoKey, type Slots, toCryptoKey } from './crypto-key.ts';
import { jsonWebKey } from './idl.ts';
import { checkUsages, exportSlots, importNormalized } from './import.ts';
import { pairIn } from './pairs.ts';

export { exportSlots as exportKey };

/** Normalizes, and refuses parameters that can never work. */
export function checked(algorithm: unknown, operation: Operation, length?: number | null): Params {
  const params = normalize(algorithm, operation);
  algorithmOf(params).check?.(operation, params, length);
  return params;
}

function permit(params: Params, key: Slots, usage: string): void {
  const isOwn = key.algorithm.name === params.name;
  if (isOwn && key.usages.includes(usage)) return;
  if (usage.startsWith('derive'))
    throw invalidAccess(key.usages.includes(usage) ? 'Key algorithm mismatch' : `baseKey does not have ${usage} usage`);
  if (usage.includes('capsulate'))
    throw invalidAccess(isOwn ? `${usage.slice(0, 10)}ionKey does not have ${usage} usage` : 'key algorithm mismatch');
  throw invalidAccess(isOwn ? `Unable to use this key to ${usage}` : 'Key algorithm mismatch');
}

function permitted(params: Params, operation: Operation, key: Slots, usage: string, length?: number | null) {
  permit(params, key, usage);
  const algorithm = algorithmOf(params);
  algorithm.check?.(operation, params, length);
  return algorithm;
}

function cipher(params: Params, key: Slots, data: Buffer, usage: string): Promise<ArrayBuffer> {
  return permitted(params, 'encrypt', key, usage).cipher!(
    params,
    key,
    data,
    usage === 'encrypt' || usage === 'wrapKey',
  );
}

export const encrypt = (algorithm: unknown, key: Slots, data: Buffer) =>
  cipher(normalize(algorithm, 'encrypt'), key, data, 'encrypt');
export const decrypt = (algorithm: unknown, key: Slots, data: Buffer) =>
  cipher(normalize(algorithm, 'encrypt'), key, data, 'decrypt');

export function sign(algorithm: unknown, key: Slots, data: Buffer): Promise<ArrayBuffer> {
  const params = normalize(algorithm, 'sign');
  return permitted(params, 'sign', key, 'sign').sign!(params, key, data);
}

export function verify(algorithm: unknown, key: Slots, signature: Buffer, data: Buffer): Promise<boolean> {
  const params = normalize(algorithm, 'sign');
  return permitted(params, 'sign', key, 'verify').verify!(params, key, data, signature);
}

export function digest(algorithm: unknown, data: Buffer): Promise<ArrayBuffer> {
  const params = checked(algorithm, 'digest');
  return algorithmOf(params).digest!(params, data);
}

export async function generateKey(algorithm: unknown, extractable: boolean, usages: string[]): Promise<object> {
  const params = normalize(algorithm, 'generateKey');
  const { keys, check } = algorithmOf(params);
  const rules = keys!;
  checkUsages(params.name, usages, Object.values(rules.usages).flat());
  check?.('generateKey', params);
  const usagesOf = (type: Material['type']) => usages.filter((usage) => rules.usages[type]!.includes(usage));
  if (usagesOf(rules.kind ? 'private' : 'secret').length === 0)
    throw syntaxError('Usages cannot be empty when creating a key.');
  const material = await rules.generate!(params);
  const own = { material, algorithm: rules.describe(params, material), extractable, usages: usagesOf(material.type) };
  if (material.type === 'secret') return toCryptoKey(own);
  return { publicKey: getPublicKey(own, usagesOf('public')), privateKey: toCryptoKey(own) };
}

export function getPublicKey({ material, algorithm }: Slots, usages: string[]): CryptoKey {
  if (material.type !== 'private')
    throw (material.type === 'secret' ? notSupported : invalidAccess)('key must be a private key');
  checkUsages(algorithm.name, usages, algorithmOf(algorithm).keys!.usages.public!);
  return toCryptoKey({ material: { ...material, type: 'public' }, algorithm, extractable: true, usages });
}

export function importKey(
  format: string,
  data: Buffer | Jwk,
  algorithm: unknown,
  extractable: boolean,
  usages: string[],
): CryptoKey {
  return importNormalized(format, data, normalize(algorithm, 'importKey'), extractable, usages);
}

export function deriveBits(algorithm: unknown, key: Slots, length: number | null): Promise<ArrayBuffer> {
  const params = normalize(algorithm, 'deriveBits');
  return permitted(params, 'deriveBits', key, 'deriveBits', length).deriveBits!(params, key, length);
}

export function lengthFor(keyAlgorithm: unknown): number | null {
  const params = checked(keyAlgorithm, 'keyLength');
  return algorithmOf(params).keyLength!(params);
}

export async function deriveKey(
  algorithm: unknown,
  key: Slots,
  keyAlgorithm: unknown,
  extractable: boolean,
  usages: string[],
): Promise<CryptoKey> {
  const [params, importing] = [normalize(algorithm, 'deriveBits'), normalize(keyAlgorithm, 'importKey')];
  permit(params, key, 'deriveKey');
  const length = lengthFor(keyAlgorithm);
  const secret = await permitted(params, 'deriveBits', key, 'deriveKey', length).deriveBits!(params, key, length);
  return importNormalized('raw-secret', viewOf(secret), importing, extractable, usages);
}

export function normalizeWrapping(algorithm: unknown): Params {
  try {
    return normalize(algorithm, 'wrapKey');
  } catch {
    return normalize(algorithm, 'encrypt');
  }
}

export function wrapKey(format: string, key: Slots, wrappingKey: Slots, algorithm: unknown): Promise<ArrayBuffer> {
  const params = normalizeWrapping(algorithm);
  permit(params, wrappingKey, 'wrapKey');
  const exported = exportSlots(format, key);
  if (format !== 'jwk') return cipher(params, wrappingKey, viewOf(exported as ArrayBuffer), 'wrapKey');
  const json = JSON.stringify(exported);
  // AES-KW takes whole 8-byte words, and JSON allows spaces.
  const padded = params.name === 'AES-KW' ? json.padEnd(Math.ceil(json.length / 8) * 8) : json;
  return cipher(params, wrappingKey, viewOf(new TextEncoder().encode(padded)), 'wrapKey');
}

function parseJwk(bytes: Buffer): Jwk {
  let parsed: unknown;
  try {
    parsed = JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes));
  } catch (cause) {
    throw dataError('Invalid wrapped JWK key', cause);
  }
  return jsonWebKey(parsed, "Failed to execute 'unwrapKey' on 'SubtleCrypto'", 'wrapped key');
}

export async function unwrapKey(
  format: string,
  wrapped: Buffer,
  key: Slots,
  algorithm: unknown,
  keyAlgorithm: unknown,
  extractable: boolean,
  usages: string[],
): Promise<CryptoKey> {
  const [params, importing] = [normalizeWrapping(algorithm), normalize(keyAlgorithm, 'importKey')];
  const bytes = viewOf(await cipher(params, key, wrapped, 'unwrapKey'));
  return importNormalized(format, format === 'jwk' ? parseJwk(bytes) : bytes, importing, extractable, usages);
}

async function encapsulate(algorithm: unknown, key: Slots, usage: string) {
  permit(normalize(algorithm, 'encapsulate'), key, usage);
  const [sharedKey, ciphertext] = await job<native.Encapsulated>((done) =>
    native.encapsulate(pairIn(key).handle, {}, done),
  );
  return { sharedKey, ciphertext };
}

function decapsulate(algorithm: unknown, key: Slots, ciphertext: Buffer, usage: string): Promise<ArrayBuffer> {
  permit(normalize(algorithm, 'encapsulate'), key, usage);
  return job((done) => native.applyKey(OPERATION.decapsulate, pairIn(key).handle, {}, ciphertext, done));
}

export const encapsulateBits = (algorithm: unknown, key: Slots) => encapsulate(algorithm, key, 'encapsulateBits');
export const decapsulateBits = (algorithm: unknown, key: Slots, ciphertext: Buffer) =>
  decapsulate(algorithm, key, ciphertext, 'decapsulateBits');

export async function encapsulateKey(
  algorithm: unknown,
  key: Slots,
  keyAlgorithm: unknown,
  extractable: boolean,
  usages: string[],
): Promise<object> {
  const importing = normalize(keyAlgorithm, 'importKey');
  const { sharedKey, ciphertext } = await encapsulate(algorithm, key, 'encapsulateKey');
  return { ciphertext, sharedKey: importNormalized('raw-secret', viewOf(sharedKey), importing, extractable, usages) };
}

export async function decapsulateKey(
  algorithm: unknown,
  key: Slots,
  ciphertext: Buffer,
  keyAlgorithm: unknown,
  extractable: boolean,
  usages: string[],
): Promise<CryptoKey> {
  const importing = normalize(keyAlgorithm, 'importKey');
  const secret = await decapsulate(algorithm, key, ciphertext, 'decapsulateKey');
  return importNormalized('raw-secret', viewOf(secret), importing, extractable, usages);
}
