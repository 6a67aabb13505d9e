// What a key is made of.

import * as native from 'binding:crypto';
import type { Buffer } from '../buffer/buffer.ts';
import { FastBuffer } from '../buffer/memory.ts';
import { childrenOf, CONTEXT, type Element, identifierOf, readSequence, toBigInt } from './der.ts';

export interface SecretMaterial {
  type: 'secret';
  bytes: Buffer;
}

/** A public key may share its handle with the private key that it came from: `type` decides what is allowed. */
export interface PairMaterial {
  type: 'public' | 'private';
  handle: native.Key;
  /** Node's `asymmetricKeyType`. */
  kind: string;
}

export type Material = SecretMaterial | PairMaterial;

export function pairMaterial(type: PairMaterial['type'], handle: native.Key): PairMaterial {
  const kind = native.keyKind(handle)?.toLowerCase() ?? '';
  return { type, handle, kind: kind === 'dhx' ? 'dh' : kind === 'sm2' ? 'ec' : kind };
}

export const isRsa = (kind: string) => kind === 'rsa' || kind === 'rsa-pss';
export const isOctetPair = (kind: string) => /^(?:ed|x)(?:25519|448)$/.test(kind);
export const isSeeded = (kind: string) => /^ml-(?:dsa|kem)-\d+$/.test(kind);
export const isPostQuantum = (kind: string) => isSeeded(kind) || kind.startsWith('slh-dsa-');

export interface Curve {
  name: string;
  nistName: string | undefined;
  orderBits: number;
  /** The bytes of a private number, and of a coordinate. */
  orderSize: number;
  fieldSize: number;
}

const curves = new Map<string, Curve>();

export function findCurve(spelling: string): Curve | undefined {
  const found = curves.has(spelling) ? undefined : native.findCurve(spelling);
  if (found) {
    const [name, nistName, orderBits, fieldBits] = found;
    curves.set(spelling, {
      name,
      nistName,
      orderBits,
      orderSize: Math.ceil(orderBits / 8),
      fieldSize: Math.ceil(fieldBits / 8),
    });
  }
  return curves.get(spelling);
}

export const curveOf = (key: PairMaterial) => findCurve(native.keyText(key.handle, 'group') ?? '');

export function numberOf(key: PairMaterial, name: string, width = 0): Buffer | undefined {
  const memory = native.keyNumber(key.handle, name, width);
  return memory && new FastBuffer(memory);
}

export const subjectPublicKeyInfo = (key: PairMaterial) =>
  new FastBuffer(native.encodeKey(key.handle, false, 'DER', 'SubjectPublicKeyInfo'));

export interface KeyDetails {
  modulusLength?: number;
  publicExponent?: bigint;
  hashAlgorithm?: string;
  mgf1HashAlgorithm?: string;
  saltLength?: number;
  divisorLength?: number;
  namedCurve?: string;
}

/** RSASSA-PSS-params of RFC 4055, which leave out each field that has its default. */
function pssRestrictions(key: PairMaterial): KeyDetails {
  const [, restrictions] = childrenOf(readSequence(subjectPublicKeyInfo(key))[0]);
  if (restrictions === undefined) return {};
  const [hash, mask, salt] = [0, 1, 2].map((index) => {
    const field = childrenOf(restrictions).find(({ tag }) => tag === CONTEXT + index);
    return field && childrenOf(field)[0];
  });
  const nameOf = (algorithm?: Element) => (algorithm ? identifierOf(childrenOf(algorithm)[0]).long : 'sha1');
  return {
    hashAlgorithm: nameOf(hash),
    mgf1HashAlgorithm: nameOf(mask && childrenOf(mask)[1]),
    saltLength: salt ? Number(toBigInt(salt.body)) : 20,
  };
}

export function detailsOf(key: PairMaterial): KeyDetails {
  const { kind, handle } = key;
  if (isRsa(kind)) {
    const common = { modulusLength: native.keyBits(handle), publicExponent: toBigInt(numberOf(key, 'e', 1)!) };
    return kind === 'rsa' ? common : { ...common, ...pssRestrictions(key) };
  }
  if (kind === 'dsa') {
    return { modulusLength: native.keyBits(handle), divisorLength: toBigInt(numberOf(key, 'q')!).toString(2).length };
  }
  const curve = kind === 'ec' ? curveOf(key) : undefined;
  return curve ? { namedCurve: curve.name } : {};
}
