// dgram.Socket.

import * as native from 'binding:udp';
import { Buffer } from '../buffer/buffer.ts';
import { outOfBounds } from '../buffer/errors.ts';
import { asBuffer } from '../buffer/memory.ts';
import { callable } from '../callable.ts';
import { invalidArgType, invalidArgValue, missingArgs } from '../errors/common.ts';
import { errnoError } from '../errors/system.ts';
import { addAbortListener } from '../events/abort.ts';
import { errorMonitor, EventEmitter } from '../events/emitter.ts';
import { nextTick } from '../loop/ticks.ts';
import { addressError } from '../net/errors.ts';
import { type AddressInfo, isIP, validatePort } from '../net/ip.ts';
import { datagramSockets } from '../net/observers.ts';
import { validateAbortSignal, validateNumber, validateObject, validateString } from '../validators.ts';
import { Endpoint, type Sent, type SocketOptions } from './endpoint.ts';
import { alreadyConnected, notConnected } from './errors.ts';
import { UDP } from './handle.ts';

const kEndpoint = Symbol('endpoint');
const PAYLOADS = ['Buffer', 'TypedArray', 'DataView', 'string'];

interface BindOptions {
  port?: number;
  address?: string;
  exclusive?: boolean;
  fd?: number;
}

function check(status: number, syscall: string): void {
  if (status) throw errnoError(status, syscall);
}

function toBytes(payload: unknown, name: string, shown = payload): Uint8Array {
  if (typeof payload === 'string') return Buffer.from(payload);
  if (!ArrayBuffer.isView(payload)) throw invalidArgType(name, PAYLOADS, shown);
  return asBuffer(payload);
}

function joinPayload(payload: unknown): Uint8Array {
  if (!Array.isArray(payload)) return toBytes(payload, 'buffer');
  return Buffer.concat(Array.from(payload, (part) => toBytes(part, 'buffer list arguments', payload)));
}

function slicePayload(payload: unknown, offset: unknown, length: unknown): Uint8Array {
  const bytes = toBytes(payload, 'buffer');
  const [start, size] = [(offset as number) >>> 0, (length as number) >>> 0];
  if (start > bytes.length) throw outOfBounds('offset');
  if (start + size > bytes.length) throw outOfBounds('length');
  return bytes.subarray(start, start + size);
}

function validateLiteral(address: unknown, name: string, method: string): asserts address is string {
  validateString(address, name);
  if (isIP(address)) return;
  throw invalidArgValue(name, address, `must be a numeric IP address; ${method} does not perform DNS resolution`);
}

class SocketMembers extends EventEmitter {
  declare type: string;
  declare [kEndpoint]: Endpoint;

  bind(target?: unknown, ...rest: unknown[]): this {
    const endpoint = this[kEndpoint];
    endpoint.beginBinding();
    const callback = rest.length > 0 ? rest.at(-1) : target;
    if (typeof callback === 'function') callOnceBound(this, callback);
    const isObject = typeof target === 'object' && target !== null;
    const positional = { port: target, address: typeof rest[0] === 'function' ? '' : rest[0] };
    const { port, address, exclusive, fd } = (isObject ? target : positional) as BindOptions;
    if (target instanceof UDP) endpoint.useHandle(target);
    else if (Number.isInteger(fd) && fd! > 0) endpoint.bindToDescriptor(fd!, Boolean(exclusive));
    else endpoint.bindTo(address, Number(port) || 0, Boolean(exclusive));
    return this;
  }

  bindSync(options: BindOptions = {}): Partial<AddressInfo> {
    const endpoint = this[kEndpoint];
    validateObject(options, 'options');
    const address = options.address ?? endpoint.anyAddress;
    const port = validatePort(options.port ?? 0, 'options.port');
    validateLiteral(address, 'options.address', 'bindSync');
    endpoint.beginBinding();
    const status = endpoint.bindNow(address, port);
    endpoint.bound = 'no';
    if (status) throw addressError(status, 'bind', address, port);
    endpoint.startReceiving();
    nextTick(() => endpoint.handle && this.emit('listening'));
    return this.address();
  }

  connect(given: unknown, host: unknown = '', callback?: unknown): void {
    const endpoint = this[kEndpoint];
    const port = validatePort(given, 'Port', 1);
    if (typeof host === 'function') [host, callback] = ['', host];
    validateString(host, 'address');
    if (endpoint.connected !== 'no') throw alreadyConnected();
    if (endpoint.bound === 'no') this.bind({ port: 0, exclusive: true }, null);
    endpoint.connected = 'soon';
    const listener = callback as ((error?: Error) => void) | undefined;
    if (listener) this.once('connect', listener);
    const report = (error?: Error) => {
      if (!error) return void this.emit('connect');
      if (!listener) return void this.emit('error', error);
      this.removeListener('connect', listener);
      listener(error);
    };
    endpoint.whenBound(() => {
      endpoint.lookUp(host || endpoint.loopback, (error, address) => {
        endpoint.connected = 'no';
        nextTick(report, error ?? endpoint.connectNow(address, port, host));
      });
    });
  }

  connectSync(given: unknown, host?: unknown): void {
    const endpoint = this[kEndpoint];
    const port = validatePort(given, 'Port', 1);
    const address = host || endpoint.loopback;
    validateLiteral(address, 'address', 'connectSync');
    if (endpoint.connected !== 'no') throw alreadyConnected();
    endpoint.running();
    if (endpoint.bound !== 'yes') this.bindSync();
    const error = endpoint.connectNow(address, port, address);
    if (error) throw error;
    nextTick(() => endpoint.handle && this.emit('connect'));
  }

  disconnect(): void {
    const endpoint = this[kEndpoint];
    if (endpoint.connected !== 'yes') throw notConnected();
    check(native.disconnect(endpoint.running().id), 'connect');
    endpoint.connected = 'no';
  }

  sendto(payload: unknown, offset: unknown, length: unknown, port: unknown, address: unknown, callback?: Sent): void {
    for (const [name, value] of Object.entries({ offset, length, port })) validateNumber(value, name);
    validateString(address, 'address');
    this.send(payload, offset, length, port, address, callback);
  }

  /** `(payload[, offset, length][, port][, address][, callback])`. */
  send(payload: unknown, ...rest: unknown[]): void {
    const endpoint = this[kEndpoint];
    const isConnected = endpoint.connected === 'yes';
    const hasRange = isConnected ? typeof rest[1] === 'number' : rest[3] || (rest[2] && typeof rest[2] !== 'function');
    const bytes = hasRange ? slicePayload(payload, rest.shift(), rest.shift()) : joinPayload(payload);
    const done = rest.find((value) => typeof value === 'function') as Sent | undefined;
    const host = rest[1] === done ? undefined : (rest[1] ?? undefined);
    if (isConnected) {
      if ((rest[0] && rest[0] !== done) || host) throw alreadyConnected();
      endpoint.running();
      return endpoint.transmit(bytes, undefined, 0, undefined, done);
    }
    const port = validatePort(rest[0], 'Port', 1);
    if (host !== undefined) validateString(host, 'address');
    endpoint.running();
    if (endpoint.bound === 'no') this.bind({ port: 0, exclusive: true }, null);
    endpoint.whenBound(() => {
      endpoint.lookUp(host || endpoint.loopback, (error, address) => {
        if (!error) endpoint.transmit(bytes, address, port, host, done);
        else nextTick(() => (done ? done(error) : this.emit('error', error)));
      });
    });
  }

  close(callback?: unknown): this {
    const endpoint = this[kEndpoint];
    if (typeof callback === 'function') this.on('close', callback as () => void);
    if (endpoint.waiting) endpoint.waiting.push(endpoint.close);
    else endpoint.close();
    return this;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (this[kEndpoint].handle) await new Promise((resolve) => this.close(resolve));
  }

  address(): Partial<AddressInfo> {
    const found = {};
    check(this[kEndpoint].running().getsockname(found), 'getsockname');
    return found;
  }

  remoteAddress(): Partial<AddressInfo> {
    const handle = this[kEndpoint].running();
    if (this[kEndpoint].connected !== 'yes') throw notConnected();
    const found = {};
    check(handle.getpeername(found), 'getpeername');
    return found;
  }

  setBroadcast(flag: unknown): void {
    setOption(this, 'setBroadcast', flag ? 1 : 0);
  }

  setTTL(ttl: unknown): number {
    validateNumber(ttl, 'ttl');
    return setOption(this, 'setTTL', ttl);
  }

  setMulticastTTL(ttl: unknown): number {
    validateNumber(ttl, 'ttl');
    return setOption(this, 'setMulticastTTL', ttl);
  }

  setMulticastLoopback<Flag>(flag: Flag): Flag {
    setOption(this, 'setMulticastLoopback', flag ? 1 : 0);
    return flag;
  }

  setMulticastInterface(address: unknown): void {
    const { id } = this[kEndpoint].running();
    validateString(address, 'interfaceAddress');
    check(native.setMulticastInterface(id, address), 'setMulticastInterface');
  }

  addMembership(group?: string, via?: string): void {
    changeMembership(this, 'addMembership', group, undefined, via);
  }

  dropMembership(group?: string, via?: string): void {
    changeMembership(this, 'dropMembership', group, undefined, via);
  }

  addSourceSpecificMembership(source: string, group: string, via?: string): void {
    changeMembership(this, 'addSourceSpecificMembership', group, source, via);
  }

  dropSourceSpecificMembership(source: string, group: string, via?: string): void {
    changeMembership(this, 'dropSourceSpecificMembership', group, source, via);
  }

  ref(): this {
    this[kEndpoint].handle?.ref();
    return this;
  }

  unref(): this {
    this[kEndpoint].handle?.unref();
    return this;
  }

  setRecvBufferSize(size: number): void {
    this[kEndpoint].bufferSize(true, size);
  }

  setSendBufferSize(size: number): void {
    this[kEndpoint].bufferSize(false, size);
  }

  getRecvBufferSize(): number {
    return this[kEndpoint].bufferSize(true, 0);
  }

  getSendBufferSize(): number {
    return this[kEndpoint].bufferSize(false, 0);
  }

  getSendQueueSize(): number {
    return native.queued(this[kEndpoint].running().id)[1];
  }

  getSendQueueCount(): number {
    return native.queued(this[kEndpoint].running().id)[0];
  }
}

/** The callback of `bind` is forgotten if binding fails. */
function callOnceBound(socket: Socket, callback: Function): void {
  const forget = () => socket.removeListener('listening', onListening).removeListener(errorMonitor, forget);
  const onListening = () => callback.call(forget());
  socket.on(errorMonitor, forget).on('listening', onListening);
}

function setOption(socket: Socket, name: native.Option, value: number): number {
  check(native.setOption(socket[kEndpoint].running().id, name, value), name);
  return value;
}

function changeMembership(socket: Socket, method: string, group?: string, source?: string, via?: string): void {
  const handle = socket[kEndpoint].running();
  if (method.includes('Source')) {
    validateString(source, 'sourceAddress');
    validateString(group, 'groupAddress');
  }
  if (!source && !group) throw missingArgs('multicastAddress');
  const [isMember, address] = [method.startsWith('add'), `${group}`];
  const local = via == null ? undefined : `${via}`;
  check(handle.prepare(address) || native.setMembership(handle.id, isMember, address, source, local), method);
}

/** For sending a socket to another process; `null` once it is closed. */
export function handleOf(socket: Socket): UDP | null {
  return socket[kEndpoint].handle;
}

export type Socket = SocketMembers;
export const Socket = callable(SocketMembers, function Socket(this: Socket, given: unknown, listener?: unknown) {
  EventEmitter.call(this);
  const options = (typeof given === 'object' && given !== null ? given : { type: given }) as SocketOptions;
  const endpoint = (this[kEndpoint] = new Endpoint(this, options));
  this.type = options.type;
  if (typeof listener === 'function') this.on('message', listener as () => void);
  const { signal } = options;
  validateAbortSignal(signal, 'options.signal');
  const abort = () => endpoint.handle && this.close();
  if (signal?.aborted) abort();
  else if (signal) this.once('close', addAbortListener(signal, abort)[Symbol.dispose]);
  if (datagramSockets.hasSubscribers) datagramSockets.publish({ socket: this });
});
