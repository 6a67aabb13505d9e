// JSON Web Keys.

import * as native from 'binding:crypto';
import { Buffer } from '../buffer/buffer.ts';
import { privateCopy } from './bytes.ts';
import { invalidCurve, invalidJwk, jwkUnsupportedCurve, jwkUnsupportedType } from './errors.ts';
import {
  curveOf,
  findCurve,
  isOctetPair,
  isPostQuantum,
  type Material,
  numberOf,
  pairMaterial,
  type PairMaterial,
} from './key-details.ts';
import { exportRaw, importRaw, privateRawFormat } from './raw-keys.ts';

export type Jwk = Record<string, unknown>;

/** JWK's names for the numbers of an RSA key, with OpenSSL's; the public two come first. */
const RSA_NUMBERS = Object.entries({
  n: 'n',
  e: 'e',
  d: 'd',
  p: 'rsa-factor1',
  q: 'rsa-factor2',
  dp: 'rsa-exponent1',
  dq: 'rsa-exponent2',
  qi: 'rsa-coefficient1',
});
const EC_CURVES = ['P-256', 'secp256k1', 'P-384', 'P-521'];
const OKP_CURVES = ['Ed25519', 'Ed448', 'X25519', 'X448'];

const text = (bytes: Buffer | undefined) => bytes?.toString('base64url');

/** In memory of its own, with the pool's copy wiped. */
export function decodeMember(jwk: Jwk, name: string): Buffer {
  const value = jwk[name];
  if (typeof value !== 'string') throw invalidJwk(`Invalid JWK ${jwk.kty} key`);
  const pooled = Buffer.from(value, 'base64url');
  const bytes = privateCopy(pooled);
  pooled.fill(0);
  return bytes;
}

export function exportJwk(key: Material): Jwk {
  if (key.type === 'secret') return { kty: 'oct', k: text(key.bytes) };
  const { kind } = key;
  const isPrivate = key.type === 'private';
  const secretAs = (name: string) => isPrivate && { [name]: text(exportRaw(key, privateRawFormat(kind))) };
  if (kind === 'rsa') {
    const numbers = RSA_NUMBERS.slice(0, isPrivate ? undefined : 2).map(([member, name]) => [
      member,
      text(numberOf(key, name)),
    ]);
    return { kty: 'RSA', ...Object.fromEntries(numbers) };
  }
  if (kind === 'ec') {
    const curve = curveOf(key);
    const crv = EC_CURVES.find((name) => name === curve?.nistName || name === curve?.name);
    if (crv === undefined) throw jwkUnsupportedCurve(curve?.name ?? 'UNDEF');
    const [point, size] = [exportRaw(key, 'raw-public'), curve!.fieldSize];
    const [x, y] = [1, 1 + size].map((start) => point.toString('base64url', start, start + size));
    return { kty: 'EC', x, y, crv, ...secretAs('d') };
  }
  if (!isOctetPair(kind) && !isPostQuantum(kind)) throw jwkUnsupportedType();
  const pub = text(exportRaw(key, 'raw-public'));
  if (isPostQuantum(kind)) return { ...secretAs('priv'), kty: 'AKP', alg: native.keyKind(key.handle), pub };
  return { crv: OKP_CURVES.find((name) => name.toLowerCase() === kind), ...secretAs('d'), x: pub, kty: 'OKP' };
}

function orInvalid(message: string, make: () => PairMaterial | false): PairMaterial {
  let key: PairMaterial | false = false;
  try {
    key = make();
  } catch {
    // Refused below.
  }
  if (key === false) throw invalidJwk(message);
  return key;
}

/** A private key must yield the public part that it came with. */
function fromRawMembers(
  label: string,
  kind: string,
  pub: Buffer,
  secret: Buffer | undefined,
  curve?: string,
): PairMaterial {
  return orInvalid(`Invalid JWK ${label} key`, () => {
    if (secret === undefined) return importRaw(pub, 'raw-public', kind, curve);
    const key = importRaw(secret, privateRawFormat(kind), kind, curve);
    return exportRaw(key, 'raw-public').equals(pub) && key;
  });
}

/** Some writers drop a number's leading zeros, and others add one. */
function sized(number: Buffer, size: number): Buffer {
  const zeros = number.findIndex((byte) => byte !== 0);
  const digits = number.subarray(zeros < 0 ? number.length : zeros);
  const padded = Buffer.alloc(Math.max(size, digits.length));
  padded.set(digits, padded.length - digits.length);
  return padded;
}

export function importJwk(jwk: Jwk, wantsPrivate: boolean): PairMaterial {
  const { kty, crv, alg } = jwk;
  if (kty !== 'RSA' && kty !== 'EC' && kty !== 'OKP' && kty !== 'AKP')
    throw invalidJwk(`${String(kty)} is not a supported JWK key type`);
  const secretIn = (name: string) => (wantsPrivate ? decodeMember(jwk, name) : undefined);
  if (kty === 'RSA') {
    const numbers = RSA_NUMBERS.slice(0, wantsPrivate ? undefined : 2).map(([member, name]) => [
      name,
      [decodeMember(jwk, member)],
    ]);
    const type = wantsPrivate ? 'private' : 'public';
    return orInvalid('Invalid JWK RSA key', () =>
      pairMaterial(type, native.keyFromParts('RSA', Object.fromEntries(numbers), wantsPrivate)),
    );
  }
  if (kty === 'AKP') {
    const isKnown =
      typeof alg === 'string' &&
      isPostQuantum(alg.toLowerCase()) &&
      /^[A-Z0-9-]+[fs]?$/.test(alg) &&
      native.isKeyKindKnown(alg);
    if (!isKnown) throw invalidJwk('Unsupported JWK AKP "alg"');
    if (wantsPrivate && jwk.priv === undefined) throw invalidJwk('JWK does not contain private key material');
    return fromRawMembers(kty, alg.toLowerCase(), decodeMember(jwk, 'pub'), secretIn('priv'));
  }
  if (typeof crv !== 'string' || (kty === 'OKP' && !OKP_CURVES.includes(crv)))
    throw invalidJwk(`Invalid JWK ${kty} key`);
  if (kty === 'EC' && !EC_CURVES.includes(crv)) throw invalidCurve();
  if (kty === 'OKP') return fromRawMembers(kty, crv.toLowerCase(), decodeMember(jwk, 'x'), secretIn('d'));
  const { fieldSize, orderSize } = findCurve(crv)!;
  const point = Buffer.concat([Buffer.of(4), ...['x', 'y'].map((name) => sized(decodeMember(jwk, name), fieldSize))]);
  const secret = secretIn('d');
  return fromRawMembers('EC', 'ec', point, secret && sized(secret, orderSize), crv);
}
