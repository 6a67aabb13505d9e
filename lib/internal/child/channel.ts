// The IPC channel: `send`, `message` and `disconnect`, on a child or on `process`, in Node's wire format.

import * as native from 'binding:ipc';
import { tracing } from '../async/tracing.ts';
import { invalidArgType, missingArgs } from '../errors/common.ts';
import { errnoError } from '../errors/system.ts';
import type { EventEmitter } from '../events/emitter.ts';
import { usualDatePrototype } from '../formats/usual-dates.ts';
import { parse } from '../json/parse.ts';
import { getContext, setContext } from '../loop/context.ts';
import { hasTicks, nextTick } from '../loop/ticks.ts';
import { emitWarning } from '../process/warnings.ts';
import { validateObject } from '../validators.ts';
import defer * as advanced from './advanced.ts';
import { alreadyDisconnected, channelClosed } from './errors.ts';
import defer * as handles from './handles.ts';
import type { OutgoingHandle } from './handles.ts';
import type { Serialization } from './options.ts';

type SendCallback = (error: Error | null) => void;

export interface SendOptions {
  keepOpen?: boolean;
  swallowErrors?: boolean;
}

export interface ChannelOwner extends EventEmitter {
  connected?: boolean;
  channel?: ChannelControl | null;
  send?(message: unknown, handle?: unknown, options?: unknown, callback?: unknown): boolean;
  disconnect?(): void;
}

/** A message between runtimes rather than between programs. */
export interface InternalMessage {
  cmd: `NODE_${string}`;
  [field: string]: unknown;
}

interface Letter {
  /** Encoded when it was sent, so later changes to the object do not show. */
  payload: string | Uint8Array;
  handle: OutgoingHandle | undefined;
  callback: SendCallback | undefined;
}

/** Past this many waiting bytes, `send` returns false. */
const HIGH_WATER_MARK = 128 * 1024;
const MAX_HANDLE_ATTEMPTS = 4;

const channels = new Map<number, Channel>();
const channelOfOwner = new WeakMap<object, Channel>();

/** `process.channel` and `subprocess.channel`. */
class ChannelControl {
  readonly fd: number;
  readonly #id: number;
  #users = 0;
  #isOverridden = false;

  constructor(id: number, fd: number) {
    this.#id = id;
    this.fd = fd;
  }

  ref(): void {
    this.#isOverridden = true;
    native.setReferenced(this.#id, true);
  }

  unref(): void {
    this.#isOverridden = true;
    native.setReferenced(this.#id, false);
  }

  refCounted(): void {
    if (++this.#users === 1 && !this.#isOverridden) native.setReferenced(this.#id, true);
  }

  unrefCounted(): void {
    if (--this.#users === 0 && !this.#isOverridden) native.setReferenced(this.#id, false);
  }
}

export class Channel {
  readonly owner: ChannelOwner;
  readonly id: number;
  readonly #isJson: boolean;
  readonly #onClose: (() => void) | undefined;
  readonly #context = getContext();
  /** Node takes one handle at a time: this one is not yet acknowledged, and later letters are held. */
  #inFlight: { letter: Letter; attempts: number } | undefined;
  #held: Letter[] = [];
  #awaitingRoom: SendCallback[] = [];
  /** Messages that came before any listener. */
  #unheard: [message: unknown, handle: unknown][] = [];
  #isClosed = false;

  /** Without `fd`, the child never started and the channel ends at once. */
  constructor(owner: ChannelOwner, fd: number | undefined, serialization: Serialization, onClose?: () => void) {
    this.owner = owner;
    this.#isJson = serialization !== 'advanced';
    this.#onClose = onClose;
    this.id = fd === undefined ? 0 : native.open(fd, this.#isJson);
    if (fd === undefined) nextTick(() => this.#close());
    owner.on('newListener', (event: unknown) => {
      if (event === 'message' && this.#unheard.length > 0) nextTick(() => this.#replay());
    });
  }

  send(message: unknown, handle?: unknown, options?: SendOptions, callback?: SendCallback): boolean {
    const onFailure = callback ?? (options?.swallowErrors ? () => {} : undefined);
    if (!this.owner.connected) {
      this.#report(onFailure, channelClosed());
      return false;
    }
    checkMessage(message);
    if (!handle && this.#isJson && this.#inFlight === undefined) {
      const waiting = native.sendPlain(this.id, message, usualDatePrototype());
      if (!Number.isNaN(waiting)) return this.#afterWrite(waiting, onFailure);
    }
    const outgoing = handle ? handles.prepareHandle(this, handle, options) : undefined;
    const payload = this.#encode(outgoing ? { cmd: 'NODE_HANDLE', ...outgoing.description, msg: message } : message);
    outgoing?.detach();
    const letter = { payload, handle: outgoing, callback: onFailure };
    return this.#inFlight === undefined ? this.#post(letter) : this.#held.push(letter) === 1;
  }

  /** Sends the runtime's own message with a copy of a descriptor, which needs no acknowledgement. */
  sendWithDescriptor(message: InternalMessage, fd: number): void {
    this.#write(this.#encode({ ...message, hasDescriptor: true }), fd);
  }

  disconnect(): void {
    if (!this.owner.connected) return void this.owner.emit('error', alreadyDisconnected());
    this.owner.connected = false;
    this.#closeIfDone();
  }

  #encode(message: unknown): string | Uint8Array {
    return this.#isJson ? `${JSON.stringify(message)}` : advanced.serialize(message);
  }

  #write(payload: string | Uint8Array, fd = -1): number {
    return typeof payload === 'string' ? native.sendText(this.id, payload, fd) : native.sendBytes(this.id, payload, fd);
  }

  #post(letter: Letter): boolean {
    const { handle, callback } = letter;
    const waiting = this.#write(letter.payload, handle?.fd);
    if (waiting < 0) handle?.release();
    else if (handle !== undefined) this.#inFlight = { letter, attempts: 1 };
    return this.#afterWrite(waiting, callback);
  }

  #afterWrite(waiting: number, callback: SendCallback | undefined): boolean {
    if (waiting < 0) {
      this.#report(callback, errnoError(waiting, 'write'));
      return false;
    }
    if (callback !== undefined) {
      if (waiting === 0 && this.#awaitingRoom.length === 0) nextTick(callback, null);
      else this.#awaitingRoom.push(callback);
    }
    return waiting < HIGH_WATER_MARK;
  }

  #report(callback: SendCallback | undefined, error: Error): void {
    nextTick(callback ?? ((error) => void this.owner.emit('error', error)), error);
  }

  #settleHandle(wasReceived: boolean): void {
    const flight = this.#inFlight;
    if (flight === undefined) return;
    if (!wasReceived && flight.attempts++ < MAX_HANDLE_ATTEMPTS) {
      return void this.#write(flight.letter.payload, flight.letter.handle!.fd);
    }
    if (!wasReceived)
      emitWarning('Handle did not reach the receiving process correctly', 'SentHandleNotReceivedWarning');
    flight.letter.handle!.release();
    this.#inFlight = undefined;
    while (this.#inFlight === undefined && this.#held.length > 0) {
      const upToNextHandle = this.#held.findIndex((letter) => letter.handle !== undefined) + 1 || this.#held.length;
      for (const letter of this.#held.splice(0, upToNextHandle)) this.#post(letter);
    }
    this.#closeIfDone();
  }

  onDrained(errno: number): void {
    const error = errno === 0 ? null : errnoError(errno, 'write');
    for (const callback of this.#awaitingRoom.splice(0)) nextTick(callback, error);
    this.#closeIfDone();
  }

  onMessages(batch: string | ArrayBuffer[], count: number): void {
    setContext(this.#context);
    if (typeof batch !== 'string') return batch.forEach((bytes) => this.#receive(advanced.deserialize(bytes)));
    const messages = parseList(batch);
    if (messages?.length !== count) {
      // This finds the line at fault.
      for (const line of batch.slice(1, -2).split('\n,')) this.#receive(parse(line));
    } else if (hasTicks[0] === 1 || tracing.isOn || messages.some(isInternal)) {
      for (const message of messages) this.#receive(message);
    } else {
      this.#deliverAll(messages);
    }
  }

  onEnd(): void {
    setContext(this.#context);
    this.#close();
  }

  #receive(message: unknown, handle?: unknown): void {
    if (!isInternal(message)) return nextTick(Channel.#deliver, this, message, handle);
    if (message.cmd === 'NODE_HANDLE_ACK' || message.cmd === 'NODE_HANDLE_NACK') {
      this.#settleHandle(message.cmd === 'NODE_HANDLE_ACK');
    } else if (message.cmd === 'NODE_HANDLE') {
      const fd = native.takeDescriptor(this.id);
      this.#write(this.#encode({ cmd: fd === -1 ? 'NODE_HANDLE_NACK' : 'NODE_HANDLE_ACK' }));
      if (fd !== -1) this.#receive(message.msg, handles.receiveHandle(this, message, fd));
    } else {
      if (message.hasDescriptor === true) handle = native.takeDescriptor(this.id);
      nextTick(() => this.owner.emit('internalMessage', message, handle));
    }
  }

  /** Does what a tick for each message would, when no other tick is waiting. */
  #deliverAll(messages: unknown[]): void {
    let next = 0;
    const deliverRest = () => {
      while (next < messages.length) {
        setContext(this.#context);
        Channel.#deliver(this, messages[next++], undefined);
      }
    };
    // Should a listener throw, the rest come before its ticks; and however many throw, before the next read's.
    nextTick(deliverRest);
    try {
      deliverRest();
    } finally {
      for (let left = messages.length - next; left > 0; left--) nextTick(deliverRest);
    }
  }

  static #deliver(channel: Channel, message: unknown, handle: unknown): void {
    if (channel.#unheard.length > 0 || !channel.owner.emit('message', message, handle)) {
      channel.#unheard.push([message, handle]);
    }
  }

  #replay(): void {
    for (const [message, handle] of this.#unheard.splice(0)) Channel.#deliver(this, message, handle);
  }

  /** A disconnect waits for all that was sent before it. */
  #closeIfDone(): void {
    if (!this.owner.connected && this.#inFlight === undefined && !native.isWriting(this.id)) this.#close();
  }

  #close(): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    this.owner.connected = false;
    this.owner.channel = null;
    native.close(this.id);
    channels.delete(this.id);
    this.#inFlight?.letter.handle!.release();
    for (const { handle } of this.#held) handle?.release();
    for (const callback of [
      ...this.#awaitingRoom.splice(0),
      ...this.#held.splice(0).map((letter) => letter.callback),
    ]) {
      if (callback !== undefined) nextTick(callback, channelClosed());
    }
    nextTick(() => {
      this.owner.emit('disconnect');
      this.#onClose?.();
    });
  }
}

function parseList(text: string): unknown[] | undefined {
  try {
    return parse(text) as unknown[];
  } catch {
    return undefined;
  }
}

function isInternal(message: unknown): message is InternalMessage {
  const command = typeof message === 'object' ? (message as InternalMessage | null)?.cmd : undefined;
  return typeof command === 'string' && command.length > 'NODE_'.length && command.startsWith('NODE_');
}

function checkMessage(message: unknown): void {
  if (message === undefined) throw missingArgs('message');
  const type = typeof message;
  if (type === 'function' || type === 'symbol' || type === 'bigint') {
    throw invalidArgType('message', ['string', 'object', 'number', 'boolean'], message);
  }
}

export function channelOf(owner: object): Channel {
  return channelOfOwner.get(owner)!;
}

/** Gives `owner` its `send`, `disconnect`, `connected` and `channel`. */
export function attachChannel(
  owner: ChannelOwner,
  fd: number | undefined,
  serialization: Serialization,
  onClose?: () => void,
): ChannelControl {
  if (channels.size === 0) {
    native.connect(
      (id, batch, count) => channels.get(id)?.onMessages(batch, count),
      (id, errno) => channels.get(id)?.onDrained(errno),
      (id) => channels.get(id)?.onEnd(),
    );
  }
  const channel = new Channel(owner, fd, serialization, onClose);
  channels.set(channel.id, channel);
  channelOfOwner.set(owner, channel);
  owner.connected = true;
  owner.disconnect = () => channel.disconnect();
  owner.send = (message, handle, options, callback) => {
    if (typeof handle === 'function') return channel.send(message, undefined, undefined, handle as SendCallback);
    if (typeof options === 'function') return channel.send(message, handle, undefined, options as SendCallback);
    if (options !== undefined) validateObject(options, 'options');
    return channel.send(
      message,
      handle,
      options,
      typeof callback === 'function' ? (callback as SendCallback) : undefined,
    );
  };
  return (owner.channel = new ChannelControl(channel.id, fd ?? -1));
}
