// Every form in which node:crypto takes a key.

import * as native from 'binding:crypto';
import defer * as cryptoKeys from '../../whatwg/crypto/crypto-key.ts';
import { LATIN1 } from '../buffer/encodings.ts';
import { invalidArgType, invalidArgValue } from '../errors/common.ts';
import { isCryptoKey } from '../util/types.ts';
import { validateObject, validateString } from '../validators.ts';
import { type Bytes, BYTES_TYPES, isBytes, privateCopy, toBytes, viewOf } from './bytes.ts';
import { requireDigest } from './digests.ts';
import { invalidKeyObjectType } from './errors.ts';
import { importJwk, type Jwk } from './jwk.ts';
import { type Material, pairMaterial, type PairMaterial } from './key-details.ts';
import { type KeyObject, materialOf, toKeyObject } from './key-object.ts';
import type { KeyEncoding } from './key-output.ts';
import { importRaw, isRawFormat } from './raw-keys.ts';

interface KeyOptions extends KeyEncoding {
  key?: unknown;
  asymmetricKeyType?: unknown;
  namedCurve?: unknown;
}

const KEY_CLASSES = ['KeyObject', 'CryptoKey'];

function heldMaterial(key: unknown): Material | undefined {
  return materialOf(key) ?? (isCryptoKey(key) ? cryptoKeys.slotsOf(key)!.material : undefined);
}

/** Lends `use` a key's bytes. Those of a string pass through the pool, and are wiped there afterwards. */
function withBytes<Result>(key: unknown, encoding: unknown, use: (bytes: Bytes) => Result): Result {
  const bytes = toBytes(key, 'key', encoding);
  try {
    return use(bytes);
  } finally {
    if (typeof key === 'string') viewOf(bytes).fill(0);
  }
}

export function secretOf(key: unknown, encoding?: unknown): Bytes {
  if (isBytes(key)) return key;
  if (typeof key === 'string') return withBytes(key, encoding, privateCopy);
  const material = heldMaterial(key);
  if (material === undefined) throw invalidArgType('key', [...BYTES_TYPES, 'string', ...KEY_CLASSES], key);
  if (material.type !== 'secret') throw invalidKeyObjectType(material.type, 'secret');
  return material.bytes;
}

/**
 * Programs pass the same PEM for every token, and a fresh key costs OpenSSL as much again as the signature. These go
 * by a hash and are held weakly, so that no secret outlives the garbage of its last use.
 */
const recentKeys = new Map<string, WeakRef<PairMaterial>>();
const MOST_RECENT_KEYS = 32;

function readOnce(pem: Bytes, wantsPrivate: boolean, read: () => PairMaterial): PairMaterial {
  const name = `${wantsPrivate} ${native.hash(requireDigest('sha256').id, pem, 0, LATIN1) as string}`;
  let key = recentKeys.get(name)?.deref();
  if (key === undefined) {
    key = read();
    if (recentKeys.size === MOST_RECENT_KEYS) recentKeys.clear();
    recentKeys.set(name, new WeakRef(key));
  }
  return key;
}

function decode(data: unknown, options: KeyOptions, wantsPrivate: boolean): PairMaterial {
  const { format = 'pem', type, passphrase, encoding } = options;
  if (format !== 'pem' && format !== 'der') throw invalidArgValue('key.format', format);
  const allowed: unknown[] = [
    'pkcs1',
    'pkcs8',
    'sec1',
    ...(wantsPrivate ? [] : ['spki']),
    ...(format === 'pem' ? [undefined] : []),
  ];
  if (!allowed.includes(type)) throw invalidArgValue('key.type', type);
  const hasPassphrase = passphrase !== undefined;
  if (hasPassphrase && typeof passphrase !== 'string' && !isBytes(passphrase))
    throw invalidArgValue('key.passphrase', passphrase);

  return withBytes(data, encoding, (bytes) => {
    const read = (secret?: Bytes) =>
      pairMaterial(
        wantsPrivate ? 'private' : 'public',
        native.decodeKey(bytes, format === 'der' ? (type as string) : undefined, wantsPrivate, secret),
      );
    if (hasPassphrase) return withBytes(passphrase, encoding, read);
    return format === 'pem' ? readOnce(bytes, wantsPrivate, read) : read();
  });
}

function fromOptions(options: KeyOptions, wantsPrivate: boolean, accepted: string[]): PairMaterial {
  const { key, format, asymmetricKeyType, namedCurve } = options;
  if (format === 'jwk') {
    validateObject(key, 'key.key');
    return importJwk(key as Jwk, wantsPrivate);
  }
  if (isRawFormat(format)) {
    if (wantsPrivate && format === 'raw-public') throw invalidArgValue('format', format);
    if (!isBytes(key)) throw invalidArgType('key.key', BYTES_TYPES, key);
    validateString(asymmetricKeyType, 'key.asymmetricKeyType');
    return importRaw(key, format, asymmetricKeyType, namedCurve);
  }
  if (typeof key !== 'string' && !isBytes(key)) throw invalidArgType('key.key', accepted, key);
  return decode(key, options, wantsPrivate);
}

function pairOf(given: unknown, wantsPrivate: boolean, takesObjects: boolean): PairMaterial {
  if (typeof given === 'string' || isBytes(given)) return decode(given, {}, wantsPrivate);
  const accepted = [...BYTES_TYPES, 'string', ...(takesObjects ? KEY_CLASSES : [])];
  if (typeof given !== 'object' || given === null) throw invalidArgType('key', accepted, given);
  const material = heldMaterial(given) ?? heldMaterial((given as KeyOptions).key);
  if (material === undefined) return fromOptions(given, wantsPrivate, accepted);
  if (!takesObjects) throw invalidArgType('key', accepted, given);
  if (material.type === 'secret' || (wantsPrivate && material.type === 'public')) {
    throw invalidKeyObjectType(material.type, wantsPrivate ? 'private' : 'private or public');
  }
  return material;
}

export const privateKeyOf = (given: unknown) => pairOf(given, true, true);
/** A private key serves as its public one. */
export const publicKeyOf = (given: unknown) => pairOf(given, false, true);

export function createSecretKey(key: unknown, encoding?: string): KeyObject {
  if (typeof key !== 'string' && !isBytes(key)) throw invalidArgType('key', [...BYTES_TYPES, 'string'], key);
  return toKeyObject({ type: 'secret', bytes: withBytes(key, encoding, privateCopy) });
}

export function createPrivateKey(key: unknown): KeyObject {
  return toKeyObject(pairOf(key, true, false));
}

export function createPublicKey(key: unknown): KeyObject {
  const isHeld = heldMaterial(key) ?? heldMaterial((key as KeyOptions | undefined)?.key);
  return toKeyObject({ ...pairOf(key, isHeld !== undefined, true), type: 'public' });
}
