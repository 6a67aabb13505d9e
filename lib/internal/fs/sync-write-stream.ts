// Standard output or error when it is a file: each write has happened by the time it returns.

import * as native from 'binding:fs';
import { Writable } from '../stream/writable.ts';
import { encode } from './descriptor-operations.ts';

type Finish = (error?: Error | null) => void;

export class SyncWriteStream extends Writable {
  fd: number | null;
  autoClose: boolean;
  readable = false;

  constructor(fd: number, options?: { autoClose?: boolean }) {
    super({ decodeStrings: false });
    this.fd = fd;
    this.autoClose = options?.autoClose ?? true;
  }

  _write(chunk: string | Uint8Array, encoding: string, done: Finish): void {
    try {
      native.writeFile(undefined, this.fd!, encode(chunk, encoding), 0, 0);
    } catch (error) {
      return done(error as Error);
    }
    done();
  }

  _destroy(error: Error | null, done: Finish): void {
    if (this.fd !== null && this.autoClose) native.close(undefined, this.fd);
    this.fd = null;
    done(error);
  }

  destroySoon(error?: Error): void {
    this.destroy(error);
  }
}
