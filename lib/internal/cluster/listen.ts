// How a worker's servers and datagram sockets get their ports from the primary.

import * as native from 'binding:cluster';
import defer * as datagrams from '../dgram/handle.ts';
import type { EventEmitter } from '../events/emitter.ts';
import { IPV6_ONLY, ReceiverHandle, type StreamHandle, openHandle } from '../net/handle.ts';
import type { ListenTarget } from '../net/listening.ts';
import { type Server, kNativeConnections } from '../net/server.ts';
import { resolve } from '../path/posix.ts';
import type { AddressType, Endpoint, PortGrant, PortRequest } from './protocol.ts';
import { type PortUser, cluster, portUsers, primary } from './this-worker.ts';

type User = PortUser & Pick<EventEmitter, 'once' | 'off' | 'prependOnceListener'> & { address(): unknown };

/** Keys asked for and not yet given up. */
const claimed = new Set<string>();

/** Every worker's first server on port 0 shares one port, every second server another, and so on. */
function claimKey({ address, port, addressType, fd }: Endpoint): string {
  for (let index = 0; ; index++) {
    const key = JSON.stringify([address, port, addressType, fd, index]);
    if (claimed.has(key)) continue;
    claimed.add(key);
    return key;
  }
}

function join(
  user: User,
  endpoint: Endpoint,
  options: Partial<PortRequest>,
  onGrant: (grant: PortGrant, fd: number, leave: () => void) => void,
): void {
  const request = { ...endpoint, ...options };
  const key = claimKey(request);
  const announce = () => {
    cluster.worker.state = 'listening';
    primary.tell({
      act: 'listening',
      endpoint: { ...endpoint, port: (user.address() as Endpoint)?.port || endpoint.port },
    });
    cluster.emit('serving');
  };
  let hasLeft = false;
  const leave = () => {
    if (hasLeft) return;
    hasLeft = true;
    claimed.delete(key);
    portUsers.delete(key);
    user.off('listening', announce);
    primary.tell({ act: 'close', key });
  };
  primary.ask({ act: 'join', request: { ...request, key } }, (grant, fd) => {
    if (grant.errno === 0) {
      portUsers.set(key, user);
      user.prependOnceListener('listening', announce);
    } else {
      claimed.delete(key);
    }
    onGrant(grant, fd, leave);
  });
}

function isFull(server: Server): boolean {
  const { maxConnections, dropMaxConnection } = server;
  return (
    maxConnections != null && !dropMaxConnection && server._connections + server[kNativeConnections]() >= maxConnections
  );
}

export function requestListener(
  server: Server & { _getServerData?(): unknown; _setServerData?(data: unknown): void },
  target: ListenTarget & { readableAll?: boolean; writableAll?: boolean },
  callback: (errno: number, handle?: StreamHandle) => void,
): void {
  const { address, port, fd, backlog, flags } = target;
  const endpoint = { addressType: target.addressType as AddressType, address, port, fd };
  const options = {
    // The primary may work in another folder.
    address: target.addressType === -1 && !address!.startsWith('\0') ? resolve(address!) : address,
    backlog,
    shared: server._getServerData?.(),
    ipv6Only: (flags & IPV6_ONLY) !== 0,
    access: (target.readableAll ? 0o444 : 0) | (target.writableAll ? 0o222 : 0),
  };
  join(server, endpoint, options, (grant, descriptor, leave) => {
    if (grant.errno !== 0) return callback(grant.errno);
    if (grant.shared !== null) server._setServerData?.(grant.shared);
    const handle = grant.isDealt ? new ReceiverHandle(grant.address) : openHandle(descriptor);
    const { id, close } = handle;
    handle.close = (done) => {
      native.closeIntake(id);
      leave();
      close.call(handle, done);
    };
    if (grant.isDealt) native.openIntake(id, descriptor, grant.address !== null);
    callback(0, handle);

    const accept = handle.onconnection;
    if (!grant.isDealt || accept === null) return;
    handle.onconnection = (status, client) => {
      if (client === undefined || !isFull(server)) return accept.call(handle, status, client);
      native.handBack(id, client.fd);
      client.close();
    };
  });
}

export function requestDatagram(
  socket: User,
  { flags, ...endpoint }: Endpoint & { flags: number },
  callback: (errno: number, handle?: datagrams.UDP) => void,
): void {
  const options = { ipv6Only: (flags & datagrams.IPV6_ONLY) !== 0, reuseAddr: (flags & datagrams.REUSE_ADDRESS) !== 0 };
  join(socket, endpoint, options, (grant, descriptor, leave) => {
    if (grant.errno !== 0) return callback(grant.errno);
    const handle = new datagrams.UDP();
    const { close } = handle;
    handle.close = () => {
      leave();
      close.call(handle);
    };
    callback(handle.open(descriptor), handle);
  });
}
