import { type CodedError, defineError } from '../errors/coded.ts';
import { describeReceived } from '../errors/common.ts';
import { errnoError, errorMessage, type SystemError } from '../errors/system.ts';

export const badPort = defineError(RangeError, 'ERR_SOCKET_BAD_PORT', (name: string, port: unknown, lowest: number) => {
  return `${name} should be ${lowest === 0 ? '>=' : '>'} 0 and < 65536. Received ${describeReceived(port)}.`;
});
export const invalidIp = defineError(TypeError, 'ERR_INVALID_IP_ADDRESS', (ip: unknown) => `Invalid IP address: ${ip}`);
export const invalidAddress = defineError(Error, 'ERR_INVALID_ADDRESS', 'Invalid socket address');
export const invalidFdType = defineError(TypeError, 'ERR_INVALID_FD_TYPE', (type: string) => {
  return `Unsupported fd type: ${type}`;
});
export const invalidHandleType = defineError(TypeError, 'ERR_INVALID_HANDLE_TYPE', 'This handle type cannot be sent');
export const ipBlocked = defineError(Error, 'ERR_IP_BLOCKED', (ip: string) => `IP(${ip}) is blocked by net.BlockList`);
export const socketClosed = defineError(Error, 'ERR_SOCKET_CLOSED', 'Socket is closed');
export const closedBeforeConnection = defineError(
  Error,
  'ERR_SOCKET_CLOSED_BEFORE_CONNECTION',
  'Socket closed before the connection was established',
);
export const handleAdopted = defineError(
  Error,
  'ERR_SOCKET_HANDLE_ADOPTED',
  'The bound socket has already been adopted by a server or socket',
);
export const alreadyListening = defineError(
  Error,
  'ERR_SERVER_ALREADY_LISTEN',
  'Listen method has been called more than once without closing.',
);
export const serverNotRunning = defineError(Error, 'ERR_SERVER_NOT_RUNNING', 'Server is not running.');

const badFamily = defineError(RangeError, 'ERR_INVALID_ADDRESS_FAMILY', (family: unknown, place: string) => {
  return `Invalid address family: ${family} ${place}`;
});

export function invalidFamily(family: unknown, host: unknown, port: unknown): CodedError {
  return Object.assign(badFamily(family, `${host}:${port}`), { host, port });
}

function place(address: string | null | undefined, port: number | undefined): string {
  return port !== undefined && port > 0 ? `${address}:${port}` : (address ?? '');
}

function locate(error: SystemError, address: string | null | undefined, port: number | undefined): SystemError {
  error.address = address;
  if (port) error.port = port;
  return error;
}

/** `connect ECONNREFUSED 127.0.0.1:80`, perhaps with the address of our own end. */
export function addressError(errno: number, call: string, address?: string | null, port?: number, own?: string) {
  return locate(errnoError(errno, call, place(address, port) + (own ? ` - Local (${own})` : '')), address, port);
}

/** `listen EADDRINUSE: address already in use 127.0.0.1:80`. */
export function listenError(errno: number, address?: string | null, port?: number): SystemError {
  const error = errnoError(errno, 'listen');
  // The stack takes its heading from the message when it is first read.
  error.message = `${error.message}: ${errorMessage(errno)} ${place(address, port)}`.trimEnd();
  return locate(error, address, port);
}
