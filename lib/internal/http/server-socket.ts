// How a server's connection listens to its socket, once it has one.

import type { Buffer } from '../buffer/buffer.ts';
import { ignore } from '../values.ts';
import { socketEncoding } from './errors.ts';
import type { ServerConnection } from './server-connection.ts';
import type { HttpSocket } from './sink.ts';

const kConnection = Symbol('connection');
type Served = HttpSocket & { [kConnection]: ServerConnection };

function onError(this: Served, error: Error): void {
  this[kConnection].onError(error);
}

function onFlowChange(this: Served): void {
  this[kConnection].followSocketFlow();
}

const LISTENERS = Object.entries({
  error: onError,
  pause: onFlowChange,
  resume: onFlowChange,
  data(this: Served, chunk: Buffer) {
    this[kConnection].receive(chunk);
  },
  end(this: Served) {
    this[kConnection].onSocketEnd();
  },
  close(this: Served) {
    this[kConnection].onClose();
  },
  drain(this: Served) {
    this[kConnection].onSocketDrain();
  },
  timeout(this: Served) {
    this[kConnection].onTimeout();
  },
  // Whoever wants to see the bytes needs them to pass through JavaScript.
  newListener(this: Served, name: unknown) {
    if (name === 'data' || name === 'readable') this[kConnection].giveBackReads();
  },
});

function refuseEncoding(): never {
  throw socketEncoding();
}

export function watchSocket(socket: HttpSocket, connection: ServerConnection): void {
  const earlier = (socket as Partial<Served>)[kConnection];
  // A socket may be handed from one server to another.
  if (earlier?.socket === socket && !earlier.destroyed) earlier.release();
  (socket as Served)[kConnection] = socket.parser = connection;
  socket.setEncoding = refuseEncoding;
  for (const [name, listener] of LISTENERS) socket.on(name, listener);
}

export function unwatchSocket(socket: HttpSocket): void {
  for (const [name, listener] of LISTENERS) socket.removeListener(name, listener);
  socket.parser = null;
  Reflect.deleteProperty(socket, 'setEncoding');
}

/** A socket's first error is reported; those that follow from it are not. */
export function ignoreLaterErrors(socket: HttpSocket): void {
  socket.removeListener('error', onError);
  if (socket.listenerCount('error', ignore) === 0) socket.on('error', ignore);
}
