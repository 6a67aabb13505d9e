// A TLS socket's side of the handshake: the decisions that scripts make, and the events that they hear.

import * as native from 'binding:tls';
import { Buffer, FastBuffer } from '../buffer/buffer.ts';
import defer * as x509 from '../crypto/x509.ts';
import { invalidArgType, invalidArgValue } from '../errors/common.ts';
import { errnoError, errnoOf } from '../errors/system.ts';
import type { EventEmitter } from '../events/emitter.ts';
import { socketClosed } from '../net/errors.ts';
import { multipleCallback } from '../stream/errors.ts';
import { validateBytes, validateString } from '../validators.ts';
import { decodeProtocols, encodeProtocols } from './alpn.ts';
import { NativeContext } from './context.ts';
import { renegotiationAttack, renegotiationDisabled, unofferedProtocol } from './errors.ts';
import { logKeyToFile, wantsKeysLogged } from './key-log.ts';
import { settings } from './settings.ts';
import type { TLSSocket } from './socket.ts';

const HELLO = 1;
const SESSIONS = 2;
const KEYS = 4;
const PSK = 8;

type Answer<Value> = (error?: Error | null, value?: Value) => void;
/** Asks a script something, and calls `next` when it has answered. */
type Step = (next: () => void) => void;

export class Handshake implements native.Events {
  readonly socket: TLSSocket;
  /** Whether a listener of `secure` decides on the peer. Otherwise that is left to the socket's user. */
  #isJudged = false;
  allowsRenegotiation = true;
  isApproved = false;
  /** A session that came before the peer was approved. */
  #earlySession: Buffer | undefined;
  #lastStart = 0;

  constructor(socket: TLSSocket) {
    this.socket = socket;
  }

  get #id(): number {
    return this.socket._handle?.id ?? 0;
  }

  get #server(): EventEmitter | undefined {
    return (this.socket._tlsOptions.server ?? undefined) as EventEmitter | undefined;
  }

  #serverHears(event: string): boolean {
    return (this.#server?.listenerCount(event) ?? 0) > 0;
  }

  /** Tells Rust what anyone listens for. `coming` is an event whose first listener is being added. */
  declareInterests(coming?: unknown): void {
    const { socket } = this;
    const { isServer, SNICallback, ALPNCallback, pskCallback } = socket._tlsOptions;
    const hears = (event: string) => coming === event || socket.listenerCount(event) > 0;
    const decides =
      SNICallback || ALPNCallback || this.#serverHears('resumeSession') || this.#serverHears('OCSPRequest');
    const keepsSessions = isServer ? this.#serverHears('newSession') : hears('session');
    const logsKeys = hears('keylog') || this.#serverHears('keylog') || wantsKeysLogged();
    const interests = (isServer && decides ? HELLO : 0) | (keepsSessions ? SESSIONS : 0) | (logsKeys ? KEYS : 0);
    native.setInterests(this.#id, interests | (pskCallback ? PSK : 0));
  }

  /** Makes the callback of one question. A failure, or an exception while using the answer, ends the connection. */
  #answer<Value>(next: () => void, use: (value: Value) => void): Answer<Value> {
    let isAnswered = false;
    return (error, value) => {
      const { socket } = this;
      if (isAnswered || error) return void socket.destroy(isAnswered ? multipleCallback() : error);
      isAnswered = true;
      if (socket._handle === null) return void socket.destroy(socketClosed());
      try {
        if (value) use(value);
      } catch (problem) {
        return void socket.destroy(problem);
      }
      next();
    };
  }

  #holdFor(steps: Step[]): void {
    const proceed = () => {
      const step = steps.shift();
      try {
        if (step) step(proceed);
        else native.hold(this.#id, false);
      } catch (error) {
        this.socket.destroy(error);
      }
    };
    native.hold(this.#id, true);
    proceed();
  }

  hello(
    name: string | undefined,
    protocols: ArrayBuffer | undefined,
    sessionId: ArrayBuffer,
    wantsOcsp: boolean,
  ): void {
    const { socket } = this;
    const { SNICallback, ALPNCallback } = socket._tlsOptions;
    const steps: Step[] = [];
    socket.servername = name ?? false;
    if (sessionId.byteLength > 0 && this.#serverHears('resumeSession')) {
      const offer = (session: ArrayBufferView) => native.offerSession(this.#id, session);
      steps.push((next) => this.#server!.emit('resumeSession', new FastBuffer(sessionId), this.#answer(next, offer)));
    }
    if (name && SNICallback) {
      const use = (context: unknown) => this.#useContext(context, name);
      steps.push((next) => SNICallback.call(socket, name, this.#answer(next, use)));
    }
    if (protocols && ALPNCallback) steps.push((next) => this.#chooseProtocol(name, new FastBuffer(protocols), next));
    if (wantsOcsp && this.#serverHears('OCSPRequest')) steps.push((next) => this.#askForOcsp(next));
    this.#holdFor(steps);
  }

  #useContext(context: unknown, name: string): void {
    let handle;
    try {
      handle = NativeContext.handleOf(context);
    } catch {
      throw new TypeError('Invalid SNI context');
    }
    native.useContext(this.#id, handle, name);
  }

  #chooseProtocol(servername: string | undefined, list: Buffer, next: () => void): void {
    const protocols = decodeProtocols(list);
    const chosen = this.socket._tlsOptions.ALPNCallback!.call(this.socket, {
      servername,
      protocols: protocols.slice(),
    });
    if (chosen !== undefined && !protocols.includes(chosen)) throw unofferedProtocol(chosen, protocols);
    native.setAlpn(this.#id, encodeProtocols(chosen === undefined ? [] : [chosen])!);
    next();
  }

  #askForOcsp(next: () => void): void {
    const [own = null, issuer = null] = native.ownCertificates(this.#id).map((it) => x509.wrapCertificate(it).raw);
    const staple = (response: ArrayBufferView) => native.setOcspResponse(this.#id, response);
    this.#server!.emit('OCSPRequest', own, issuer, this.#answer(next, staple));
  }

  started(): void {
    const { socket } = this;
    if (!socket._tlsOptions.isServer) return;
    const handle = socket._handle!;
    const now = Date.now();
    if (now - this.#lastStart >= settings.CLIENT_RENEG_WINDOW * 1000) handle.handshakes = 0;
    this.#lastStart = now;
    if (++handle.handshakes > settings.CLIENT_RENEG_LIMIT) socket._emitTLSError(renegotiationAttack());
    else if (!this.allowsRenegotiation) socket._emitTLSError(renegotiationDisabled());
  }

  done(): void {
    const { socket } = this;
    this.isApproved = false;
    if (socket._tlsOptions.requestOCSP && !socket._secureEstablished) {
      const response = native.bytesFact(this.#id, 'ocspResponse');
      socket.emit('OCSPResponse', response ? new FastBuffer(response) : null);
      if (socket.destroyed) return;
    }
    socket.alpnProtocol = native.textFact(this.#id, 'protocol') ?? false;
    socket.servername ??= native.textFact(this.#id, 'serverName') ?? false;
    socket._secureEstablished = true;
    if (!this.#isJudged && !this.admitPeer()) return;
    socket.emit('secure');
  }

  /** Approves, unless this is a server that insists on a good certificate and got none. */
  admitPeer(): boolean {
    const { socket } = this;
    if (socket._tlsOptions.isServer && socket._requestCert) {
      const problem = socket._handle!.verifyError();
      socket.authorized = !problem;
      if (problem) socket.authorizationError = problem.code;
      if (problem && socket._rejectUnauthorized) socket.destroy();
    }
    if (!socket.destroyed) this.approve();
    return !socket.destroyed;
  }

  /** After each handshake no data passes unless `judge` calls `approve`. */
  submitTo(judge: () => void): void {
    this.#isJudged = true;
    this.socket.on('secure', judge);
  }

  approve(): void {
    this.isApproved = true;
    native.approve(this.#id);
  }

  /** A session is only worth keeping from a server that was accepted. */
  releaseSession(): void {
    const session = this.#earlySession;
    this.#earlySession = undefined;
    if (session) this.socket.emit('session', session);
  }

  session(sessionId: ArrayBuffer, der: ArrayBuffer): void {
    if (this.socket._tlsOptions.isServer) {
      const store = (next: () => void) => {
        const resume = this.#answer(next, () => {});
        this.#server!.emit('newSession', new FastBuffer(sessionId), new FastBuffer(der), () => resume());
      };
      if (this.#serverHears('newSession')) this.#holdFor([store]);
      return;
    }
    this.#earlySession = new FastBuffer(der);
    if (this.isApproved || !this.#isJudged) this.releaseSession();
  }

  keylog(line: string): void {
    const bytes = Buffer.from(line);
    if (wantsKeysLogged()) logKeyToFile(bytes);
    this.socket.emit('keylog', bytes);
    if (this.socket._tlsOptions.isServer) this.#server?.emit('keylog', bytes, this.socket);
  }

  failed(error: Error): void {
    const { socket } = this;
    // As in Node, a write that was waiting for the handshake takes the blame, and callers look for its code.
    const wasWriting = !socket._secureEstablished && socket._handle!.writeQueueSize > 0;
    socket._closeAfterHandlingError = true;
    socket.destroy(wasWriting ? errnoError(errnoOf.EPROTO!, 'write', error.message) : error);
  }

  psk(clue: string | undefined, keyRoom: number, identityRoom?: number): [ArrayBufferView, Uint8Array] | undefined {
    const { socket } = this;
    const { isServer, pskCallback } = socket._tlsOptions;
    try {
      const answer = isServer ? pskCallback!(socket, clue) : pskCallback!(clue ?? null);
      if (answer == null) return undefined;
      if (typeof answer !== 'object') {
        throw invalidArgType('ret', isServer ? ['Object', 'Buffer', 'TypedArray', 'DataView'] : 'Object', answer);
      }
      const { psk, identity = isServer ? '' : undefined } = (ArrayBuffer.isView(answer) ? { psk: answer } : answer) as {
        psk?: unknown;
        identity?: unknown;
      };
      validateBytes(psk, 'psk');
      if (psk.byteLength > keyRoom)
        throw invalidArgValue('psk', psk.byteLength, `Pre-shared key exceeds ${keyRoom} bytes`);
      validateString(identity, 'identity');
      const name = Buffer.from(identity);
      if (name.length > identityRoom!)
        throw invalidArgValue('identity', identity, `PSK identity exceeds ${identityRoom} bytes`);
      return [psk, name];
    } catch (error) {
      socket.destroy(error);
      return undefined;
    }
  }
}
