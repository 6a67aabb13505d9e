// The state behind a dgram.Socket, and its way from unbound to bound to connected.

import * as net from 'binding:net';
import * as native from 'binding:udp';
import dns from '../../node/dns.ts';
import { FastBuffer } from '../buffer/buffer.ts';
import defer * as cluster from '../cluster/listen.ts';
import { isClusterWorker } from '../cluster/role.ts';
import { errnoError, errnoOf } from '../errors/system.ts';
import type { SignalLike } from '../events/abort.ts';
import { nextTick } from '../loop/ticks.ts';
import defer * as blocking from '../net/block-list.ts';
import { addressError, invalidFdType, ipBlocked } from '../net/errors.ts';
import { isIP } from '../net/ip.ts';
import { getOption } from '../options.ts';
import { validateFunction, validateUint32 } from '../validators.ts';
import { alreadyBound, badBufferSize, badType, bufferSizeError, notRunning } from './errors.ts';
import { IPV6_ONLY, REUSE_ADDRESS, REUSE_PORT, type Sender, UDP } from './handle.ts';
import type { Socket } from './socket.ts';

type Found = (error: Error | null, address: string) => void;
export type Sent = (error: Error | null, bytes?: number) => void;

export interface SocketOptions {
  type: 'udp4' | 'udp6';
  lookup?: (host: string, family: number, done: Found) => void;
  reuseAddr?: boolean;
  reusePort?: boolean;
  ipv6Only?: boolean;
  recvBufferSize?: number;
  sendBufferSize?: number;
  receiveBlockList?: blocking.BlockList;
  sendBlockList?: blocking.BlockList;
  signal?: SignalLike;
}

export type Progress = 'no' | 'soon' | 'yes';

export class Endpoint {
  readonly socket: Socket;
  readonly options: SocketOptions;
  readonly family: 4 | 6;
  /** `null` once the socket is closed. */
  handle: UDP | null = new UDP();
  bound: Progress = 'no';
  connected: Progress = 'no';
  /** What must wait until the socket is bound. */
  waiting: (() => void)[] | undefined = undefined;
  readonly #queuesAll = getOption('--test-udp-no-try-send') === true;

  constructor(socket: Socket, options: SocketOptions) {
    const { type, lookup, recvBufferSize, sendBufferSize, receiveBlockList, sendBlockList } = options;
    if (recvBufferSize) validateUint32(recvBufferSize, 'options.recvBufferSize');
    if (sendBufferSize) validateUint32(sendBufferSize, 'options.sendBufferSize');
    if (receiveBlockList) blocking.validateBlockList(receiveBlockList, 'options.receiveBlockList');
    if (sendBlockList) blocking.validateBlockList(sendBlockList, 'options.sendBlockList');
    if (lookup !== undefined) validateFunction(lookup, 'lookup');
    if (type !== 'udp4' && type !== 'udp6') throw badType();
    this.socket = socket;
    this.options = { ...options };
    this.family = type === 'udp4' ? 4 : 6;
  }

  get anyAddress(): string {
    return this.family === 4 ? '0.0.0.0' : '::';
  }

  get loopback(): string {
    return this.family === 4 ? '127.0.0.1' : '::1';
  }

  get flags(): number {
    const { ipv6Only, reuseAddr, reusePort } = this.options;
    return (ipv6Only ? IPV6_ONLY : 0) | (reuseAddr ? REUSE_ADDRESS : 0) | (reusePort ? REUSE_PORT : 0);
  }

  running(): UDP {
    if (this.handle === null) throw notRunning();
    return this.handle;
  }

  /** Calls `found` unless the socket is closed meanwhile. */
  lookUp(host: string, found: Found): void {
    const lookup = this.options.lookup ?? dns.lookup;
    lookup(host, this.family, (error: Error | null, address: string) => this.handle && found(error, address));
  }

  beginBinding(): void {
    this.running();
    if (this.bound !== 'no') throw alreadyBound();
    this.bound = 'soon';
  }

  bindTo(host: string | undefined, port: number, isExclusive: boolean): void {
    this.lookUp(host || this.anyAddress, (error, address) => {
      if (error) return this.#failToBind(error);
      const describe = (status: number) => addressError(status, 'bind', address, port);
      if (!isExclusive && !this.options.reusePort && isClusterWorker()) return this.#ask(address, port, -1, describe);
      const status = this.bindNow(address, port);
      if (status === 0) this.listen();
      else this.#failToBind(describe(status));
    });
  }

  bindNow(address: string, port: number): number {
    return isIP(address) === this.family ? this.handle!.bind(address, port, this.flags) : errnoOf.EINVAL!;
  }

  bindToDescriptor(fd: number, isExclusive: boolean): void {
    if (!isExclusive && isClusterWorker()) return this.#ask(null, null, fd, (status) => errnoError(status, 'open'));
    const status = net.kindOf(fd) === 'UDP' ? this.handle!.open(fd) : undefined;
    if (status === 0) return this.listen();
    this.bound = 'no';
    throw status === undefined ? invalidFdType(net.kindOf(fd)) : errnoError(status, 'open');
  }

  /** A worker of a cluster gets its handle from the primary. */
  #ask(address: string | null, port: number | null, fd: number, describe: (status: number) => Error): void {
    const request = { address, port, addressType: this.options.type, fd, flags: this.flags };
    cluster.requestDatagram(this.socket, request, (status: number, handle?: UDP | null) => {
      if (this.handle === null) handle?.close();
      else if (status) this.#failToBind(describe(status));
      else this.useHandle(handle!);
    });
  }

  useHandle(handle: UDP): void {
    if (!this.handle!.hasRef()) handle.unref();
    handle.context = this.handle!.context;
    this.handle!.close();
    this.handle = handle;
    this.listen();
  }

  #failToBind(error: Error): void {
    const { waiting = [] } = this;
    this.bound = 'no';
    this.waiting = undefined;
    if (this.connected === 'soon') this.connected = 'no';
    this.socket.emit('error', error);
    // Datagrams are dropped, but a socket that was told to close must.
    if (waiting.includes(this.close)) this.close();
  }

  startReceiving(): void {
    const { recvBufferSize, sendBufferSize } = this.options;
    const handle = this.running();
    handle.owner = this.socket;
    handle.onmessage = (status, bytes, sender) => this.#receive(status, bytes!, sender!);
    handle.recvStart();
    this.bound = 'yes';
    if (recvBufferSize) this.bufferSize(true, recvBufferSize);
    if (sendBufferSize) this.bufferSize(false, sendBufferSize);
  }

  listen(): void {
    this.startReceiving();
    this.socket.emit('listening');
    const { waiting = [] } = this;
    this.waiting = undefined;
    for (const action of waiting) if (this.handle) action();
  }

  #receive(status: number, bytes: ArrayBuffer, sender: Sender): void {
    if (status < 0) return void this.socket.emit('error', errnoError(status, 'recvmsg'));
    if (this.options.receiveBlockList?.check(sender.address, sender.family)) return;
    this.socket.emit('message', new FastBuffer(bytes), sender);
  }

  whenBound(action: () => void): void {
    if (this.bound === 'yes') action();
    else (this.waiting ??= []).push(action);
  }

  #refusal(address: string): Error | undefined {
    return this.options.sendBlockList?.check(address, `ipv${isIP(address)}`) ? ipBlocked(address) : undefined;
  }

  /** Returns the reason if it fails. */
  connectNow(address: string, port: number, shownAs?: string): Error | undefined {
    const refusal = this.#refusal(address);
    const status = refusal ? 0 : native.connect(this.handle!.id, address, port);
    this.connected = refusal || status ? 'no' : 'yes';
    return status ? addressError(status, 'connect', shownAs, port) : refusal;
  }

  /** Without an address, the datagram goes to the connected peer. */
  transmit(bytes: ArrayBufferView, address: string | undefined, port: number, shownAs?: string, done?: Sent): void {
    const refusal = address === undefined ? undefined : this.#refusal(address);
    if (refusal) return done && nextTick(done, refusal);
    const { id } = this.handle!;
    const { byteLength } = bytes;
    let status = this.#queuesAll ? errnoOf.EAGAIN! : native.trySend(id, bytes, address, port);
    if (status === 0) return done && nextTick(done, null, byteLength);
    const describe = (errno: number) => addressError(errno, 'send', shownAs, port);
    if (status === errnoOf.EAGAIN) {
      status = native.enqueue(id, bytes, address, port, (outcome) =>
        done?.(outcome ? describe(outcome) : null, byteLength),
      );
    }
    if (status !== 0 && done) nextTick(done, describe(status));
  }

  bufferSize(isForReceiving: boolean, size: number): number {
    if (size >>> 0 !== size) throw badBufferSize();
    const outcome = native.bufferSize(this.running().id, isForReceiving, size);
    if (outcome < 0) throw bufferSizeError(outcome, isForReceiving);
    return outcome;
  }

  readonly close = (): void => {
    this.running().close();
    this.handle = null;
    nextTick(() => this.socket.emit('close'));
  };
}
