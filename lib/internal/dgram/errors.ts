import { defineError } from '../errors/coded.ts';
import { errorMessage, errorName } from '../errors/system.ts';
import defer * as os from '../os/errors.ts';

export const badType = defineError(
  TypeError,
  'ERR_SOCKET_BAD_TYPE',
  'Bad socket type specified. Valid types are: udp4, udp6',
);
export const badBufferSize = defineError(
  TypeError,
  'ERR_SOCKET_BAD_BUFFER_SIZE',
  'Buffer size must be a positive integer',
);
export const alreadyBound = defineError(Error, 'ERR_SOCKET_ALREADY_BOUND', 'Socket is already bound');
export const alreadyConnected = defineError(Error, 'ERR_SOCKET_DGRAM_IS_CONNECTED', 'Already connected');
export const notConnected = defineError(Error, 'ERR_SOCKET_DGRAM_NOT_CONNECTED', 'Not connected');
export const notRunning = defineError(Error, 'ERR_SOCKET_DGRAM_NOT_RUNNING', 'Not running');

export function bufferSizeError(errno: number, isForReceiving: boolean): Error {
  const syscall = isForReceiving ? 'uv_recv_buffer_size' : 'uv_send_buffer_size';
  const failure = { errno, code: errorName(errno), message: errorMessage(errno), syscall };
  return os.wrappedSystemError('ERR_SOCKET_BUFFER_SIZE', 'Could not get or set buffer size', failure);
}
