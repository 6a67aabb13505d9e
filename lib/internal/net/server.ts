// net.Server.

import * as native from 'binding:net';
import { callable } from '../callable.ts';
import { invalidArgType } from '../errors/common.ts';
import { errnoError } from '../errors/system.ts';
import { captureRejectionSymbol, type EmitterOptions, EventEmitter } from '../events/emitter.ts';
import { nextTick } from '../loop/ticks.ts';
import { getDefaultHighWaterMark } from '../stream/side-state.ts';
import { validateNumber } from '../validators.ts';
import defer * as blocking from './block-list.ts';
import { serverNotRunning } from './errors.ts';
import { Pipe, type StreamHandle, TCP } from './handle.ts';
import { type AddressInfo, isIP } from './ip.ts';
import { kServe, listen, startListening } from './listening.ts';
import { serverSockets } from './observers.ts';
import { kState } from './socket-io.ts';
import { Socket } from './socket.ts';
import { keepAliveSeconds, type TuningOptions } from './tuning.ts';

/** Hears of the handle of a server that has begun to listen, and may send its connections to Rust. */
export const kOnListen = Symbol('onListen');
/** How many connections Rust is serving that have no `Socket`. */
export const kNativeConnections = Symbol('nativeConnections');
/** Makes and counts the `Socket` of such a connection. */
export const kAdopt = Symbol('adopt');

export interface ServerOptions extends EmitterOptions, TuningOptions {
  allowHalfOpen?: boolean;
  pauseOnConnect?: boolean;
  highWaterMark?: number;
  blockList?: blocking.BlockList;
}

/** The connections that were sent to one child process. */
export interface SentConnections {
  getConnections(done: (error: Error | null, count?: number) => void): void;
  close(done: () => void): void;
  once(event: 'exit', listener: () => void): unknown;
}

type ConnectionListener = (socket: Socket) => void;

class ServerMembers extends EventEmitter {
  declare allowHalfOpen: boolean;
  declare pauseOnConnect: boolean;
  declare noDelay: boolean;
  declare keepAlive: boolean;
  /** In seconds. */
  declare keepAliveInitialDelay: number;
  declare highWaterMark: number;
  declare blockList: blocking.BlockList | undefined;
  declare maxConnections: number | undefined;
  declare dropMaxConnection: boolean | undefined;
  declare _handle: StreamHandle | null;
  declare _connections: number;
  declare _connectionKey: string | undefined;
  declare _pipeName: string | undefined;
  declare _usingWorkers: boolean;
  declare _workers: SentConnections[];
  declare _unref: boolean;
  /** Changes with each `listen` and `close`, so that a late lookup can tell that it is not wanted. */
  declare _listeningId: number;

  listen(...values: unknown[]): this {
    listen(this, values);
    return this;
  }

  /** Packages that predate `listen(handle)` call or wrap this. */
  _listen2(address: string | null, port: number, addressType: number, backlog = 0, fd?: number, flags = 0): void {
    startListening(this, { address, port, addressType, backlog, fd, flags });
  }

  [kServe](handle: StreamHandle): void {
    handle.owner = this;
    handle.onconnection = onConnection;
    native.setConnectionOptions(handle.id ?? 0, this.noDelay, this.keepAlive, this.keepAliveInitialDelay);
    this[kOnListen](handle);
  }

  [kOnListen](_handle: StreamHandle): void {}

  [kNativeConnections](): number {
    return 0;
  }

  [kAdopt](id: number): Socket {
    return createSocket(this, this._pipeName === undefined ? new TCP(id) : new Pipe(id));
  }

  get listening(): boolean {
    return Boolean(this._handle);
  }

  address(): Partial<AddressInfo> | string | null {
    if (!this._handle?.getsockname) return this._pipeName ?? null;
    const found = {};
    const status = this._handle.getsockname(found);
    if (status) throw errnoError(status, 'address');
    return found;
  }

  getConnections(callback: (error: Error | null, count?: number) => void): this {
    let total = this._connections + this[kNativeConnections]();
    let awaited = this._workers.length;
    if (awaited === 0) nextTick(callback, null, total);
    for (const worker of this._workers) {
      worker.getConnections((error, count = 0) => {
        if (awaited === 0) return;
        total += count;
        awaited = error ? 0 : awaited - 1;
        if (awaited === 0) nextTick(callback, error ?? null, error ? undefined : total);
      });
    }
    return this;
  }

  close(callback?: (error?: Error) => void): this {
    this._listeningId++;
    if (typeof callback === 'function') {
      this.once('close', this._handle ? callback : () => callback(serverNotRunning()));
    }
    this._handle?.close();
    this._handle = null;
    // Each child that holds connections counts as one until it has none.
    this._connections += this._workers.length;
    if (this._workers.length === 0) this._emitCloseIfDrained();
    for (const worker of this._workers.slice()) {
      worker.close(() => {
        this._connections--;
        this._emitCloseIfDrained();
      });
    }
    return this;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (!this._handle) return;
    await new Promise<void>((resolve, reject) => this.close((error) => (error ? reject(error) : resolve())));
  }

  _emitCloseIfDrained(): void {
    if (!this._handle && this._connections === 0 && this[kNativeConnections]() === 0)
      nextTick(() => this.emit('close'));
  }

  _setupWorker(sent: SentConnections): void {
    this._usingWorkers = true;
    this._workers.push(sent);
    sent.once('exit', () => void (this._workers = this._workers.filter((other) => other !== sent)));
  }

  ref(): this {
    this._unref = false;
    this._handle?.ref();
    return this;
  }

  unref(): this {
    this._unref = true;
    this._handle?.unref();
    return this;
  }

  [captureRejectionSymbol](error: Error, event: unknown, socket: Socket): void {
    if (event === 'connection') socket.destroy(error);
    else this.emit('error', error);
  }
}

function createSocket(server: Server, handle: StreamHandle): Socket {
  const { allowHalfOpen, highWaterMark, pauseOnConnect: pauseOnCreate } = server;
  const socket = new Socket({ handle, allowHalfOpen, highWaterMark, pauseOnCreate });
  const tuning = socket[kState];
  tuning.noDelay = server.noDelay;
  tuning.keepAlive = server.keepAlive;
  tuning.idleSeconds = server.keepAliveInitialDelay;
  socket.server = socket._server = server;
  server._connections++;
  return socket;
}

/** What the `drop` event says of a connection. */
function endsOf(client: StreamHandle): object | undefined {
  if (!client.getsockname || !client.getpeername) return undefined;
  const [own, peer]: Partial<AddressInfo>[] = [{}, {}];
  client.getsockname(own);
  client.getpeername(peer);
  return {
    __proto__: null,
    localAddress: own.address,
    localPort: own.port,
    localFamily: own.family,
    remoteAddress: peer.address,
    remotePort: peer.port,
    remoteFamily: peer.family,
  };
}

function isBlocked({ blockList }: Server, client: StreamHandle): boolean {
  const peer: Partial<AddressInfo> = {};
  if (!blockList || !client.getpeername) return false;
  // A peer that has reset has no address any more, but its data can still be read.
  return client.getpeername(peer) !== 0 || blockList.check(peer.address!, `ipv${isIP(peer.address)}`);
}

function onConnection(this: StreamHandle, status: number, client?: StreamHandle): void {
  const server = this.owner as Server;
  if (!client) return void server.emit('error', errnoError(status, 'accept'));
  if (server.maxConnections != null && server._connections + server[kNativeConnections]() >= server.maxConnections) {
    const ends = endsOf(client);
    if (ends) server.emit('drop', ends);
    else server.emit('drop');
    return client.close();
  }
  if (isBlocked(server, client)) return client.close();
  const socket = createSocket(server, client);
  socket[kState].applyTo(client);
  server.emit('connection', socket);
  if (serverSockets.hasSubscribers) serverSockets.publish({ socket });
}

export type Server = ServerMembers;
export const Server = callable(
  ServerMembers,
  function Server(this: Server, given?: ServerOptions | ConnectionListener | null, listener?: ConnectionListener) {
    if (!(this instanceof Server)) return Reflect.construct(Server, [given, listener]);
    EventEmitter.call(this);
    if (typeof given === 'function') [given, listener] = [undefined, given];
    const options = given ?? {};
    if (typeof options !== 'object') throw invalidArgType('options', 'Object', options);
    const { highWaterMark = -1 } = options;
    validateNumber(highWaterMark, 'options.highWaterMark');
    if (typeof listener === 'function') this.on('connection', listener);

    this._connections = 0;
    this._handle = null;
    this._usingWorkers = false;
    this._workers = [];
    this._unref = false;
    this._listeningId = 1;
    this.allowHalfOpen = options.allowHalfOpen || false;
    this.pauseOnConnect = Boolean(options.pauseOnConnect);
    this.noDelay = Boolean(options.noDelay);
    this.keepAlive = Boolean(options.keepAlive);
    this.keepAliveInitialDelay = keepAliveSeconds(options);
    this.highWaterMark = highWaterMark < 0 ? getDefaultHighWaterMark() : highWaterMark;
    if (options.blockList) this.blockList = blocking.validateBlockList(options.blockList, 'options.blockList');
  },
);
