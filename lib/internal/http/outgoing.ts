// OutgoingMessage, the base of a server's response and a client's request.

import { utf8Length } from '../buffer/memory.ts';
import { callable } from '../callable.ts';
import { invalidArgType, methodNotImplemented } from '../errors/common.ts';
import { captureRejectionSymbol } from '../events/emitter.ts';
import { alreadyFinished, cannotPipe } from '../stream/errors.ts';
import { WritableEvents } from '../stream/event-tables.ts';
import { Stream } from '../stream/legacy.ts';
import { nextTick } from '../loop/ticks.ts';
import { validateString } from '../validators.ts';
import { headersSent, invalidCharacter } from './errors.ts';
import { FieldList } from './field-list.ts';
import { DATE, type FieldName, type FieldValue, checkValue, checkedName, fieldName } from './fields.ts';
import { hasInvalidCharacter } from './fields.ts';
import { becomeEmitter, isHeard, setDefaults, showFields } from './lean-message.ts';
import { DEFAULT_SETTINGS, type OutgoingOptions, OutgoingState, SHOWN, Settings, kOutgoing } from './outgoing-state.ts';
import { type Done, type HttpSocket, Peer, type Piece, type Sink } from './sink.ts';
import { announceDrain, checkChunk, endBody, flushQueue, isUtf8, refuseWrite } from './write-body.ts';
import { writeBody, writeRaw } from './write-body.ts';
import { type GivenFields, composeHead } from './write-head.ts';

function lookUp(name: unknown): FieldName {
  validateString(name, 'name');
  return fieldName(name);
}

function stateOf(message: OutgoingMessage): OutgoingState {
  return message[kOutgoing] ?? adoptMock(message);
}

/** Mocks inherit from the prototype without calling the constructor. A class's prototype stores nothing. */
function adoptMock(message: OutgoingMessage): OutgoingState {
  const state = new OutgoingState(DEFAULT_SETTINGS);
  if (!Object.hasOwn(message, 'constructor')) message[kOutgoing] = state;
  return state;
}

export function announceClose(message: OutgoingMessage): void {
  const state = stateOf(message);
  if (state._closed) return;
  message.destroyed = state._closed = true;
  if (isHeard(message)) message.emit('close');
}

function attachSink(message: OutgoingMessage, sink: Sink | null): void {
  const state = stateOf(message);
  for (let corks = state.corks; corks > 0; corks--) {
    sink?.cork();
    state.sink?.uncork();
  }
  state.sink = sink;
}

interface OutgoingMembers extends Pick<OutgoingState, (typeof SHOWN)[number]> {}

class OutgoingMembers extends Stream {
  declare _trailer: string;
  declare _maxRequestsPerSocket: number;
  /** `end` was called. */
  declare finished: boolean;
  declare destroyed: boolean;
  declare writable: boolean;
  declare maxRequestsOnConnectionReached: boolean;
  declare strictContentLength: boolean;
  declare statusCode?: number;
  declare agent?: unknown;
  declare [kOutgoing]: OutgoingState;

  get socket(): HttpSocket | null {
    const sink = this[kOutgoing]?.sink;
    return sink instanceof Peer ? sink.reveal() : (sink as HttpSocket | null);
  }

  set socket(socket: HttpSocket | null) {
    attachSink(this, socket);
  }

  get connection(): HttpSocket | null {
    return this.socket;
  }

  set connection(socket: HttpSocket | null) {
    this.socket = socket;
  }

  get errored(): Error | null {
    return this[kOutgoing]?.errored;
  }

  get closed(): boolean {
    return this._closed;
  }

  get headersSent(): boolean {
    return Boolean(this[kOutgoing]?._header);
  }

  get writableEnded(): boolean {
    return this.finished;
  }

  get writableFinished(): boolean {
    return this[kOutgoing]?.isFlushed;
  }

  get writableNeedDrain(): boolean {
    return !this.destroyed && !this.finished && this[kOutgoing]?.needsDrain;
  }

  get writableObjectMode(): boolean {
    return false;
  }

  get writableLength(): number {
    return this.outputSize + (this[kOutgoing]?.sink?.writableLength ?? 0);
  }

  get writableHighWaterMark(): number {
    return this[kOutgoing]?.highWaterMark;
  }

  get writableCorked(): number {
    return this[kOutgoing]?.corks;
  }

  setHeader(name: string, value: FieldValue): this {
    if ((this[kOutgoing] ?? this)._header) throw headersSent('set');
    const field = checkedName(name);
    const state = stateOf(this);
    checkValue(name, value, state.settings.isRelaxed);
    (state.fields ??= new FieldList()).set(field, value);
    return this;
  }

  appendHeader(name: string, value: FieldValue): this {
    if (this._header) throw headersSent('append');
    const field = checkedName(name);
    const { fields, settings } = stateOf(this);
    checkValue(name, value, settings.isRelaxed);
    if (fields?.get(field.lower) === undefined) return this.setHeader(name, value);
    fields.append(field, value);
    return this;
  }

  setHeaders(headers: Map<string, FieldValue>): this {
    if (this._header) throw headersSent('set');
    if (!headers || Array.isArray(headers) || typeof headers.keys !== 'function' || typeof headers.get !== 'function') {
      throw invalidArgType('headers', ['Headers', 'Map'], headers);
    }
    // `Headers` yields each cookie on its own.
    const cookies: FieldValue[] = [];
    for (const [name, value] of headers) {
      if (name === 'set-cookie') cookies.push(value);
      else this.setHeader(name, value);
    }
    if (cookies.length > 0) this.setHeader('set-cookie', cookies.flat() as string[]);
    return this;
  }

  getHeader(name: string): FieldValue | undefined {
    const { lower } = lookUp(name);
    return this[kOutgoing]?.fields?.get(lower);
  }

  hasHeader(name: string): boolean {
    const { lower } = lookUp(name);
    return this[kOutgoing]?.fields?.get(lower) !== undefined;
  }

  removeHeader(name: string): void {
    const { lower, role } = lookUp(name);
    if (this._header) throw headersSent('remove');
    const state = stateOf(this);
    if (role === DATE) this.sendDate = false;
    state.removed |= role;
    state.fields?.delete(lower);
  }

  getHeaderNames(): string[] {
    return this[kOutgoing]?.fields?.names('lower') ?? [];
  }

  getRawHeaderNames(): string[] {
    return this[kOutgoing]?.fields?.names('raw') ?? [];
  }

  getHeaders(): Record<string, FieldValue> {
    const headers = Object.create(null);
    this[kOutgoing]?.fields?.copyTo(headers, 'lower');
    return headers;
  }

  addTrailers(trailers: Record<string, FieldValue> | [string, FieldValue][]): void {
    const { settings } = stateOf(this);
    this._trailer = '';
    for (const [name, value] of Array.isArray(trailers) ? trailers : Object.entries(trailers)) {
      const { lead, lower } = checkedName(name, 'Trailer name');
      const isList = Array.isArray(value);
      const lines = isList && !settings.uniqueHeaders?.has(lower) ? value : [isList ? value.join('; ') : value];
      for (const line of lines.map(String)) {
        if (hasInvalidCharacter(line, settings.isRelaxed)) throw invalidCharacter('trailer content', name);
        this._trailer += `${lead}${line}\r\n`;
      }
    }
  }

  flushHeaders(): void {
    if (!this._header) this._implicitHeader();
    this._send('', 'latin1');
  }

  write(chunk: unknown, encoding?: string | Done, callback?: Done): boolean {
    if (typeof encoding === 'function') {
      callback = encoding;
      encoding = undefined;
    }
    const done = typeof callback === 'function' ? callback : undefined;
    checkChunk(chunk);
    if (this.finished || this.destroyed) refuseWrite(this, done);
    else if (writeBody(this, chunk, encoding, done)) return true;
    this[kOutgoing].needsDrain = true;
    return false;
  }

  end(chunk?: unknown, encoding?: string | Done, callback?: Done): this {
    if (typeof chunk === 'function') {
      callback = chunk as Done;
      chunk = encoding = undefined;
    } else if (typeof encoding === 'function') {
      callback = encoding;
      encoding = undefined;
    }
    const done = typeof callback === 'function' ? callback : undefined;
    if (this.finished) return endAgain(this, chunk, done);
    const last = chunk || '';
    checkChunk(last);
    endBody(this, last, encoding, plainSend);
    if (done) this.once('finish', done);
    this.finished = true;
    const { outputSize, sink } = this[kOutgoing];
    if (outputSize === 0 && sink?._httpMessage === this) this._finish();
    return this;
  }

  cork(): void {
    const state = this[kOutgoing];
    state.corks++;
    state.sink?.cork();
  }

  uncork(): void {
    const state = this[kOutgoing];
    if (state.corks > 0) state.corks--;
    state.sink?.uncork();
  }

  setTimeout(milliseconds: number, callback?: () => void): this {
    if (callback) this.on('timeout', callback);
    if (this.socket) this.socket.setTimeout(milliseconds);
    else this.once('socket', (socket: HttpSocket) => socket.setTimeout(milliseconds));
    return this;
  }

  destroy(error?: Error): this {
    if (this.destroyed) return this;
    this.destroyed = true;
    stateOf(this).errored = error!;
    if (this.socket) this.socket.destroy(error);
    else nextTick(announceClose, this);
    return this;
  }

  override pipe<Destination>(_destination: Destination): Destination {
    this.emit('error', cannotPipe());
    return undefined as Destination;
  }

  [captureRejectionSymbol](error: Error): void {
    this.destroy(error);
  }

  _implicitHeader(): void {
    throw methodNotImplemented('_implicitHeader()');
  }

  _storeHeader(startLine: string, fields: GivenFields): void {
    composeHead(this, startLine, fields);
  }

  _renderHeaders(): Record<string, FieldValue> {
    if (this._header) throw headersSent('render');
    const headers = {};
    this[kOutgoing].fields?.copyTo(headers, 'raw');
    return headers;
  }

  /** Writes framed bytes, behind the head if that has not gone yet. */
  _send(data: Piece, encoding?: string, done?: Done): boolean {
    const state = this[kOutgoing];
    const head = state._header;
    if (!state._headerSent && head !== null) {
      state._headerSent = true;
      const canJoin = encoding === 'latin1' || (isUtf8(encoding) && utf8Length(head) === head.length);
      if (typeof data === 'string' && canJoin) data = head + data;
      else this._writeRaw(head, 'latin1');
    }
    return this._writeRaw(data, encoding, done);
  }

  _writeRaw(data: Piece, encoding?: string | Done, done?: Done): boolean {
    if (typeof encoding === 'function') return writeRaw(this, data, undefined, encoding);
    return writeRaw(this, data, encoding, done);
  }

  /** Sends what was queued, now that there is a socket. */
  _flush(): void {
    const { sink } = this[kOutgoing];
    if (!sink?.writable) return;
    const hasRoom = this._flushOutput(sink);
    if (this.finished) this._finish();
    else if (hasRoom) announceDrain(this);
  }

  _flushOutput(sink: Sink): boolean | undefined {
    return flushQueue(this, sink);
  }

  _finish(): void {
    if (isHeard(this)) this.emit('prefinish');
  }
}

function endAgain<Message extends OutgoingMessage>(message: Message, chunk: unknown, done: Done | undefined): Message {
  if (chunk) refuseWrite(message, done);
  else if (message.writableFinished) done?.(alreadyFinished('end'));
  else if (done) message.on('finish', done);
  return message;
}

export type OutgoingMessage = OutgoingMembers;
export const OutgoingMessage = callable(
  OutgoingMembers,
  function OutgoingMessage(this: OutgoingMessage, options?: OutgoingOptions) {
    becomeEmitter(this, new WritableEvents());
    const settings = options instanceof Settings ? options : options ? new Settings(options) : DEFAULT_SETTINGS;
    this[kOutgoing] = new OutgoingState(settings);
    this.finished = this.destroyed = false;
  },
);

const plainSend = OutgoingMessage.prototype._send;

showFields(OutgoingMessage.prototype, stateOf, SHOWN);
setDefaults(OutgoingMessage.prototype, {
  writable: true,
  strictContentLength: false,
  maxRequestsOnConnectionReached: false,
  _maxRequestsPerSocket: 0,
  _trailer: '',
});
