// tty.ReadStream and tty.WriteStream.

import * as net from 'binding:net';
import * as native from 'binding:tty';
import { callable } from '../callable.ts';
import { defineError } from '../errors/coded.ts';
import { errnoError, errnoOf } from '../errors/system.ts';
import { StreamHandle } from '../net/handle.ts';
import { Socket, type SocketOptions } from '../net/socket.ts';
import defer * as os from '../os/errors.ts';
import defer * as cursor from '../readline/cursor.ts';
import { type Environment, getColorDepth, hasColors } from './colors.ts';

const invalidFd = defineError(RangeError, 'ERR_INVALID_FD', (fd: unknown) => `"fd" must be a positive integer: ${fd}`);

class TTY extends StreamHandle {
  override get resourceType(): string {
    return 'TTYWrap';
  }

  setRawMode(raw: boolean): number {
    return native.setRawMode(this.fd, raw);
  }

  getWindowSize(out: number[]): number {
    const size = native.windowSize(this.fd);
    if (typeof size === 'number') return size;
    [out[0], out[1]] = size;
    return 0;
  }
}

function openTerminal(fd: unknown): TTY {
  if (typeof fd !== 'number' || fd < 0 || (fd | 0) !== fd) throw invalidFd(fd);
  const kind = net.kindOf(fd);
  if (kind !== 'FILE' && kind !== 'UNKNOWN') return new TTY(net.open(fd));
  const failure = { errno: errnoOf.EINVAL!, code: 'EINVAL', message: 'invalid argument', syscall: 'uv_tty_init' };
  throw os.wrappedSystemError('ERR_TTY_INIT_FAILED', 'TTY initialization failed', failure);
}

class ReadStreamMembers extends Socket {
  declare _handle: TTY | null;
  declare isRaw: boolean;
  declare isTTY: boolean;

  setRawMode(raw: unknown): this {
    const status = this._handle?.setRawMode(Boolean(raw));
    if (status) this.emit('error', errnoError(status, 'setRawMode'));
    else this.isRaw = Boolean(raw);
    return this;
  }
}

export type ReadStream = ReadStreamMembers;
export const ReadStream = callable(
  ReadStreamMembers,
  function ReadStream(this: ReadStream, fd: number, options?: SocketOptions) {
    if (!(this instanceof ReadStream)) return Reflect.construct(ReadStream, [fd, options]);
    Socket.call(this, { readableHighWaterMark: 0, handle: openTerminal(fd), manualStart: true, ...options });
    this.isRaw = false;
    this.isTTY = true;
  },
);

class WriteStreamMembers extends Socket {
  declare _handle: TTY | null;
  declare isTTY: boolean;
  declare columns: number | undefined;
  declare rows: number | undefined;

  getColorDepth(env?: Environment): number {
    return getColorDepth(env);
  }

  hasColors(count?: number | Environment, env?: Environment): boolean {
    return hasColors(count, env);
  }

  getWindowSize(): (number | undefined)[] {
    return [this.columns, this.rows];
  }

  _refreshSize(): void {
    const size: number[] = [];
    const status = this._handle?.getWindowSize(size);
    if (status) return void this.emit('error', errnoError(status, 'getWindowSize'));
    if (size[0] === this.columns && size[1] === this.rows) return;
    [this.columns, this.rows] = size;
    this.emit('resize');
  }

  cursorTo(x: number, y?: number, callback?: () => void): boolean {
    return cursor.cursorTo(this, x, y, callback);
  }

  moveCursor(dx: number, dy: number, callback?: () => void): boolean {
    return cursor.moveCursor(this, dx, dy, callback);
  }

  clearLine(direction: number, callback?: () => void): boolean {
    return cursor.clearLine(this, direction, callback);
  }

  clearScreenDown(callback?: () => void): boolean {
    return cursor.clearScreenDown(this, callback);
  }
}

export type WriteStream = WriteStreamMembers;
export const WriteStream = callable(WriteStreamMembers, function WriteStream(this: WriteStream, fd: number) {
  if (!(this instanceof WriteStream)) return Reflect.construct(WriteStream, [fd]);
  const handle = openTerminal(fd);
  Socket.call(this, { readableHighWaterMark: 0, handle, manualStart: true });
  // So that stdout and stderr interleave on the screen as they were written.
  handle.setBlocking(true);
  const size: number[] = [];
  if (handle.getWindowSize(size) === 0) [this.columns, this.rows] = size;
});
WriteStream.prototype.isTTY = true;
