// The private side of a session: its socket, its native half, its streams, and how all of them end.

import * as native from 'binding:http2';
import type { Buffer } from '../buffer/buffer.ts';
import type { HttpSocket } from '../http/sink.ts';
import { getContext } from '../loop/context.ts';
import { setImmediate } from '../loop/immediates.ts';
import { nextTick } from '../loop/ticks.ts';
import defer * as wrapping from '../net/duplex-handle.ts';
import { socketClosed } from '../net/errors.ts';
import { Socket } from '../net/socket.ts';
import { CANCEL, NO_ERROR } from './constants.ts';
import { pingCancelled, socketBound, streamCancelled, tooManyPendingSettings } from './errors.ts';
import defer * as events from './events.ts';
import type { IdleTimer } from './idle-timer.ts';
import { type SessionOptions, nativeOptions } from './options.ts';
import type { Http2Session } from './session.ts';
import { type CustomSettings, type Settings } from './settings.ts';
import type { StreamCore } from './stream-core.ts';
import { SessionTiming } from './timing.ts';

export const kCore = Symbol('core');
const kSession = Symbol('session');

export interface SessionSocket extends HttpSocket {
  secureConnecting?: boolean;
  alpnProtocol?: string | false | null;
  servername?: string | false | null;
  remoteAddress?: string;
  remotePort?: number;
  disableRenegotiation?(): void;
  [kSession]?: SessionCore | null;
}

/** A PING or SETTINGS frame that awaits its ACK. */
export interface Unacknowledged {
  done: Function | undefined;
  sentAt: number;
  context: ReturnType<typeof getContext>;
}

export const sessions = new Map<number, SessionCore>();

function onSocketError(this: SessionSocket, error: Error & { code?: string }): void {
  const core = this[kSession];
  // A peer that has said GOAWAY may hang up as it likes.
  core?.session.destroy(error.code === 'ECONNRESET' && core.goaway !== undefined ? undefined : error);
}

function onSocketClose(this: SessionSocket): void {
  const core = this[kSession];
  if (!core) return;
  const error = core.session.connecting ? socketClosed() : undefined;
  for (const each of [...core.streams.values(), ...core.pendingStreams]) {
    // A body that arrived whole belongs to its reader, however slow.
    if (each.isComplete && each.stream.readableFlowing !== null) core.streams.delete(each.id);
    else each.stream.close(CANCEL);
  }
  core.isClosed = true;
  core.destroy(NO_ERROR, error);
}

export class SessionCore {
  readonly session: Http2Session;
  readonly isServer: boolean;
  readonly options: SessionOptions;
  readonly context = getContext();
  readonly timing = SessionTiming.ifObserved();
  readonly streams = new Map<number, StreamCore>();
  /** Requests made before the connection was. */
  readonly pendingStreams = new Set<StreamCore>();
  readonly pings: Unacknowledged[] = [];
  readonly sentSettings: Unacknowledged[] = [];
  readonly localCustom: CustomSettings = {};
  readonly remoteCustom: CustomSettings = {};
  socket: SessionSocket | undefined;
  /** 0 until connected, and once destroyed. */
  id = 0;
  isReady = false;
  isClosed = false;
  isDestroyed = false;
  destroyCode = NO_ERROR;
  /** The latest stream that the peer has opened. */
  lastPeerStream = 0;
  pendingSettings = 0;
  writesInFlight = 0;
  goaway: { code: number; lastStream: number } | undefined;
  encrypted: boolean | undefined;
  alpnProtocol: string | false | null | undefined;
  origins: Set<string> | undefined;
  localSettings: Settings | undefined;
  remoteSettings: Settings | undefined;
  timer: IdleTimer | undefined;
  /** Stands for a socket that has no handle of its own. */
  private wrapper: InstanceType<typeof wrapping.DuplexHandle> | undefined;

  constructor(session: Http2Session, isServer: boolean, options: SessionOptions, socket: SessionSocket) {
    if (socket[kSession] !== undefined) throw socketBound();
    this.session = session;
    this.isServer = isServer;
    this.options = options;
    this.socket = socket;
    socket[kSession] = this;
    socket.on('error', onSocketError).on('close', onSocketClose);
    socket.setNoDelay?.();
    socket.disableRenegotiation?.();
  }

  get isStrict(): boolean {
    return this.options.strictSingleValueFields !== false;
  }

  get isWrapped(): boolean {
    return this.wrapper !== undefined;
  }

  begin(): void {
    const socket = this.socket!;
    if (!socket.connecting && !socket.secureConnecting) return this.open(socket);
    socket.once(socket.encrypted ? 'secureConnect' : 'connect', () => {
      try {
        this.open(socket);
      } catch (error) {
        socket.destroy(error);
      }
    });
  }

  /** Runs `action` now if the session is connected, and otherwise when it is, even if destroyed by then. */
  whenReady(action: () => void): void {
    if (this.isReady) action();
    else this.session.once('connect', action);
  }

  touch(): void {
    this.timer?.touch();
  }

  writeProgress(): number | undefined {
    return this.writesInFlight > 0 ? native.sessionState(this.id)?.at(-1) : undefined;
  }

  sendSettings(packed: Buffer, sent: Unacknowledged): void {
    if (this.isDestroyed) return;
    this.touch();
    if (this.sentSettings.length >= (this.options.maxOutstandingSettings ?? 10)) {
      return this.session.destroy(tooManyPendingSettings());
    }
    this.sentSettings.push(sent);
    native.settings(this.id, packed);
  }

  /** A session that is closing ends with its last stream. */
  endIfDone(): void {
    if (this.isClosed && this.streams.size === 0 && this.pendingStreams.size === 0) this.session.destroy();
  }

  destroy(code: number, error: Error | undefined): void {
    if (this.isDestroyed) return;
    const { session, id } = this;
    const socket = this.socket!;
    this.isDestroyed = true;
    this.destroyCode = code;
    this.timer?.cancel();
    this.timer = undefined;
    session.removeAllListeners('timeout');
    for (const { stream } of this.pendingStreams) stream.destroy(streamCancelled(error));
    for (const { stream } of this.streams.values()) stream.destroy(error);
    for (const { done } of this.pings.splice(0)) nextTick(done as (error: Error) => void, pingCancelled());
    this.timing?.report(this.isServer, native.sessionState(id)?.slice(9) ?? [0, 0, 0, 0]);

    sessions.delete(id);
    this.id = 0;
    this.socket = undefined;
    socket[kSession] = null;
    const isWaiting = native.destroy(id, code, () => this.isWrapped && this.hangUp(socket, error));
    const announce = () => {
      this.wrapper?.close();
      if (error) session.emit('error', error);
      session.emit('close');
    };
    if (socket.destroyed) return nextTick(announce);
    socket.once('close', announce);
    // A peer that does not read must not keep a failed session open.
    if (!this.isReady || (isWaiting && !this.isClosed && !this.isWrapped)) socket.destroy();
    else if (!isWaiting || !this.isWrapped) this.hangUp(socket, error);
  }

  /** After an orderly close the peer hangs up, so that no reset can overtake what it has yet to read. */
  private hangUp(socket: SessionSocket, error: Error | undefined): void {
    socket.end(
      () => void (this.isClosed && !error && !this.isWrapped ? socket.resume() : setImmediate(() => socket.destroy())),
    );
  }

  private open(socket: SessionSocket): void {
    const { session, options } = this;
    if (!this.isDestroyed) {
      let handle = socket instanceof Socket ? (socket as SessionSocket)._handle?.id : undefined;
      handle ??= (this.wrapper = new wrapping.DuplexHandle(socket)).id;
      events.connectHook();
      this.id = native.open(handle, this.isServer, nativeOptions(options, this.isServer));
      if (this.id === 0) return void nextTick(() => session.destroy(socketClosed()));
      sessions.set(this.id, this);
      this.isReady = true;
      this.encrypted = Boolean(socket.encrypted);
      this.alpnProtocol = socket.encrypted ? socket.alpnProtocol : 'h2c';
      session.settings(options.settings);
      if (!this.isWrapped && socket.readableLength > 0) native.receive(this.id, socket.read(socket.readableLength)!);
    }
    nextTick(() => session.emit('connect', session, socket));
  }
}
