// `socket._handle` and `server._handle`: native sockets, pipes and listeners, each known by an id.
// Methods return 0 or a negative errno, as Node's do.

import * as native from 'binding:net';
import { Buffer, FastBuffer } from '../buffer/buffer.ts';
import { errnoOf } from '../errors/system.ts';
import { type AsyncContext, getContext, setContext } from '../loop/context.ts';
import { activeLists } from '../process/active.ts';
import { invalidFdType } from './errors.ts';
import { type AddressInfo, fillAddress } from './ip.ts';

export const EOF = -4095;
/** What a write returns when its caller must wait with `whenFlushed`. */
export const QUEUED = 1;

export const IPV6_ONLY = 1;
export const REUSE_PORT = 2;

export type Piece = string | Uint8Array;

export const openHandles = new Map<number, StreamHandle>();
let areHooksSet = false;

activeLists.handles.push(function* () {
  for (const handle of openHandles.values()) {
    if (handle.referenced && handle.resourceType) yield [handle.resourceType, handle.owner ?? handle];
  }
});

/** As large as a typed array that V8 keeps inside its heap. */
const tray = new Uint8Array(new ArrayBuffer(64));

function takeFromTray(length: number): Buffer {
  const chunk = new FastBuffer(length);
  for (let index = 0; index < length; index++) chunk[index] = tray[index]!;
  return chunk;
}

function onRead(id: number, status: number, bytes?: ArrayBuffer): void {
  const handle = openHandles.get(id);
  if (handle === undefined) return;
  setContext(handle.context);
  if (status < 0) handle.onread?.(status);
  else handle.onread?.(status, bytes === undefined ? takeFromTray(status) : new FastBuffer(bytes));
}

function onAccept(id: number, outcome: number): void {
  const server = openHandles.get(id);
  if (!server?.onconnection) return outcome > 0 ? native.close(outcome) : undefined;
  setContext(server.context);
  if (outcome < 0) server.onconnection(outcome);
  else server.onconnection(0, server.wrapAccepted(outcome));
}

export class StreamHandle {
  /** 0 until there is a descriptor, and again once it is closed. */
  id = 0;
  /** The socket or server. */
  owner: unknown = null;
  context: AsyncContext = getContext();
  reading = false;
  referenced = true;
  onread: ((this: StreamHandle, status: number, chunk?: Buffer) => void) | null = null;
  onconnection: ((this: StreamHandle, status: number, client?: StreamHandle) => void) | null = null;

  constructor(id = 0) {
    if (id > 0) this.attach(id);
  }

  /** Takes what a binding that makes a handle returned. */
  attach(id: number): number {
    if (id < 0) return id;
    if (!areHooksSet) {
      areHooksSet = true;
      native.setReadHook(onRead, tray);
      native.setAcceptHook(onAccept);
    }
    this.id = id;
    openHandles.set(id, this);
    if (!this.referenced) native.setReferenced(id, false);
    return 0;
  }

  open(fd: number): number {
    return this.attach(native.open(fd));
  }

  get fd(): number {
    return this.id === 0 ? -1 : native.fdOf(this.id);
  }

  /** Its name in `process.getActiveResourcesInfo()`. */
  get resourceType(): string | undefined {
    return undefined;
  }

  get bytesRead(): number {
    return native.totals(this.id, false);
  }

  get bytesWritten(): number {
    return native.totals(this.id, true);
  }

  get writeQueueSize(): number {
    return native.queued(this.id);
  }

  /** Milliseconds since bytes last moved, even if Rust moved them; negative if that is not known. */
  idleTime(): number {
    return native.idleTime(this.id);
  }

  readStart(): number {
    native.setReading(this.id, true);
    return this.id === 0 ? errnoOf.ENOTCONN! : 0;
  }

  readStop(): number {
    native.setReading(this.id, false);
    return 0;
  }

  write(piece: Piece, encoding: string, isUnwatched = false): number {
    if (typeof piece !== 'string') return native.writeBytes(this.id, piece, isUnwatched);
    if (encoding === 'utf8' || encoding === 'utf-8') return native.writeUtf8(this.id, piece, isUnwatched);
    if (encoding === 'latin1' || encoding === 'binary') return native.writeLatin1(this.id, piece, isUnwatched);
    return native.writeBytes(this.id, Buffer.from(piece, encoding as never), isUnwatched);
  }

  writeAll(writes: { chunk: unknown; encoding: string }[], isUnwatched = false): number {
    const pieces = writes.map(({ chunk, encoding }) =>
      typeof chunk === 'string' && encoding !== 'utf8' ? Buffer.from(chunk, encoding as never) : (chunk as Piece),
    );
    return native.writeMany(this.id, pieces, isUnwatched);
  }

  whenFlushed(done: native.Done): number {
    return native.whenFlushed(this.id, done);
  }

  shutdown(done: native.Done): number {
    return native.shutdown(this.id, done);
  }

  setBlocking(blocking: boolean): number {
    return native.setBlocking(this.id, blocking);
  }

  listen(backlog: number): number {
    const status = native.listen(this.id, backlog);
    if (status === 0 && !this.referenced) native.setReferenced(this.id, false);
    return status;
  }

  /** The handle for a connection that this one accepted. */
  wrapAccepted(id: number): StreamHandle {
    return new Pipe(id);
  }

  ref(): void {
    native.setReferenced(this.id, (this.referenced = true));
  }

  unref(): void {
    native.setReferenced(this.id, (this.referenced = false));
  }

  hasRef(): boolean {
    return this.referenced;
  }

  /** Drops a socket that failed to connect, so that another can be tried. */
  discardDescriptor(): void {
    StreamHandle.prototype.close.call(this);
  }

  close(done?: () => void): void {
    openHandles.delete(this.id);
    native.close(this.id, typeof done === 'function' ? done : undefined);
    this.id = 0;
  }
}

/** What only TCP handles have. Other code asks with `?.`, since any handle may lack them. */
export interface StreamHandle {
  getsockname?(out: Partial<AddressInfo>): number;
  getpeername?(out: Partial<AddressInfo>): number;
  setNoDelay?(enable: boolean): number;
  setKeepAlive?(enable: boolean, idleSeconds: number, intervalSeconds?: number, count?: number): number;
  setTypeOfService?(value: number): number;
  getTypeOfService?(): number;
}

export class TCP extends StreamHandle {
  override get resourceType(): string {
    return this.onconnection ? 'TCPServerWrap' : 'TCPSocketWrap';
  }

  #ensureSocket(version: number): number {
    return this.id === 0 ? this.attach(native.createSocket(version)) : 0;
  }

  bind(address: string, port: number, flags = 0, version = address.includes(':') ? 6 : 4): number {
    const [ipv6Only, reusePort] = [(flags & IPV6_ONLY) !== 0, (flags & REUSE_PORT) !== 0];
    return this.#ensureSocket(version) || native.bind(this.id, address, port, ipv6Only, reusePort);
  }

  connect(address: string, port: number, done: native.Done): number {
    return this.#ensureSocket(address.includes(':') ? 6 : 4) || native.connect(this.id, address, port, done);
  }

  /** Closes with a reset instead of an orderly end. */
  reset(done?: () => void): number {
    const status = this.id === 0 ? errnoOf.EBADF! : native.setResetOnClose(this.id);
    this.close(done);
    return status;
  }

  override wrapAccepted(id: number): StreamHandle {
    return new TCP(id);
  }

  override getsockname(out: Partial<AddressInfo>): number {
    return fillAddress(out, native.localAddress(this.id));
  }

  override getpeername(out: Partial<AddressInfo>): number {
    return fillAddress(out, native.peerAddress(this.id));
  }

  override setNoDelay(enable: boolean): number {
    return this.id === 0 ? 0 : native.setNoDelay(this.id, enable);
  }

  override setKeepAlive(enable: boolean, idleSeconds: number, intervalSeconds?: number, count?: number): number {
    return this.id === 0 ? 0 : native.setKeepAlive(this.id, enable, Math.max(idleSeconds, 0), intervalSeconds, count);
  }

  override setTypeOfService(value: number): number {
    return this.id === 0 ? 0 : native.setTypeOfService(this.id, value);
  }

  override getTypeOfService(): number {
    return native.typeOfService(this.id);
  }
}

/** A Unix socket, or a pipe. */
export class Pipe extends StreamHandle {
  override get resourceType(): string {
    return 'PipeWrap';
  }

  #ensureSocket(): number {
    return this.id === 0 ? this.attach(native.createSocket(0)) : 0;
  }

  bind(path: string): number {
    return this.#ensureSocket() || native.bind(this.id, path);
  }

  connect(path: string, _port: unknown, done: native.Done): number {
    return this.#ensureSocket() || native.connect(this.id, path, undefined, done);
  }

  /** Adds permission bits to the socket's file. */
  widenAccess(bits: number): number {
    return native.widenAccess(this.id, bits);
  }
}

/** A listener without a socket: another process accepts, and Rust injects the connections under this id. */
export class ReceiverHandle extends StreamHandle {
  /** `address` is absent for a Unix socket. */
  constructor(address?: AddressInfo | null) {
    super(native.createReceiver());
    if (!address) return;
    this.getsockname = (out) => {
      Object.assign(out, address);
      return 0;
    };
  }

  override listen(): number {
    return 0;
  }

  override wrapAccepted(id: number): StreamHandle {
    return this.getsockname ? new TCP(id) : new Pipe(id);
  }
}

/** Takes charge of a socket or a pipe that is already open. */
export function openHandle(fd: number): TCP | Pipe {
  const kind = native.kindOf(fd);
  if (kind !== 'TCP' && kind !== 'PIPE') throw invalidFdType(kind);
  return new (kind === 'TCP' ? TCP : Pipe)(native.open(fd));
}
