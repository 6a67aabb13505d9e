// A native UDP socket. Methods return 0 or a negative errno.

import * as native from 'binding:udp';
import { errnoOf } from '../errors/system.ts';
import { getContext, setContext } from '../loop/context.ts';
import { type AddressInfo, fillAddress, isIP } from '../net/ip.ts';
import { activeLists } from '../process/active.ts';

export const IPV6_ONLY = 1;
export const REUSE_ADDRESS = 4;
export const REUSE_PORT = 256;

export interface Sender extends AddressInfo {
  size: number;
}

const openHandles = new Map<number, UDP>();
let isHookSet = false;

activeLists.handles.push(function* () {
  for (const handle of openHandles.values()) if (handle.referenced) yield ['UDPWrap', handle.owner ?? handle];
});

function onMessage(id: number, status: number, bytes: ArrayBuffer, address: string, version: number, port: number) {
  const handle = openHandles.get(id);
  if (!handle?.onmessage) return;
  setContext(handle.context);
  if (status < 0) handle.onmessage(status);
  else handle.onmessage(0, bytes, { address, family: version === 4 ? 'IPv4' : 'IPv6', port, size: bytes.byteLength });
}

export class UDP {
  /** 0 until there is a descriptor, and again once it is closed. */
  id = 0;
  owner: object | null = null;
  context = getContext();
  referenced = true;
  onmessage: ((this: UDP, status: number, bytes?: ArrayBuffer, sender?: Sender) => void) | null = null;

  #attach(id: number): number {
    if (id < 0) return id;
    if (!isHookSet) native.setHook(onMessage);
    isHookSet = true;
    openHandles.set((this.id = id), this);
    native.setReferenced(id, this.referenced);
    return 0;
  }

  /** Makes the descriptor, if there is none yet, for the family of `address`. */
  prepare(address: string): number {
    if (!isIP(address)) return errnoOf.EINVAL!;
    return this.id === 0 ? this.#attach(native.create(isIP(address))) : 0;
  }

  /** Takes charge of a UDP socket that is already open. */
  open(fd: number): number {
    const isTaken = this.id !== 0 || openHandles.values().some((other) => other.fd === fd);
    return isTaken ? errnoOf.EEXIST! : this.#attach(native.open(fd));
  }

  get fd(): number {
    return native.fdOf(this.id);
  }

  bind(address: string, port: number, flags = 0): number {
    const [ipv6Only, reuseAddress] = [(flags & IPV6_ONLY) !== 0, (flags & REUSE_ADDRESS) !== 0];
    const reusePort = (flags & REUSE_PORT) !== 0;
    return this.prepare(address) || native.bind(this.id, address, port, ipv6Only, reuseAddress, reusePort);
  }

  getsockname(out: Partial<AddressInfo>): number {
    return fillAddress(out, native.address(this.id, false));
  }

  getpeername(out: Partial<AddressInfo>): number {
    return fillAddress(out, native.address(this.id, true));
  }

  recvStart(): number {
    return native.setReceiving(this.id, true);
  }

  recvStop(): number {
    return native.setReceiving(this.id, false);
  }

  ref(): void {
    native.setReferenced(this.id, (this.referenced = true));
  }

  unref(): void {
    native.setReferenced(this.id, (this.referenced = false));
  }

  hasRef(): boolean {
    return this.referenced;
  }

  close(): void {
    openHandles.delete(this.id);
    native.close(this.id);
    this.id = 0;
  }
}
