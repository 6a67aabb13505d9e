// The options that say how a key is written, and the writing.

import * as native from 'binding:crypto';
import type { Buffer } from '../buffer/buffer.ts';
import { FastBuffer } from '../buffer/memory.ts';
import { invalidArgValue } from '../errors/common.ts';
import { validateObject, validateOneOf } from '../validators.ts';
import { type Bytes, isBytes, toBytes } from './bytes.ts';
import { incompatibleKeyOptions, unknownCipher } from './errors.ts';
import { exportJwk, type Jwk } from './jwk.ts';
import type { PairMaterial } from './key-details.ts';
import { exportRaw, isRawFormat } from './raw-keys.ts';

export interface KeyEncoding {
  format?: unknown;
  type?: unknown;
  cipher?: unknown;
  passphrase?: unknown;
  encoding?: unknown;
}

export type KeyWriter = (key: PairMaterial) => string | Buffer | Jwk;

const STRUCTURES: Record<string, string> = {
  spki: 'SubjectPublicKeyInfo',
  pkcs8: 'PrivateKeyInfo',
  pkcs1: 'type-specific',
  sec1: 'type-specific',
};

function protection(options: KeyEncoding, prefix: string): [cipher?: string, passphrase?: Bytes] {
  const { cipher, passphrase, format, type, encoding } = options;
  if (cipher == null && passphrase === undefined) return [];
  if (typeof cipher !== 'string') throw invalidArgValue(`${prefix}cipher`, cipher);
  if (format === 'der' && type !== 'pkcs8') throw incompatibleKeyOptions(type as string, 'does not support encryption');
  if (typeof passphrase !== 'string' && !isBytes(passphrase)) throw invalidArgValue(`${prefix}passphrase`, passphrase);
  const found = native.findCipher(cipher);
  if (found === undefined) throw unknownCipher();
  return [found[0], toBytes(passphrase, 'key.passphrase', encoding)];
}

/** Checks the options now, so that a key need not be generated first. */
export function keyWriter(options: KeyEncoding, kind: string, isPrivate: boolean, owner = 'options'): KeyWriter {
  validateObject(options, 'options');
  const { format, type } = options;
  if (format === 'jwk' || (isRawFormat(format) && isPrivate !== (format === 'raw-public'))) {
    const isProtected = isPrivate && (options.cipher !== undefined || options.passphrase !== undefined);
    if (isProtected) throw incompatibleKeyOptions(format, 'does not support encryption');
    if (format === 'jwk') return exportJwk;
    if (kind === 'ec' && !isPrivate && type !== undefined)
      validateOneOf(type, `${owner}.type`, ['compressed', 'uncompressed']);
    return (key) => exportRaw(key, format, type === 'compressed');
  }
  if (format !== 'pem' && format !== 'der') throw invalidArgValue(`${owner}.format`, format);
  const allowed: unknown[] = isPrivate ? ['pkcs1', 'pkcs8', 'sec1'] : ['pkcs1', 'spki'];
  if (!allowed.includes(type)) throw invalidArgValue(`${owner}.type`, type);
  if (type === 'pkcs1' && kind !== 'rsa') throw incompatibleKeyOptions(type, 'can only be used for RSA keys');
  if (type === 'sec1' && kind !== 'ec') throw incompatibleKeyOptions(type, 'can only be used for EC keys');
  const [cipher, passphrase] = isPrivate ? protection(options, `${owner}.`) : [];
  return ({ handle }) => {
    const structure = STRUCTURES[type as string];
    const bytes = new FastBuffer(
      native.encodeKey(handle, isPrivate, format === 'pem' ? 'PEM' : 'DER', structure, cipher, passphrase),
    );
    return format === 'pem' ? bytes.toString() : bytes;
  };
}
