// What Rust reports of sessions and streams, turned into their events.

import * as native from 'binding:http2';
import { FastBuffer } from '../buffer/memory.ts';
import { errnoError } from '../errors/system.ts';
import { setContext } from '../loop/context.ts';
import { setImmediate } from '../loop/immediates.ts';
import { now } from '../performance/clock.ts';
import { clientStreams } from './channels.ts';
import { ClientHttp2Stream } from './client-session.ts';
import { END_STREAM, NO_ERROR } from './constants.ts';
import { PROTOCOL_FAULT, libraryError, sessionFailed, tooManyInvalidFrames, tooManyOrigins } from './errors.ts';
import { type Headers, readBlock } from './headers.ts';
import { ServerHttp2Stream } from './server-stream.ts';
import { type SessionCore, kCore, sessions } from './session-core.ts';
import { originsOf } from './session.ts';
import { unpackSettings } from './settings.ts';
import type { StreamCore } from './stream-core.ts';
import { tally } from './tally.ts';

/** The frame's flags, and the fields. */
const HEADERS = 0;
const DATA = 1;
const END = 2;
/** The error code. */
const CLOSED = 3;
const WRITTEN = 4;
const WANTS_TRAILERS = 5;
/** The error code, and the frame's type. */
const FRAME_ERROR = 6;
/** The frame's payload. */
const SETTINGS = 7;
const SETTINGS_ACK = 8;
const PING = 9;
const PING_ACK = 10;
/** The last stream in place of a stream, the error code and the opaque data. */
const GOAWAY = 11;
/** The origin's length, and the origin followed by the offer. */
const ALTSVC = 12;
/** The origins, with NUL between them. */
const ORIGIN = 13;
/** nghttp2's status. */
const FAILURE = 14;
const TOO_MANY_INVALID_FRAMES = 15;
/** 0 at the end of input, or a negative errno. */
const HANGUP = 16;

const REFUSED_STREAM = 7;
let isConnected = false;

export function connectHook(): void {
  if (!isConnected) native.setHook(onEvent);
  isConnected = true;
}

function onEvent(...[id, kind, streamId, number, second, payload]: Parameters<native.Hook>): void {
  const session = sessions.get(id);
  if (session === undefined) return;
  const core = kind <= FRAME_ERROR ? session.streams.get(streamId) : undefined;
  setContext((core ?? session).context);
  if (kind === HEADERS) {
    if (core === undefined) onNewStream(session, streamId, number, payload as string);
    else onHeaders(core, number, payload as string);
  } else if (kind === FRAME_ERROR) {
    onFrameError(session, core, second, number, streamId);
  } else if (kind > FRAME_ERROR) {
    onSessionEvent(session, kind, streamId, number, payload);
  } else if (core !== undefined) {
    if (kind === DATA) core.receive(new FastBuffer(payload as ArrayBuffer));
    else if (kind === END) core.stream.push(null);
    else if (kind === CLOSED) core.onClosed(number);
    else if (kind === WRITTEN) core.settleWrite();
    else if (kind === WANTS_TRAILERS) onWantsTrailers(core);
  }
}

function onNewStream(session: SessionCore, id: number, flags: number, text: string): void {
  // Any other id is that of a stream that was destroyed while its frames were on their way.
  if (id % 2 !== Number(session.isServer) || id <= session.lastPeerStream) return;
  session.lastPeerStream = id;
  if (session.isClosed) return native.reset(session.id, id, REFUSED_STREAM);
  session.touch();
  if (session.isServer) tally.requestsReceived++;
  const [headers, raw] = readBlock(text);
  const stream = session.isServer ? new ServerHttp2Stream(session, id, headers) : openPushed(session, id, headers);
  stream[kCore].timing?.noteHeaders();
  if (session.isServer && flags & END_STREAM) {
    stream[kCore].endsAfterHeaders = true;
    stream.push(null);
  }
  session.session.emit('stream', stream, headers, flags, raw);
}

function openPushed(session: SessionCore, id: number, headers: Headers): ClientHttp2Stream {
  const stream = new ClientHttp2Stream(session);
  const core = stream[kCore];
  core.open(id);
  core.omitBody();
  stream.end();
  if (clientStreams.created.hasSubscribers) clientStreams.created.publish({ stream, headers });
  if (clientStreams.start.hasSubscribers) clientStreams.start.publish({ stream, headers });
  return stream;
}

function onHeaders(core: StreamCore, flags: number, text: string): void {
  const { stream, session } = core;
  const [headers, raw] = readBlock(text);
  const status = headers[':status'] as number | undefined;
  core.touch();
  core.timing?.noteHeaders();
  if (status === undefined) {
    stream.emit('trailers', headers, flags, raw);
  } else if (status < 200) {
    stream.emit('headers', headers, flags, raw);
    if (status === 100) stream.emit('continue');
  } else {
    if (status === 421) session.origins?.delete(`${core.scheme}://${core.authority}`);
    if (clientStreams.finish.hasSubscribers) clientStreams.finish.publish({ stream, headers, flags });
    stream.emit(core.id % 2 === 0 ? 'push' : 'response', headers, flags, raw);
  }
  if (flags & END_STREAM && !stream.destroyed) stream.push(null);
}

function onWantsTrailers(core: StreamCore): void {
  const { stream } = core;
  core.mayTrail = true;
  if (!stream.closed && !stream.emit('wantTrailers')) stream.sendTrailers({});
}

function onFrameError(
  session: SessionCore,
  core: StreamCore | undefined,
  type: number,
  code: number,
  id: number,
): void {
  (id === 0 ? session.session : core?.stream)?.emit('frameError', type, code, id);
  setImmediate(() => {
    core?.stream.close(code);
    session.session.close();
  });
}

function onSessionEvent(core: SessionCore, kind: number, streamId: number, number: number, payload: unknown): void {
  const { session } = core;
  const bytes = typeof payload === 'object' ? new FastBuffer(payload as ArrayBuffer) : undefined;
  core.touch();
  switch (kind) {
    case SETTINGS:
      for (const [id, value] of Object.entries(unpackSettings(bytes).customSettings ?? {})) {
        if (core.options.remoteCustomSettings?.includes(Number(id))) core.remoteCustom[id] = value;
      }
      core.remoteSettings = undefined;
      if (session.listenerCount('remoteSettings') > 0) session.emit('remoteSettings', session.remoteSettings);
      return;
    case SETTINGS_ACK:
      return onSettingsAck(core);
    case PING:
      return void session.emit('ping', bytes);
    case PING_ACK: {
      const ping = core.pings.shift();
      if (ping === undefined) return session.destroy(libraryError(PROTOCOL_FAULT));
      const duration = now() - ping.sentAt;
      if (core.timing) core.timing.pingRTT = duration;
      setContext(ping.context);
      return ping.done!(null, duration, bytes);
    }
    case GOAWAY:
      core.goaway = { code: number, lastStream: streamId };
      session.emit('goaway', number, streamId, bytes!.length > 0 ? bytes : undefined);
      return number === NO_ERROR ? session.close() : session.destroy(sessionFailed(number), NO_ERROR);
    case ALTSVC:
      return void session.emit(
        'altsvc',
        (payload as string).slice(number),
        (payload as string).slice(0, number),
        streamId,
      );
    case ORIGIN:
      return onOrigins(core, payload === '' ? [] : (payload as string).split('\0'));
    case FAILURE:
      return session.destroy(libraryError(number));
    case TOO_MANY_INVALID_FRAMES:
      return session.destroy(tooManyInvalidFrames());
    case HANGUP:
      return void core.socket!.destroy(number === 0 ? undefined : errnoError(number, 'read'));
  }
}

function onSettingsAck(core: SessionCore): void {
  const { session } = core;
  const sent = core.sentSettings.shift();
  if (sent === undefined) return;
  core.pendingSettings--;
  core.localSettings = undefined;
  setContext(sent.context);
  const settings = session.localSettings;
  sent.done?.(null, settings, now() - sent.sentAt);
  session.emit('localSettings', settings);
}

function onOrigins(core: SessionCore, origins: string[]): void {
  if (!core.encrypted) return;
  const known = originsOf(core);
  for (const origin of origins) known.add(origin);
  if (known.size > (core.options.maxOriginSetSize ?? 128)) core.session.destroy(tooManyOrigins());
  else core.session.emit('origin', origins);
}
