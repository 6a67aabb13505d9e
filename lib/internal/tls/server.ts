// tls.Server.

import { Buffer } from '../buffer/buffer.ts';
import { callable } from '../callable.ts';
import defer * as hashing from '../crypto/hash.ts';
import { connectionReset, invalidArgType, wrongValue } from '../errors/common.ts';
import { captureRejectionSymbol } from '../events/emitter.ts';
import { clearTimeout, Timeout } from '../loop/timers.ts';
import { Server as NetServer, type ServerOptions as NetServerOptions } from '../net/server.ts';
import { process } from '../process/process.ts';
import type { Duplex } from '../stream/duplex.ts';
import { validateBytes, validateNumber, validateObject } from '../validators.ts';
import { encodeProtocols } from './alpn.ts';
import { CONTEXT_OPTIONS, SecureContext, type SecureContextOptions, TICKET_KEYS_LENGTH } from './context.ts';
import { handshakeTimeout, nameRequired } from './errors.ts';
import { settings } from './settings.ts';
import { checkCallbacks, kHandshake, TLSSocket, type TLSSocketOptions } from './socket.ts';

export interface ServerOptions extends Omit<TLSSocketOptions, 'highWaterMark'>, NetServerOptions {
  handshakeTimeout?: number;
}

type SecureListener = (socket: TLSSocket) => void;

const DEFAULT_HANDSHAKE_MS = 120_000;
const kOptions = Symbol('options');

interface ServerMembers extends SecureContextOptions {}

class ServerMembers extends NetServer {
  declare requestCert: boolean;
  declare rejectUnauthorized: boolean;
  declare ALPNProtocols: Buffer | undefined;
  declare ALPNCallback: TLSSocketOptions['ALPNCallback'];
  declare _sharedCreds: SecureContext;
  declare _contexts: [name: RegExp, context: SecureContext['context']][];
  declare [kOptions]: ServerOptions;

  setSecureContext(options: SecureContextOptions): void {
    validateObject(options, 'options');
    const chosen: SecureContextOptions = Object.fromEntries(
      CONTEXT_OPTIONS.map((name) => [name, options[name] || undefined]),
    );
    chosen.honorCipherOrder = options.honorCipherOrder === undefined || Boolean(options.honorCipherOrder);
    // The workers of a cluster must agree on it, and other programs must not.
    chosen.sessionIdContext ??= (hashing.hash('sha1', process.argv.join(' ')) as string).slice(0, 32);
    chosen.sessionTimeout ??= this.sessionTimeout;
    chosen.ticketKeys ??= this.ticketKeys;
    this._sharedCreds = settings.createSecureContext(chosen);
    Object.assign(this, chosen);
    // Keys that a script can read must be the ones in use from the first ticket on.
    this.getTicketKeys();
  }

  getTicketKeys(): Buffer {
    return this._sharedCreds.context.getTicketKeys();
  }

  setTicketKeys(keys: unknown): void {
    validateBytes(keys);
    if (keys.byteLength !== TICKET_KEYS_LENGTH) {
      throw wrongValue(`Session ticket keys must be a ${TICKET_KEYS_LENGTH}-byte buffer`);
    }
    this._sharedCreds.context.setTicketKeys(keys);
  }

  /** What the workers of a cluster share, so that any of them can resume a session. */
  _getServerData(): { ticketKeys: string } {
    return { ticketKeys: this.getTicketKeys().toString('hex') };
  }

  _setServerData({ ticketKeys }: { ticketKeys: string }): void {
    this.setTicketKeys(Buffer.from(ticketKeys, 'hex'));
  }

  addContext(servername: string, given: SecureContext | SecureContextOptions): void {
    if (!servername) throw nameRequired();
    const pattern = new RegExp(`^${servername.split('*').map(RegExp.escape).join('[^.]*')}$`, 'i');
    this._contexts.push([
      pattern,
      (given instanceof SecureContext ? given : settings.createSecureContext(given)).context,
    ]);
  }

  override [captureRejectionSymbol](error: Error, event: unknown, socket: TLSSocket): void {
    if (event === 'secureConnection') socket.destroy(error);
    else super[captureRejectionSymbol](error, event, socket);
  }
}

function pickContext(this: TLSSocket, name: string, answer: (error: null, context?: unknown) => void): void {
  answer(null, (this.server as Server)._contexts.findLast(([pattern]) => pattern.test(name))?.[1]);
}

function judgeClient(socket: TLSSocket): void {
  if (!socket[kHandshake].admitPeer()) return;
  socket.secureConnecting = false;
  if (socket._releaseControl()) (socket.server as Server).emit('secureConnection', socket);
}

function onConnection(this: Server, carrier: Duplex): void {
  const { SNICallback, pskCallback, pskIdentityHint, enableTrace, handshakeTimeout: limit } = this[kOptions];
  const socket = new TLSSocket(carrier, {
    isServer: true,
    server: this,
    secureContext: this._sharedCreds,
    requestCert: this.requestCert,
    rejectUnauthorized: this.rejectUnauthorized,
    ALPNProtocols: this.ALPNProtocols,
    ALPNCallback: this.ALPNCallback,
    SNICallback: SNICallback ?? (this._contexts.length > 0 ? pickContext : undefined),
    pauseOnConnect: this.pauseOnConnect,
    highWaterMark: this.highWaterMark,
    pskCallback,
    pskIdentityHint,
    enableTrace,
  });
  let hasReported = false;
  const report = (error: Error) => {
    if (hasReported || socket._controlReleased) return;
    hasReported = true;
    this.emit('tlsClientError', error, socket);
  };
  // The limit is on the whole handshake, so that a client cannot stretch it by sending a byte now and then.
  const giveUp = () => {
    report(handshakeTimeout());
    socket.destroy();
  };
  const timer = new Timeout(giveUp, limit || DEFAULT_HANDSHAKE_MS, undefined, false, false);
  socket[kHandshake].submitTo(() => {
    clearTimeout(timer);
    judgeClient(socket);
  });
  socket.on('_tlsError', report).on('close', () => {
    clearTimeout(timer);
    if (!socket._controlReleased) report(connectionReset('socket hang up'));
  });
}

export type Server = ServerMembers;
export const Server = callable(
  ServerMembers,
  function Server(this: Server, given?: ServerOptions | SecureListener | null, listener?: SecureListener) {
    if (!(this instanceof Server)) return Reflect.construct(Server, [given, listener]);
    if (typeof given === 'function') [given, listener] = [undefined, given];
    const options = given ?? {};
    if (typeof options !== 'object') throw invalidArgType('options', 'Object', options);
    checkCallbacks(options);
    if (options.handshakeTimeout) validateNumber(options.handshakeTimeout, 'options.handshakeTimeout');
    this[kOptions] = { ...options };
    this._contexts = [];
    this.requestCert = options.requestCert === true;
    this.rejectUnauthorized = options.rejectUnauthorized !== false;
    this.ALPNProtocols = encodeProtocols(options.ALPNProtocols);
    this.ALPNCallback = options.ALPNCallback;
    this.setSecureContext(options);
    NetServer.call(this, options, onConnection);
    if (listener) this.on('secureConnection', listener);
  },
);
