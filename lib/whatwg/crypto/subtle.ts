// SubtleCrypto: each method converts its arguments, and then does the operation of the same name.

import { isBytes } from '../../internal/crypto/bytes.ts';
import { illegalConstructor, invalidArgType, invalidThis } from '../../internal/errors/common.ts';
import { defineInterface } from '../webidl.ts';
import {
  bytes,
  type Convert,
  format,
  identifier,
  jsonWebKey,
  key,
  requireArguments,
  text,
  unsigned,
  usages,
} from './idl.ts';
import defer * as operations from './operations.ts';
import defer * as support from './support.ts';

const keyData: Convert = (value, place) => (isBytes(value) ? bytes(value, place) : jsonWebKey(value, place, 'keyData'));
const optionalLength: Convert = (value, place) => (value == null ? null : unsigned(32)(value, place));

const SIGNATURES = {
  encrypt: [identifier, key, bytes],
  decrypt: [identifier, key, bytes],
  sign: [identifier, key, bytes],
  verify: [identifier, key, bytes, bytes],
  digest: [identifier, bytes],
  generateKey: [identifier, Boolean, usages],
  deriveKey: [identifier, key, identifier, Boolean, usages],
  deriveBits: [identifier, key, optionalLength],
  importKey: [format, keyData, identifier, Boolean, usages],
  exportKey: [format, key],
  wrapKey: [format, key, key, identifier],
  unwrapKey: [format, bytes, key, identifier, identifier, Boolean, usages],
  getPublicKey: [key, usages],
  encapsulateBits: [identifier, key],
  encapsulateKey: [identifier, key, identifier, Boolean, usages],
  decapsulateBits: [identifier, key, bytes],
  decapsulateKey: [identifier, key, bytes, identifier, Boolean, usages],
} satisfies Record<string, Convert[]>;

type Method = keyof typeof SIGNATURES;

export interface SubtleCrypto extends Record<Method, (...given: unknown[]) => Promise<unknown>> {}

export class SubtleCrypto {
  constructor() {
    throw illegalConstructor();
  }

  static supports(operation: unknown, algorithm: unknown, lengthOrAlgorithm: unknown = null): boolean {
    if (this !== SubtleCrypto) throw invalidThis('SubtleCrypto constructor');
    const prefix = "Failed to execute 'supports' on 'SubtleCrypto'";
    requireArguments(prefix, arguments.length, 2);
    const name = text(operation, `${prefix}: 1st argument`);
    const last = (name === 'deriveBits' ? optionalLength : identifier)(lengthOrAlgorithm, `${prefix}: 3rd argument`);
    return (
      Object.hasOwn(SIGNATURES, name) && support.supports(name, identifier(algorithm, `${prefix}: 2nd argument`), last)
    );
  }
}

for (const [name, converters] of Object.entries<Convert[]>(SIGNATURES)) {
  const prefix = `Failed to execute '${name}' on 'SubtleCrypto'`;
  const places = converters.map(
    (_, index) => `${prefix}: ${['1st', '2nd', '3rd'][index] ?? `${index + 1}th`} argument`,
  );
  const needed = converters.filter((convert) => convert !== optionalLength).length;
  const { [name]: method } = {
    async [name](this: unknown, ...given: unknown[]) {
      if (this !== subtle) throw invalidThis('SubtleCrypto');
      requireArguments(prefix, given.length, needed);
      const converted = converters.map((convert, index) => convert(given[index], places[index]));
      if (name === 'importKey' && isBytes(converted[1]) === (converted[0] === 'jwk')) {
        throw invalidArgType('keyData', converted[0] === 'jwk' ? 'JsonWebKey' : 'BufferSource', converted[1]);
      }
      return (operations[name as Method] as (...values: unknown[]) => unknown)(...converted);
    },
  };
  Object.assign(SubtleCrypto.prototype, { [name]: Object.defineProperty(method, 'length', { value: needed }) });
}

defineInterface(SubtleCrypto);

export const subtle: SubtleCrypto = Object.create(SubtleCrypto.prototype);
