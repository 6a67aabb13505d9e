// tls.TLSSocket.

import * as native from 'binding:tls';
import { Buffer, FastBuffer } from '../buffer/buffer.ts';
import { callable } from '../callable.ts';
import defer * as x509 from '../crypto/x509.ts';
import { invalidArgType } from '../errors/common.ts';
import { nextTick } from '../loop/ticks.ts';
import defer * as duplexes from '../net/duplex-socket.ts';
import { socketClosed } from '../net/errors.ts';
import { Pipe, TCP } from '../net/handle.ts';
import { Socket, type SocketOptions } from '../net/socket.ts';
import { getOption } from '../options.ts';
import { warnOnce } from '../process/warnings.ts';
import type { Duplex } from '../stream/duplex.ts';
import type { Callback } from '../stream/types.ts';
import {
  validateBytes,
  validateFunction,
  validateInt32,
  validateObject,
  validateString,
  validateUint32,
} from '../validators.ts';
import { encodeProtocols, type Protocols } from './alpn.ts';
import { NativeContext, SecureContext, type SecureContextOptions } from './context.ts';
import { alpnConflict, badPskHint, nameFromServer, notEstablished } from './errors.ts';
import { TlsHandle } from './handle.ts';
import { Handshake } from './handshake.ts';
import type { PeerCertificate } from './identity.ts';
import { settings } from './settings.ts';

export const kHandshake = Symbol('handshake');
const kCarrier = Symbol('carrier');

export interface TLSSocketOptions extends SecureContextOptions, SocketOptions {
  isServer?: boolean;
  server?: object | null;
  secureContext?: SecureContext;
  requestCert?: boolean;
  rejectUnauthorized?: boolean;
  requestOCSP?: boolean;
  session?: ArrayBufferView | string;
  enableTrace?: boolean;
  pauseOnConnect?: boolean;
  ALPNProtocols?: Protocols;
  ALPNCallback?(hello: { servername: string | undefined; protocols: string[] }): string | undefined;
  SNICallback?(name: string, answer: (error?: Error | null, context?: unknown) => void): void;
  pskCallback?(...values: unknown[]): unknown;
  pskIdentityHint?: string;
}

class TLSSocketMembers extends Socket {
  declare encrypted: true;
  declare authorized: boolean;
  declare authorizationError: string | null;
  declare secureConnecting: boolean;
  declare servername: string | false | null;
  declare alpnProtocol: string | false | null;
  declare ssl: TlsHandle | null;
  declare _handle: TlsHandle | null;
  declare _tlsOptions: TLSSocketOptions;
  declare _secureEstablished: boolean;
  /** Until then errors are the business of the server or of `tls.connect`, and come as `_tlsError`. */
  declare _controlReleased: boolean;
  declare _requestCert: boolean;
  declare _rejectUnauthorized: boolean;
  declare [kHandshake]: Handshake;
  /** The stream that was given to carry the ciphertext. */
  declare [kCarrier]: Socket | null;

  override connect(...values: unknown[]): this {
    const [first] = [values[0]].flat() as ({ path?: unknown } | string)[];
    const isPath = typeof first === 'string' ? !(Number(first) >= 0) : Boolean(first?.path);
    if (this._handle && !this[kCarrier]) this._handle.lower ??= newLower(this, isPath);
    // Connecting afresh would go on without TLS.
    if (!this._handle) throw socketClosed();
    return super.connect(...values);
  }

  /** Begins a client's handshake, which otherwise waits for the first write. */
  _start(): void {
    this._handle?.start();
  }

  _releaseControl(): boolean {
    if (this._controlReleased) return false;
    this._controlReleased = true;
    this.removeListener('error', this._tlsError);
    return true;
  }

  _tlsError(error: Error): void {
    this.emit('_tlsError', error);
  }

  _emitTLSError(error: Error): void {
    this._tlsError(error);
    if (this._controlReleased) this.emit('error', error);
  }

  override _destroy(error: Error | null, done: Callback): void {
    const { _handle: handle, [kCarrier]: carrier } = this;
    if (handle) {
      const { close } = handle;
      // The carrier goes first, so that its `close` comes before ours.
      handle.close = (closed) => {
        carrier?.destroy();
        if (!carrier || handle.lower?.owner !== carrier) handle.lower?.close();
        this.ssl = null;
        close.call(handle, closed);
      };
    }
    super._destroy(error, done);
  }

  _destroySSL(): void {
    this.destroy();
  }

  disableRenegotiation(): void {
    this[kHandshake].allowsRenegotiation = false;
  }

  renegotiate(
    options: { requestCert?: boolean; rejectUnauthorized?: boolean },
    callback?: Callback,
  ): boolean | undefined {
    validateObject(options, 'options');
    if (callback !== undefined) validateFunction(callback, 'callback');
    if (this.destroyed) return undefined;
    this._requestCert = Boolean(options.requestCert ?? this._requestCert);
    this._rejectUnauthorized = Boolean(options.rejectUnauthorized ?? this._rejectUnauthorized);
    if (this._tlsOptions.isServer) native.setVerification(idOf(this), this._requestCert, this._rejectUnauthorized);
    try {
      native.renegotiate(idOf(this));
    } catch (error) {
      if (callback) nextTick(callback, error as Error);
      return false;
    }
    if (callback) this.once('secure', () => callback(null));
    return true;
  }

  exportKeyingMaterial(length: number, label: string, context?: ArrayBufferView): Buffer {
    validateUint32(length, 'length', 1);
    validateString(label, 'label');
    if (context !== undefined) validateBytes(context, 'context');
    const material = Buffer.alloc(length);
    if (this._secureEstablished && native.exportKeyingMaterial(idOf(this), material, label, context)) return material;
    throw notEstablished();
  }

  setMaxSendFragment(size: number): boolean {
    validateInt32(size, 'size');
    return native.setMaxFragment(idOf(this), size);
  }

  setServername(name: string): void {
    validateString(name, 'name');
    if (this._tlsOptions.isServer) throw nameFromServer();
    native.setServerName(idOf(this), name);
  }

  setSession(session: ArrayBufferView | string): void {
    native.offerSession(idOf(this), typeof session === 'string' ? Buffer.from(session, 'latin1') : session);
  }

  setKeyCert(given: SecureContext | SecureContextOptions): void {
    const context = given instanceof SecureContext ? given : settings.createSecureContext(given);
    native.useContext(idOf(this), NativeContext.handleOf(context), this.servername || undefined);
  }

  enableTrace(): void {
    native.enableTrace(idOf(this));
  }

  getPeerCertificate(detailed?: boolean): PeerCertificate | null {
    if (!this._handle) return null;
    const chain = native.peerCertificates(idOf(this), Boolean(detailed)).map((it) => x509.wrapCertificate(it));
    const described: PeerCertificate[] = chain.map((certificate) => certificate.toLegacyObject());
    for (const [index, entry] of detailed ? described.entries() : []) {
      // A root is its own issuer.
      const issuer = described[index + 1] ?? (chain[index]!.checkIssued(chain[index]!) ? entry : undefined);
      if (issuer) entry.issuerCertificate = issuer;
    }
    return described[0] ?? {};
  }

  getPeerX509Certificate(): x509.X509Certificate | undefined {
    const link = (issuer: x509.X509Certificate | undefined, handle: Parameters<typeof x509.wrapCertificate>[0]) =>
      x509.wrapCertificate(handle, issuer);
    return native.peerCertificates(idOf(this), true).reduceRight(link, undefined);
  }

  getX509Certificate(): x509.X509Certificate | undefined {
    const [own] = native.ownCertificates(idOf(this));
    return own && x509.wrapCertificate(own);
  }

  getCertificate(): object | null {
    return this._handle && (this.getX509Certificate()?.toLegacyObject() ?? {});
  }

  getCipher(): object | null | undefined {
    const found = native.cipher(idOf(this));
    return this._handle && found && { name: found[0], standardName: found[1], version: found[2] };
  }

  getEphemeralKeyInfo(): { type?: string; name?: string; size?: number } | null {
    if (!this._handle || this._tlsOptions.isServer) return null;
    const [type, name, size] = native.ephemeralKey(idOf(this)) ?? [];
    return type === undefined ? {} : size === undefined ? { type, name } : { type, name, size };
  }

  getSharedSigalgs(): string[] | null {
    return this._handle && native.sharedSignatureAlgorithms(idOf(this));
  }

  getProtocol(): string | null {
    return native.textFact(idOf(this), 'version') ?? null;
  }

  isSessionReused(): boolean | null {
    return this._handle && native.isResumed(idOf(this));
  }

  getSession(): Buffer | null | undefined {
    return bytesFact(this, 'session');
  }

  getTLSTicket(): Buffer | null | undefined {
    return bytesFact(this, 'ticket');
  }

  getFinished(): Buffer | null | undefined {
    return bytesFact(this, 'finished');
  }

  getPeerFinished(): Buffer | null | undefined {
    return bytesFact(this, 'peerFinished');
  }
}

const idOf = (socket: TLSSocket) => socket._handle?.id ?? 0;

function bytesFact(socket: TLSSocket, name: native.BytesFact): Buffer | null | undefined {
  const bytes = native.bytesFact(idOf(socket), name);
  return socket._handle && bytes && new FastBuffer(bytes);
}

function newLower(socket: TLSSocket, isPath: boolean): TCP | Pipe {
  const handle = socket._handle!;
  const lower = isPath ? new Pipe() : new TCP();
  lower.owner = socket;
  lower.referenced = handle.referenced;
  socket.prependOnceListener('connect', () => handle.claimLower() && handle.allowStart());
  return lower;
}

/** What the carrier has read already is ciphertext, and what it has yet to write must go before any. */
function takeOverSocket(socket: TLSSocket, carrier: Socket): void {
  const handle = socket._handle;
  if (!handle) return;
  handle.lower = carrier._handle;
  if (!handle.claimLower()) return void socket.destroy(socketClosed());
  const begin = () => {
    const early: unknown[] = [];
    while (carrier.readableLength > 0) early.push(carrier.read());
    // Each piece goes before all that has been received so far.
    for (const piece of early.reverse()) {
      if (!(piece instanceof Uint8Array)) return socket.destroy(invalidArgType('socket', 'a stream of bytes', carrier));
      native.receive(handle.id, piece);
    }
    return handle.allowStart();
  };
  if (carrier.writableLength > 0) carrier.write('', begin);
  else nextTick(begin);
}

/** Any other stream is given a socket, whose reads will be Rust's. */
function asSocket(socket: TLSSocket, stream: Duplex): Socket {
  if (stream instanceof Socket && (stream._handle === null || typeof stream._handle.id === 'number')) return stream;
  stream.once('close', () => duplexes.closeAfterReading(socket, stream));
  return new duplexes.DuplexSocket(stream, { manualStart: true });
}

function carryOver(socket: TLSSocket, carrier: Socket): void {
  carrier.on('error', (error: Error) => socket._emitTLSError(error));
  carrier.on('close', () => socket.destroy());
  if (carrier.destroyed) return nextTick(() => socket.destroy());
  socket._handle!._parentWrap = carrier;
  socket._parent = carrier;
  socket._handle!.lower = carrier._handle;
  if (!carrier.pending) return takeOverSocket(socket, carrier);
  socket.connecting = true;
  carrier.once('connect', () => {
    takeOverSocket(socket, carrier);
    if (socket.destroyed) return;
    socket.connecting = false;
    socket.emit('connect');
  });
}

export function checkCallbacks(options: TLSSocketOptions): void {
  const { SNICallback, ALPNCallback, pskCallback, pskIdentityHint, enableTrace } = options;
  if (SNICallback) validateFunction(SNICallback, 'options.SNICallback');
  if (ALPNCallback) validateFunction(ALPNCallback, 'options.ALPNCallback');
  if (ALPNCallback && options.ALPNProtocols) throw alpnConflict();
  if (pskCallback) validateFunction(pskCallback, 'options.pskCallback');
  if (pskIdentityHint) validateString(pskIdentityHint, 'options.pskIdentityHint');
  if (enableTrace != null && typeof enableTrace !== 'boolean') {
    throw invalidArgType('options.enableTrace', 'boolean', enableTrace);
  }
}

function configure(socket: TLSSocket, options: TLSSocketOptions): void {
  const id = idOf(socket);
  const protocols = encodeProtocols(options.ALPNProtocols);
  if (protocols?.length) native.setAlpn(id, protocols);
  if (options.isServer) native.setVerification(id, socket._requestCert, socket._rejectUnauthorized);
  else if (options.session) socket.setSession(options.session);
  if (options.pskCallback && options.pskIdentityHint && !native.setPskHint(id, options.pskIdentityHint)) {
    nextTick(() => socket.destroy(badPskHint()));
  }
  const tracesAll = options.enableTrace == null && getOption('--trace-tls') === true;
  if (tracesAll) warnOnce('Enabling --trace-tls can expose sensitive data in the resulting log.');
  if (tracesAll || options.enableTrace) socket.enableTrace();
  socket[kHandshake].declareInterests();
}

function onNewListener(this: TLSSocket, event: unknown): void {
  if (event === 'session' || event === 'keylog') this[kHandshake].declareInterests(event);
}

export type TLSSocket = TLSSocketMembers;
export const TLSSocket = callable(
  TLSSocketMembers,
  function TLSSocket(this: TLSSocket, carrier?: Duplex | null, given?: TLSSocketOptions) {
    const options = { ...given };
    checkCallbacks(options);
    if (carrier && typeof carrier.pause !== 'function') throw invalidArgType('socket', 'stream.Duplex', carrier);
    const context = NativeContext.handleOf(options.secureContext ?? settings.createSecureContext(options));
    const isServer = Boolean(options.isServer);
    this._tlsOptions = options;
    this._secureEstablished = this._controlReleased = this.authorized = false;
    this.secureConnecting = this.encrypted = true;
    this.servername = this.alpnProtocol = this.authorizationError = null;
    this._requestCert = Boolean(options.requestCert) || !isServer;
    this._rejectUnauthorized = Boolean(options.rejectUnauthorized);
    this[kCarrier] = carrier ? asSocket(this, carrier) : null;
    this[kHandshake] = new Handshake(this);
    const handle = (this.ssl = new TlsHandle(context, isServer, Boolean(options.requestOCSP), this[kHandshake]));

    const { highWaterMark, signal, onread, noDelay, keepAlive, keepAliveInitialDelay, blockList } = options;
    const allowHalfOpen = carrier ? carrier.allowHalfOpen : options.allowHalfOpen;
    const ofSocket = { highWaterMark, signal, onread, noDelay, keepAlive, keepAliveInitialDelay, blockList };
    Socket.call(this, { ...ofSocket, handle, allowHalfOpen, pauseOnCreate: options.pauseOnConnect, manualStart: true });
    this.server = options.server ?? null;
    this.on('error', this._tlsError).on('newListener', onNewListener);
    if (this.destroyed) return;
    configure(this, options);
    if (this[kCarrier]) carryOver(this, this[kCarrier]);
    if (isServer) handle.start();
    nextTick(() => this.read(0));
  },
);
