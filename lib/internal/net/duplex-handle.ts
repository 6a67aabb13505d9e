// Any Duplex as a handle, so that protocols written in Rust can run over it.

import * as native from 'binding:net';
import { FastBuffer } from '../buffer/buffer.ts';
import { defineError } from '../errors/coded.ts';
import { errnoOf } from '../errors/system.ts';
import type { Duplex } from '../stream/duplex.ts';
import { StreamHandle } from './handle.ts';

const WRITE = 0;
const END = 1;
const PAUSE = 2;

const notBytes = defineError(Error, 'ERR_STREAM_WRAP', 'Stream has StringDecoder set or is in objectMode');

/** Its owner still has to watch the stream's `error` and `close`, and to destroy it. */
export class DuplexHandle extends StreamHandle {
  readonly stream: Duplex;

  constructor(stream: Duplex) {
    super();
    this.stream = stream;
    this.attach(native.createDuplex((command, bytes) => this.#obey(command, bytes)));
    stream.pause();
    stream.on('data', this.#onData);
    if (stream.readableEnded) this.#onEnd();
    else stream.once('end', this.#onEnd);
  }

  readonly #onData = (chunk: unknown): void => {
    if (chunk instanceof Uint8Array && !this.stream.readableObjectMode) return native.duplexReceived(this.id, chunk);
    this.stream.pause();
    this.stream.removeListener('data', this.#onData);
    this.stream.emit('error', notBytes());
  };

  readonly #onEnd = (): void => native.duplexEnded(this.id, 0);

  readonly #onFinished = (error?: (Error & { code?: string }) | null): void => {
    native.duplexFinished(this.id, error ? (errnoOf[error.code!] ?? errnoOf.EPIPE!) : 0);
  };

  #obey(command: number, bytes?: ArrayBuffer): void {
    const { stream } = this;
    if (command === WRITE) stream.write(new FastBuffer(bytes!), this.#onFinished);
    else if (command === END) stream.end(() => this.#onFinished());
    else if (command === PAUSE) stream.pause();
    else stream.resume();
  }

  override close(done?: () => void): void {
    this.stream.removeListener('data', this.#onData);
    this.stream.removeListener('end', this.#onEnd);
    super.close(done);
  }
}
