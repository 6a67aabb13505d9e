// Importing and exporting keys, which every algorithm does by the same steps.

import * as native from 'binding:crypto';
import type { Buffer } from '../../internal/buffer/buffer.ts';
import { privateCopy } from '../../internal/crypto/bytes.ts';
import { decodeMember, exportJwk, importJwk, type Jwk } from '../../internal/crypto/jwk.ts';
import { isOctetPair, isPostQuantum, type Material, pairMaterial } from '../../internal/crypto/key-details.ts';
import { exportRaw, importRaw } from '../../internal/crypto/raw-keys.ts';
import {
  algorithmOf,
  dataError,
  invalidAccess,
  type KeyRules,
  normalize,
  notSupported,
  type Params,
  syntaxError,
} from './algorithm.ts';
import './ciphers.ts';
import { type CryptoKey, type Slots, toCryptoKey } from './crypto-key.ts';
import './hashing.ts';
import * as idl from './idl.ts';
import './pairs.ts';

export function checkUsages(name: string, usages: string[], allowed: string[]): void {
  if (!usages.every((usage) => allowed.includes(usage))) throw syntaxError(`Unsupported key usage for ${name} key`);
}

function jwkType({ kind }: KeyRules): string {
  return kind === undefined ? 'oct' : isOctetPair(kind) ? 'OKP' : isPostQuantum(kind) ? 'AKP' : kind.toUpperCase();
}

function checkJwk(jwk: Jwk, params: Params, rules: KeyRules, extractable: boolean, usages: string[]): void {
  const kty = jwkType(rules);
  if (jwk.kty === undefined) throw dataError('Invalid keyData');
  if (jwk.kty !== kty) throw dataError('Invalid JWK "kty" Parameter');
  const needed = { oct: ['k'], RSA: ['n', 'e'], EC: ['crv', 'x', 'y'], OKP: ['crv', 'x'], AKP: ['alg', 'pub'] }[kty]!;
  if (needed.some((member) => jwk[member] === undefined)) throw dataError('Invalid keyData');
  if (kty === 'EC' && jwk.crv !== params.namedCurve)
    throw dataError('JWK "crv" does not match the requested algorithm');
  if (kty === 'OKP' && jwk.crv !== params.name) throw dataError('JWK "crv" Parameter and algorithm name mismatch');
  if (kty === 'AKP' && jwk.alg !== params.name) throw dataError('JWK "alg" Parameter and algorithm name mismatch');
  const use = Object.values(rules.usages).flat().includes('sign') ? 'sig' : 'enc';
  if (usages.length > 0 && (jwk.use ?? use) !== use) throw dataError('Invalid JWK "use" Parameter');
  const operations = jwk.key_ops as string[] | undefined;
  if (operations && new Set(operations).size < operations.length) throw dataError('Duplicate key operation');
  if (operations && !usages.every((usage) => operations.includes(usage)))
    throw dataError('Key operations and usage mismatch');
  if (jwk.ext === false && extractable) throw dataError('JWK "ext" Parameter and extractable mismatch');
}

function parse(
  format: string,
  data: Buffer | Jwk,
  type: Material['type'],
  { kind }: KeyRules,
  params: Params,
): Material {
  try {
    if (type === 'secret') return { type, bytes: format === 'jwk' ? decodeMember(data as Jwk, 'k') : (data as Buffer) };
    if (format === 'jwk') return importJwk(data as Jwk, type === 'private');
    if (format === 'spki' || format === 'pkcs8')
      return pairMaterial(type, native.decodeKey(data as Buffer, format, type === 'private'));
    return importRaw(data as Buffer, type === 'private' ? 'raw-seed' : 'raw-public', kind!, params.namedCurve);
  } catch (cause) {
    throw dataError('Invalid keyData', cause);
  }
}

function checkAccess(
  { name }: Params,
  rules: KeyRules,
  type: Material['type'],
  extractable: boolean,
  usages: string[],
): void {
  if (rules.isInputOnly && extractable) throw syntaxError(`${name} keys are not extractable`);
  checkUsages(name, usages, rules.usages[type] ?? []);
}

function seal(
  material: Material,
  params: Params,
  rules: KeyRules,
  extractable: boolean,
  usages: string[],
  jwkName?: unknown,
): CryptoKey {
  if (material.type !== 'secret' && material.kind !== rules.kind) throw dataError('Invalid key type');
  const algorithm = rules.describe(params, material);
  const accepted: unknown[] = rules.jwkNames?.(algorithm) ?? [];
  if (jwkName !== undefined && accepted.length > 0 && !accepted.includes(jwkName)) {
    throw dataError('JWK "alg" does not match the requested algorithm');
  }
  if (usages.length === 0 && material.type !== 'public')
    throw syntaxError(`Usages cannot be empty when importing a ${material.type} key.`);
  return toCryptoKey({ material, algorithm, extractable, usages });
}

function hasFormat(rules: KeyRules, format: string): boolean {
  if (format === 'jwk') return !rules.isInputOnly;
  return format === 'spki' || format === 'pkcs8' ? rules.kind !== undefined : rules.rawFormats.includes(format);
}

/** The type of key that a format other than JWK holds. */
function typeIn(format: string, rules: KeyRules): Material['type'] {
  return rules.kind === undefined ? 'secret' : format === 'pkcs8' || format === 'raw-seed' ? 'private' : 'public';
}

export function importNormalized(
  format: string,
  data: Buffer | Jwk,
  params: Params,
  extractable: boolean,
  usages: string[],
): CryptoKey {
  const { keys, check } = algorithmOf(params);
  const rules = keys!;
  check?.('importKey', params);
  if (!hasFormat(rules, format)) throw notSupported(`Unable to import ${params.name} using ${format} format`);
  const jwk = format === 'jwk' ? (data as Jwk) : undefined;
  const isPrivateJwk = rules.kind !== undefined && jwk?.[jwkType(rules) === 'AKP' ? 'priv' : 'd'] !== undefined;
  const type = isPrivateJwk ? 'private' : typeIn(format, rules);
  checkAccess(params, rules, type, extractable, usages);
  if (jwk) checkJwk(jwk, params, rules, extractable, usages);
  return seal(parse(format, data, type, rules, params), params, rules, extractable, usages, jwk?.alg);
}

/** `keyObject.toCryptoKey()`. */
export function adoptMaterial(
  material: Material,
  algorithm: unknown,
  extractable: unknown,
  keyUsages: unknown,
): CryptoKey {
  const params = normalize(idl.identifier(algorithm, 'algorithm'), 'importKey');
  const usages = idl.usages(keyUsages, 'keyUsages');
  const { keys, check } = algorithmOf(params);
  if (keys!.usages[material.type] === undefined) throw notSupported('Unrecognized algorithm name');
  check?.('importKey', params);
  checkAccess(params, keys!, material.type, Boolean(extractable), usages);
  return seal(material, params, keys!, Boolean(extractable), usages);
}

export function exportSlots(format: string, { material, algorithm, extractable, usages }: Slots): ArrayBuffer | Jwk {
  const rules = algorithmOf(algorithm).keys!;
  if (rules.isInputOnly) throw notSupported(`${algorithm.name} key export is not supported`);
  if (!extractable) throw invalidAccess('key is not extractable');
  if (format === 'jwk') {
    const [alg] = rules.jwkNames?.(algorithm) ?? [];
    return { key_ops: [...usages], ext: extractable, ...(alg && { alg }), ...exportJwk(material) };
  }
  const isKnown = hasFormat(rules, format);
  if (!isKnown || typeIn(format, rules) !== material.type) {
    throw (isKnown ? invalidAccess : notSupported)(
      `Unable to export ${algorithm.name} ${material.type} key using ${format} format`,
    );
  }
  if (material.type === 'secret') return privateCopy(material.bytes).buffer as ArrayBuffer;
  if (format === 'pkcs8') return native.encodeKey(material.handle, true, 'DER', 'PrivateKeyInfo');
  if (format !== 'spki')
    return privateCopy(exportRaw(material, format === 'raw-seed' ? format : 'raw-public')).buffer as ArrayBuffer;
  // An imported point may have been compressed, and the standard wants it whole.
  const whole =
    material.kind === 'ec'
      ? importRaw(exportRaw(material, 'raw-public'), 'raw-public', 'ec', algorithm.namedCurve)
      : material;
  return native.encodeKey(whole.handle, false, 'DER', 'SubjectPublicKeyInfo');
}
