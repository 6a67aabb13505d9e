// Web IDL's conversions of WebCrypto's arguments. Each takes the value and where it came from, for the message.

import type { Buffer } from '../../internal/buffer/buffer.ts';
import { isBytes, privateCopy } from '../../internal/crypto/bytes.ts';
import { codedError } from '../../internal/errors/coded.ts';
import { isSharedArrayBuffer, isUint8Array } from '../../internal/util/types.ts';
import { isObjectOrFunction } from '../../internal/values.ts';
import { type Slots, slotsOf } from './crypto-key.ts';

export type Convert<Value = unknown> = (value: unknown, place: string) => Value;

const refusal = (place: string, why: string, code = 'ERR_INVALID_ARG_TYPE') =>
  codedError(TypeError, code, `${place} ${why}`);

export function requireArguments(prefix: string, given: number, needed: number): void {
  if (given >= needed) return;
  throw refusal(
    `${prefix}:`,
    `${needed} argument${needed > 1 ? 's' : ''} required, but only ${given} present.`,
    'ERR_MISSING_ARGS',
  );
}

export const text: Convert<string> = (value, place) => {
  if (typeof value === 'symbol') throw refusal(place, 'is a Symbol and cannot be converted to a string.');
  return `${value}`;
};

export const identifier: Convert<string | object> = (value, place) =>
  isObjectOrFunction(value) ? value : text(value, place);

/** An `[EnforceRange]` integer. */
export function unsigned(bits: number): Convert<number> {
  return (value, place) => {
    const number = Math.trunc(+(value as number));
    if (!Number.isFinite(number)) throw refusal(place, 'is not a finite number.');
    if (number >= 0 && number < 2 ** bits) return number + 0 || 0;
    throw refusal(place, `is outside the expected range of 0 to ${2 ** bits - 1}.`, 'ERR_OUT_OF_RANGE');
  };
}

/** A copy, so that what a script does to its buffer afterwards has no effect. */
export const bytes: Convert<Buffer> = (value, place) => {
  if (!isBytes(value) || isSharedArrayBuffer(value))
    throw refusal(place, 'is not instance of ArrayBuffer, Buffer, TypedArray, or DataView.');
  const isShared = ArrayBuffer.isView(value) && isSharedArrayBuffer(value.buffer);
  if (isShared) throw refusal(place, 'is a view on a SharedArrayBuffer, which is not allowed.');
  return privateCopy(value);
};

export const bigInteger: Convert<Buffer> = (value, place) => {
  if (!isUint8Array(value)) throw refusal(place, 'is not an Uint8Array object.');
  return bytes(value, place);
};

export const key: Convert<Slots> = (value, place) => {
  const slots = slotsOf(value);
  if (slots === undefined) throw refusal(place, 'is not of type CryptoKey.');
  return slots;
};

function enumeration(name: string, members: string[]): Convert<string> {
  return (value, place) => {
    const chosen = text(value, place);
    if (members.includes(chosen)) return chosen;
    throw refusal(place, `'${chosen}' is not a valid enum value of type ${name}.`, 'ERR_INVALID_ARG_VALUE');
  };
}

function sequence<Item>(convert: Convert<Item>): Convert<Item[]> {
  return (value, place) => {
    if (!isObjectOrFunction(value) || typeof value[Symbol.iterator] !== 'function')
      throw refusal(place, 'cannot be converted to sequence.');
    return Array.from(value as unknown as Iterable<unknown>, (item, index) => convert(item, `${place}[${index}]`));
  };
}

/** In the order in which a key lists them. */
const USAGES = [
  'encrypt',
  'decrypt',
  'sign',
  'verify',
  'deriveKey',
  'deriveBits',
  'wrapKey',
  'unwrapKey',
  'encapsulateKey',
  'encapsulateBits',
  'decapsulateKey',
  'decapsulateBits',
];

const usageList = sequence(enumeration('KeyUsage', USAGES));

export const usages: Convert<string[]> = (value, place) => {
  const given = usageList(value, place);
  return USAGES.filter((usage) => given.includes(usage));
};

export const format = enumeration('KeyFormat', [
  'raw',
  'raw-public',
  'raw-seed',
  'raw-secret',
  'raw-private',
  'pkcs8',
  'spki',
  'jwk',
]);

export type Dictionary = (value: unknown, prefix: string, subject: string) => Record<string, unknown>;

/** A member whose name ends in `?` is optional. */
export function dictionary(name: string, members: Record<string, Convert>): Dictionary {
  const fields = Object.keys(members)
    .sort()
    .map((field) => [field.replace('?', ''), members[field], !field.endsWith('?')] as const);
  return (value, prefix, subject) => {
    if (value != null && !isObjectOrFunction(value))
      throw refusal(`${prefix}: ${subject}`, 'cannot be converted to a dictionary');
    const result: Record<string, unknown> = Object.create(null);
    for (const [field, convert, isRequired] of fields) {
      const given = value?.[field];
      if (given !== undefined) {
        result[field] = convert(given, `${prefix}: ${field} in ${subject}`);
      } else if (isRequired) {
        const why = `cannot be converted to '${name}' because '${field}' is required in '${name}'.`;
        throw refusal(`${prefix}: ${subject}`, why, 'ERR_MISSING_OPTION');
      }
    }
    return result;
  };
}

const JWK_TEXT = ['kty', 'use', 'alg', 'crv', 'x', 'y', 'd', 'n', 'e', 'p', 'q', 'dp', 'dq', 'qi', 'k', 'pub', 'priv'];

export const jsonWebKey = dictionary('JsonWebKey', {
  ...Object.fromEntries(JWK_TEXT.map((member) => [`${member}?`, text])),
  'key_ops?': sequence(text),
  'ext?': Boolean,
});
