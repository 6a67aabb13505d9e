// Http2Session: what the sessions of clients and of servers have in common.

import * as native from 'binding:http2';
import { URL } from '../../whatwg/url.ts';
import { Buffer } from '../buffer/buffer.ts';
import { outOfRange } from '../errors/common.ts';
import { EventEmitter, captureRejectionSymbol } from '../events/emitter.ts';
import defer * as inspection from '../inspect/inspect.ts';
import { getContext } from '../loop/context.ts';
import { nextTick } from '../loop/ticks.ts';
import { now } from '../performance/clock.ts';
import { kInspect } from '../symbols.ts';
import { validateBytes, validateFunction, validateInt32, validateNumber } from '../validators.ts';
import { recordOf } from '../values.ts';
import { INTERNAL_ERROR, NO_ERROR } from './constants.ts';
import { libraryError, pingCancelled, pingLength, sessionDestroyed, sessionFailed } from './errors.ts';
import { setIdleTimeout } from './idle-timer.ts';
import type { SessionOptions } from './options.ts';
import { SessionCore, type SessionSocket, kCore } from './session-core.ts';
import { type Settings, packSettings, settingsFrom } from './settings.ts';
import { viewOfSession } from './socket-views.ts';
import type { Http2Stream } from './stream.ts';

const STATE_NAMES = `effectiveLocalWindowSize effectiveRecvDataLength nextStreamID localWindowSize lastProcStreamID
  remoteWindowSize outboundQueueSize deflateDynamicTableSize inflateDynamicTableSize`.split(/\s+/);

export function liveCore(session: Http2Session): SessionCore {
  if (session.destroyed) throw sessionDestroyed();
  return session[kCore];
}

/** The origins that a TLS session may be used for, beginning with the one that it was made to. */
export function originsOf(core: SessionCore): Set<string> {
  if (core.origins !== undefined) return core.origins;
  const { servername, remoteAddress = '', remotePort } = core.socket!;
  const host = servername || (remoteAddress.includes(':') ? `[${remoteAddress}]` : remoteAddress);
  const origin = URL.parse(`https://${host}${remotePort == null ? '' : `:${remotePort}`}`)?.origin;
  return (core.origins = new Set(origin === undefined ? [] : [origin]));
}

export class Http2Session extends EventEmitter {
  declare timeout: number | undefined;
  readonly [kCore]: SessionCore;
  #socketView: object | undefined;

  constructor(isServer: boolean, options: SessionOptions, socket: SessionSocket) {
    super();
    this[kCore] = new SessionCore(this, isServer, options, socket);
    this[kCore].begin();
  }

  get type(): number {
    return this[kCore].isServer ? 0 : 1;
  }

  get connecting(): boolean {
    return !this[kCore].isReady;
  }

  get closed(): boolean {
    return this[kCore].isClosed;
  }

  get destroyed(): boolean {
    return this[kCore].isDestroyed;
  }

  get socket(): object | undefined {
    return this[kCore].socket && (this.#socketView ??= viewOfSession(this[kCore]));
  }

  get encrypted(): boolean | undefined {
    return this[kCore].encrypted;
  }

  get alpnProtocol(): unknown {
    return this[kCore].alpnProtocol;
  }

  get originSet(): string[] | undefined {
    return this.encrypted && !this.destroyed ? [...originsOf(this[kCore])] : undefined;
  }

  get goawayCode(): number {
    return this[kCore].goaway?.code ?? NO_ERROR;
  }

  get goawayLastStreamID(): number {
    return this[kCore].goaway?.lastStream ?? 0;
  }

  get pendingSettingsAck(): boolean {
    return this[kCore].pendingSettings > 0;
  }

  get state(): Record<string, number> {
    const values = native.sessionState(this[kCore].id);
    return values ? recordOf(STATE_NAMES, values) : {};
  }

  get localSettings(): Settings {
    const core = this[kCore];
    return core.id === 0
      ? {}
      : (core.localSettings ??= settingsFrom(native.settingsOf(core.id, true)!, core.localCustom));
  }

  get remoteSettings(): Settings {
    const core = this[kCore];
    return core.id === 0
      ? {}
      : (core.remoteSettings ??= settingsFrom(native.settingsOf(core.id, false)!, core.remoteCustom));
  }

  settings(settings?: Settings, done?: Function): void {
    const core = liveCore(this);
    const packed = packSettings(settings);
    if (done) validateFunction(done, 'callback');
    const sent = { done, sentAt: now(), context: getContext() };
    Object.assign(core.localCustom, settings?.customSettings);
    core.localSettings = undefined;
    core.pendingSettings++;
    core.whenReady(() => core.sendSettings(packed, sent));
  }

  ping(given?: ArrayBufferView | Function, callback?: Function): boolean | undefined {
    const core = liveCore(this);
    const [payload, done] = typeof given === 'function' ? [undefined, given] : [given, callback];
    if (payload) validateBytes(payload, 'payload');
    if (payload && payload.byteLength !== 8) throw pingLength();
    validateFunction(done, 'callback');
    if (!core.isReady || core.isClosed) return void nextTick(done as (error: Error) => void, pingCancelled());
    if (core.pings.length >= (core.options.maxOutstandingPings ?? 10)) {
      done(pingCancelled());
      return false;
    }
    const sentAt = now();
    core.pings.push({ done, sentAt, context: getContext() });
    native.ping(core.id, payload || Buffer.from(Float64Array.of(sentAt).buffer));
    return true;
  }

  goaway(code: number = NO_ERROR, lastStreamID = 0, opaqueData?: ArrayBufferView): void {
    const core = liveCore(this);
    if (opaqueData !== undefined) validateBytes(opaqueData, 'opaqueData');
    validateNumber(code, 'code');
    validateNumber(lastStreamID, 'lastStreamID');
    core.whenReady(() => native.goaway(core.id, code, lastStreamID, opaqueData));
  }

  setNextStreamID(id: number): void {
    const core = liveCore(this);
    validateNumber(id, 'id');
    if (id <= 0 || id > 2 ** 32 - 1) throw outOfRange('id', `> 0 and <= ${2 ** 32 - 1}`, id);
    core.whenReady(() => native.setNextStreamId(core.id, id));
  }

  setLocalWindowSize(windowSize: number): void {
    const core = liveCore(this);
    validateInt32(windowSize, 'windowSize', 0);
    core.whenReady(() => {
      const status = native.setWindowSize(core.id, windowSize);
      if (status < 0) this.destroy(libraryError(status));
    });
  }

  setTimeout(milliseconds: number, callback?: () => void): this {
    if (!this.destroyed) setIdleTimeout(this, this[kCore], milliseconds, callback);
    return this;
  }

  close(callback?: () => void): void {
    const core = this[kCore];
    if (core.isClosed || core.isDestroyed) return;
    core.isClosed = true;
    if (typeof callback === 'function') this.once('close', callback);
    this.goaway();
    core.endIfDone();
  }

  destroy(reason: Error | number | null = NO_ERROR, code?: number): void {
    if (typeof reason === 'number')
      this[kCore].destroy(reason, reason === NO_ERROR ? undefined : sessionFailed(reason));
    else this[kCore].destroy(code ?? (reason ? INTERNAL_ERROR : NO_ERROR), reason ?? undefined);
  }

  ref(): void {
    this[kCore].socket?.ref?.();
  }

  unref(): void {
    this[kCore].socket?.unref?.();
  }

  [captureRejectionSymbol](error: Error, event: string, stream: Http2Stream): void {
    (event === 'stream' ? stream : this).destroy(error);
  }

  [kInspect](depth: number, options: object): unknown {
    if (depth < 0) return this;
    const { type, closed, destroyed, state, localSettings, remoteSettings } = this;
    return `Http2Session ${inspection.inspect({ type, closed, destroyed, state, localSettings, remoteSettings }, options)}`;
  }
}
