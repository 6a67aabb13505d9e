import { Buffer } from '../buffer/buffer.ts';
import { callable } from '../callable.ts';
import { outOfRange } from '../errors/common.ts';
import { finished } from '../stream/finished.ts';
import { Readable } from '../stream/readable.ts';
import { validateFunction, validateInteger } from '../validators.ts';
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
import defer * as relaying from './relay.ts';

interface ReadStreamMembers extends FileMembers {}

class ReadStreamMembers extends Readable {
  declare end: number;
  declare bytesRead: number;

  _read(size: number): void {
    const left = this.end - (this.pos ?? this.bytesRead) + 1;
    if (left <= 0) return void this.push(null);
    if (this._readableState.pipes.length > 0 && relaying.relay(this, left)) return;
    const wanted = Math.min(size, left);
    const file = this[kFile];
    const room = Buffer.allocUnsafeSlow(wanted);
    file.isBusy = true;
    file.system.read(this.fd!, room, 0, wanted, this.pos, (error, count) => {
      markIdle(file, error);
      if (this.destroyed) return;
      if (error) return void (this.autoClose ? this.destroy(error) : this.emit('error', error));
      if (count === 0) return void this.push(null);
      if (this.pos !== undefined) this.pos += count;
      this.bytesRead += count;
      // A copy, so that a short chunk neither keeps the room alive nor exposes its old contents.
      this.push(count === wanted ? room : Buffer.from(room.subarray(0, count)));
    });
  }

  _destroy(error: Error | null, done: Finish): void {
    closeFile(this, error, false, done);
  }

  close(done?: Finish): void {
    if (typeof done === 'function') finished(this, done);
    this.destroy();
  }
}

defineFileMembers(ReadStreamMembers.prototype, 'ReadStream', '_readableState');

export type ReadStream = ReadStreamMembers;
export const ReadStream = callable(
  ReadStreamMembers,
  function ReadStream(this: ReadStream, path: unknown, given?: unknown) {
    if (!(this instanceof ReadStream)) return Reflect.construct(ReadStream, [path, given]);
    const options = toStreamOptions(given);
    const { start, end = Infinity } = options as { start?: number; end?: number };
    if (end !== Infinity) validateInteger(end, 'end', 0);
    if (start !== undefined && start > end) throw outOfRange('start', `<= "end" (here: ${end})`, start);
    validateFunction(attachFile(this, path, options, 'r').read, 'options.fs.read');
    this.end = end;
    this.bytesRead = 0;
    if (options.highWaterMark === undefined) options.highWaterMark = 64 * 1024;
    Readable.call(this, options as object);
    return this;
  },
);
