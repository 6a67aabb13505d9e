// tls.connect.

import * as native from 'binding:tls';
import { asBuffer } from '../buffer/memory.ts';
import defer * as x509 from '../crypto/x509.ts';
import { connectionReset, invalidArgValue } from '../errors/common.ts';
import { normalizeArguments } from '../net/arguments.ts';
import type { ConnectOptions } from '../net/connecting.ts';
import { isIP } from '../net/ip.ts';
import type { Socket } from '../net/socket.ts';
import { process } from '../process/process.ts';
import { warnOnce } from '../process/warnings.ts';
import type { Duplex } from '../stream/duplex.ts';
import { validateFunction, validateNumber } from '../validators.ts';
import { CONTEXT_OPTIONS, createSecureContext, type SecureContext } from './context.ts';
import { weakDh } from './errors.ts';
import { checkServerIdentity } from './identity.ts';
import { settings } from './settings.ts';
import { kHandshake, TLSSocket, type TLSSocketOptions } from './socket.ts';

export interface ClientOptions extends TLSSocketOptions, ConnectOptions {
  socket?: Duplex;
  servername?: string;
  minDHSize?: number;
  checkServerIdentity?: typeof checkServerIdentity;
}

const KEPT_CONTEXTS = 8;
/** Making a context costs about as much as a handshake. Only those without secrets are kept. */
const recentContexts = new Map<string, SecureContext>();

function isVerificationOff(): boolean {
  const isOff = process.env.NODE_TLS_REJECT_UNAUTHORIZED === '0';
  if (isOff) {
    const setting = "Setting the NODE_TLS_REJECT_UNAUTHORIZED environment variable to '0'";
    warnOnce(`${setting} makes TLS connections and HTTPS requests insecure by disabling certificate verification.`);
  }
  return isOff;
}

function contextFor(options: ClientOptions): SecureContext {
  const { key, pfx, passphrase, ticketKeys, crl } = options;
  if (key || pfx || passphrase || ticketKeys || crl || settings.createSecureContext !== createSecureContext) {
    return settings.createSecureContext(options);
  }
  const spell = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(spell);
    if (!ArrayBuffer.isView(value)) return `${typeof value} ${String(value)}`;
    return asBuffer(value).toString('base64');
  };
  const { DEFAULT_CIPHERS, DEFAULT_ECDH_CURVE, DEFAULT_MIN_VERSION, DEFAULT_MAX_VERSION } = settings;
  const defaults = [DEFAULT_CIPHERS, DEFAULT_ECDH_CURVE, DEFAULT_MIN_VERSION, DEFAULT_MAX_VERSION];
  const name = JSON.stringify([defaults, CONTEXT_OPTIONS.map((option) => spell(options[option]))]);
  const context = recentContexts.get(name) ?? createSecureContext(options);
  recentContexts.delete(name);
  recentContexts.set(name, context);
  if (recentContexts.size > KEPT_CONTEXTS) recentContexts.delete(recentContexts.keys().next().value!);
  return context;
}

function findNameError(socket: TLSSocket, options: ClientOptions): Error | undefined {
  const host = options.servername || options.host || (options.socket as Socket | undefined)?._host || 'localhost';
  const check = options.checkServerIdentity!;
  const isResumed = socket.isSessionReused();
  // A resumed session has no chain to show a script's own check, which it passed when it was made.
  if (check !== checkServerIdentity) return isResumed ? undefined : check(host, socket.getPeerCertificate(true)!);
  const [leaf] = native.peerCertificates(socket._handle!.id, false);
  if (isResumed && leaf === undefined) return undefined;
  // Nearly always the alternative names settle it, which spares describing the whole chain.
  const subjectaltname = leaf && x509.wrapCertificate(leaf).subjectAltName;
  if (subjectaltname && !check(host, { subjectaltname })) return undefined;
  return check(host, socket.getPeerCertificate(true)!);
}

function judgeServer(socket: TLSSocket, options: ClientOptions): void {
  const { type, size = 0 } = socket.getEphemeralKeyInfo() ?? {};
  if (type === 'DH' && size < options.minDHSize!) return void socket.destroy(weakDh(size));
  let problem: (Error & { code?: string }) | undefined;
  try {
    problem = socket._handle!.verifyError() ?? findNameError(socket, options);
  } catch (error) {
    socket.destroy();
    throw error;
  }
  socket.authorized = !problem;
  if (problem) socket.authorizationError = problem.code || problem.message;
  if (problem && socket._rejectUnauthorized) return void socket.destroy(problem);
  socket.secureConnecting = false;
  socket[kHandshake].approve();
  socket.emit('secureConnect');
  socket[kHandshake].releaseSession();
}

function onEarlyEnd(socket: TLSSocket, { path, host, port, localAddress }: ClientOptions): void {
  if (!socket.secureConnecting || socket._hadError) return;
  socket._hadError = true;
  const error = connectionReset('Client network socket disconnected before secure TLS connection was established');
  socket.destroy(Object.assign(error, { path, host, port, localAddress }));
}

/** `(options)`, `(port, host, options)` or `(path, options)`, each with an optional callback. */
export function connect(...values: unknown[]): TLSSocket {
  const [place, callback] = normalizeArguments<ClientOptions>(values);
  const options: ClientOptions = {
    rejectUnauthorized: !isVerificationOff(),
    ciphers: settings.DEFAULT_CIPHERS,
    checkServerIdentity: settings.checkServerIdentity,
    minDHSize: 1024,
    ...place,
    ...[values[1], values[2]].find((value) => typeof value === 'object' && value !== null),
  };
  validateFunction(options.checkServerIdentity, 'options.checkServerIdentity');
  validateNumber(options.minDHSize, 'options.minDHSize', 1);
  const { servername, socket: carrier } = options;
  if (servername && isIP(servername)) {
    const reason = 'Setting the TLS ServerName to an IP address is not permitted.';
    throw invalidArgValue('options.servername', servername, reason);
  }
  if (!options.ca && !options.secureContext) native.loadRootsEarly();

  const socket = new TLSSocket(carrier, {
    ...options,
    secureContext: options.secureContext || contextFor(options),
    rejectUnauthorized: options.rejectUnauthorized !== false,
    isServer: false,
    server: undefined,
  });
  socket[kHandshake].submitTo(() => judgeServer(socket, options));
  socket._releaseControl();
  if (callback) socket.once('secureConnect', callback);
  socket.prependListener('end', () => onEarlyEnd(socket, options));
  if (socket.destroyed) return socket;
  try {
    if (servername) socket.setServername(servername);
    if (!carrier && options.timeout) socket.setTimeout(options.timeout);
    if (!carrier) socket.connect(options);
  } catch (error) {
    socket.destroy();
    throw error;
  }
  socket._start();
  return socket;
}
