// DiffieHellman and DiffieHellmanGroup.

import * as native from 'binding:crypto';
import type { Buffer } from '../buffer/buffer.ts';
import { isEncoding } from '../buffer/encodings.ts';
import { FastBuffer } from '../buffer/memory.ts';
import { callable } from '../callable.ts';
import { invalidArgType } from '../errors/common.ts';
import { defineLazy } from '../lazy.ts';
import { validateInt32, validateString } from '../validators.ts';
import { type Bytes, BYTES_TYPES, encoded, isBytes, privateCopy, toBytes } from './bytes.ts';
import { invalidCryptoState, unknownDhGroup } from './errors.ts';
import { numberBytes } from './primes.ts';

const kNumbers = Symbol('kNumbers');
const NUMBER_TYPES = ['number', 'string', ...BYTES_TYPES];

interface Numbers {
  prime: Buffer;
  generator: Buffer;
  own?: Buffer;
  shown?: Buffer;
}

export function withoutLeadingZeros(bytes: Bytes): Buffer {
  const copy = privateCopy(bytes);
  const start = copy.findIndex((byte) => byte !== 0);
  return copy.subarray(start < 0 ? copy.length : start);
}

function present(number: Buffer | undefined, name: string, encoding: string | undefined): Buffer | string {
  if (number === undefined) throw invalidCryptoState(`No ${name} key - did you forget to generate one?`);
  return encoded(privateCopy(number), encoding);
}

class GroupMembers {
  declare [kNumbers]: Numbers;
  declare verifyError: number;

  generateKeys(encoding?: string): Buffer | string {
    const numbers = this[kNumbers];
    const keys = native.groupKeys(numbers.prime, numbers.generator, numbers.own);
    [numbers.own, numbers.shown] = keys.map((memory) => new FastBuffer(memory));
    return this.getPublicKey(encoding);
  }

  computeSecret(key: unknown, inputEncoding?: string, outputEncoding?: string): Buffer | string {
    const peer = toBytes(key, 'key', inputEncoding);
    const { prime, generator, own } = this[kNumbers];
    if (own === undefined) throw invalidCryptoState('Cannot compute shared secret without a private key');
    return encoded(native.groupSecret(prime, generator, own, peer), outputEncoding);
  }

  getPrime(encoding?: string): Buffer | string {
    return encoded(privateCopy(this[kNumbers].prime), encoding);
  }

  getGenerator(encoding?: string): Buffer | string {
    return encoded(privateCopy(this[kNumbers].generator), encoding);
  }

  getPublicKey(encoding?: string): Buffer | string {
    return present(this[kNumbers].shown, 'public', encoding);
  }

  getPrivateKey(encoding?: string): Buffer | string {
    return present(this[kNumbers].own, 'private', encoding);
  }
}

class DiffieHellmanMembers extends GroupMembers {
  setPublicKey(key: unknown, encoding?: string): this {
    this[kNumbers].shown = withoutLeadingZeros(toBytes(key, 'key', encoding));
    return this;
  }

  setPrivateKey(key: unknown, encoding?: string): this {
    this[kNumbers].own = withoutLeadingZeros(toBytes(key, 'key', encoding));
    return this;
  }
}

function setUp(target: GroupMembers, primeBytes: Bytes, generatorBytes: Bytes): void {
  const [prime, generator] = [primeBytes, generatorBytes].map(withoutLeadingZeros);
  native.groupFaults(prime, generator, false);
  Object.defineProperty(target, kNumbers, { value: { prime, generator } });
  // The full check tests for primality, which takes seconds for a large group.
  defineLazy(target, 'verifyError', () => native.groupFaults(prime, generator, true));
}

function construct(target: GroupMembers, sizeOrKey: unknown, ...rest: unknown[]): void {
  if (typeof sizeOrKey === 'number') validateInt32(sizeOrKey, 'sizeOrKey');
  else if (typeof sizeOrKey !== 'string' && !isBytes(sizeOrKey))
    throw invalidArgType('sizeOrKey', NUMBER_TYPES, sizeOrKey);
  const hasKeyEncoding = !rest[0] || rest[0] === 'buffer' || isEncoding(rest[0]);
  const [keyEncoding, given, generatorEncoding] = hasKeyEncoding ? rest : [undefined, ...rest];
  const generator = given || 2;
  if (typeof generator === 'number') validateInt32(generator, 'generator');
  else if (typeof generator !== 'string' && !isBytes(generator))
    throw invalidArgType('generator', NUMBER_TYPES, generator);
  if (typeof sizeOrKey === 'number') validateInt32(generator, 'generator');

  const prime =
    typeof sizeOrKey === 'number'
      ? native.generateGroupPrime(sizeOrKey, generator as number)
      : toBytes(sizeOrKey, 'key', keyEncoding);
  const isSmall = typeof generator === 'number';
  setUp(
    target,
    prime,
    isSmall
      ? numberBytes(BigInt(Math.max(generator, 0)), 'generator')
      : toBytes(generator, 'generator', generatorEncoding),
  );
}

export const DiffieHellman = callable(
  DiffieHellmanMembers,
  function DiffieHellman(this: DiffieHellmanMembers, sizeOrKey: unknown, ...rest: unknown[]) {
    return this instanceof DiffieHellman
      ? construct(this, sizeOrKey, ...rest)
      : Reflect.construct(DiffieHellman, [sizeOrKey, ...rest]);
  },
);

export const DiffieHellmanGroup = callable(GroupMembers, function DiffieHellmanGroup(this: GroupMembers, name: string) {
  if (!(this instanceof DiffieHellmanGroup)) return Reflect.construct(DiffieHellmanGroup, [name]);
  validateString(name, 'name');
  const prime = native.groupPrime(name);
  if (prime === undefined) throw unknownDhGroup();
  setUp(this, prime, Uint8Array.of(2));
});
