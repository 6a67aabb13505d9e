// Servers and sockets on their way through an IPC channel.

import * as sockets from 'binding:net';
import defer * as dgram from '../dgram/socket.ts';
import { invalidHandleType } from '../net/errors.ts';
import { StreamHandle, openHandle } from '../net/handle.ts';
import { Server } from '../net/server.ts';
import { stopReading } from '../net/socket-io.ts';
import { Socket } from '../net/socket.ts';
import type { Channel, InternalMessage, SendOptions } from './channel.ts';
import { trackReceived, trackSent } from './sent-connections.ts';

export interface OutgoingHandle {
  fd: number;
  /** The fields of Node's `NODE_HANDLE` message. */
  description: { type: string; key?: string; dgramType?: string };
  /** The message is certain to be sent, so this process stops using what it gives away. */
  detach(): void;
  /** The other side has it, or never will. */
  release(): void;
}

interface WithDescriptor {
  readonly fd: number;
}

/** The sender keeps using these. */
function shared(handle: WithDescriptor | null | undefined, description: OutgoingHandle['description']) {
  if (!handle) return undefined;
  if (!(handle.fd >= 0)) throw invalidHandleType();
  return {
    // Read late: a letter may be held, and by then a closed handle's number could name another file.
    get fd() {
      return handle.fd;
    },
    description,
    detach() {},
    release() {},
  };
}

function givenAway(channel: Channel, socket: Socket, keepOpen: boolean): OutgoingHandle | undefined {
  const handle = socket._handle;
  const server = socket._server instanceof Server ? socket._server : undefined;
  if ('encrypted' in socket) throw invalidHandleType();
  const outgoing = shared(handle, { type: 'net.Socket', key: server?._connectionKey });
  if (handle === null || outgoing === undefined) return undefined;
  outgoing.detach = () => {
    if (server !== undefined) trackSent(channel, server);
    if (keepOpen) return;
    stopReading(handle);
    handle.onread = null;
    socket.setTimeout(0);
    socket._handle = socket._server = null;
    if (server !== undefined) server._connections--;
  };
  if (!keepOpen) outgoing.release = () => handle.close();
  return outgoing;
}

/** `undefined` for something that is closed: then the message goes alone. */
export function prepareHandle(channel: Channel, handle: unknown, options?: SendOptions): OutgoingHandle | undefined {
  if (handle instanceof Socket) return givenAway(channel, handle, Boolean(options?.keepOpen));
  if (handle instanceof Server) return shared(handle._handle, { type: 'net.Server' });
  if (handle instanceof StreamHandle) return shared(handle, { type: 'net.Native' });
  if (!(handle instanceof dgram.Socket)) throw invalidHandleType();
  return shared(dgram.handleOf(handle), { type: 'dgram.Socket', dgramType: handle.type });
}

export function receiveHandle(channel: Channel, { type, key, dgramType }: InternalMessage, fd: number): unknown {
  if (sockets.kindOf(fd) === 'UDP') {
    return new dgram.Socket(dgramType === 'udp6' ? 'udp6' : 'udp4').bind({ fd, exclusive: true });
  }
  const handle = openHandle(fd);
  if (type === 'net.Server') return new Server().listen(handle);
  if (type !== 'net.Socket') return handle;
  const socket = new Socket({ handle, readable: true, writable: true });
  if (typeof key === 'string') trackReceived(channel, key, socket);
  return socket;
}
