// A function with a `done` parameter runs on the thread pool if it is given one, and then returns nothing.

type Bytes = ArrayBufferView | ArrayBufferLike;
export type Done<Value> = (error: Error | null, value: Value) => void;
/** A native object, freed when this is collected. */
export type Handle<Kind extends string> = { readonly kind?: Kind };

/** `undefined` stands for the hash or HMAC that was started last. */
export type DigestState = Handle<'digest'> | undefined;
export function findDigest(
  name: string,
): [id: number, name: string, size: number, isExtendable: boolean, isOpenSsl: boolean] | undefined;
export function startHash(id: number): void;
export function startHmac(id: number, key: string | Bytes): void;
export function absorb(state: DigestState, data: Bytes): void;
export function absorbText(state: DigestState, text: string, encoding: number): void;
/** Bytes, as Latin-1 text if there are few. */
export type Output = string | ArrayBuffer;
/** A negative encoding asks for an `Output`. */
export function finish(state: DigestState, length: number, encoding: number): string | ArrayBuffer;
export function copyDigestState(state: DigestState): DigestState;
export function hash(id: number, data: string | Bytes, length: number, encoding: number): string | ArrayBuffer;
export function hashText(
  id: number,
  key: string | undefined,
  text: string,
  textEncoding: number,
  encoding: number,
): string | ArrayBuffer;
export function hashLater(
  id: number,
  key: Bytes | undefined,
  data: Bytes,
  length: number,
  done?: Done<ArrayBuffer>,
): ArrayBuffer;

export function randomFill(target: Bytes): void;
/** Makes a UUID of 16 random bytes, and wipes them. Version 7 starts with `time`. */
export function takeUuid(stock: Uint8Array, start: number, version: number, time: number): string;
export function randomLater(size: number, done: Done<ArrayBuffer>): void;
export function timingSafeEqual(one: Bytes, other: Bytes): boolean;

/** OpenSSL's settings by name. `[bytes]` is a big-endian number, and `undefined` is left out. */
export type Params = Record<string, number | string | Bytes | [Bytes] | undefined>;
export function opensslVersion(): number;
export function digestNames(): string[];
export function derive(name: string, params: Params, length: number, done?: Done<ArrayBuffer>): ArrayBuffer;
/** Only with a digest that is not OpenSSL's. */
export function pbkdf2(
  digest: number,
  password: Bytes,
  salt: Bytes,
  rounds: number,
  length: number,
  done?: Done<ArrayBuffer>,
): ArrayBuffer;
export function hkdf(
  digest: number,
  size: number,
  key: Bytes,
  salt: Bytes,
  info: Bytes,
  length: number,
  done?: Done<ArrayBuffer>,
): ArrayBuffer;
export function startMac(name: string, params: Params, key: Bytes): Handle<'mac'>;
export function absorbIntoMac(state: Handle<'mac'>, data: Bytes): void;
export function finishMac(state: Handle<'mac'>, rest: Bytes, done?: Done<ArrayBuffer>): ArrayBuffer;
export function generatePrime(
  bits: number,
  isSafe: boolean,
  modulus: Bytes | undefined,
  remainder: Bytes | undefined,
  done?: Done<ArrayBuffer>,
): ArrayBuffer;
export function isPrime(candidate: Bytes, checks: number, done?: Done<boolean>): boolean;

export type Key = Handle<'key'>;
/** `structure` is a DER type such as `pkcs8`; without one the bytes are PEM. */
export function decodeKey(bytes: Bytes, structure: string | undefined, wantsPrivate: boolean, passphrase?: Bytes): Key;
export function encodeKey(
  key: Key,
  isPrivate: boolean,
  format: 'PEM' | 'DER',
  structure: string,
  cipher?: string,
  passphrase?: Bytes,
): ArrayBuffer;
export function keyFromParts(kind: string, parts: Params, isPrivate: boolean): Key;
/** The settings are for the key (0), for generating its domain parameters (1), or are those parameters (2). */
export function generateKey(kind: string, settings: Params, role: 0 | 1 | 2, done?: Done<Key>): Key;
export function isKeyKindKnown(kind: string): boolean;
export function keyKind(key: Key): string | undefined;
export function keyBits(key: Key): number;
/** Padded to at least `width` bytes. */
export function keyNumber(key: Key, name: string, width: number): ArrayBuffer | undefined;
export function keyBytes(key: Key, name: string): ArrayBuffer | undefined;
export function keyText(key: Key, name: string): string | undefined;
export function isKeySound(key: Key, isPrivate: boolean): boolean;
export function areKeysEqual(one: Key, other: Key): boolean;

/** Encrypt (0), decrypt (1), sign without hashing (2), recover what was signed (3), or decapsulate (4). */
export function applyKey(
  operation: number,
  key: Key,
  params: Params,
  data: Bytes,
  done?: Done<ArrayBuffer>,
): ArrayBuffer;
export function sign(
  key: Key,
  digest: string | undefined,
  params: Params,
  data: Bytes,
  done?: Done<ArrayBuffer>,
): ArrayBuffer;
export function verify(
  key: Key,
  digest: string | undefined,
  params: Params,
  data: Bytes,
  signature: Bytes,
  done?: Done<boolean>,
): boolean;
export function verifyDigest(key: Key, params: Params, digest: Bytes, signature: Bytes): boolean;
export function signatureToPair(der: Bytes, width: number): ArrayBuffer | undefined;
export function signatureFromPair(pair: Bytes, width: number): ArrayBuffer | undefined;
export function agree(key: Key, peer: Key, params: Params, done?: Done<ArrayBuffer>): ArrayBuffer;
export type Encapsulated = [secret: ArrayBuffer, ciphertext: ArrayBuffer];
export function encapsulate(key: Key, params: Params, done?: Done<Encapsulated>): Encapsulated;

export function groupPrime(name: string): ArrayBuffer | undefined;
export function generateGroupPrime(bits: number, generator: number): ArrayBuffer;
export function groupFaults(prime: Bytes, generator: Bytes, isThorough: boolean): number;
export function groupKeys(
  prime: Bytes,
  generator: Bytes,
  own: Bytes | undefined,
): [own: ArrayBuffer, shown: ArrayBuffer];
export function groupSecret(prime: Bytes, generator: Bytes, own: Bytes, peer: Bytes): ArrayBuffer;
export function curveNames(): string[];
export function findCurve(
  name: string,
): [name: string, nist: string | undefined, orderBits: number, fieldBits: number] | undefined;
export function convertPoint(curve: string, point: Bytes, form: number): ArrayBuffer | undefined;
export function publicPoint(curve: string, own: Bytes): ArrayBuffer | undefined;

/** `undefined` is the newest cipher. */
export type CipherState = Handle<'cipher'> | undefined;
export function cipherNames(): string[];
export function findCipher(
  name: string,
): [name: string, nid: number, mode: number, key: number, iv: number, block: number] | undefined;
export function nameOfNid(nid: number): string | undefined;
export function startCipher(name: string, encrypts: boolean, key: Bytes, iv: Bytes, tagLength: number): void;
/** Gives the newest cipher a handle, so that another can start. */
export function setCipherAside(): CipherState;
export function setCipherPadding(state: CipherState, isOn: boolean): void;
export function authenticate(state: CipherState, data: Bytes, messageLength?: number): void;
export function setTag(state: CipherState, tag: Bytes): void;
export function advanceCipher(state: CipherState, data: Bytes): Output;
/** These two end the cipher, and append `tagLength` bytes of tag. */
export function finishCipher(state: CipherState, tagLength: number): Output;
export function cipherWhole(state: CipherState, data: Bytes, tagLength: number, done?: Done<ArrayBuffer>): ArrayBuffer;

export type Certificate = Handle<'certificate'>;
export function parseCertificate(bytes: Bytes): Certificate;
export function certificateDer(certificate: Certificate): ArrayBuffer;
export function certificateKey(certificate: Certificate): Key;
export function certificateFacts(
  certificate: Certificate,
): [from: string, to: string, serial: string, isAuthority: boolean];
/** A host (0), a mail address (1) or an IP address (2). */
export function matchCertificateName(
  certificate: Certificate,
  kind: number,
  name: string,
  flags: number,
): string | undefined;
export function isIssuedBy(certificate: Certificate, issuer: Certificate): boolean;
export function isSignedBy(certificate: Certificate, key: Key): boolean;
export function parseBundle(der: Bytes, passphrase: string): [Key | undefined, Certificate | undefined, Certificate[]];
export function printName(der: Bytes, flags: number): string;
export function nameValues(der: Bytes): (string | undefined)[];
export function describeIdentifier(der: Bytes): [dotted: string, short: string | undefined, long: string | undefined];
