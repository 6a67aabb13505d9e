// The algorithms with a public and a private key.

import * as native from 'binding:crypto';
import type { Buffer } from '../../internal/buffer/buffer.ts';
import { constants } from '../../internal/crypto/constants.ts';
import { toBigInt } from '../../internal/crypto/der.ts';
import {
  curveOf,
  type Material,
  numberOf,
  pairMaterial,
  type PairMaterial,
} from '../../internal/crypto/key-details.ts';
import { OPERATION } from '../../internal/crypto/key-operations.ts';
import { Scheme } from '../../internal/crypto/signatures.ts';
import { validateInteger } from '../../internal/validators.ts';
import {
  type Algorithm,
  dataError,
  hash,
  invalidAccess,
  job,
  type KeyRules,
  NO_PARAMS,
  notSupported,
  type Operation,
  operationError,
  type Params,
  register,
} from './algorithm.ts';
import type { Slots } from './crypto-key.ts';
import { digestOf } from './hashing.ts';
import { bigInteger, bytes, dictionary, key, text, unsigned } from './idl.ts';

export const pairIn = ({ material }: Slots) => material as PairMaterial;

const SIGNING = { public: ['verify'], private: ['sign'] };
const AGREEING = { public: [], private: ['deriveKey', 'deriveBits'] };

async function generated(kind: string, settings: native.Params = {}): Promise<Material> {
  return pairMaterial('private', await job<native.Key>((done) => native.generateKey(kind, settings, 0, done)));
}

type SigningOptions = ConstructorParameters<typeof Scheme>[1];

/** `plan` gives the hash, if the algorithm takes one, and the options of node:crypto's `sign`. */
function signing(plan: (params: Params, key: Slots) => [hash: { name: string } | undefined, options: SigningOptions]) {
  const prepare = (params: Params, slots: Slots) => {
    const [inner, options] = plan(params, slots);
    return [new Scheme(pairIn(slots), options), inner && digestOf(inner).name] as const;
  };
  return {
    sign: (params: Params, slots: Slots, data: Buffer) =>
      job<ArrayBuffer>((done) => {
        const [scheme, digest] = prepare(params, slots);
        scheme.sign(digest, data, done);
      }),
    verify: (params: Params, slots: Slots, data: Buffer, signature: Buffer) =>
      job<boolean>((done) => {
        const [scheme, digest] = prepare(params, slots);
        scheme.verify(digest, data, signature, done);
      }),
  };
}

function rsa(
  name: string,
  takes: Algorithm['takes'],
  usages: KeyRules['usages'],
  jwkName: (bits: string) => string,
): Algorithm {
  const generateKey = dictionary('RsaHashedKeyGenParams', {
    hash,
    modulusLength: unsigned(32),
    publicExponent: bigInteger,
  });
  return {
    name,
    takes: { ...takes, generateKey, importKey: dictionary('RsaHashedImportParams', { hash }) },
    check(operation, { publicExponent }) {
      const exponent = operation === 'generateKey' ? toBigInt(publicExponent) : 3n;
      if (exponent >= 2n ** 32n)
        throw operationError('The publicExponent must be equivalent to an unsigned 32-bit value');
      if (exponent < 3n || exponent % 2n === 0n)
        throw operationError('The operation failed for an operation-specific reason');
    },
    keys: {
      usages,
      kind: 'rsa',
      rawFormats: [],
      generate: (params) => generated('RSA', { bits: params.modulusLength, e: [params.publicExponent] }),
      describe(params, material) {
        const pair = material as PairMaterial;
        const publicExponent = new Uint8Array(params.publicExponent ?? numberOf(pair, 'e'));
        return { name, modulusLength: native.keyBits(pair.handle), publicExponent, hash: { name: params.hash.name } };
      },
      jwkNames: ({ hash: inner }) => (inner!.name.startsWith('SHA-') ? [jwkName(inner!.name.slice(4))] : []),
    },
  };
}

register(
  {
    ...rsa('RSASSA-PKCS1-v1_5', { sign: NO_PARAMS }, SIGNING, (bits) => `RS${bits}`),
    ...signing((_, { algorithm }) => [algorithm.hash, {}]),
  },
  {
    ...rsa(
      'RSA-PSS',
      { sign: dictionary('RsaPssParams', { saltLength: unsigned(32) }) },
      SIGNING,
      (bits) => `PS${bits}`,
    ),
    ...signing(({ saltLength }, { algorithm }) => {
      const longest = Math.ceil((algorithm.modulusLength! - 1) / 8) - digestOf(algorithm.hash!).size - 2;
      validateInteger(saltLength, 'algorithm.saltLength', 0, longest);
      return [algorithm.hash, { padding: constants.RSA_PKCS1_PSS_PADDING, saltLength }];
    }),
  },
  {
    ...rsa(
      'RSA-OAEP',
      { encrypt: dictionary('RsaOaepParams', { 'label?': bytes }) },
      { public: ['encrypt', 'wrapKey'], private: ['decrypt', 'unwrapKey'] },
      (bits) => (bits === '1' ? 'RSA-OAEP' : `RSA-OAEP-${bits}`),
    ),
    cipher({ label }, slots, data, encrypts) {
      const digest = digestOf(slots.algorithm.hash!).name;
      const params = {
        'pad-mode': constants.RSA_PKCS1_OAEP_PADDING,
        digest,
        'oaep-label': label?.length ? label : undefined,
      };
      return job((done) =>
        native.applyKey(encrypts ? OPERATION.encrypt : OPERATION.decrypt, pairIn(slots).handle, params, data, done),
      );
    },
  },
);

const AGREEMENT = dictionary('EcdhKeyDeriveParams', { public: key });

function checkPeer(operation: Operation, params: Params): void {
  if (operation !== 'deriveBits') return;
  if (params.public.material.type !== 'public') throw invalidAccess('algorithm.public must be a public key');
  if (params.public.algorithm.name !== params.name) throw invalidAccess('key algorithm mismatch');
}

async function agree({ public: peer }: Params, own: Slots, length: number | null): Promise<ArrayBuffer> {
  if (peer.algorithm.namedCurve !== own.algorithm.namedCurve) throw invalidAccess('Named curve mismatch');
  const secret = await job<ArrayBuffer>((done) => native.agree(pairIn(own).handle, pairIn(peer).handle, {}, done));
  if (length === null) return secret;
  if (secret.byteLength * 8 < length) throw operationError('derived bit length is too small');
  const bits = new Uint8Array(secret.slice(0, Math.ceil(length / 8)));
  if (length % 8 !== 0) bits[bits.length - 1] &= 0xff00 >> (length % 8);
  return bits.buffer;
}

const JWK_SIGNATURES: Record<string, string | undefined> = { 'P-256': 'ES256', 'P-384': 'ES384', 'P-521': 'ES512' };

function elliptic(name: string, takes: Algorithm['takes'], usages: KeyRules['usages']): Algorithm {
  const [generateKey, importKey] = ['EcKeyGenParams', 'EcKeyImportParams'].map((label) =>
    dictionary(label, { namedCurve: text }),
  );
  return {
    name,
    takes: { ...takes, generateKey, importKey },
    check(operation, params) {
      if ('namedCurve' in params && !Object.hasOwn(JWK_SIGNATURES, params.namedCurve))
        throw notSupported('Unrecognized namedCurve');
      checkPeer(operation, params);
    },
    keys: {
      usages,
      kind: 'ec',
      rawFormats: ['raw', 'raw-public'],
      generate: ({ namedCurve }) => generated('EC', { group: namedCurve }),
      describe({ namedCurve }, material) {
        const pair = material as PairMaterial;
        if (curveOf(pair)?.nistName !== namedCurve) throw dataError('Named curve mismatch');
        if (!native.isKeySound(pair.handle, pair.type === 'private')) throw dataError('Invalid keyData');
        return { name, namedCurve };
      },
      jwkNames: ({ namedCurve }) => (name === 'ECDSA' ? [undefined, JWK_SIGNATURES[namedCurve!]] : []),
    },
  };
}

register(
  {
    ...elliptic('ECDSA', { sign: dictionary('EcdsaParams', { hash }) }, SIGNING),
    ...signing((params) => [params.hash, { dsaEncoding: 'ieee-p1363' }]),
  },
  { ...elliptic('ECDH', { deriveBits: AGREEMENT }, AGREEING), deriveBits: agree },
);

/** An algorithm whose name says all there is to say about its keys. */
function plain(name: string, takes: Algorithm['takes'], usages: KeyRules['usages'], jwkNames: string[]): Algorithm {
  const isPostQuantum = name.startsWith('ML-');
  return {
    name,
    takes: { ...takes, generateKey: NO_PARAMS, importKey: NO_PARAMS },
    isAvailable: () => !isPostQuantum || native.isKeyKindKnown(name),
    check(operation, params) {
      if ((params.context?.length ?? 0) > 255) throw operationError('ContextParams.context must be at most 255 bytes');
      checkPeer(operation, params);
    },
    keys: {
      usages,
      kind: name.toLowerCase(),
      rawFormats: isPostQuantum ? ['raw-public', 'raw-seed'] : ['raw', 'raw-public'],
      generate: () => generated(name),
      describe(_, material) {
        const isSeedless = isPostQuantum && material.type === 'private' && !native.keyBytes(material.handle, 'seed');
        if (isSeedless)
          throw notSupported(`Importing an ${name.slice(0, 6)} PKCS#8 key without a seed is not supported`);
        return { name };
      },
      jwkNames: () => jwkNames,
    },
  };
}

const WITH_CONTEXT = dictionary('ContextParams', { 'context?': bytes });
const ENCAPSULATING = { public: ['encapsulateKey', 'encapsulateBits'], private: ['decapsulateKey', 'decapsulateBits'] };

for (const name of ['Ed25519', 'Ed448', 'ML-DSA-44', 'ML-DSA-65', 'ML-DSA-87']) {
  register({
    ...plain(
      name,
      { sign: name === 'Ed25519' ? NO_PARAMS : WITH_CONTEXT },
      SIGNING,
      name.startsWith('Ed') ? [name, 'EdDSA'] : [name],
    ),
    ...signing(({ context }) => [undefined, { context }]),
  });
}
for (const name of ['X25519', 'X448'])
  register({ ...plain(name, { deriveBits: AGREEMENT }, AGREEING, []), deriveBits: agree });
for (const name of ['ML-KEM-512', 'ML-KEM-768', 'ML-KEM-1024'])
  register(plain(name, { encapsulate: NO_PARAMS }, ENCAPSULATING, [name]));
