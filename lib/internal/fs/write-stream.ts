import { Buffer } from '../buffer/buffer.ts';
import { callable } from '../callable.ts';
import { codedError } from '../errors/coded.ts';
import { nextTick } from '../loop/ticks.ts';
import { streamDestroyed } from '../stream/errors.ts';
import { Writable } from '../stream/writable.ts';
import { validateBoolean, validateFunction } from '../validators.ts';
import {
  type FileMembers,
  type Finish,
  attachFile,
  closeFile,
  defineFileMembers,
  kFile,
  markIdle,
  toStreamOptions,
} from './file-stream.ts';

const MOST_IDLE_WRITES = 5;

/** Writes all of `chunks`, however little each call takes. */
function writeAll(stream: WriteStream, chunks: Uint8Array[], call: 'write' | 'writev', done: Finish): void {
  const file = stream[kFile];
  let position = stream.pos;
  let left = 0;
  let idleWrites = 0;
  for (const chunk of chunks) left += chunk.length;
  if (stream.pos !== undefined) stream.pos += left;

  const finish = (error: Error | null) => {
    file.isBusy = false;
    done(error);
    if (!file.isBusy) markIdle(file, error);
  };
  const attempt = () => {
    if (call === 'write') file.system.write(stream.fd!, chunks[0], 0, left, position, onWritten);
    else file.system.writev(stream.fd!, chunks, position, onWritten);
  };
  function onWritten(error: (Error & { code?: string }) | null, count: number): void {
    if (error?.code === 'EAGAIN') [error, count] = [null, 0];
    if (error || stream.destroyed) return finish(error ?? streamDestroyed(call));
    stream.bytesWritten += count;
    left -= count;
    if (left === 0) return finish(null);
    idleWrites = count === 0 ? idleWrites + 1 : 0;
    if (idleWrites > MOST_IDLE_WRITES) return finish(codedError(Error, 'ERR_SYSTEM_ERROR', `${call} failed`));
    if (position !== undefined) position += count;
    chunks = [(chunks.length === 1 ? chunks[0] : Buffer.concat(chunks)).subarray(count)];
    attempt();
  }
  file.isBusy = true;
  attempt();
}

interface WriteStreamMembers extends FileMembers {}

class WriteStreamMembers extends Writable {
  declare flush: boolean;
  declare bytesWritten: number;

  _write(chunk: Uint8Array, _encoding: string, done: Finish): void {
    writeAll(this, [chunk], this[kFile].system.write === undefined ? 'writev' : 'write', done);
  }

  _writev(entries: { chunk: unknown }[], done: Finish): void {
    writeAll(
      this,
      entries.map((entry) => entry.chunk as Uint8Array),
      'writev',
      done,
    );
  }

  _destroy(error: Error | null, done: Finish): void {
    closeFile(this, error, this.flush, done);
  }

  close(done?: () => void): void {
    if (done && this.closed) return nextTick(done);
    if (done) this.on('close', done);
    if (!this.autoClose) this.on('finish', () => this.destroy());
    this.end();
  }

  destroySoon(...values: Parameters<Writable['end']>): void {
    this.end(...values);
  }
}

defineFileMembers(WriteStreamMembers.prototype, 'WriteStream', '_writableState');

export type WriteStream = WriteStreamMembers;
export const WriteStream = callable(
  WriteStreamMembers,
  function WriteStream(this: WriteStream, path: unknown, given?: unknown) {
    if (!(this instanceof WriteStream)) return Reflect.construct(WriteStream, [path, given]);
    const options = toStreamOptions(given);
    const flush = options.flush ?? false;
    validateBoolean(flush, 'options.flush');
    const system = attachFile(this, path, options, 'w');
    if (system.write || !system.writev) validateFunction(system.write, 'options.fs.write');
    if (system.writev) validateFunction(system.writev, 'options.fs.writev');
    else Object.assign(this, { _writev: null });
    if (flush) validateFunction(system.fsync, 'options.fs.fsync');
    this.flush = flush;
    this.bytesWritten = 0;
    options.decodeStrings = true;
    Writable.call(this, options as object);
    if (options.encoding) this.setDefaultEncoding(options.encoding);
    return this;
  },
);
