// From `socket.connect()` to `connect`: the name is looked up, and its addresses are tried in turn.

import defer * as dns from '../../node/dns.ts';
import { ADDRCONFIG } from '../dns/constants.ts';
import { invalidArgType, invalidArgValue } from '../errors/common.ts';
import { errnoOf } from '../errors/system.ts';
import { nextTick } from '../loop/ticks.ts';
import { clearTimeout, setTimeout } from '../loop/timers.ts';
import { startMeasuring } from '../performance/observed.ts';
import { validateBoolean, validateFunction, validateNumber, validateString } from '../validators.ts';
import { addressError, invalidFamily, invalidIp, ipBlocked } from './errors.ts';
import * as defaults from './family-selection.ts';
import { Pipe, TCP } from './handle.ts';
import { type AddressInfo, isIP, validatePort } from './ip.ts';
import { clientSockets } from './observers.ts';
import { attachHandle, kState, writeAfterPeerEnded } from './socket-io.ts';
import type { Socket, SocketOptions } from './socket.ts';

interface Candidate {
  address: string;
  family: number;
}

type Found = (error: Error | null, address?: string | Candidate[], family?: number) => void;
type Lookup = (host: string, options: { family?: number; hints: number; all?: boolean }, done: Found) => void;

export interface ConnectOptions extends SocketOptions {
  path?: string | null;
  host?: string;
  port?: number | string;
  localAddress?: string;
  localPort?: number;
  family?: number | string;
  hints?: number;
  lookup?: Lookup;
  timeout?: number;
  autoSelectFamily?: boolean;
  autoSelectFamilyAttemptTimeout?: number;
}

/** One call of `connect`. A socket that is destroyed and connected again has a new handle. */
class Dialer {
  readonly socket: Socket;
  readonly handle: TCP | Pipe;
  readonly options: ConnectOptions;
  readonly errors: Error[] = [];
  port: number | undefined;
  attemptMs = 0;
  candidates: Candidate[] = [];
  /** The index of the attempt under way; the outcome of any other is stale. */
  current = -1;

  constructor(socket: Socket, options: ConnectOptions) {
    this.socket = socket;
    this.handle = socket._handle as TCP | Pipe;
    this.options = options;
  }

  get isWanted(): boolean {
    return this.socket.connecting && this.socket._handle === this.handle;
  }

  tryAll(candidates: Candidate[]): void {
    this.candidates = candidates;
    if (candidates.length > 1) this.socket.autoSelectFamilyAttemptedAddresses = [];
    this.#tryNext();
  }

  #tryNext(): void {
    if (!this.isWanted) return;
    const { socket, handle, port } = this;
    const index = ++this.current;
    const { address, family } = this.candidates[index]!;
    if (index > 0) handle.discardDescriptor();
    const refusal = this.#prepare(address, family);
    if (refusal) return this.#fail(refusal);
    socket.emit('connectionAttempt', address, port, family);
    if (!this.isWanted) return;
    if (this.candidates.length > 1) socket.autoSelectFamilyAttemptedAddresses!.push(`${address}:${port}`);

    const finishMeasuring = port === undefined ? undefined : startMeasuring('net', 'connect');
    const status = handle.connect(address, port!, (outcome) => {
      clearTimeout(timer);
      if (index !== this.current || !this.isWanted) return;
      if (outcome === 0) {
        finishMeasuring?.({ host: address, port });
        return this.#succeed();
      }
      const error = this.#describe(outcome, address);
      socket.emit('connectionAttemptFailed', address, port, family, error);
      this.#fail(error);
    });
    const giveUp = () => {
      if (!this.isWanted) return;
      socket.emit('connectionAttemptTimeout', address, port, family);
      this.#fail(this.#describe(errnoOf.ETIMEDOUT!, address));
    };
    const timer = status === 0 && index + 1 < this.candidates.length ? setTimeout(giveUp, this.attemptMs) : undefined;
    if (status === 0) return;
    const own: Partial<AddressInfo> = {};
    const ownPlace = handle.getsockname?.(own) === 0 ? `${own.address}:${own.port}` : undefined;
    const error = addressError(status, 'connect', address, port, ownPlace);
    socket.emit('connectionAttemptFailed', address, port, family, error);
    // Nothing has been asynchronous yet for a path, so its listeners may still be to come.
    if (port === undefined) nextTick(() => this.#fail(error));
    else this.#fail(error);
  }

  /** Returns the reason why this address cannot be tried. */
  #prepare(address: string, family: number): Error | undefined {
    if (this.port === undefined) return undefined;
    const { localAddress, localPort } = this.options;
    if (localAddress || localPort) {
      const own = localAddress || (family === 4 ? '0.0.0.0' : '::');
      const isValid = !localPort || (localPort > 0 && localPort <= 0xffff);
      const status = isValid ? this.handle.bind(own, localPort || 0, 0, family) : errnoOf.EINVAL;
      if (status) return addressError(status, 'bind', own, localPort);
    }
    return this.socket[kState].blockList?.check(address, `ipv${family}`) ? ipBlocked(address) : undefined;
  }

  #describe(errno: number, address: string): Error {
    const { localAddress, localPort } = this.options;
    if (!localAddress || !localPort) return addressError(errno, 'connect', address, this.port);
    const error = addressError(errno, 'connect', address, this.port, `${localAddress}:${localPort}`);
    return Object.assign(error, { localAddress, localPort });
  }

  #fail(error: Error): void {
    const { errors } = this;
    errors.push(error);
    if (errors.length < this.candidates.length) return this.#tryNext();
    const { code } = errors[0] as { code?: string };
    if (this.isWanted)
      this.socket.destroy(errors.length > 1 ? Object.assign(new AggregateError(errors), { code }) : error);
  }

  #succeed(): void {
    const { socket, handle } = this;
    socket.connecting = false;
    socket._sockname = null;
    socket[kState].timer?.start(socket[kState].timer.limit);
    socket[kState].applyTo(handle);
    socket.emit('connect');
    socket.emit('ready');
    if (!socket.isPaused()) socket.read(0);
  }
}

export function connect(socket: Socket, options: ConnectOptions): void {
  if (clientSockets.hasSubscribers) clientSockets.publish({ socket });
  if (socket.write === writeAfterPeerEnded) Reflect.deleteProperty(socket, 'write');
  if (socket.destroyed) socket._handle = socket._sockname = socket[kState].peer = null;
  const { path } = options;
  if (path) validateString(path, 'options.path');
  if (!socket._handle) {
    socket._undestroy();
    attachHandle(socket, path ? new Pipe() : new TCP());
  }
  socket._unrefTimer();
  socket.connecting = true;
  const dialer = new Dialer(socket, options);
  if (path) dialer.tryAll([{ address: path, family: undefined as never }]);
  else connectToHost(dialer, options);
}

function connectToHost(dialer: Dialer, options: ConnectOptions): void {
  const { port, localAddress, localPort, autoSelectFamily, autoSelectFamilyAttemptTimeout: attemptMs } = options;
  const host = options.host || 'localhost';
  validateString(host, 'options.host');
  if (host.includes('\0')) throw invalidArgValue('options.host', host, 'must be a string without null bytes');
  if (localAddress && !isIP(localAddress)) throw invalidIp(localAddress);
  if (localPort) validateNumber(localPort, 'options.localPort');
  if (port !== undefined && typeof port !== 'number' && typeof port !== 'string') {
    throw invalidArgType('options.port', ['number', 'string'], port);
  }
  dialer.port = port === undefined ? 0 : validatePort(port);
  if (autoSelectFamily != null) validateBoolean(autoSelectFamily, 'options.autoSelectFamily');
  dialer.attemptMs =
    attemptMs == null
      ? defaults.getDefaultAutoSelectFamilyAttemptTimeout()
      : defaults.checkedAttemptTimeout(attemptMs, 'options.autoSelectFamilyAttemptTimeout');

  const family = isIP(host);
  if (family !== 0) nextTick(() => dialer.tryAll([{ address: host, family }]));
  else lookUp(dialer, host, autoSelectFamily ?? defaults.getDefaultAutoSelectFamily());
}

function lookUp(dialer: Dialer, host: string, selectsFamily: boolean): void {
  const { socket, options } = dialer;
  if (options.lookup != null) validateFunction(options.lookup, 'options.lookup');
  const family = options.family === 'IPv4' ? 4 : options.family === 'IPv6' ? 6 : (options.family as number | undefined);
  const isOpen = family !== 4 && family !== 6;
  const query: Parameters<Lookup>[1] = { family, hints: options.hints || (isOpen ? ADDRCONFIG : 0) };
  if (isOpen && selectsFamily && !options.localAddress) query.all = true;
  socket._host = host;

  const fail = (error: Error) => nextTick(() => socket.destroy(error));
  (options.lookup ?? (dns.default.lookup as Lookup))(host, query, (error, address, foundFamily) => {
    const isList = query.all && !error;
    const found = isList ? Array.from(address as Candidate[]) : [{ address, family: foundFamily } as Candidate];
    for (const each of found) {
      if (query.all && !dialer.isWanted) return;
      socket.emit('lookup', error, each.address, each.family, host);
    }
    if (!dialer.isWanted) return;
    if (error) return fail(error);
    const isAddress = (each?: Candidate) => typeof each?.address === 'string' && isIP(each.address) !== 0;
    const usable = found.filter((each) => isAddress(each) && (each.family === 4 || each.family === 6));
    if (usable.length === 0) {
      const [first] = found;
      return fail(
        isAddress(first) ? invalidFamily(first!.family, options.host, options.port) : invalidIp(first?.address),
      );
    }
    socket._unrefTimer();
    dialer.tryAll(alternateFamilies(usable));
  });
}

/** RFC 8305, section 4: the families take turns, beginning with that of the first address. */
function alternateFamilies(found: Candidate[]): Candidate[] {
  const unique = [...new Map(found.map((each) => [each.address, each])).values()];
  const leading = unique.filter((each) => each.family === found[0]!.family);
  const others = unique.filter((each) => each.family !== found[0]!.family);
  return [
    ...leading.flatMap((each, index) => [each, ...others.slice(index, index + 1)]),
    ...others.slice(leading.length),
  ];
}
