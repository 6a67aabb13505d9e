import { percentDecode } from 'binding:url';
import { Buffer } from '../internal/buffer/buffer.ts';
import { asBuffer } from '../internal/buffer/memory.ts';
import { notBuilt } from '../internal/errors/common.ts';
import defer * as fields from '../internal/http/fields.ts';
import { isAnyArrayBuffer } from '../internal/util/types.ts';
import { isIterable } from '../internal/values.ts';
import defer * as blobs from './blob.ts';
import { DOMException } from './dom-exception.ts';
import { defineEventHandler, dispatchTrusted, Event, EventTarget } from './events.ts';
import { requireArguments } from './fetch/conversions.ts';
import defer * as headers from './fetch/headers.ts';
import { MessageEvent } from './message-event.ts';
import { URL } from './url.ts';
import { defineConstants, defineInterface } from './webidl.ts';
import { CloseEvent, ErrorEvent } from './websocket/events.ts';
import defer * as frames from './websocket/frames.ts';
import defer * as sessions from './websocket/session.ts';

export { CloseEvent, ErrorEvent };

const LONGEST_REASON = 123;
const syntaxError = (message: string) => new DOMException(message, 'SyntaxError');

function toSocketUrl(text: string): URL {
  const url = URL.parse(text);
  if (!url) throw syntaxError('Invalid URL');
  if (url.protocol === 'http:' || url.protocol === 'https:') url.protocol = url.protocol.replace('http', 'ws');
  if (url.protocol !== 'ws:' && url.protocol !== 'wss:') throw syntaxError('expected a ws: or wss: url');
  if (url.href.includes('#')) throw syntaxError('hash');
  return url;
}

function toProtocols(given: unknown = []): string[] {
  const protocols = Array.from(isIterable(given) ? given : [given], (protocol) => `${protocol}`);
  const isUnique = new Set(protocols.map((protocol) => protocol.toLowerCase())).size === protocols.length;
  if (!isUnique || !protocols.every(fields.isToken)) throw syntaxError('Invalid Sec-WebSocket-Protocol value');
  return protocols;
}

export class WebSocket extends EventTarget {
  readonly #url: URL;
  readonly #session: sessions.Session;
  #binaryType = 'blob';
  #bufferedAmount = 0;
  /** While a Blob is being read, what is sent after it waits. */
  #backlog: Promise<void> | undefined;

  constructor(url: unknown, protocols: unknown = undefined) {
    requireArguments(arguments.length, 1, 'WebSocket constructor');
    super();
    const isInit = typeof protocols === 'object' && !isIterable(protocols);
    const init: Record<string, unknown> = isInit ? { ...protocols } : { protocols };
    if (init.dispatcher) throw notBuilt("WebSocket's dispatcher option");
    const target = (this.#url = toSocketUrl(`${url}`));
    const extra = headers.toHeaderList(init.headers ?? []);
    if ((target.username || target.password) && !extra.get('authorization')) {
      const credentials = percentDecode(`${target.username}:${target.password}`);
      extra.set('authorization', `Basic ${Buffer.from(credentials).toString('base64')}`);
    }
    const { origin } = target;
    this.#session = new sessions.Session(target, toProtocols(init.protocols), extra, {
      onOpen: () => dispatchTrusted(this, new Event('open')),
      onMessage: (data) => dispatchTrusted(this, new MessageEvent('message', { data: this.#present(data), origin })),
      onClose: (code, reason, cause) => {
        if (cause)
          dispatchTrusted(
            this,
            new ErrorEvent('error', { error: new TypeError(cause.message, { cause }), message: cause.message }),
          );
        dispatchTrusted(this, new CloseEvent('close', { code, reason, wasClean: !cause }));
      },
    });
  }

  get url(): string {
    return this.#url.href;
  }

  get readyState(): number {
    return this.#session.state;
  }

  get bufferedAmount(): number {
    return this.#bufferedAmount;
  }

  get extensions(): string {
    return this.#session.extensions;
  }

  get protocol(): string {
    return this.#session.protocol;
  }

  get binaryType(): string {
    return this.#binaryType;
  }

  set binaryType(type: string) {
    if (type === 'blob' || type === 'arraybuffer') this.#binaryType = type;
  }

  send(data: unknown): void {
    requireArguments(arguments.length, 1, 'WebSocket.send');
    const session = this.#session;
    if (session.state === sessions.CONNECTING) throw new DOMException('Sent before connected.', 'InvalidStateError');
    if (session.state !== sessions.OPEN) return;
    if (typeof data === 'object' && blobs.isBlob(data)) {
      this.#bufferedAmount += data.size;
      return this.#later(async () => this.#transmit(frames.BINARY, await data.bytes(), data.size));
    }
    let bytes: Uint8Array | undefined;
    if (ArrayBuffer.isView(data)) bytes = asBuffer(data);
    else if (isAnyArrayBuffer(data)) bytes = new Uint8Array(data);
    const opcode = bytes ? frames.BINARY : frames.TEXT;
    const payload = !bytes ? `${data}` : this.#backlog ? new Uint8Array(bytes) : bytes;
    const length = frames.sizeOf(payload);
    this.#bufferedAmount += length;
    if (this.#backlog) this.#later(() => this.#transmit(opcode, payload, length));
    else this.#transmit(opcode, payload, length);
  }

  close(givenCode: unknown = undefined, givenReason: unknown = ''): void {
    const reason = `${givenReason}`;
    const code = givenCode === undefined ? (reason === '' ? undefined : 1000) : Math.round(Number(givenCode));
    if (code !== undefined && code !== 1000 && !(code >= 3000 && code <= 4999))
      throw new DOMException('invalid code', 'InvalidAccessError');
    const size = Buffer.byteLength(reason);
    if (size > LONGEST_REASON) throw syntaxError(`Reason must be less than ${LONGEST_REASON} bytes; received ${size}`);
    const session = this.#session;
    if (session.state === sessions.CONNECTING)
      return session.fail(new Error('Connection was closed before it was established.'));
    if (session.state !== sessions.OPEN) return;
    session.state = sessions.CLOSING;
    if (this.#backlog) this.#later(() => session.sendClose(code, reason));
    else session.sendClose(code, reason);
  }

  #transmit(opcode: number, payload: Uint8Array | string, length: number): void {
    this.#session.send(opcode, payload, length, () => (this.#bufferedAmount -= length));
  }

  #later(action: () => unknown): void {
    const backlog: Promise<void> = Promise.resolve(this.#backlog)
      .then(action)
      .catch((error) => this.#session.fail(error))
      .then(() => void (this.#backlog === backlog && (this.#backlog = undefined)));
    this.#backlog = backlog;
  }

  #present(data: string | Uint8Array): unknown {
    if (typeof data === 'string') return data;
    if (this.#binaryType === 'blob') return new blobs.Blob([data]);
    // A message that came in pieces was joined in memory of its own.
    const isAlone = data.byteOffset === 0 && data.length > 0 && data.length === data.buffer.byteLength;
    return isAlone ? data.buffer : new Uint8Array(data).buffer;
  }
}

defineInterface(WebSocket);
for (const type of ['open', 'message', 'error', 'close']) defineEventHandler(WebSocket.prototype, type);
for (const target of [WebSocket, WebSocket.prototype])
  defineConstants(target, { CONNECTING: 0, OPEN: 1, CLOSING: 2, CLOSED: 3 });
