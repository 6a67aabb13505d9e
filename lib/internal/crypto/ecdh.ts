import * as native from 'binding:crypto';
import type { Buffer } from '../buffer/buffer.ts';
import { callable } from '../callable.ts';
import { defineError } from '../errors/coded.ts';
import { warnDeprecated } from '../util/deprecate.ts';
import { validateString } from '../validators.ts';
import { type Bytes, encoded, privateCopy, toBytes, viewOf } from './bytes.ts';
import { constants } from './constants.ts';
import { withoutLeadingZeros } from './diffie-hellman.ts';
import { defineBareError, invalidCurve, operationFailed } from './errors.ts';
import { findCurve } from './key-details.ts';

const invalidFormat = defineError(
  TypeError,
  'ERR_CRYPTO_ECDH_INVALID_FORMAT',
  (format: unknown) => `Invalid ECDH format: ${format}`,
);
const invalidPublicKey = defineError(
  Error,
  'ERR_CRYPTO_ECDH_INVALID_PUBLIC_KEY',
  'Public key is not valid for specified curve',
);
const invalidPrivateKey = defineBareError(
  RangeError,
  'ERR_CRYPTO_INVALID_KEYTYPE',
  'Private key is not valid for specified curve.',
);
const invalidPair = defineBareError(RangeError, 'ERR_CRYPTO_INVALID_KEYPAIR', 'Invalid key pair');

const FORMS = new Map([
  ['compressed', constants.POINT_CONVERSION_COMPRESSED],
  ['uncompressed', constants.POINT_CONVERSION_UNCOMPRESSED],
  ['hybrid', constants.POINT_CONVERSION_HYBRID],
]);

function formOf(format: string | undefined): number {
  const form = FORMS.get(format || 'uncompressed');
  if (form === undefined) throw invalidFormat(format);
  return form;
}

function curveNamed(curve: string): string {
  const found = findCurve(curve);
  if (found === undefined) throw invalidCurve();
  return found.name;
}

function converted(curve: string, point: Bytes, format?: string): ArrayBuffer {
  const result = native.convertPoint(curve, point, formOf(format));
  if (result === undefined) throw operationFailed('Failed to convert Buffer to EC_POINT');
  return result;
}

const kPair = Symbol('kPair');

class EcdhMembers {
  /** `isMismatched` once a public key was set that is not the private key's. */
  declare [kPair]: { curve: string; own?: Buffer; point?: ArrayBuffer; isMismatched?: boolean };

  static convertKey(
    key: unknown,
    curve: string,
    inputEncoding?: string,
    outputEncoding?: string,
    format?: string,
  ): Buffer | string {
    validateString(curve, 'curve');
    const point = toBytes(key, 'key', inputEncoding);
    return point.byteLength === 0 ? '' : encoded(converted(curveNamed(curve), point, format), outputEncoding);
  }

  generateKeys(encoding?: string, format?: string): Buffer | string {
    const key = native.generateKey('EC', { group: this[kPair].curve }, 0);
    const [own, point] = [viewOf(native.keyNumber(key, 'priv', 0)!), native.keyBytes(key, 'pub')];
    Object.assign(this[kPair], { own, point, isMismatched: false });
    return this.getPublicKey(encoding, format);
  }

  computeSecret(key: unknown, inputEncoding?: string, outputEncoding?: string): Buffer | string {
    const { curve: group, own, point, isMismatched } = this[kPair];
    const peer = native.convertPoint(group, toBytes(key, 'key', inputEncoding), formOf(undefined));
    if (own === undefined || isMismatched) throw invalidPair();
    if (peer === undefined) throw invalidPublicKey();
    const ownKey = native.keyFromParts('EC', { group, pub: point, priv: [own] }, true);
    return encoded(native.agree(ownKey, native.keyFromParts('EC', { group, pub: peer }, false), {}), outputEncoding);
  }

  setPrivateKey(key: unknown, encoding?: string): this {
    const own = withoutLeadingZeros(toBytes(key, 'key', encoding));
    const point = native.publicPoint(this[kPair].curve, own);
    if (point === undefined) throw invalidPrivateKey();
    Object.assign(this[kPair], { own, point, isMismatched: false });
    return this;
  }

  setPublicKey(key: unknown, encoding?: string): this {
    warnDeprecated('ecdh.setPublicKey() is deprecated.', 'DEP0031');
    const pair = this[kPair];
    pair.point = converted(pair.curve, toBytes(key, 'key', encoding));
    pair.isMismatched = pair.own && !viewOf(pair.point).equals(viewOf(native.publicPoint(pair.curve, pair.own)!));
    return this;
  }

  getPrivateKey(encoding?: string): Buffer | string {
    const { own } = this[kPair];
    if (own === undefined) throw operationFailed('Failed to get ECDH private key');
    return encoded(privateCopy(own), encoding);
  }

  getPublicKey(encoding?: string, format?: string): Buffer | string {
    const { curve, point } = this[kPair];
    formOf(format);
    if (point === undefined) throw operationFailed('Failed to get ECDH public key');
    return encoded(converted(curve, point, format), encoding);
  }
}

export const ECDH = callable(EcdhMembers, function ECDH(this: EcdhMembers, curve: string) {
  if (!(this instanceof ECDH)) return Reflect.construct(ECDH, [curve]);
  validateString(curve, 'curve');
  Object.defineProperty(this, kPair, { value: { curve: curveNamed(curve) } });
});
