import { Socket } from '../internal/dgram/socket.ts';

function createSocket(options: unknown, listener?: unknown): Socket {
  return new Socket(options, listener);
}

export default { createSocket, Socket };
