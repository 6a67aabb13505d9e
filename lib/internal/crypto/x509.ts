// X509Certificate.

import * as native from 'binding:crypto';
import { inspectAs, type InspectionOptions } from '../../whatwg/webidl.ts';
import type { Buffer } from '../buffer/buffer.ts';
import { FastBuffer } from '../buffer/memory.ts';
import { invalidArgType, invalidArgValue } from '../errors/common.ts';
import { defineCloning } from '../serialize.ts';
import { kInspect } from '../symbols.ts';
import { validateBoolean, validateObject, validateString } from '../validators.ts';
import { privateCopy, toBytes, VIEW_OR_TEXT_TYPES } from './bytes.ts';
import { childrenOf, CONTEXT, type Element, identifierOf, readSequence, toBigInt } from './der.ts';
import { hash } from './hash.ts';
import { curveOf, isRsa, numberOf, pairMaterial, type PairMaterial, subjectPublicKeyInfo } from './key-details.ts';
import { type KeyObject, materialOf, toKeyObject } from './key-object.ts';
import { accessAsObject, accessDescriptions, alternativeNames, nameAsLines, nameAsObject } from './x509-names.ts';

const EXTENSION = { alternativeNames: '2.5.29.17', extendedKeyUsage: '2.5.29.37', access: '1.3.6.1.5.5.7.1.1' };

/** The fields of RFC 5280's Certificate. */
function dissect(raw: Buffer) {
  const [tbs, algorithm, signature] = readSequence(raw);
  const fields = childrenOf(tbs);
  const version = fields[0].tag === CONTEXT ? Number(toBigInt(childrenOf(fields.shift()!)[0].body)) + 1 : 1;
  const wrapper = fields.find(({ tag }) => tag === CONTEXT + 3);
  const extensions = (wrapper ? readSequence(wrapper.body) : []).map(childrenOf).map((parts) => ({
    oid: identifierOf(parts[0]).dotted,
    critical: parts.length > 2 && parts[1].body[0] !== 0,
    value: parts.at(-1)!.body,
  }));
  return {
    raw,
    tbs,
    version,
    issuer: fields[2],
    subject: fields[4],
    extensions,
    algorithm: childrenOf(algorithm),
    signature,
  };
}

function structured(name: Element): object {
  const values = native.nameValues(name.whole);
  const attribute = ([type, value]: Element[]) => ({
    oid: identifierOf(type).dotted,
    value: values.shift(),
    der: privateCopy(value.whole),
  });
  return {
    raw: privateCopy(name.whole),
    rdns: childrenOf(name).map((set) => childrenOf(set).map(childrenOf).map(attribute)),
  };
}

/** Each option of `checkHost`, the value that sets its flag, and that `X509_CHECK_FLAG`. */
const MATCH_FLAGS = [
  ['wildcards', false, 0x2],
  ['partialWildcards', false, 0x4],
  ['multiLabelWildcards', true, 0x8],
  ['singleLabelSubdomains', true, 0x10],
] as const;
const SUBJECT_FLAGS = new Map([
  ['default', 0],
  ['always', 0x1],
  ['never', 0x20],
]);

function matchFlags(options: Record<string, unknown> = {}): number {
  validateObject(options, 'options');
  const { subject = 'default' } = options;
  validateString(subject, 'options.subject');
  let flags = 0;
  for (const [name, setting, flag] of MATCH_FLAGS) {
    if (options[name] !== undefined) validateBoolean(options[name], `options.${name}`);
    if (options[name] === setting) flags |= flag;
  }
  if (!SUBJECT_FLAGS.has(subject)) throw invalidArgValue('options.subject', subject);
  return flags | SUBJECT_FLAGS.get(subject)!;
}

function keyOfType(pkey: unknown, type: PairMaterial['type']): PairMaterial {
  const material = materialOf(pkey);
  if (material === undefined) throw invalidArgType('pkey', 'KeyObject', pkey);
  if (material.type !== type) throw invalidArgValue('pkey', pkey);
  return material as PairMaterial;
}

function legacyKeyFields(key: PairMaterial | undefined) {
  const curve = key?.kind === 'ec' ? curveOf(key) : undefined;
  const rsa = key && isRsa(key.kind) ? key : undefined;
  const [modulus, exponent] = ['n', 'e'].map(
    (name) => rsa && toBigInt(numberOf(rsa, name)!).toString(16).toUpperCase(),
  );
  const point = key?.kind === 'ec' ? native.keyBytes(key.handle, 'pub') : undefined;
  return {
    modulus,
    exponent: exponent && `0x${exponent}`,
    pubkey: rsa ? subjectPublicKeyInfo(rsa) : point && new FastBuffer(point),
    bits: rsa || point ? native.keyBits(key!.handle) : undefined,
    asn1Curve: curve?.name,
    nistCurve: curve?.nistName,
  };
}

const WRAPPING = Symbol('wrapping');

/** For a certificate that TLS received. */
export function wrapCertificate(handle: native.Certificate, issuer?: X509Certificate): X509Certificate {
  return new X509Certificate(WRAPPING, handle, issuer);
}

export class X509Certificate {
  #handle: native.Certificate;
  #issuer: X509Certificate | undefined;
  #dissected: ReturnType<typeof dissect> | undefined;
  #knownFacts: ReturnType<typeof native.certificateFacts> | undefined;
  #publicKey: KeyObject | undefined;

  constructor(buffer: unknown, ...wrapped: [native.Certificate?, X509Certificate?]) {
    const isWrapping = buffer === WRAPPING;
    if (!isWrapping && typeof buffer !== 'string' && !ArrayBuffer.isView(buffer))
      throw invalidArgType('buffer', VIEW_OR_TEXT_TYPES, buffer);
    this.#handle = isWrapping ? wrapped[0]! : native.parseCertificate(toBytes(buffer, 'buffer'));
    this.#issuer = isWrapping ? wrapped[1] : undefined;
  }

  get #fields(): ReturnType<typeof dissect> {
    return (this.#dissected ??= dissect(new FastBuffer(native.certificateDer(this.#handle))));
  }

  get #facts(): ReturnType<typeof native.certificateFacts> {
    return (this.#knownFacts ??= native.certificateFacts(this.#handle));
  }

  /** OpenSSL accepts a certificate with a malformed extension, and fails it when it is verified. */
  #extension<Value>(oid: string, read: (value: Buffer) => Value): Value | undefined {
    const found = this.#fields.extensions.find((extension) => extension.oid === oid);
    try {
      return found && read(found.value);
    } catch {
      return undefined;
    }
  }

  #fingerprint(algorithm: string): string {
    return (hash(algorithm, this.#fields.raw) as string).toUpperCase().replace(/..(?!$)/g, '$&:');
  }

  get subject(): string | undefined {
    return nameAsLines(this.#fields.subject);
  }

  get subjectAltName(): string | undefined {
    return this.#extension(EXTENSION.alternativeNames, alternativeNames);
  }

  get issuer(): string | undefined {
    return nameAsLines(this.#fields.issuer);
  }

  get issuerCertificate(): X509Certificate | undefined {
    return this.#issuer;
  }

  get infoAccess(): string | undefined {
    return this.#extension(EXTENSION.access, accessDescriptions)?.join('\n');
  }

  get validFrom(): string {
    return this.#facts[0];
  }

  get validTo(): string {
    return this.#facts[1];
  }

  get validFromDate(): Date {
    return new Date(this.validFrom);
  }

  get validToDate(): Date {
    return new Date(this.validTo);
  }

  get fingerprint(): string {
    return this.#fingerprint('sha1');
  }

  get fingerprint256(): string {
    return this.#fingerprint('sha256');
  }

  get fingerprint512(): string {
    return this.#fingerprint('sha512');
  }

  get keyUsage(): string[] | undefined {
    return this.#extension(EXTENSION.extendedKeyUsage, (value) =>
      readSequence(value).map((usage) => identifierOf(usage).dotted),
    );
  }

  get serialNumber(): string {
    return this.#facts[2];
  }

  get signatureAlgorithm(): string | undefined {
    return native.describeIdentifier(this.#fields.algorithm[0].whole)[2];
  }

  get signatureAlgorithmOid(): string {
    return identifierOf(this.#fields.algorithm[0]).dotted;
  }

  get version(): number {
    return this.#fields.version;
  }

  get subjectName(): object {
    return structured(this.#fields.subject);
  }

  get issuerName(): object {
    return structured(this.#fields.issuer);
  }

  get extensions(): object[] {
    return this.#fields.extensions.map((extension) => ({ ...extension, value: privateCopy(extension.value) }));
  }

  get tbs(): Buffer {
    return privateCopy(this.#fields.tbs.whole);
  }

  get signature(): object {
    const { algorithm, signature } = this.#fields;
    const parameters = algorithm[1] && privateCopy(algorithm[1].whole);
    return {
      algorithm: { oid: this.signatureAlgorithmOid, parameters },
      value: privateCopy(signature.body.subarray(1)),
    };
  }

  get raw(): Buffer {
    return privateCopy(this.#fields.raw);
  }

  get publicKey(): KeyObject {
    return (this.#publicKey ??= toKeyObject(pairMaterial('public', native.certificateKey(this.#handle))));
  }

  get ca(): boolean {
    return this.#facts[3];
  }

  toString(): string {
    const lines = this.#fields.raw.toString('base64').replace(/.{1,64}/g, '$&\n');
    return `-----BEGIN CERTIFICATE-----\n${lines}-----END CERTIFICATE-----\n`;
  }

  toJSON(): string {
    return this.toString();
  }

  checkHost(name: string, options?: Record<string, unknown>): string | undefined {
    validateString(name, 'name');
    return native.matchCertificateName(this.#handle, 0, name, matchFlags(options));
  }

  checkEmail(email: string, options?: Record<string, unknown>): string | undefined {
    validateString(email, 'email');
    return native.matchCertificateName(this.#handle, 1, email, matchFlags(options));
  }

  checkIP(ip: string, options?: Record<string, unknown>): string | undefined {
    validateString(ip, 'ip');
    return native.matchCertificateName(this.#handle, 2, ip, matchFlags(options));
  }

  checkIssued(otherCert: X509Certificate): boolean {
    if (!(#handle in Object(otherCert))) throw invalidArgType('otherCert', 'X509Certificate', otherCert);
    return native.isIssuedBy(this.#handle, otherCert.#handle);
  }

  checkPrivateKey(pkey: KeyObject): boolean {
    return native.areKeysEqual(keyOfType(pkey, 'private').handle, native.certificateKey(this.#handle));
  }

  verify(pkey: KeyObject): boolean {
    return native.isSignedBy(this.#handle, keyOfType(pkey, 'public').handle);
  }

  toLegacyObject(): Record<string, unknown> {
    let key: PairMaterial | undefined;
    try {
      key = materialOf(this.publicKey) as PairMaterial;
    } catch {
      // A key of a kind that OpenSSL lacks leaves its fields empty.
    }
    const { asn1Curve, nistCurve, ...keyFields } = legacyKeyFields(key);
    return {
      subject: nameAsObject(this.#fields.subject),
      issuer: nameAsObject(this.#fields.issuer),
      subjectaltname: this.subjectAltName,
      infoAccess: this.#extension(EXTENSION.access, (value) => accessAsObject(accessDescriptions(value))),
      ca: this.ca,
      ...keyFields,
      valid_from: this.validFrom,
      valid_to: this.validTo,
      fingerprint: this.fingerprint,
      fingerprint256: this.fingerprint256,
      fingerprint512: this.fingerprint512,
      ext_key_usage: this.keyUsage,
      serialNumber: this.serialNumber,
      raw: this.raw,
      asn1Curve,
      nistCurve,
    };
  }

  [kInspect](depth: number, options: InspectionOptions): unknown {
    const names = Object.getOwnPropertyNames(X509Certificate.prototype);
    const shown = names.slice(1, names.indexOf('version')).filter((name) => name !== 'issuerCertificate');
    return inspectAs(this, Object.fromEntries(shown.map((name) => [name, Reflect.get(this, name)])), depth, options);
  }
}

export const reviveCertificate = (der: Uint8Array) => new X509Certificate(der);

defineCloning(X509Certificate, {
  revive: ['internal/crypto/x509', 'reviveCertificate'],
  clone: (certificate) => certificate.raw,
});
