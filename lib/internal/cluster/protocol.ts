// What a worker and its primary say to each other. `rondo serve` speaks the primary's side in Rust.

import { type ChannelOwner, type InternalMessage, channelOf } from '../child/channel.ts';

/** 4 or 6 for TCP, -1 for a Unix socket. */
export type AddressType = 4 | 6 | -1 | 'udp4' | 'udp6';

export interface Endpoint {
  address: string | null | undefined;
  port: number | null | undefined;
  addressType: AddressType;
  fd: number | undefined;
}

export interface PortRequest extends Endpoint {
  /** Workers that ask with the same key share a socket. */
  key: string;
  backlog?: number;
  ipv6Only?: boolean;
  reuseAddr?: boolean;
  reusePort?: boolean;
  /** Permission bits to add to the file of a Unix socket. */
  access?: number;
  /** Offered to the other workers of the port, so that a TLS session resumes on any of them. */
  shared?: unknown;
}

/** Comes with a descriptor: a lane if connections are dealt, and else the socket itself. */
export interface PortGrant {
  errno: number;
  isDealt: boolean;
  /** The first worker's offer. */
  shared: unknown;
  address: { address: string; family: string; port: number } | null;
}

export type FromWorker =
  | { act: 'online' }
  | { act: 'join'; request: PortRequest }
  | { act: 'listening'; endpoint: Endpoint }
  | { act: 'close'; key: string }
  | { act: 'exitedAfterDisconnect' }
  | { act: 'settled' }
  | { act: 'status'; requests: number; connections: number; memory: number; loopDelay: number };

export type FromPrimary = { act: 'disconnect' } | { act: 'drain' };

/** A question has a number, which its answer repeats. */
export type Numbered<Message> = Message & { seq?: number };
type OnAnswer = (answer: PortGrant, fd: number) => void;

const COMMAND = 'NODE_CLUSTER';

export class Conversation<Incoming, Outgoing> {
  readonly #peer: ChannelOwner;
  readonly #unanswered = new Map<unknown, OnAnswer>();
  #questions = 0;

  constructor(peer: ChannelOwner, onMessage: (message: Numbered<Incoming>) => void) {
    this.#peer = peer;
    peer.on('internalMessage', (message: InternalMessage, fd = -1) => {
      if (message.cmd !== COMMAND) return;
      const onAnswer = this.#unanswered.get(message.ack);
      if (onAnswer === undefined) return onMessage(message as unknown as Numbered<Incoming>);
      this.#unanswered.delete(message.ack);
      onAnswer(message as unknown as PortGrant, fd as number);
    });
  }

  /** A peer that has gone hears nothing; `disconnect` tells of that. */
  tell(message: Outgoing | { ack: unknown }): void {
    this.#peer.send!({ cmd: COMMAND, ...message }, undefined, { swallowErrors: true });
  }

  ask(message: Outgoing, onAnswer: OnAnswer): void {
    this.#unanswered.set(++this.#questions, onAnswer);
    this.tell({ ...message, seq: this.#questions });
  }

  answer(question: Numbered<Incoming>, fields: object = {}, fd = -1): void {
    if (fd === -1) this.tell({ ...fields, ack: question.seq });
    else channelOf(this.#peer).sendWithDescriptor({ cmd: COMMAND, ...fields, ack: question.seq }, fd);
  }
}
