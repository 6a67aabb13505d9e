// Digests, MACs and key derivation functions.

import * as native from 'binding:crypto';
import type { Buffer } from '../../internal/buffer/buffer.ts';
import { argon2Of, type Derivation, hkdfOf, pbkdf2Of } from '../../internal/crypto/derivation.ts';
import { type Digest, requireDigest } from '../../internal/crypto/digests.ts';
import type { Material, SecretMaterial } from '../../internal/crypto/key-details.ts';
import { randomBytes } from '../../internal/crypto/random.ts';
import {
  type Algorithm,
  dataError,
  hash,
  job,
  NO_PARAMS,
  notSupported,
  operationError,
  type Params,
  register,
} from './algorithm.ts';
import type { Slots } from './crypto-key.ts';
import { bytes, dictionary, type Dictionary, unsigned } from './idl.ts';

export const secretIn = (key: Slots | { material: Material }) => (key.material as SecretMaterial).bytes;

export async function randomSecret(bits: number): Promise<Material> {
  return { type: 'secret', bytes: randomBytes(Math.ceil(bits / 8)) };
}

export const digestOf = ({ name }: { name: string }): Digest => requireDigest(name.replace(/^cSHAKE/, 'SHAKE'));

/** Below this, hashing takes less time than the trip to the thread pool. */
const SMALL_INPUT = 8192;

async function hashed(digest: Digest, key: Buffer | undefined, data: Buffer, size = digest.size): Promise<ArrayBuffer> {
  if (data.length + size <= SMALL_INPUT) return native.hashLater(digest.id, key, data, size);
  return job((done) => native.hashLater(digest.id, key, data, size, done));
}

/** The block sizes, in bits, which are the default lengths of HMAC keys. */
const BLOCKS: Record<string, number | undefined> = { 'SHA-1': 512, 'SHA-256': 512, 'SHA-384': 1024, 'SHA-512': 1024 };

for (const name of [...Object.keys(BLOCKS), 'SHA3-256', 'SHA3-384', 'SHA3-512']) {
  register({ name, takes: { digest: NO_PARAMS }, digest: (params, data) => hashed(digestOf(params), undefined, data) });
}

for (const name of ['cSHAKE128', 'cSHAKE256']) {
  register({
    name,
    takes: {
      digest: dictionary('CShakeParams', {
        outputLength: unsigned(32),
        'functionName?': bytes,
        'customization?': bytes,
      }),
    },
    check(_, params) {
      // With neither of the two strings, cSHAKE is SHAKE; OpenSSL has no more than that.
      const member =
        params.outputLength % 8
          ? 'outputLength'
          : params.functionName?.length
            ? 'functionName'
            : params.customization?.length && 'customization';
      if (member) throw notSupported(`Unsupported CShakeParams ${member}`);
    },
    digest: (params, data) => hashed(digestOf(params), undefined, data, params.outputLength / 8),
  });
}

/** What HMAC and KMAC share. */
function mac(
  name: string,
  prefix: string,
  members: Parameters<typeof dictionary>[1],
  signing: Dictionary,
  defaultLength: (params: Params) => number | undefined,
) {
  const importing = dictionary(`${prefix}ImportParams`, { ...members, 'length?': unsigned(32) });
  const keyLength = (params: Params) => {
    const length = params.length ?? defaultLength(params);
    if (length === undefined)
      throw notSupported(`Explicit algorithm length member is required for ${params.hash.name}`);
    return length;
  };
  return {
    name,
    takes: {
      sign: signing,
      importKey: importing,
      keyLength: importing,
      generateKey: dictionary(`${prefix}KeyGenParams`, { ...members, 'length?': unsigned(32) }),
    },
    check(operation, params) {
      if (operation === 'sign') {
        if (params.outputLength % 8) throw notSupported('Unsupported KmacParams outputLength');
        return;
      }
      const label = `${prefix}${operation === 'generateKey' ? 'KeyGen' : 'Import'}Params.length`;
      if (params.length === 0) throw (operation === 'generateKey' ? operationError : dataError)(`${label} cannot be 0`);
      if (params.length % 8) throw notSupported(`Unsupported ${label}`);
      if (operation !== 'importKey') keyLength(params);
    },
    keyLength,
    async verify(this: Algorithm, params, key, data, signature) {
      return native.timingSafeEqual(await this.sign!(params, key, data), signature);
    },
    keys: {
      usages: { secret: ['sign', 'verify'] },
      rawFormats: name === 'HMAC' ? ['raw', 'raw-secret'] : ['raw-secret'],
      generate: (params) => randomSecret(keyLength(params)),
      describe(params, material) {
        const length = secretIn({ material }).length * 8;
        if (length === 0) throw dataError('Zero-length key is not supported');
        if ((params.length ?? length) !== length) throw dataError('Invalid key length');
        return { name, length, ...(params.hash && { hash: { name: params.hash.name } }) };
      },
      jwkNames: ({ hash: inner }) =>
        !inner ? [`K${name.slice(4)}`] : BLOCKS[inner.name] ? [`HS${inner.name.slice(4)}`] : [],
    },
  } satisfies Algorithm;
}

register({
  ...mac('HMAC', 'Hmac', { hash }, NO_PARAMS, (params) => BLOCKS[params.hash.name]),
  sign: (_, key, data) => hashed(digestOf(key.algorithm.hash!), secretIn(key), data),
});

for (const strength of [128, 256]) {
  const name = `KMAC${strength}`;
  register({
    ...mac(
      name,
      'Kmac',
      {},
      dictionary('KmacParams', { outputLength: unsigned(32), 'customization?': bytes }),
      () => strength,
    ),
    sign: ({ outputLength, customization }, key, data) =>
      job((done) =>
        native.finishMac(
          native.startMac(name, { size: outputLength / 8, custom: customization }, secretIn(key)),
          data,
          done,
        ),
      ),
  });
}

function derivationFunction(
  name: string,
  params: Dictionary,
  plan: (params: Params, secret: Buffer, size: number) => Derivation,
  check?: (params: Params, length: number) => void,
): Algorithm {
  return {
    name,
    takes: { importKey: NO_PARAMS, keyLength: NO_PARAMS, deriveBits: params },
    check(operation, given, length) {
      if (operation !== 'deriveBits') return;
      if (length == null) throw operationError('length cannot be null');
      if (length % 8 !== 0) throw operationError('length must be a multiple of 8');
      check?.(given, length);
    },
    keyLength: () => null,
    deriveBits: (given, key, length) => job((done) => plan(given, secretIn(key), length! / 8)(done)),
    keys: {
      usages: { secret: ['deriveKey', 'deriveBits'] },
      rawFormats: name.startsWith('Argon2') ? ['raw-secret'] : ['raw', 'raw-secret'],
      isInputOnly: true,
      describe: () => ({ name }),
    },
  };
}

register(
  derivationFunction('HKDF', dictionary('HkdfParams', { hash, salt: bytes, info: bytes }), (params, secret, size) =>
    hkdfOf(digestOf(params.hash), secret, params.salt, params.info, size),
  ),
  derivationFunction(
    'PBKDF2',
    dictionary('Pbkdf2Params', { hash, salt: bytes, iterations: unsigned(32) }),
    (params, secret, size) => pbkdf2Of(secret, params.salt, params.iterations, size, digestOf(params.hash)),
    ({ iterations }) => {
      if (iterations === 0) throw operationError('iterations cannot be zero');
    },
  ),
);

const ARGON2 = dictionary('Argon2Params', {
  nonce: bytes,
  parallelism: unsigned(32),
  memory: unsigned(32),
  passes: unsigned(32),
  'version?': unsigned(8),
  'secretValue?': bytes,
  'associatedData?': bytes,
});

function checkArgon2({ nonce, parallelism, memory, passes, version = 0x13 }: Params, length: number): void {
  if (length < 32) throw operationError('length must be >= 32');
  if (nonce.length < 8) throw operationError('nonce must be at least 8 bytes');
  if (parallelism === 0 || parallelism >= 2 ** 24) throw operationError('parallelism must be > 0 and < 16777215');
  if (memory < 8 * parallelism) throw operationError('memory must be at least 8 times the degree of parallelism');
  if (passes === 0) throw operationError('passes must be > 0');
  if (version !== 0x13) throw operationError(`${version} is not a valid Argon2 version`);
}

for (const name of ['Argon2d', 'Argon2i', 'Argon2id']) {
  const plan = (params: Params, message: Buffer, tagLength: number) =>
    argon2Of(name.toLowerCase(), { ...params, secret: params.secretValue, message, tagLength });
  register({
    ...derivationFunction(name, ARGON2, plan, checkArgon2),
    isAvailable: () => native.opensslVersion() >= 0x30200000,
  });
}
