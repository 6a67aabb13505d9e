// ClientHttp2Session and its streams.

import * as native from 'binding:http2';
import { abortedBy } from '../errors/common.ts';
import { type SignalLike, addAbortListener } from '../events/abort.ts';
import { deprecate } from '../util/deprecate.ts';
import { validateAbortSignal, validateBoolean, validateNumber } from '../validators.ts';
import { checkOptional } from './arguments.ts';
import { clientStreams } from './channels.ts';
import { connectForbidsPath, connectForbidsScheme, connectNeedsAuthority, goingAway, libraryError } from './errors.ts';
import { Block, type GivenHeaders, IN_REQUEST } from './headers.ts';
import type { SessionOptions } from './options.ts';
import { type SessionSocket, kCore } from './session-core.ts';
import { Http2Session, liveCore } from './session.ts';
import type { StreamCore } from './stream-core.ts';
import { Http2Stream } from './stream.ts';

interface RequestOptions {
  endStream?: boolean;
  waitForTrailers?: boolean;
  signal?: SignalLike;
  parent?: number;
  weight?: number;
  exclusive?: boolean;
  silent?: boolean;
}

const BODILESS_METHODS = new Set<unknown>(['GET', 'HEAD', 'DELETE']);

const warnOfWeight = deprecate(() => {}, 'Priority signaling has been deprecated as of RFC 9113.', 'DEP0194');

export class ClientHttp2Stream extends Http2Stream {}

function checkRequestOptions(options: RequestOptions | undefined): void {
  checkOptional(options, 'options');
  if (options === undefined) return;
  if (options.weight !== undefined) warnOfWeight();
  if (options.parent !== undefined) validateNumber(options.parent, 'options.parent', 0);
  for (const name of ['exclusive', 'silent', 'endStream'] as const) {
    if (options[name] !== undefined) validateBoolean(options[name], `options.${name}`);
  }
  if (options.signal) validateAbortSignal(options.signal, 'options.signal');
}

function submit(core: StreamCore, fields: string[], ends: boolean): void {
  const { stream, session } = core;
  if (stream.destroyed) return;
  if (session.isClosed) return void stream.destroy(goingAway());
  const id = native.request(session.id, fields, ends, core.announcedTrailers);
  if (id < 0) return void stream.destroy(libraryError(id));
  core.open(id);
  stream.uncork();
  stream.emit('ready');
  if (clientStreams.start.hasSubscribers) clientStreams.start.publish({ stream, headers: stream.sentHeaders });
}

function followSignal(stream: Http2Stream, signal: SignalLike): void {
  const abort = () => void stream.destroy(abortedBy(signal));
  if (signal.aborted) return abort();
  const listening = addAbortListener(signal, abort);
  stream.once('close', () => listening[Symbol.dispose]());
}

export class ClientHttp2Session extends Http2Session {
  readonly #scheme: string;
  readonly #authority: string;
  #waiting: (() => void)[] | undefined;

  constructor(options: SessionOptions, socket: SessionSocket, scheme: string, authority: string) {
    super(false, options, socket);
    this.#scheme = scheme;
    this.#authority = authority;
  }

  request(headers?: GivenHeaders, options?: RequestOptions): ClientHttp2Stream {
    const session = liveCore(this);
    if (session.isClosed) throw goingAway();
    session.touch();
    const block = this.#complete(new Block(headers));
    checkRequestOptions(options);
    const fields = block.toFields(IN_REQUEST, session.isStrict);
    const method = block.get(':method');
    const ends = options?.endStream ?? BODILESS_METHODS.has(method);

    const stream = new ClientHttp2Stream(session);
    const core = stream[kCore];
    core.sent = block;
    core.scheme = block.get(':scheme');
    core.authority = block.get(':authority') ?? block.get('host');
    core.hasSentHeaders = true;
    core.isHead = method === 'HEAD';
    core.announcedTrailers = Boolean(options?.waitForTrailers);
    session.pendingStreams.add(core);
    // What is written before there is a connection then leaves together.
    stream.cork();
    if (ends) {
      core.omitBody();
      stream.end();
    }
    if (options?.signal) followSignal(stream, options.signal);
    if (clientStreams.created.hasSubscribers) clientStreams.created.publish({ stream, headers: stream.sentHeaders });
    if (session.isReady) submit(core, fields, ends);
    else this.#whenConnected(() => submit(core, fields, ends));
    return stream;
  }

  #complete(block: Block): Block {
    block.setDefault(':method', 'GET');
    if (block.get(':method') === 'CONNECT' && block.get(':protocol') === undefined) {
      if (block.get(':authority') === undefined) throw connectNeedsAuthority();
      if (block.get(':scheme') !== undefined) throw connectForbidsScheme();
      if (block.get(':path') !== undefined) throw connectForbidsPath();
      return block;
    }
    if (block.get('host') === undefined) block.setDefault(':authority', this.#authority);
    block.setDefault(':scheme', this.#scheme);
    block.setDefault(':path', '/');
    return block;
  }

  /** One listener serves any number of early requests. */
  #whenConnected(action: () => void): void {
    if (this.#waiting === undefined) this.once('connect', () => this.#waiting!.splice(0).forEach((each) => each()));
    (this.#waiting ??= []).push(action);
  }
}
