// KeyObject and its three kinds.

import * as native from 'binding:crypto';
import defer * as cryptoKeys from '../../whatwg/crypto/crypto-key.ts';
import defer * as webImport from '../../whatwg/crypto/import.ts';
import type { Buffer } from '../buffer/buffer.ts';
import { FastBuffer } from '../buffer/memory.ts';
import { invalidArgType, invalidArgValue, invalidThis } from '../errors/common.ts';
import { defineCloning } from '../serialize.ts';
import { kPermit } from '../symbols.ts';
import { isCryptoKey, keyBrands } from '../util/types.ts';
import { validateObject, validateOneOf } from '../validators.ts';
import { privateCopy } from './bytes.ts';
import { exportJwk, type Jwk } from './jwk.ts';
import {
  detailsOf,
  type KeyDetails,
  type Material,
  pairMaterial,
  type PairMaterial,
  type SecretMaterial,
} from './key-details.ts';
import { type KeyEncoding, keyWriter } from './key-output.ts';

let peek: (value: unknown) => Material | undefined;

/** `undefined` for anything but a KeyObject. */
export const materialOf = (value: unknown) => peek(value);

function own<Kind extends Material>(key: KeyObject): Kind {
  const material = peek(key);
  if (material === undefined) throw invalidThis('KeyObject');
  return material as Kind;
}

export class KeyObject {
  #material: Material;

  static {
    peek = (value) => (typeof value === 'object' && value !== null && #material in value ? value.#material : undefined);
  }

  constructor(type: Material['type'], handle: Material, permit?: symbol) {
    if (type !== 'secret' && type !== 'public' && type !== 'private') throw invalidArgValue('type', type);
    if (permit !== kPermit) throw invalidArgType('handle', 'object', handle);
    this.#material = handle;
    keyBrands.set(this, 'KeyObject');
  }

  static from(key: unknown): KeyObject {
    if (!isCryptoKey(key)) throw invalidArgType('key', 'CryptoKey', key);
    return toKeyObject(cryptoKeys.slotsOf(key)!.material);
  }

  get type(): Material['type'] {
    return own(this).type;
  }

  equals(otherKeyObject: KeyObject): boolean {
    const [one, other] = [own(this), peek(otherKeyObject)];
    if (other === undefined) throw invalidArgType('otherKeyObject', 'KeyObject', otherKeyObject);
    if (one.type === 'secret') return other.type === 'secret' && native.timingSafeEqual(one.bytes, other.bytes);
    return one.type === other.type && native.areKeysEqual(one.handle, other.handle);
  }

  toCryptoKey(algorithm: unknown, extractable: boolean, keyUsages: unknown): unknown {
    return webImport.adoptMaterial(own(this), algorithm, extractable, keyUsages);
  }
}

Object.defineProperty(KeyObject.prototype, Symbol.toStringTag, { value: 'KeyObject', configurable: true });

class SecretKeyObject extends KeyObject {
  get symmetricKeySize(): number {
    return own<SecretMaterial>(this).bytes.length;
  }

  export(options?: { format?: string }): Buffer | Jwk {
    const key = own<SecretMaterial>(this);
    if (options !== undefined) validateObject(options, 'options');
    validateOneOf(options?.format, 'options.format', [undefined, 'buffer', 'jwk']);
    return options?.format === 'jwk' ? exportJwk(key) : privateCopy(key.bytes);
  }
}

class AsymmetricKeyObject extends KeyObject {
  #details: KeyDetails | undefined;

  get asymmetricKeyType(): string {
    return own<PairMaterial>(this).kind;
  }

  get asymmetricKeyDetails(): KeyDetails {
    const key = own<PairMaterial>(this);
    return { ...(this.#details ??= detailsOf(key)) };
  }

  export(options: KeyEncoding): string | Buffer | Jwk {
    const key = own<PairMaterial>(this);
    return keyWriter(options, key.kind, key.type === 'private')(key);
  }
}

const CLASSES = {
  secret: SecretKeyObject,
  public: class PublicKeyObject extends AsymmetricKeyObject {},
  private: class PrivateKeyObject extends AsymmetricKeyObject {},
};

export function toKeyObject(material: Material): KeyObject {
  return new CLASSES[material.type](material.type, material, kPermit);
}

/** A key as it travels to another thread. */
export type PackedKey = [type: Material['type'], bytes: ArrayBufferLike];

export function packKey(key: Material): PackedKey {
  if (key.type === 'secret') return [key.type, privateCopy(key.bytes).buffer];
  const isPrivate = key.type === 'private';
  return [
    key.type,
    native.encodeKey(key.handle, isPrivate, 'DER', isPrivate ? 'PrivateKeyInfo' : 'SubjectPublicKeyInfo'),
  ];
}

export function unpackKey([type, bytes]: PackedKey): Material {
  if (type === 'secret') return { type, bytes: new FastBuffer(bytes) };
  return pairMaterial(type, native.decodeKey(bytes, type === 'private' ? 'pkcs8' : 'spki', type === 'private'));
}

export const reviveKeyObject = (packed: PackedKey) => toKeyObject(unpackKey(packed));

defineCloning(KeyObject, {
  revive: ['internal/crypto/key-object', 'reviveKeyObject'],
  clone: (key) => packKey(own(key)),
});
