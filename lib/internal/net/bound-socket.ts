// Sockets that are bound but neither listening nor connected yet.

import * as native from 'binding:net';
import { invalidArgValue } from '../errors/common.ts';
import { errnoOf } from '../errors/system.ts';
import { validateBoolean, validateObject, validateString } from '../validators.ts';
import { addressError, handleAdopted } from './errors.ts';
import { IPV6_ONLY, openHandle, Pipe, REUSE_PORT, TCP } from './handle.ts';
import { type AddressInfo, isIP, validatePort } from './ip.ts';

export interface BindOptions {
  host?: string;
  port?: number | string;
  path?: string;
  ipv6Only?: boolean;
  reusePort?: boolean;
}

/** The `addressType` of a Unix socket, whose `port` is the same. */
export const UNIX = -1;

export function bindFlags(options: BindOptions): number {
  return (options.ipv6Only === true ? IPV6_ONLY : 0) | (options.reusePort === true ? REUSE_PORT : 0);
}

/** Gives a bound handle or an errno. Without an address it binds all interfaces, with IPv6 if there is any. */
export function createBoundHandle(
  address: string | null | undefined,
  port?: number | null,
  addressType?: number | null,
  fd?: number,
  flags = 0,
): TCP | Pipe | number {
  if (typeof fd === 'number' && fd >= 0) {
    return ['TCP', 'PIPE'].includes(native.kindOf(fd)) ? openHandle(fd) : errnoOf.EINVAL!;
  }
  if (!address && addressType !== UNIX) {
    const dualStack = createBoundHandle('::', port, 6, undefined, flags);
    const isRefused = typeof dualStack === 'number' && dualStack !== errnoOf.EADDRINUSE;
    return isRefused ? createBoundHandle('0.0.0.0', port, 4, undefined, flags) : dualStack;
  }
  const handle = addressType === UNIX ? new Pipe() : new TCP();
  const status = handle.bind(address!, port ?? 0, flags);
  if (status === 0) return handle;
  handle.close();
  return status;
}

let claim: (socket: BoundSocket) => TCP | Pipe;

/** Takes the handle away, for a server or a socket. */
export function claimHandle(socket: BoundSocket): TCP | Pipe {
  return claim(socket);
}

function checkedTarget(options: BindOptions): [address: string, port: number, addressType: number] {
  if (options.path !== undefined) {
    validateString(options.path, 'options.path');
    if ((options.host ?? options.port ?? options.ipv6Only ?? options.reusePort) !== undefined) {
      throw invalidArgValue('options', options, 'must not combine "path" with the options of a TCP socket');
    }
    return [options.path, UNIX, UNIX];
  }
  const { ipv6Only = false, reusePort = false, host = ipv6Only ? '::' : '0.0.0.0', port = 0 } = options;
  validateBoolean(ipv6Only, 'options.ipv6Only');
  validateBoolean(reusePort, 'options.reusePort');
  validateString(host, 'options.host');
  if (!isIP(host)) {
    const reason = 'must be a numeric IP address; net.BoundSocket does not perform DNS resolution';
    throw invalidArgValue('options.host', host, reason);
  }
  return [host, validatePort(port, 'options.port'), isIP(host)];
}

export class BoundSocket {
  #handle: TCP | Pipe | undefined;
  readonly #path: string | undefined;

  constructor(options: BindOptions = {}) {
    validateObject(options, 'options');
    const [address, port, addressType] = checkedTarget(options);
    const handle = createBoundHandle(address, port, addressType, undefined, bindFlags(options));
    if (typeof handle === 'number') throw addressError(handle, 'bind', address, Math.max(port, 0));
    this.#handle = handle;
    this.#path = options.path;
  }

  static {
    claim = (socket) => {
      const handle = socket.#held();
      socket.#handle = undefined;
      return handle;
    };
  }

  #held(): TCP | Pipe {
    if (this.#handle === undefined) throw handleAdopted();
    return this.#handle;
  }

  get isPipe(): boolean {
    return this.#path !== undefined;
  }

  address(): Partial<AddressInfo> | string {
    const found = {};
    this.#held().getsockname?.(found);
    return this.#path ?? found;
  }

  fd(): number {
    return this.#held().fd;
  }

  close(): void {
    claim(this).close();
  }

  [Symbol.dispose](): void {
    if (this.#handle !== undefined) this.close();
  }
}
