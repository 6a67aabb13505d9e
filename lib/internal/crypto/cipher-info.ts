// Ciphers by name, and what lengths each takes.

import * as native from 'binding:crypto';
import { invalidArgType } from '../errors/common.ts';
import { validateInt32, validateObject } from '../validators.ts';

export interface CipherInfo {
  mode: string;
  name: string;
  nid: number;
  keyLength: number;
  blockSize: number | undefined;
  ivLength: number | undefined;
}

/** By the numbers in OpenSSL's `evp.h`. */
const MODES: Record<number, string> = {
  0: 'stream',
  1: 'ecb',
  2: 'cbc',
  3: 'cfb',
  4: 'ofb',
  5: 'ctr',
  6: 'gcm',
  7: 'ccm',
  0x10001: 'xts',
  0x10002: 'wrap',
  0x10003: 'ocb',
  0x10004: 'siv',
  0x10005: 'gcm-siv',
};

const byName = new Map<string, CipherInfo>();

export function findCipher(spelling: string): CipherInfo | undefined {
  return byName.get(spelling) ?? findByLowerCase(spelling.toLowerCase());
}

function findByLowerCase(lower: string): CipherInfo | undefined {
  const found = byName.has(lower) ? undefined : native.findCipher(lower);
  if (found) {
    const [name, nid, mode, keyLength, ivLength, blockSize] = found;
    byName.set(lower, {
      mode: MODES[mode],
      name: (native.nameOfNid(nid) ?? name).toLowerCase(),
      nid,
      keyLength,
      blockSize: mode === 0 ? undefined : blockSize,
      ivLength: ivLength || undefined,
    });
  }
  return byName.get(lower);
}

export function isAuthenticated({ mode, name }: CipherInfo): boolean {
  return mode === 'gcm' || mode === 'ccm' || mode === 'ocb' || mode.endsWith('siv') || name === 'chacha20-poly1305';
}

export function fitsIv(cipher: CipherInfo, length: number): boolean {
  if (cipher.mode === 'gcm') return length >= 1 && length <= 128;
  if (cipher.mode === 'ccm') return length >= 7 && length <= 13;
  return cipher.mode === 'ocb' ? length >= 1 && length <= 15 : length === (cipher.ivLength ?? 0);
}

export function getCipherInfo(
  nameOrNid: string | number,
  options: { keyLength?: number; ivLength?: number } = {},
): CipherInfo | undefined {
  if (typeof nameOrNid === 'number') validateInt32(nameOrNid, 'nameOrNid');
  else if (typeof nameOrNid !== 'string') throw invalidArgType('nameOrNid', ['string', 'number'], nameOrNid);
  validateObject(options, 'options');
  const { keyLength, ivLength } = options;
  if (keyLength !== undefined) validateInt32(keyLength, 'options.keyLength');
  if (ivLength !== undefined) validateInt32(ivLength, 'options.ivLength');
  const cipher = findCipher(typeof nameOrNid === 'string' ? nameOrNid : (native.nameOfNid(nameOrNid) ?? ''));
  if (cipher === undefined || (keyLength ?? cipher.keyLength) !== cipher.keyLength) return undefined;
  if (ivLength !== undefined && !fitsIv(cipher, ivLength)) return undefined;
  return Object.assign(Object.create(null), cipher, { ivLength: ivLength ?? cipher.ivLength });
}
