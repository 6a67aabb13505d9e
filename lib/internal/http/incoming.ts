// IncomingMessage. Its headers, its stream state and its socket are each built when first asked for.

import defer * as aborting from '../../whatwg/abort.ts';
import type { Buffer } from '../buffer/buffer.ts';
import { callable } from '../callable.ts';
import { nextTick } from '../loop/ticks.ts';
import { ReadableEvents } from '../stream/event-tables.ts';
import defer * as finishing from '../stream/finished.ts';
import { ReadableState, markFinished } from '../stream/readable-state.ts';
import { Readable } from '../stream/readable.ts';
import type { Callback } from '../stream/types.ts';
import { fieldName } from './fields.ts';
import {
  type Fields,
  IS_CONDITIONAL,
  fieldsOf,
  majorVersionOf,
  mergeField,
  minorVersionOf,
  splitFields,
} from './head.ts';
import { becomeEmitter, isHeard, setDefaults, showFields } from './lean-message.ts';
import { type HttpSocket, Peer } from './sink.ts';

const DEFAULT_MOST_FIELDS = 1000;
const kContents = Symbol('contents');

type Distinct = Record<string, string[]>;

/** What few messages need. */
class Extras {
  rawHeaders: string[] | undefined;
  rawTrailers: string[] | undefined;
  trailers: Fields | undefined;
  headersDistinct: Distinct | undefined;
  trailersDistinct: Distinct | undefined;
  controller: InstanceType<typeof aborting.AbortController> | undefined;
}

/** Apart from the message, whose prototype frameworks swap, so that it keeps one shape. */
class Contents {
  socket: HttpSocket | Peer | null | undefined;
  peer: Peer | undefined;
  head = '';
  info = 0;
  mostFields = DEFAULT_MOST_FIELDS;
  headers: Fields | undefined = undefined;
  extras: Extras | undefined = undefined;
  httpVersionMajor: number | null = null;
  httpVersionMinor: number | null = null;
  upgrade: boolean | null = null;
  _consuming = false;
  _dumped = false;
  state: ReadableState | null = null;
  /** What became of the stream before it had a state. */
  hasEnded = false;
  isDiscarded = false;

  constructor(source: HttpSocket | Peer | null | undefined) {
    this.socket = source;
    this.peer = source instanceof Peer ? source : undefined;
  }
}

function extrasOf(message: IncomingMessage): Extras {
  return (message[kContents].extras ??= new Extras());
}

function buildState(contents: Contents): ReadableState {
  const { socket, hasEnded, isDiscarded } = contents;
  const state = new ReadableState();
  state.highWaterMark = (socket as HttpSocket | undefined)?.readableHighWaterMark ?? state.highWaterMark;
  // No reading ahead: a call of `_read` then shows that somebody wants the body.
  state.readingMore = true;
  state.ended = hasEnded;
  if (isDiscarded) markFinished(state);
  return (contents.state = state);
}

function gather<Into>(raw: string[], into: Into, add: (name: string, value: string, into: Into) => void): Into {
  for (let index = 0; index < raw.length; index += 2) add(raw[index], raw[index + 1], into);
  return into;
}

function addDistinct(name: string, value: string, into: Distinct): void {
  (into[name.toLowerCase()] ??= []).push(value);
}

function finishDestroying(message: IncomingMessage, error: Error | null | undefined, done: Callback): void {
  done(error && message.listenerCount('error') > 0 ? error : undefined);
}

class IncomingMembers extends Readable {
  declare httpVersion: string | null;
  declare httpVersionMajor: number | null;
  declare httpVersionMinor: number | null;
  declare method: string | null;
  declare url: string;
  declare statusCode: number | null;
  declare statusMessage: string | null;
  declare upgrade: boolean | null;
  declare complete: boolean;
  declare aborted: boolean;
  declare joinDuplicateHeaders: boolean | undefined;
  declare _consuming: boolean;
  declare _dumped: boolean;
  /** The request that a client's response answers. */
  declare req: unknown;
  declare [kContents]: Contents;

  get socket(): HttpSocket {
    const source = this[kContents]?.socket;
    return source instanceof Peer ? source.reveal() : source!;
  }

  set socket(socket: HttpSocket | null) {
    ownContents(this).socket = socket;
  }

  get connection(): HttpSocket {
    return this.socket;
  }

  set connection(socket: HttpSocket) {
    this.socket = socket;
  }

  get client(): HttpSocket {
    return this[kContents]?.peer?.reveal() ?? this.socket;
  }

  set client(value: unknown) {
    Object.defineProperty(this, 'client', { value, writable: true, enumerable: true, configurable: true });
  }

  get headers(): Fields {
    const contents = ownContents(this);
    return (contents.headers ??=
      contents.extras?.rawHeaders === undefined
        ? fieldsOf(contents.head, contents.mostFields, this.joinDuplicateHeaders === true)
        : gather(contents.extras.rawHeaders, {}, this._addHeaderLine.bind(this)));
  }

  set headers(headers: Fields) {
    ownContents(this).headers = headers;
  }

  get rawHeaders(): string[] {
    const { head, mostFields } = ownContents(this);
    return (extrasOf(this).rawHeaders ??= splitFields(head, head.indexOf('\n') + 1, mostFields));
  }

  get rawTrailers(): string[] {
    ownContents(this);
    return (extrasOf(this).rawTrailers ??= []);
  }

  get headersDistinct(): Distinct {
    const raw = this.rawHeaders;
    return (extrasOf(this).headersDistinct ??= gather(raw, Object.create(null), addDistinct));
  }

  get trailers(): Fields {
    const raw = this.rawTrailers;
    return (extrasOf(this).trailers ??= gather(raw, {}, this._addHeaderLine.bind(this)));
  }

  get trailersDistinct(): Distinct {
    const raw = this.rawTrailers;
    return (extrasOf(this).trailersDistinct ??= gather(raw, Object.create(null), addDistinct));
  }

  /** Aborted if the message is destroyed, or its connection lost, before the exchange is over. */
  get signal(): unknown {
    ownContents(this);
    const controller = (extrasOf(this).controller ??= new aborting.AbortController());
    if (this.aborted) controller.abort();
    return controller.signal;
  }

  setTimeout(milliseconds: number, callback?: () => void): this {
    if (callback) this.on('timeout', callback);
    this.socket.setTimeout(milliseconds);
    return this;
  }

  override _read(): void {
    const contents = this[kContents];
    if (!contents._consuming) {
      contents._consuming = true;
      this._readableState.readingMore = false;
    }
    const { peer, socket } = contents;
    if (peer !== undefined) peer.resumeBody();
    else if ((socket as HttpSocket | undefined)?.readable) (socket as HttpSocket).resume();
  }

  override _destroy(error: Error | null, done: Callback): void {
    if (!this.readableEnded || !this.complete) {
      this.aborted = true;
      this.emit('aborted');
      abortSignal(this);
    }
    const socket = this.aborted ? this.socket : undefined;
    if (!socket || socket.destroyed) return nextTick(finishDestroying, this, error, done);
    socket.destroy(error);
    const stopWatching = finishing.finished(socket, (cause) => {
      stopWatching();
      const isMereClose = (cause as { code?: string } | undefined)?.code === 'ERR_STREAM_PREMATURE_CLOSE';
      nextTick(finishDestroying, this, (isMereClose ? undefined : cause) || error, done);
    });
  }

  _addHeaderLines(raw: string[], count: number): void {
    if (!raw?.length) return;
    const lines = raw.slice(0, count);
    const merged = this.complete ? this.trailers : this.headers;
    extrasOf(this)[this.complete ? 'rawTrailers' : 'rawHeaders'] = lines;
    gather(lines, merged, this._addHeaderLine.bind(this));
  }

  _addHeaderLine(name: string, value: string, into: Fields): void {
    mergeField(into, fieldName(name), value, this.joinDuplicateHeaders === true);
  }

  _addHeaderLineDistinct(name: string, value: string, into: Distinct): void {
    addDistinct(name, value, into);
  }

  /** Throws away what is left of the body. */
  _dump(): void {
    const contents = this[kContents];
    if (contents._dumped) return;
    contents._dumped = true;
    if (contents.state === null && contents.hasEnded && !isHeard(this)) {
      contents.isDiscarded = true;
      return;
    }
    this.removeAllListeners('data');
    this.resume();
  }

  _dumpAndCloseReadable(): void {
    const contents = this[kContents];
    contents._dumped = contents.isDiscarded = true;
    if (contents.state !== null) markFinished(contents.state);
  }
}

/** Mocks inherit from the prototype without calling the constructor. The prototype itself stores nothing. */
function ownContents(message: IncomingMessage): Contents {
  if (message[kContents] !== undefined) return message[kContents];
  const contents = new Contents(undefined);
  if (!Object.hasOwn(message, 'constructor')) message[kContents] = contents;
  return contents;
}

export type IncomingMessage = IncomingMembers;
export const IncomingMessage = callable(
  IncomingMembers,
  function IncomingMessage(this: IncomingMessage, socket?: HttpSocket | Peer | null) {
    this[kContents] = new Contents(socket);
    becomeEmitter(this, new ReadableEvents());
    this.method = null;
    this.url = '';
    this.httpVersion = null;
    this.complete = false;
  },
);

const { prototype } = IncomingMessage;
showFields(prototype, ownContents, ['httpVersionMajor', 'httpVersionMinor', 'upgrade', '_consuming', '_dumped']);
setDefaults(prototype, { statusCode: null, statusMessage: null, aborted: false, joinDuplicateHeaders: false });
Object.defineProperty(prototype, '_readableState', {
  configurable: true,
  get(this: IncomingMessage) {
    const contents = this[kContents];
    return contents === undefined ? undefined : (contents.state ?? buildState(contents));
  },
  set(this: IncomingMessage, state: ReadableState) {
    ownContents(this).state = state;
  },
});
for (const name of ['rawHeaders', 'rawTrailers', 'trailers', 'headersDistinct', 'trailersDistinct'] as const) {
  Object.defineProperty(prototype, name, {
    set(this: IncomingMessage, value: never) {
      (ownContents(this).extras ??= new Extras())[name] = value;
    },
  });
}

const VERSION_1_1 = (1 << 10) | (1 << 14);

/** What the user's `maxHeadersCount` allows. A server refuses more fields, and a client drops them. */
export function fieldLimit(maxHeadersCount: unknown): number {
  if (typeof maxHeadersCount !== 'number') return DEFAULT_MOST_FIELDS;
  return maxHeadersCount > 0 ? maxHeadersCount : 2 ** 30 - 1;
}

/** Fills in what requests and responses have in common. `mostFields` is the user's `maxHeadersCount`. */
export function beginMessage(
  message: IncomingMessage,
  peer: Peer,
  head: string,
  info: number,
  mostFields: unknown,
): void {
  const contents = message[kContents];
  contents.peer = peer;
  contents.head = head;
  contents.info = info;
  contents.mostFields = fieldLimit(mostFields);
  // A subclass may have looked already, when there was nothing to see.
  contents.headers = contents.extras = undefined;
  const major = (contents.httpVersionMajor = majorVersionOf(info));
  const minor = (contents.httpVersionMinor = minorVersionOf(info));
  message.httpVersion = (info & 0x3fc00) === VERSION_1_1 ? '1.1' : `${major}.${minor}`;
  contents.upgrade = false;
}

/** False if the reader has had enough for now. */
export function continueMessage(message: IncomingMessage, chunk: Buffer): boolean {
  return message[kContents]._dumped || message.push(chunk);
}

export function endMessage(message: IncomingMessage, trailers: string): void {
  message.complete = true;
  const contents = message[kContents];
  if (trailers !== '') {
    const raw = splitFields(trailers, 0, contents.mostFields);
    message._addHeaderLines(raw, raw.length);
    gather(raw, extrasOf(message).trailersDistinct ?? Object.create(null), addDistinct);
  }
  if (contents.state === null) contents.hasEnded = true;
  else if (!contents.isDiscarded) message.push(null);
}

/** Whether somebody has asked for the body. One that arrived with its head needs no call of `_read`. */
export function isBeingRead(message: IncomingMessage): boolean {
  const { state, _consuming } = message[kContents];
  return _consuming || (state !== null && (state.dataEmitted || state.readableListening));
}

/** The head as it came, while nobody has built or replaced the headers. */
export function unreadHead(message: IncomingMessage): string | undefined {
  const contents = message[kContents];
  return contents?.headers === undefined && contents?.extras === undefined ? contents?.head : undefined;
}

/** Whether it is plain, without building the headers, that none begins with `If-`. */
export function isUnconditional(message: IncomingMessage): boolean {
  return unreadHead(message) !== undefined && !(message[kContents].info & IS_CONDITIONAL);
}

export function abortSignal(message: IncomingMessage): void {
  message[kContents]?.extras?.controller?.abort();
}
