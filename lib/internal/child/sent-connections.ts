// A server still counts, and waits for, the connections that it has sent to another process.

import { defineError } from '../errors/coded.ts';
import { EventEmitter } from '../events/emitter.ts';
import type { SentConnections, Server } from '../net/server.ts';
import type { Socket } from '../net/socket.ts';
import type { Channel, InternalMessage } from './channel.ts';

const closedBeforeReply = defineError(Error, 'ERR_CHILD_CLOSED_BEFORE_REPLY', 'Child closed before reply received');

const sent = new WeakMap<Channel, WeakSet<Server>>();
const received = new WeakMap<Channel, Map<string, Received>>();

class Sent extends EventEmitter implements SentConnections {
  readonly #channel: Channel;
  readonly #key: string | undefined;

  constructor(channel: Channel, key: string | undefined) {
    super();
    this.#channel = channel;
    this.#key = key;
    channel.owner.once('exit', () => this.emit('exit'));
  }

  getConnections(done: (error: Error | null, count?: number) => void): void {
    this.#ask('NODE_SOCKET_GET_COUNT', 'NODE_SOCKET_COUNT', (error, reply) => done(error, reply?.count as number));
  }

  close(done: () => void): void {
    this.#ask('NODE_SOCKET_NOTIFY_CLOSE', 'NODE_SOCKET_ALL_CLOSED', done);
  }

  #ask(cmd: string, answer: string, done: (error: Error | null, reply?: InternalMessage) => void): void {
    const { owner } = this.#channel;
    if (!owner.connected) return done(closedBeforeReply());
    const key = this.#key;
    const finish = (error: Error | null, reply?: InternalMessage) => {
      owner.off('internalMessage', onMessage).off('disconnect', onDisconnect);
      done(error, reply);
    };
    const onMessage = (reply: InternalMessage) => reply.cmd === answer && reply.key === key && finish(null, reply);
    const onDisconnect = () => finish(closedBeforeReply());
    owner.on('internalMessage', onMessage).on('disconnect', onDisconnect);
    this.#channel.send({ cmd, key }, undefined, { swallowErrors: true });
  }
}

export function trackSent(channel: Channel, server: Server): void {
  const servers = sent.getOrInsertComputed(channel, () => new WeakSet());
  if (servers.has(server)) return;
  servers.add(server);
  server._setupWorker(new Sent(channel, server._connectionKey));
}

class Received {
  #open = 0;
  #isAwaited = false;
  readonly #reply: (cmd: string) => void;

  constructor(channel: Channel, key: string) {
    this.#reply = (cmd) => channel.send({ cmd, key, count: this.#open }, undefined, { swallowErrors: true });
    channel.owner.on('internalMessage', (message: InternalMessage) => {
      if (message.key !== key) return;
      if (message.cmd === 'NODE_SOCKET_GET_COUNT') this.#reply('NODE_SOCKET_COUNT');
      if (message.cmd !== 'NODE_SOCKET_NOTIFY_CLOSE') return;
      this.#isAwaited = true;
      this.#replyIfAllClosed();
    });
  }

  add(socket: Socket): void {
    this.#open++;
    socket.once('close', () => {
      this.#open--;
      this.#replyIfAllClosed();
    });
  }

  #replyIfAllClosed(): void {
    if (!this.#isAwaited || this.#open > 0) return;
    this.#isAwaited = false;
    this.#reply('NODE_SOCKET_ALL_CLOSED');
  }
}

export function trackReceived(channel: Channel, key: string, socket: Socket): void {
  const byKey = received.getOrInsertComputed(channel, () => new Map());
  byKey.getOrInsertComputed(key, () => new Received(channel, key)).add(socket);
}
