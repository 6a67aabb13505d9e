import { defineLazyGetter } from '../internal/lazy.ts';
import { normalizeArguments } from '../internal/net/arguments.ts';
import defer * as blocking from '../internal/net/block-list.ts';
import { BoundSocket, createBoundHandle } from '../internal/net/bound-socket.ts';
import type { ConnectOptions } from '../internal/net/connecting.ts';
import * as familySelection from '../internal/net/family-selection.ts';
import { isIP, isIPv4, isIPv6 } from '../internal/net/ip.ts';
import { Server } from '../internal/net/server.ts';
import defer * as addresses from '../internal/net/socket-address.ts';
import { Socket } from '../internal/net/socket.ts';

function connect(...values: unknown[]): Socket {
  const pair = normalizeArguments<ConnectOptions>(values);
  const [options] = pair;
  const socket = new Socket(options);
  if (options.timeout) socket.setTimeout(options.timeout);
  return socket.connect(pair);
}

function createServer(...values: ConstructorParameters<typeof Server>): Server {
  return new Server(...values);
}

const net = {
  _createServerHandle: createBoundHandle,
  _normalizeArgs: normalizeArguments,
  BoundSocket,
  connect,
  createConnection: connect,
  createServer,
  isIP,
  isIPv4,
  isIPv6,
  Server,
  Socket,
  Stream: Socket,
  getDefaultAutoSelectFamily: familySelection.getDefaultAutoSelectFamily,
  setDefaultAutoSelectFamily: familySelection.setDefaultAutoSelectFamily,
  getDefaultAutoSelectFamilyAttemptTimeout: familySelection.getDefaultAutoSelectFamilyAttemptTimeout,
  setDefaultAutoSelectFamilyAttemptTimeout: familySelection.setDefaultAutoSelectFamilyAttemptTimeout,
};
defineLazyGetter(net, 'BlockList', () => blocking.BlockList);
defineLazyGetter(net, 'SocketAddress', () => addresses.SocketAddress);

export default net;
