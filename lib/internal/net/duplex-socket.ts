// A net.Socket over any Duplex.

import { setImmediate } from '../loop/immediates.ts';
import { nextTick } from '../loop/ticks.ts';
import type { Duplex } from '../stream/duplex.ts';
import type { Callback } from '../stream/types.ts';
import { DuplexHandle } from './duplex-handle.ts';
import { Socket, type SocketOptions } from './socket.ts';

/** For when `stream` has closed: what it gave before may still be on its way through Rust to `reader`. */
export function closeAfterReading(reader: Socket, stream: Duplex): void {
  if (stream.readableEnded && !reader.readableEnded) reader.once('end', () => nextTick(() => reader.destroy()));
  else setImmediate(() => reader.destroy());
}

export class DuplexSocket extends Socket {
  readonly stream: Duplex;

  constructor(stream: Duplex, options?: SocketOptions) {
    super({ ...options, handle: new DuplexHandle(stream) });
    this.stream = stream;
    stream.on('error', (error: Error) => this.emit('error', error));
    if (stream.destroyed) closeAfterReading(this, stream);
    else stream.once('close', () => closeAfterReading(this, stream));
  }

  override _destroy(error: Error | null, done: Callback): void {
    this.stream.destroy();
    super._destroy(error, done);
  }
}
