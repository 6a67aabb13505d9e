// net.Socket.

import { callable } from '../callable.ts';
import { invalidArgType, invalidArgValue, missingArgs } from '../errors/common.ts';
import { errnoError } from '../errors/system.ts';
import { nextTick, queueMicrotask } from '../loop/ticks.ts';
import { Duplex } from '../stream/duplex.ts';
import type { Callback, DuplexOptions, QueuedWrite } from '../stream/types.ts';
import { validateFunction, validateInt32 } from '../validators.ts';
import { pairOf } from './arguments.ts';
import defer * as blocking from './block-list.ts';
import { BoundSocket, claimHandle } from './bound-socket.ts';
import defer * as connecting from './connecting.ts';
import { invalidHandleType, socketClosed } from './errors.ts';
import { openHandle, type Piece, type StreamHandle, TCP } from './handle.ts';
import { checkedTimeout, IdleTimer } from './idle-timer.ts';
import type { AddressInfo } from './ip.ts';
import { type OnRead, OwnBuffer } from './own-buffer.ts';
import {
  attachHandle,
  kState,
  send,
  SocketState,
  startReading,
  stopReading,
  unsentBytes,
  writeAfterPeerEnded,
} from './socket-io.ts';
import type { TuningOptions } from './tuning.ts';

export interface SocketOptions extends DuplexOptions, TuningOptions {
  fd?: number;
  handle?: StreamHandle | BoundSocket | null;
  onread?: OnRead | null;
  blockList?: blocking.BlockList;
  pauseOnCreate?: boolean;
  manualStart?: boolean;
}

export interface KeepAliveOptions {
  enable?: boolean;
  initialDelay?: number;
  interval?: number;
  count?: number;
}

/** The server that counts a socket among its connections. */
interface Counter {
  _connections: number;
  _emitCloseIfDrained?(): void;
}

class SocketMembers extends Duplex {
  declare connecting: boolean;
  declare server: object | null;
  declare timeout: number | undefined;
  declare autoSelectFamilyAttemptedAddresses: string[] | undefined;
  declare _handle: StreamHandle | null;
  declare _server: Counter | null;
  /** The socket beneath a TLS socket. */
  declare _parent: Socket | null;
  declare _host: string | null;
  declare _hadError: boolean;
  declare _closeAfterHandlingError: boolean;
  declare _sockname: Partial<AddressInfo> | null;
  declare _pendingData: Piece | QueuedWrite[] | null;
  declare _pendingEncoding: string;
  declare [kState]: SocketState;

  connect(...values: unknown[]): this {
    const [options, callback] = pairOf<connecting.ConnectOptions>(values);
    if (callback !== null) this.once('connect', callback);
    if (this._parent?.connecting) return this;
    if (options.port === undefined && options.path == null) throw missingArgs(['options', 'port', 'path']);
    connecting.connect(this, options);
    return this;
  }

  get _connecting(): boolean {
    return this.connecting;
  }

  get pending(): boolean {
    return !this._handle || this.connecting;
  }

  get readyState(): string {
    if (this.connecting) return 'opening';
    if (this.readable) return this.writable ? 'open' : 'readOnly';
    return this.writable ? 'writeOnly' : 'closed';
  }

  override _read(): void {
    if (this.connecting || !this._handle) this.once('connect', () => startReading(this));
    else startReading(this);
  }

  override read(size?: number): unknown {
    if (this[kState]?.ownBuffer) startReading(this);
    return super.read(size);
  }

  override pause(): this {
    if (this[kState]?.ownBuffer && this._handle?.reading) stopReading(this._handle);
    return super.pause();
  }

  override resume(): this {
    if (this[kState]?.ownBuffer) startReading(this);
    return super.resume();
  }

  override _write(chunk: Piece, encoding: string, done: Callback): void {
    send(this, chunk, encoding ?? 'utf8', done);
  }

  override _writev(writes: QueuedWrite[], done: Callback): void {
    send(this, writes, undefined, done);
  }

  override end(chunk?: unknown, encoding?: string | Callback | null, callback?: Callback): this {
    super.end(chunk, encoding, callback);
    return this;
  }

  override _final(done: Callback): void {
    if (this.connecting) return void this.once('connect', () => this._final(done));
    // It fails only if the peer is gone, which reading reports.
    if (!this._handle || this._handle.shutdown(() => done()) !== 0) done();
  }

  destroySoon(): void {
    if (this.writable) this.end();
    if (this.writableFinished) this.destroy();
    else this.once('finish', this.destroy);
  }

  resetAndDestroy(): this {
    if (!this._handle) return this.destroy(socketClosed());
    if (!(this._handle instanceof TCP)) throw invalidHandleType();
    if (this.connecting) return this.once('connect', () => this._reset());
    return this._reset();
  }

  _reset(): this {
    this[kState].closesWithReset = true;
    return this.destroy();
  }

  override _destroy(error: Error | null, done: Callback): void {
    this.connecting = false;
    stopTimers(this);
    if (this._handle) {
      releaseHandle(this, this._handle, Boolean(error));
      done(error);
    } else {
      done(error);
      nextTick(() => this.emit('close'));
    }
    if (!this._server) return;
    this._server._connections--;
    this._server._emitCloseIfDrained?.();
  }

  setTimeout(ms: number, listener?: () => void): this {
    if (this.destroyed) return this;
    this.timeout = ms;
    const limit = checkedTimeout(ms, 'msecs');
    const state = this[kState];
    state.timer?.stop();
    state.timer = ms === 0 ? null : new IdleTimer(this, limit);
    if (listener === undefined) return this;
    validateFunction(listener, 'callback');
    return ms === 0 ? this.removeListener('timeout', listener) : this.once('timeout', listener);
  }

  _onTimeout(): void {
    this.emit('timeout');
  }

  /** Notes activity. */
  _unrefTimer(): void {
    this[kState].timer?.refresh();
    this._parent?._unrefTimer();
  }

  setNoDelay(enable: unknown = true): this {
    this[kState].setNoDelay(this._handle, Boolean(enable));
    return this;
  }

  setKeepAlive(enable?: boolean | KeepAliveOptions, initialDelay = 0, interval?: number, count?: number): this {
    if (typeof enable === 'object' && enable !== null) ({ enable, initialDelay = 0, interval, count } = enable);
    this[kState].setKeepAlive(this._handle, Boolean(enable), initialDelay, interval, count);
    return this;
  }

  setTypeOfService(value: number): this {
    if (Number.isNaN(value)) throw invalidArgType('tos', 'number', value);
    validateInt32(value, 'tos', 0, 255);
    this[kState].setTypeOfService(this._handle, value);
    return this;
  }

  getTypeOfService(): number {
    if (this.pending || !this._handle?.getTypeOfService) return this[kState].typeOfService ?? 0;
    const value = this._handle.getTypeOfService();
    if (value < 0) throw errnoError(value, 'getTypeOfService');
    return value;
  }

  ref(): this {
    if (this._handle) this._handle.ref?.();
    else this.once('connect', this.ref);
    return this;
  }

  unref(): this {
    if (this._handle) this._handle.unref?.();
    else this.once('connect', this.unref);
    return this;
  }

  _getpeername(): Partial<AddressInfo> {
    const state = this[kState];
    if (state?.peer) return state.peer;
    const found = {};
    if (!this.connecting && this._handle?.getpeername?.(found) === 0) state.peer = found;
    return found;
  }

  _getsockname(): Partial<AddressInfo> {
    if (this._sockname) return this._sockname;
    const found = {};
    if (this._handle?.getsockname?.(found) === 0) this._sockname = found;
    return found;
  }

  address(): Partial<AddressInfo> {
    return this._getsockname();
  }

  get remoteAddress(): string | undefined {
    return this._getpeername().address;
  }

  get remoteFamily(): string | undefined {
    return this._getpeername().family;
  }

  get remotePort(): number | undefined {
    return this._getpeername().port;
  }

  get localAddress(): string | undefined {
    return this._getsockname().address;
  }

  get localFamily(): string | undefined {
    return this._getsockname().family;
  }

  get localPort(): number | undefined {
    return this._getsockname().port;
  }

  get bufferSize(): number | undefined {
    return this._handle ? this.writableLength : undefined;
  }

  get bytesRead(): number {
    return this._handle ? this._handle.bytesRead : this[kState]?.bytesRead;
  }

  get _bytesDispatched(): number {
    return this._handle ? this._handle.bytesWritten : this[kState]?.bytesWritten;
  }

  get bytesWritten(): number | undefined {
    return this._writableState ? this._bytesDispatched + unsentBytes(this) : undefined;
  }
}

function stopTimers(socket: Socket): void {
  socket[kState].timer?.stop();
  socket[kState].timer = null;
  if (socket._parent) stopTimers(socket._parent);
}

function releaseHandle(socket: Socket, handle: StreamHandle, hadError: boolean): void {
  const state = socket[kState];
  state.bytesRead = handle.bytesRead;
  state.bytesWritten = handle.bytesWritten;
  const announce = () => void socket.emit('close', hadError);
  const close = () => {
    socket._handle = socket._sockname = handle.onread = null;
    if (state.closesWithReset) (handle as TCP).reset(announce);
    else handle.close(announce);
    state.closesWithReset = false;
  };
  // Listeners of the error may still want the addresses.
  if (socket._closeAfterHandlingError) queueMicrotask(close);
  else close();
}

function onPeerEnded(this: Socket): void {
  if (!this.allowHalfOpen) this.write = writeAfterPeerEnded;
}

function streamOptions(options: SocketOptions): DuplexOptions {
  for (const name of ['objectMode', 'readableObjectMode', 'writableObjectMode'] as const) {
    if (options[name]) throw invalidArgValue(`options.${name}`, options[name], 'is not supported');
  }
  const allowHalfOpen = Boolean(options.allowHalfOpen);
  // `close` comes from `_destroy`, once the descriptor is closed.
  return { ...options, allowHalfOpen, emitClose: false, autoDestroy: true, decodeStrings: false };
}

function givenHandle({ handle, fd }: SocketOptions): StreamHandle | undefined {
  if (handle !== undefined && handle !== null) return handle instanceof BoundSocket ? claimHandle(handle) : handle;
  if (fd === undefined) return undefined;
  validateInt32(fd, 'fd', 0);
  return openHandle(fd);
}

export type Socket = SocketMembers;
export const Socket = callable(SocketMembers, function Socket(this: Socket, given?: SocketOptions | number | null) {
  if (!(this instanceof Socket)) return Reflect.construct(Socket, [given]);
  const options = typeof given === 'number' ? { fd: given } : (given ?? {});
  const forStream = streamOptions(options);
  const state = (this[kState] = new SocketState(options));
  this.connecting = this._hadError = this._closeAfterHandlingError = false;
  this._handle = this._parent = this._host = this._sockname = this._pendingData = this.server = this._server = null;
  this._pendingEncoding = '';
  Duplex.call(this, forStream);
  if (options.blockList) state.blockList = blocking.validateBlockList(options.blockList, 'options.blockList');
  state.ownBuffer = OwnBuffer.from(options.onread);
  this.on('end', onPeerEnded);

  const handle = givenHandle(options);
  if (handle === undefined) return;
  attachHandle(this, handle);
  if (options.readable === false || options.handle instanceof BoundSocket) return;
  if (options.pauseOnCreate) {
    stopReading(handle);
    this._readableState.flowing = false;
  } else if (!options.manualStart) {
    this.read(0);
  }
});
