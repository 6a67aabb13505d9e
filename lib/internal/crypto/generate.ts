// New keys.

import * as native from 'binding:crypto';
import { FastBuffer } from '../buffer/memory.ts';
import { codedError } from '../errors/coded.ts';
import { incompatibleOptions, invalidArgValue, missingOption } from '../errors/common.ts';
import { warnDeprecated } from '../util/deprecate.ts';
import { kPromisifyNames } from '../util/promisify.ts';
import {
  validateBytes,
  validateFunction,
  validateInt32,
  validateInteger,
  validateObject,
  validateOneOf,
  validateString,
  validateUint32,
} from '../validators.ts';
import type { Bytes } from './bytes.ts';
import { findDigest, requireDigest } from './digests.ts';
import { invalidCurve, unknownDhGroup } from './errors.ts';
import { findCurve, isOctetPair, isPostQuantum, pairMaterial, type PairMaterial } from './key-details.ts';
import { type KeyObject, toKeyObject } from './key-object.ts';
import { type KeyEncoding, keyWriter } from './key-output.ts';
import { numberBytes } from './primes.ts';
import { randomBytes } from './random.ts';

type Options = Record<string, unknown>;
type Plan = [settings: native.Params, role: 0 | 1 | 2];

const unsupportedType = (type: string) => invalidArgValue('type', type, 'must be a supported key type');

/** OpenSSL 3.0 takes no plain integer where it wants a big number. */
const big = (value: number): [Bytes] => [numberBytes(BigInt(value), 'value')];

function rsaPlan({ modulusLength, publicExponent }: Options): Plan {
  validateUint32(modulusLength, 'options.modulusLength');
  const exponent = publicExponent ?? 0x10001;
  validateUint32(exponent, 'options.publicExponent');
  return [{ bits: modulusLength, e: big(exponent) }, 0];
}

/** A digest option, which has an older name too. */
function digestOption(options: Options, name: string, oldName: string): string | undefined {
  const [value, old] = [options[name], options[oldName]];
  if (value !== undefined) validateString(value, `options.${name}`);
  if (old === undefined) return value;
  warnDeprecated(`"options.${oldName}" is deprecated, use "options.${name}" instead.`, 'DEP0154');
  validateString(old, `options.${oldName}`);
  if (value !== undefined && value !== old) throw invalidArgValue(`options.${oldName}`, old);
  return old;
}

function pssPlan(options: Options): Plan {
  const [settings] = rsaPlan(options);
  const { saltLength } = options;
  if (saltLength !== undefined) validateInt32(saltLength, 'options.saltLength', 0);
  const hashName = digestOption(options, 'hashAlgorithm', 'hash');
  const maskName = digestOption(options, 'mgf1HashAlgorithm', 'mgf1Hash');
  const hash = hashName === undefined ? undefined : requireDigest(hashName);
  const mask = maskName === undefined ? hash : findDigest(maskName);
  if (maskName !== undefined && !mask)
    throw codedError(TypeError, 'ERR_CRYPTO_INVALID_DIGEST', `Invalid MGF1 digest: ${maskName}`);
  return [{ ...settings, digest: hash?.name, 'mgf1-digest': mask?.name, saltlen: saltLength ?? hash?.size }, 0];
}

function dsaPlan({ modulusLength, divisorLength }: Options): Plan {
  validateUint32(modulusLength, 'options.modulusLength');
  if (divisorLength != null) validateInt32(divisorLength, 'options.divisorLength', 0);
  return [{ pbits: modulusLength, qbits: divisorLength ?? undefined }, 1];
}

function ecPlan({ namedCurve, paramEncoding }: Options): Plan {
  validateString(namedCurve, 'options.namedCurve');
  const encoding = paramEncoding ?? 'named';
  if (encoding !== 'named' && encoding !== 'explicit') throw invalidArgValue('options.paramEncoding', paramEncoding);
  const curve = findCurve(namedCurve);
  if (curve === undefined) throw invalidCurve();
  return [{ group: curve.name, encoding: encoding === 'named' ? 'named_curve' : encoding }, 0];
}

function dhPlan(options: Options): Plan {
  const given = ['group', 'prime', 'primeLength', 'generator'].filter((name) => options[name] != null);
  if (given.length > 1 && (given[0] === 'group' || given[1] !== 'generator'))
    throw incompatibleOptions(given[0], given[1]);
  const { group, primeLength } = options;
  let { prime } = options;
  if (group != null) {
    validateString(group, 'options.group');
    prime = native.groupPrime(group);
    if (prime === undefined) throw unknownDhGroup();
  } else if (prime != null) {
    validateBytes(prime, 'options.prime');
  } else {
    if (primeLength == null) throw missingOption('At least one of the group, prime, or primeLength options');
    validateInt32(primeLength, 'options.primeLength', 0);
  }
  const generator = options.generator ?? 2;
  validateInt32(generator, 'options.generator', 0);
  if (prime != null) return [{ p: [prime as ArrayBuffer], g: big(generator) }, 2];
  return [{ type: 'generator', pbits: primeLength as number, 'safeprime-generator': generator }, 1];
}

const PLANS = new Map(Object.entries({ rsa: rsaPlan, 'rsa-pss': pssPlan, dsa: dsaPlan, ec: ecPlan, dh: dhPlan }));

function planFor(type: string, options: Options | undefined): Plan {
  const plan = PLANS.get(type);
  if (plan === undefined) {
    if (!(isOctetPair(type) || isPostQuantum(type)) || !native.isKeyKindKnown(type)) throw unsupportedType(type);
    return [{}, 0];
  }
  validateObject(options, 'options');
  return plan(options);
}

function prepare(type: string, options: Options | undefined): [Plan, (handle: native.Key) => [unknown, unknown]] {
  validateString(type, 'type');
  const [writePublic, writePrivate] = (['public', 'private'] as const).map((side) => {
    const name = `${side}KeyEncoding`;
    const encoding = options?.[name];
    if (encoding == null) return toKeyObject as (key: PairMaterial) => unknown;
    if (typeof encoding !== 'object') throw invalidArgValue(`options.${name}`, encoding);
    return keyWriter(encoding as KeyEncoding, type, side === 'private', `options.${name}`);
  });
  if (options !== undefined) validateObject(options, 'options');
  return [
    planFor(type, options),
    (handle) => [writePublic(pairMaterial('public', handle)), writePrivate(pairMaterial('private', handle))],
  ];
}

export function generateKeyPairSync(type: string, options?: Options): { publicKey: unknown; privateKey: unknown } {
  const [plan, write] = prepare(type, options);
  const [publicKey, privateKey] = write(native.generateKey(type, ...plan));
  return { publicKey, privateKey };
}

export function generateKeyPair(type: string, options: Options | Function | undefined, callback?: Function): void {
  if (typeof options === 'function') return generateKeyPair(type, undefined, options);
  validateFunction(callback, 'callback');
  const [plan, write] = prepare(type, options);
  native.generateKey(type, ...plan, (error, handle) => {
    if (error) return callback(error);
    let keys: unknown[];
    try {
      keys = write(handle);
    } catch (failure) {
      return callback(failure);
    }
    callback(null, ...keys);
  });
}

Object.defineProperty(generateKeyPair, kPromisifyNames, { value: ['publicKey', 'privateKey'] });

function secretSize(type: string, options: Options | undefined): number {
  validateString(type, 'type');
  validateObject(options, 'options');
  const { length } = options;
  if (type === 'hmac') validateInteger(length, 'options.length', 8, 2 ** 31 - 1);
  else if (type === 'aes') validateOneOf(length, 'options.length', [128, 192, 256]);
  else throw unsupportedType(type);
  return length >>> 3;
}

export function generateKeySync(type: string, options: Options): KeyObject {
  return toKeyObject({ type: 'secret', bytes: randomBytes(secretSize(type, options)) });
}

export function generateKey(type: string, options: Options | Function | undefined, callback?: Function): void {
  if (typeof options === 'function') return generateKey(type, undefined, options);
  validateFunction(callback, 'callback');
  native.randomLater(secretSize(type, options), (error, memory) => {
    if (error) callback(error);
    else callback(null, toKeyObject({ type: 'secret', bytes: new FastBuffer(memory) }));
  });
}
