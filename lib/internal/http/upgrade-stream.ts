// What `upgrade` gives in place of the socket while the request's body is still arriving.

import type { Buffer } from '../buffer/buffer.ts';
import { Duplex } from '../stream/duplex.ts';
import type { Callback } from '../stream/types.ts';
import type { HttpSocket } from './sink.ts';

export class UpgradeStream extends Duplex {
  readonly #socket: HttpSocket;
  #isOpen = false;

  constructor(socket: HttpSocket) {
    super();
    this.#socket = socket;
    socket.on('error', (error: Error) => this.destroy(error));
    socket.on('close', () => (this.#isOpen && socket.readableEnded) || this.destroy());
  }

  /** The body is over: `first` and all that follows belong to the new protocol. */
  open(first: Buffer): void {
    const socket = this.#socket;
    this.#isOpen = true;
    if (first.length > 0) this.push(first);
    socket.on('data', (chunk: Buffer) => this.push(chunk) || socket.pause());
    socket.on('end', () => this.push(null));
  }

  override _read(): void {
    if (this.#isOpen) this.#socket.resume();
  }

  override _write(chunk: unknown, encoding: string, done: Callback): void {
    this.#socket.write(chunk, encoding, done);
  }

  override _final(done: Callback): void {
    this.#socket.end(done);
  }

  override _destroy(error: Error | null, done: Callback): void {
    this.#socket.destroy();
    done(error);
  }
}
