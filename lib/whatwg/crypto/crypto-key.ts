import type { Material } from '../../internal/crypto/key-details.ts';
import defer * as keyObjects from '../../internal/crypto/key-object.ts';
import { illegalConstructor, invalidThis } from '../../internal/errors/common.ts';
import { defineCloning } from '../../internal/serialize.ts';
import { kComparable, kInspect, kPermit } from '../../internal/symbols.ts';
import { keyBrands } from '../../internal/util/types.ts';
import { defineInterface, inspectAs, type InspectionOptions } from '../webidl.ts';

export interface KeyAlgorithm {
  name: string;
  length?: number;
  hash?: { name: string };
  namedCurve?: string;
  modulusLength?: number;
  publicExponent?: Uint8Array;
}

/** A key's internal slots. Scripts get copies, so changing those changes nothing. */
export interface Slots {
  material: Material;
  algorithm: KeyAlgorithm;
  extractable: boolean;
  usages: string[];
}

let peek: (value: unknown) => Slots | undefined;

/** `undefined` for anything but a CryptoKey. */
export const slotsOf = (value: unknown) => peek(value);
export const toCryptoKey = (slots: Slots) => new CryptoKey(kPermit, slots);

function own(key: CryptoKey): Slots {
  const slots = peek(key);
  if (slots === undefined) throw invalidThis('CryptoKey');
  return slots;
}

function copied(algorithm: KeyAlgorithm): KeyAlgorithm {
  const { hash, publicExponent } = algorithm;
  return {
    ...algorithm,
    ...(hash && { hash: { ...hash } }),
    ...(publicExponent && { publicExponent: new Uint8Array(publicExponent) }),
  };
}

export class CryptoKey {
  #slots: Slots;
  #algorithm: KeyAlgorithm | undefined;
  #usages: string[] | undefined;

  static {
    peek = (value) => (typeof value === 'object' && value !== null && #slots in value ? value.#slots : undefined);
  }

  constructor(...[permit, slots]: [symbol, Slots]) {
    if (permit !== kPermit) throw illegalConstructor();
    this.#slots = slots;
    keyBrands.set(this, 'CryptoKey');
  }

  get type(): Material['type'] {
    return own(this).material.type;
  }

  get extractable(): boolean {
    return own(this).extractable;
  }

  get algorithm(): KeyAlgorithm {
    const { algorithm } = own(this);
    return (this.#algorithm ??= copied(algorithm));
  }

  get usages(): string[] {
    const { usages } = own(this);
    return (this.#usages ??= [...usages]);
  }

  [kComparable](): unknown {
    const slots = peek(this);
    return slots && { ...slots, material: keyObjects.toKeyObject(slots.material) };
  }

  [kInspect](depth: number, options: InspectionOptions): unknown {
    const { material, extractable, algorithm, usages } = own(this);
    return inspectAs(this, { type: material.type, extractable, algorithm, usages }, depth, options);
  }
}

type PackedSlots = Omit<Slots, 'material'> & { material: keyObjects.PackedKey };

export const reviveCryptoKey = (packed: PackedSlots) =>
  toCryptoKey({ ...packed, material: keyObjects.unpackKey(packed.material) });

defineInterface(CryptoKey);
defineCloning(CryptoKey, {
  revive: ['whatwg/crypto/crypto-key', 'reviveCryptoKey'],
  clone: (key): PackedSlots => ({ ...own(key), material: keyObjects.packKey(own(key).material) }),
});
