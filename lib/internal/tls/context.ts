// tls.createSecureContext: credentials and settings, checked and handed to OpenSSL.

import * as native from 'binding:tls';
import { Buffer } from '../buffer/buffer.ts';
import { asBuffer } from '../buffer/memory.ts';
import { callable } from '../callable.ts';
import defer * as random from '../crypto/random.ts';
import { invalidArgType, invalidArgValue, notBuilt } from '../errors/common.ts';
import { emitWarning } from '../process/warnings.ts';
import { validateBytes, validateInt32, validateString } from '../validators.ts';
import { badContext, badMethod, badVersion, noEngines, versionConflict } from './errors.ts';
import { settings } from './settings.ts';

type Pem = string | ArrayBufferView;
type Several<Item> = Item | readonly Item[];

export interface SecureContextOptions {
  allowPartialTrustChain?: boolean;
  ca?: Several<Pem>;
  cert?: Several<Pem>;
  certificateCompression?: string[];
  ciphers?: string;
  clientCertEngine?: string;
  crl?: Several<Pem>;
  dhparam?: Pem;
  ecdhCurve?: string;
  honorCipherOrder?: boolean;
  key?: Several<Pem | { pem: Pem; passphrase?: string }>;
  maxVersion?: string;
  minVersion?: string;
  passphrase?: string;
  pfx?: Several<Pem | { buf: Pem; passphrase?: string }>;
  privateKeyEngine?: string;
  privateKeyIdentifier?: string;
  secureOptions?: number;
  secureProtocol?: string;
  sessionIdContext?: string;
  sessionTimeout?: number;
  sigalgs?: string;
  ticketKeys?: ArrayBufferView;
}

/** The options from which a context is made. */
export const CONTEXT_OPTIONS =
  `allowPartialTrustChain ca cert certificateCompression ciphers clientCertEngine crl dhparam
  ecdhCurve honorCipherOrder key maxVersion minVersion passphrase pfx privateKeyEngine privateKeyIdentifier secureOptions
  secureProtocol sessionIdContext sessionTimeout sigalgs ticketKeys`.split(/\s+/) as (keyof SecureContextOptions)[];

export const TICKET_KEYS_LENGTH = 48;
const SERVER_CHOOSES_CIPHER = 0x400000;
const TLS_1_3 = 0x304;
const VERSIONS = new Map(['TLSv1', 'TLSv1.1', 'TLSv1.2', 'TLSv1.3'].map((name, index) => [name, 0x301 + index]));

const listOf = <Item>(value: Several<Item>) => (Array.isArray(value) ? value : [value]) as readonly Item[];

function bytesOf(pem: unknown, name: string): ArrayBufferView {
  if (typeof pem === 'string') return Buffer.from(pem);
  if (!ArrayBuffer.isView(pem))
    throw invalidArgType(`options.${name}`, ['string', 'Buffer', 'TypedArray', 'DataView'], pem);
  return pem;
}

function checkedPassphrase(passphrase: unknown): string {
  if (passphrase != null) validateString(passphrase, 'options.passphrase');
  return passphrase ?? '';
}

/** `secureContext.context`, whose methods packages call although Node does not document them. */
export class NativeContext {
  readonly #handle = native.createContext();
  #ticketKeys: Buffer | undefined;

  /** Accepts a `SecureContext` or its `context`. */
  static handleOf(value: unknown): native.Context {
    const inner: unknown = (value as SecureContext | undefined)?.context ?? value;
    if (typeof inner !== 'object' || inner === null || !(#handle in inner)) throw badContext();
    return inner.#handle;
  }

  addCACert(pem: Pem): void {
    native.addAuthorities(this.#handle, bytesOf(pem, 'ca'), true);
  }

  addCRL(pem: Pem): void {
    native.addRevocations(this.#handle, bytesOf(pem, 'crl'));
  }

  setCert(pem: Pem): void {
    native.addCertificate(this.#handle, bytesOf(pem, 'cert'));
  }

  setKey(pem: Pem, passphrase?: string): void {
    native.addKey(this.#handle, bytesOf(pem, 'key'), checkedPassphrase(passphrase));
  }

  loadPKCS12(archive: Pem, passphrase?: string): void {
    native.addPkcs12(this.#handle, bytesOf(archive, 'pfx'), checkedPassphrase(passphrase));
  }

  setOptions(options: number): void {
    if (!(#handle in Object(this))) throw new TypeError('Illegal invocation');
    native.setNumber(this.#handle, 'options', options < 0 ? options >>> 0 : options);
  }

  setTicketKeys(keys: ArrayBufferView): void {
    native.setTicketKeys(this.#handle, keys);
    this.#ticketKeys = Buffer.from(asBuffer(keys));
  }

  getTicketKeys(): Buffer {
    if (this.#ticketKeys === undefined) this.setTicketKeys(random.randomBytes(TICKET_KEYS_LENGTH));
    return Buffer.from(this.#ticketKeys!);
  }
}

function versionOf(bound: string, given: string | undefined, otherwise: string): number {
  const version = VERSIONS.get(given ?? otherwise);
  if (version === undefined) throw badVersion(given ?? otherwise, bound);
  return version;
}

function versionRange({ secureProtocol: method, minVersion, maxVersion }: SecureContextOptions): [number, number] {
  if (method && (minVersion ?? maxVersion) != null) throw versionConflict(minVersion ?? maxVersion, method);
  const lowest = versionOf('minimum', minVersion, settings.DEFAULT_MIN_VERSION);
  const highest = versionOf('maximum', maxVersion, settings.DEFAULT_MAX_VERSION);
  if (!method) return [lowest, highest];
  const family = /^(.+?)_(?:client_|server_)?method$/.exec(method)?.[1] ?? '';
  const only = VERSIONS.get(family.replace('_', '.'));
  if (only !== undefined && only !== TLS_1_3) return [only, only];
  if (family === 'TLS') return [0, TLS_1_3];
  if (family === 'SSLv23') return [lowest, TLS_1_3 - 1];
  throw badMethod(/^SSLv[23]$/.test(family) ? `${family} methods disabled` : `Unknown method: ${method}`);
}

/** Returns whether any cipher is left for versions before 1.3, whose suites OpenSSL sets apart. */
function chooseCiphers(handle: native.Context, ciphers: unknown): boolean {
  if (ciphers != null) validateString(ciphers, 'options.ciphers');
  const names = (ciphers || settings.DEFAULT_CIPHERS).split(':');
  const isSuite = (name: string) => /^!?TLS_/.test(name);
  const [suites, older] = [names.filter(isSuite), names.filter((name) => name !== '' && !isSuite(name))];
  if (suites.length + older.length === 0) throw invalidArgValue('options.ciphers', names);
  if (suites.length > 0) native.setText(handle, 'suites', suites.join(':'));
  native.setText(handle, 'ciphers', older.join(':'));
  return older.length > 0;
}

function addCredentials(context: NativeContext, { ca, cert, key, crl, pfx, passphrase }: SecureContextOptions): void {
  if (ca) {
    // An empty list trusts nobody.
    for (const pem of ['', ...listOf(ca)])
      native.addAuthorities(NativeContext.handleOf(context), bytesOf(pem, 'ca'), false);
  }
  if (cert) for (const pem of listOf(cert)) context.setCert(pem);
  for (const entry of key ? listOf(key) : []) {
    const own = (Array.isArray(key) ? Object(entry) : {}) as { pem?: Pem; passphrase?: string };
    context.setKey(own.pem === undefined ? (entry as Pem) : own.pem, own.passphrase ?? passphrase);
  }
  if (crl) for (const pem of listOf(crl)) context.addCRL(pem);
  for (const entry of pfx ? listOf(pfx) : []) {
    const own = Object(entry) as { buf?: Pem; passphrase?: string };
    context.loadPKCS12(own.buf ?? (entry as Pem), own.passphrase || passphrase);
  }
}

function refuseEngines({ privateKeyIdentifier, privateKeyEngine, clientCertEngine, key }: SecureContextOptions): void {
  if (privateKeyIdentifier != null) {
    if (privateKeyEngine == null) throw invalidArgValue('options.privateKeyEngine', privateKeyEngine);
    if (key) throw invalidArgValue('options.privateKeyIdentifier', privateKeyIdentifier);
  }
  const used = privateKeyIdentifier == null ? { clientCertEngine } : { privateKeyIdentifier, privateKeyEngine };
  const given = Object.entries(used).filter(([, value]) => value != null);
  for (const [name, value] of given) {
    if (typeof value !== 'string') throw invalidArgType(`options.${name}`, ['string', 'null', 'undefined'], value);
  }
  if (given.length > 0) throw noEngines();
}

function chooseKeyExchange(handle: native.Context, options: SecureContextOptions): void {
  const { sigalgs, dhparam, ecdhCurve = settings.DEFAULT_ECDH_CURVE } = options;
  if (sigalgs != null) {
    validateString(sigalgs, 'options.sigalgs');
    if (sigalgs === '') throw invalidArgValue('options.sigalgs', sigalgs);
    native.setText(handle, 'signatures', sigalgs);
  }
  validateString(ecdhCurve, 'options.ecdhCurve');
  if (ecdhCurve !== 'auto') native.setText(handle, 'curves', ecdhCurve);
  if (!dhparam) return;
  const bits = native.setDhParameters(handle, dhparam === 'auto' ? undefined : bytesOf(dhparam, 'dhparam'));
  if (bits > 0 && bits < 2048) emitWarning('DH parameter is less than 2048 bits', 'SecurityWarning');
}

function configureSessions(context: NativeContext, options: SecureContextOptions): void {
  const { sessionIdContext, sessionTimeout, ticketKeys } = options;
  const handle = NativeContext.handleOf(context);
  if (sessionIdContext != null) {
    validateString(sessionIdContext, 'options.sessionIdContext');
    native.setText(handle, 'sessionScope', sessionIdContext);
  }
  if (sessionTimeout != null) {
    validateInt32(sessionTimeout, 'options.sessionTimeout', 0);
    native.setNumber(handle, 'sessionTimeout', sessionTimeout);
  }
  if (ticketKeys == null) return;
  validateBytes(ticketKeys, 'options.ticketKeys');
  if (ticketKeys.byteLength !== TICKET_KEYS_LENGTH) {
    throw invalidArgValue('options.ticketKeys', ticketKeys.byteLength, `must be exactly ${TICKET_KEYS_LENGTH} bytes`);
  }
  context.setTicketKeys(ticketKeys);
}

class SecureContextMembers {
  declare context: NativeContext;
}

export type SecureContext = SecureContextMembers;
export const SecureContext = callable(SecureContextMembers, function SecureContext(this: SecureContext) {
  if (!(this instanceof SecureContext)) return Reflect.construct(SecureContext, []);
  this.context = new NativeContext();
});

export function createSecureContext(given?: SecureContextOptions | null): SecureContext {
  const options = given ?? {};
  const [lowest, highest] = versionRange(options);
  const secureContext = new SecureContext();
  const { context } = secureContext;
  const handle = NativeContext.handleOf(context);
  context.setOptions(options.secureOptions || 0);
  if (options.honorCipherOrder) context.setOptions(SERVER_CHOOSES_CIPHER);
  // First, since a list can lower the security level, and so let weaker keys be loaded.
  const hasOlderCiphers = chooseCiphers(handle, options.ciphers);
  native.setNumber(handle, 'minVersion', hasOlderCiphers || highest < TLS_1_3 ? lowest : TLS_1_3);
  native.setNumber(handle, 'maxVersion', highest);
  if (options.allowPartialTrustChain) native.setNumber(handle, 'partialChain', 1);
  if (options.certificateCompression?.length) throw notBuilt('The TLS option certificateCompression');
  refuseEngines(options);
  addCredentials(context, options);
  chooseKeyExchange(handle, options);
  configureSessions(context, options);
  return secureContext;
}

settings.createSecureContext = createSecureContext;

let cipherNames: string[] | undefined;

export function getCiphers(): string[] {
  if (cipherNames === undefined) {
    const handle = native.createContext();
    const names = [...native.cipherNames(handle), 'TLS_AES_128_CCM_8_SHA256', 'TLS_AES_128_CCM_SHA256'];
    cipherNames = [...new Set(names.map((name) => name.toLowerCase()))].sort();
  }
  return cipherNames.slice();
}
