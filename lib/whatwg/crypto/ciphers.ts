// AES and ChaCha20-Poly1305.

import * as native from 'binding:crypto';
import { Buffer } from '../../internal/buffer/buffer.ts';
import { privateCopy } from '../../internal/crypto/bytes.ts';
import { startCipher } from '../../internal/crypto/cipher-start.ts';
import { toBigInt } from '../../internal/crypto/der.ts';
import {
  type Algorithm,
  dataError,
  job,
  NO_PARAMS,
  type Operation,
  operationError,
  type Params,
  register,
} from './algorithm.ts';
import type { Slots } from './crypto-key.ts';
import { randomSecret, secretIn } from './hashing.ts';
import { bytes, dictionary, type Dictionary, unsigned } from './idl.ts';

const AES_LENGTHS = [128, 192, 256];
const BLOCK = 16;
const WRAPPING = ['wrapKey', 'unwrapKey'];
const CIPHERING = ['encrypt', 'decrypt', ...WRAPPING];

const cipherName = ({ algorithm: { name, length } }: Slots) =>
  length ? `aes-${length}-${name === 'AES-KW' ? 'wrap' : name.slice(4)}` : name;

function run(key: Slots, iv: Uint8Array, data: Buffer, encrypts: boolean): Promise<ArrayBuffer> {
  return job((done) => {
    startCipher(undefined, cipherName(key), encrypts, secretIn(key), iv, 0);
    native.cipherWhole(undefined, data, 0, done);
  });
}

/** The tag follows the ciphertext. */
function runAuthenticated(
  { name, iv, tagLength = 128, additionalData }: Params,
  key: Slots,
  data: Buffer,
  encrypts: boolean,
) {
  const size = tagLength / 8;
  if (!encrypts && data.length < size) throw operationError('The provided data is too small.');
  return job<ArrayBuffer>((done) => {
    startCipher(undefined, cipherName(key), encrypts, secretIn(key), iv, name === 'AES-OCB' ? size : 0);
    if (!encrypts) native.setTag(undefined, data.subarray(-size));
    if (additionalData) native.authenticate(undefined, additionalData);
    native.cipherWhole(undefined, encrypts ? data : data.subarray(0, -size), encrypts ? size : 0, done);
  });
}

/** Only the last `length` bits of the block count, and wrap around; OpenSSL would carry into the rest. */
async function runCounter(
  { counter, length }: Params,
  key: Slots,
  data: Buffer,
  encrypts: boolean,
): Promise<ArrayBuffer> {
  const period = 2n ** BigInt(length);
  const start = toBigInt(counter);
  const blocks = BigInt(Math.ceil(data.length / BLOCK));
  if (blocks > period) throw operationError('The operation failed for an operation-specific reason');
  const beforeWrap = period - (start % period);
  if (blocks <= beforeWrap) return run(key, counter, data, encrypts);
  const split = Number(beforeWrap) * BLOCK;
  const wrapped = Buffer.from((start - (start % period)).toString(16).padStart(BLOCK * 2, '0'), 'hex');
  const halves = await Promise.all([
    run(key, counter, data.subarray(0, split), encrypts),
    run(key, wrapped, data.subarray(split), encrypts),
  ]);
  const whole = privateCopy(data);
  whole.set(new Uint8Array(halves[0]));
  whole.set(new Uint8Array(halves[1]), split);
  return whole.buffer as ArrayBuffer;
}

const AEAD = dictionary('AeadParams', { iv: bytes, 'tagLength?': unsigned(8), 'additionalData?': bytes });

function checkAead(tagLengths: number[], fitsIv: (size: number) => boolean, ivRule: string) {
  return ({ name, iv, tagLength = 128 }: Params) => {
    if (!tagLengths.includes(tagLength)) throw operationError(`${tagLength} is not a valid ${name} tag length`);
    if (!fitsIv(iv.length)) throw operationError(ivRule);
  };
}

function aes(
  mode: string,
  ciphering: Dictionary,
  cipher: Algorithm['cipher'],
  checkParams?: (params: Params) => void,
): Algorithm {
  const name = `AES-${mode}`;
  const sized = (label: string) => dictionary(label, { length: unsigned(16) });
  return {
    name,
    takes: {
      [mode === 'KW' ? 'wrapKey' : 'encrypt']: ciphering,
      generateKey: sized('AesKeyGenParams'),
      keyLength: sized('AesDerivedKeyParams'),
      importKey: NO_PARAMS,
    },
    check(operation: Operation, params: Params) {
      if (operation === 'encrypt') return checkParams?.(params);
      const isSized = operation === 'generateKey' || operation === 'keyLength';
      if (isSized && !AES_LENGTHS.includes(params.length))
        throw operationError('AES key length must be 128, 192, or 256 bits');
    },
    cipher,
    keyLength: (params) => params.length,
    keys: {
      usages: { secret: mode === 'KW' ? WRAPPING : CIPHERING },
      rawFormats: mode === 'OCB' ? ['raw-secret'] : ['raw', 'raw-secret'],
      generate: (params) => randomSecret(params.length),
      describe(_, material) {
        const length = secretIn({ material }).length * 8;
        if (!AES_LENGTHS.includes(length)) throw dataError('Invalid key length');
        return { name, length };
      },
      jwkNames: ({ length }) => [`A${length}${mode}`],
    },
  };
}

/** RFC 3394's initial value. */
const WRAP_IV = new Uint8Array(8).fill(0xa6);

register(
  aes(
    'GCM',
    AEAD,
    runAuthenticated,
    checkAead([32, 64, 96, 104, 112, 120, 128], (size) => size > 0, 'algorithm.iv must not be empty'),
  ),
  aes(
    'OCB',
    AEAD,
    runAuthenticated,
    checkAead([64, 96, 128], (size) => size > 0 && size <= 15, 'AES-OCB algorithm.iv must be no more than 15 bytes'),
  ),
  aes(
    'CBC',
    dictionary('AesCbcParams', { iv: bytes }),
    ({ iv }, ...rest) => run(rest[0], iv, rest[1], rest[2]),
    ({ iv }) => {
      if (iv.length !== BLOCK) throw operationError('algorithm.iv must contain exactly 16 bytes');
    },
  ),
  aes('CTR', dictionary('AesCtrParams', { counter: bytes, length: unsigned(8) }), runCounter, ({ counter, length }) => {
    if (counter.length !== BLOCK) throw operationError('algorithm.counter must contain exactly 16 bytes');
    if (length === 0 || length > 128) throw operationError('AES-CTR algorithm.length must be between 1 and 128');
  }),
  aes('KW', NO_PARAMS, (_, key, data, encrypts) => {
    // OpenSSL takes empty input for the end of the message, and succeeds.
    if (data.length === 0) throw operationError('The provided data is too small.');
    return run(key, WRAP_IV, data, encrypts);
  }),
);

const checkChaCha = checkAead([128], (size) => size === 12, 'algorithm.iv must contain exactly 12 bytes');

register({
  name: 'ChaCha20-Poly1305',
  takes: { encrypt: AEAD, generateKey: NO_PARAMS, keyLength: NO_PARAMS, importKey: NO_PARAMS },
  check: (operation, params) => (operation === 'encrypt' ? checkChaCha(params) : undefined),
  cipher: runAuthenticated,
  keyLength: () => 256,
  keys: {
    usages: { secret: CIPHERING },
    rawFormats: ['raw-secret'],
    generate: () => randomSecret(256),
    describe({ name }, material) {
      if (secretIn({ material }).length !== 32) throw dataError('Invalid key length');
      return { name };
    },
    jwkNames: () => ['C20P'],
  },
});
