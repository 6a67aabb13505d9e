// Hashes and random values load with this module; the rest on first use.

import * as native from 'binding:crypto';
import { loadInternal } from '../internal/bootstrap/loader.ts';
import { constants } from '../internal/crypto/constants.ts';
import { Hash, hash, Hmac } from '../internal/crypto/hash.ts';
import * as random from '../internal/crypto/random.ts';
import { notBuilt, unbuilt } from '../internal/errors/common.ts';
import { defineLazy, defineLazyGetter } from '../internal/lazy.ts';
import { getOption } from '../internal/options.ts';
import { deprecate } from '../internal/util/deprecate.ts';
import defer * as web from '../whatwg/crypto.ts';

type Constructor = new (...given: unknown[]) => object;

/** The exports of each file in internal/crypto that this module shows. */
const PARTS = {
  cipher: ['Cipheriv', 'Decipheriv'],
  'cipher-info': ['getCipherInfo'],
  derivation: ['argon2', 'argon2Sync', 'hkdf', 'hkdfSync', 'pbkdf2', 'pbkdf2Sync', 'scrypt', 'scryptSync'],
  'diffie-hellman': ['DiffieHellman', 'DiffieHellmanGroup'],
  ecdh: ['ECDH'],
  generate: ['generateKey', 'generateKeySync', 'generateKeyPair', 'generateKeyPairSync'],
  'key-input': ['createPrivateKey', 'createPublicKey', 'createSecretKey'],
  'key-object': ['KeyObject'],
  'key-operations': [
    'decapsulate',
    'diffieHellman',
    'encapsulate',
    'privateDecrypt',
    'privateEncrypt',
    'publicDecrypt',
    'publicEncrypt',
  ],
  mac: ['createMac', 'getMacs'],
  pkcs12: ['parsePKCS12'],
  primes: ['checkPrime', 'checkPrimeSync', 'generatePrime', 'generatePrimeSync'],
  signatures: ['sign', 'Sign', 'verify', 'Verify'],
  spkac: ['Certificate'],
  x509: ['X509Certificate'],
};

function factory(file: keyof typeof PARTS, name: string) {
  const id = `internal/crypto/${file}`;
  return (...given: unknown[]) => new (loadInternal(id)[name] as Constructor)(...given);
}

function listing(names: () => string[]): () => string[] {
  let sorted: string[] | undefined;
  return () => [...(sorted ??= names().sort())];
}

function setFips(isOn: unknown): void {
  if (isOn) throw notBuilt('FIPS mode');
}

const crypto = {
  ...random,
  hash,
  Hash: deprecate(Hash, 'crypto.Hash constructor is deprecated.', 'DEP0179'),
  Hmac: deprecate(Hmac, 'crypto.Hmac constructor is deprecated.', 'DEP0181'),
  createHash: (algorithm: string, options?: object) => new Hash(algorithm, options),
  createHmac: (algorithm: string, key: unknown, options?: object) => new Hmac(algorithm, key, options),
  createCipheriv: factory('cipher', 'Cipheriv'),
  createDecipheriv: factory('cipher', 'Decipheriv'),
  createDiffieHellman: factory('diffie-hellman', 'DiffieHellman'),
  createDiffieHellmanGroup: factory('diffie-hellman', 'DiffieHellmanGroup'),
  getDiffieHellman: factory('diffie-hellman', 'DiffieHellmanGroup'),
  createECDH: factory('ecdh', 'ECDH'),
  createSign: factory('signatures', 'Sign'),
  createVerify: factory('signatures', 'Verify'),
  getCiphers: listing(() => [...new Set(native.cipherNames().map((name) => name.toLowerCase()))]),
  // OpenSSL lists most digests twice, in two letter cases; Node keeps the one that sorts last.
  getHashes: listing(() => [
    ...new Map(
      native
        .digestNames()
        .sort()
        .map((name) => [name.toLowerCase(), name]),
    ).values(),
  ]),
  getCurves: listing(() => native.curveNames()),
  getRandomValues: (array: ArrayBufferView) => web.crypto.getRandomValues(array),
  getFips: () => 0,
  setFips,
  secureHeapUsed: () => ({ total: 0, used: 0, utilization: NaN, min: 2 }),
  setEngine: unbuilt('crypto.setEngine'),
};

for (const [file, names] of Object.entries(PARTS)) {
  for (const name of names) defineLazy(crypto, name, () => loadInternal(`internal/crypto/${file}`)[name]);
}

defineLazyGetter(crypto, 'webcrypto', () => web.crypto);
defineLazyGetter(crypto, 'subtle', () => web.crypto.subtle);
for (const name of ['prng', 'pseudoRandomBytes', 'rng']) {
  const warning = () => deprecate(random.randomBytes, `crypto.${name} is deprecated.`, 'DEP0115');
  defineLazyGetter(crypto, name, () => (getOption('--pending-deprecation') ? warning() : random.randomBytes), false);
}
Object.defineProperties(crypto, {
  constants: { value: constants, enumerable: true },
  fips: { get: crypto.getFips, set: setFips },
});

export default crypto;
