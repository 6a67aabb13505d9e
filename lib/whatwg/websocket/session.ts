// A WebSocket connection from the client's side: the handshake, messages, and closing.

import { Buffer, FastBuffer } from '../../internal/buffer/buffer.ts';
import { isUtf8 } from '../../internal/buffer/text.ts';
import { hash } from '../../internal/crypto/hash.ts';
import { randomBytes } from '../../internal/crypto/random.ts';
import { readHead } from '../../internal/http/handshake.ts';
import { rawFieldsOf } from '../../internal/http/head.ts';
import { nextTick } from '../../internal/loop/ticks.ts';
import { clearTimeout, setTimeout, type Timeout } from '../../internal/loop/timers.ts';
import type { Socket } from '../../internal/net/socket.ts';
import { constants } from '../../internal/zlib/constants.ts';
import defer * as codecs from '../../internal/zlib/handle.ts';
import defer * as plans from '../../internal/zlib/plan.ts';
import { Dialing } from '../fetch/dial.ts';
import { socketClosed } from '../fetch/errors.ts';
import { HeaderList } from '../fetch/headers.ts';
import { RequestState } from '../fetch/request.ts';
import { formatHead, toWire } from '../fetch/wire.ts';
import type { URL } from '../url.ts';
import {
  CLOSE,
  CONTINUATION,
  encodeFrame,
  sizeOf,
  type Frame,
  FrameReader,
  LARGEST_MESSAGE,
  PING,
  PONG,
  TEXT,
  Violation,
} from './frames.ts';

export const CONNECTING = 0;
export const OPEN = 1;
export const CLOSING = 2;
const CLOSED = 3;

const ACCEPT_SUFFIX = '258EAFA5-E914-47DA-95CA-C5AB0DC85B11';
const DEFLATE_TAIL = [0, 0, 0xff, 0xff];
const NO_STATUS = 1005;
const ABNORMAL = 1006;
const HANDSHAKE_TIMEOUT_MS = 300_000;
const CLOSE_TIMEOUT_MS = 30_000;
const MOST_FRAGMENTS = 128 * 1024;

export interface SessionListener {
  onOpen(): void;
  onMessage(data: string | Buffer): void;
  /** Without a clean close, `error` says why. */
  onClose(code: number, reason: string, error: Error | undefined): void;
}

function toText(bytes: Buffer): string {
  if (!isUtf8(bytes)) throw new Violation('Received invalid UTF-8 in text frame.', 1007);
  return bytes.toString();
}

const isSendableCode = (code: number) =>
  (code >= 1000 && code <= 1014 && (code < 1004 || code > 1006)) || (code >= 3000 && code <= 4999);

export class Session {
  state = CONNECTING;
  protocol = '';
  extensions = '';
  private readonly listener: SessionListener;
  private readonly dialing: Dialing;
  private readonly reader = new FrameReader();
  private socket: Socket | undefined;
  private timer: Timeout | undefined;
  private inflater: codecs.CodecHandle | undefined;
  /** The first frame of the message under way. */
  private opening: Frame | undefined;
  private fragments: Uint8Array[] = [];
  private fragmentBytes = 0;
  private hasSentClose = false;
  private farewell: [code: number, reason: string] | undefined;
  private error: Error | undefined;

  constructor(url: URL, protocols: string[], headers: HeaderList, listener: SessionListener) {
    this.listener = listener;
    this.dialing = new Dialing(url);
    this.shakeHands(url, protocols, headers).then(
      () => this.open(),
      (error) => {
        this.fail(error);
        this.finish();
      },
    );
  }

  send(opcode: number, payload: Uint8Array | string, length = sizeOf(payload), onSent?: () => void): void {
    const socket = this.socket!;
    if (this.hasSentClose || !socket.writable) return;
    // Without a callback, the writes of a busy turn can share a system call.
    socket.write(encodeFrame(opcode, payload, length));
    if (onSent === undefined) return;
    if (socket.writableLength === 0) nextTick(onSent);
    else socket.write('', onSent);
  }

  sendClose(code: number | undefined, reason = ''): void {
    this.state = Math.max(this.state, CLOSING);
    if (this.hasSentClose || this.state === CLOSED) return;
    this.send(
      CLOSE,
      code === undefined ? new FastBuffer() : Buffer.concat([Uint8Array.of(code >> 8, code), Buffer.from(reason)]),
    );
    this.hasSentClose = true;
    this.dropAfter(CLOSE_TIMEOUT_MS);
  }

  fail(error: Error): void {
    this.error ??= error;
    this.state = Math.max(this.state, CLOSING);
    if (!(error instanceof Violation)) return this.dialing.abort();
    this.sendClose(error.status);
    this.socket!.end(() => this.dialing.abort());
  }

  private dropAfter(delay: number): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.dialing.abort(), delay).unref();
  }

  private async shakeHands(url: URL, protocols: string[], headers: HeaderList): Promise<void> {
    const socket = (this.socket = await this.dialing.connected);
    const key = randomBytes(16).toString('base64');
    headers.set('sec-websocket-key', key);
    headers.set('sec-websocket-version', '13');
    if (protocols.length > 0) headers.set('sec-websocket-protocol', protocols.join(', '));
    headers.set('sec-websocket-extensions', 'permessage-deflate; client_max_window_bits');
    const request = toWire(Object.assign(new RequestState(url), { headers, mode: 'websocket', cache: 'no-store' }));
    request.fields = `upgrade: websocket\r\n${request.fields}`;
    socket.write(formatHead(request, 'upgrade'), 'latin1');
    this.dropAfter(HANDSHAKE_TIMEOUT_MS);

    const { text, status, reasonLength } = await readHead(socket, socketClosed);
    const answer = HeaderList.from(rawFieldsOf(text, reasonLength));
    const expected = hash('sha1', key + ACCEPT_SUFFIX, 'base64');
    const isUpgrade =
      answer.get('upgrade')?.toLowerCase() === 'websocket' && /\bupgrade\b/i.test(answer.get('connection') ?? '');
    const protocol = answer.get('sec-websocket-protocol');
    const extensions = answer.get('sec-websocket-extensions');
    if (status !== 101 || !isUpgrade) throw new Error('Received network error or non-101 status code.');
    if (answer.get('sec-websocket-accept') !== expected)
      throw new Error('Incorrect hash received in Sec-WebSocket-Accept header.');
    if (protocol === undefined ? protocols.length > 0 : !protocols.includes(protocol)) {
      throw new Error('Server did not respond with one of the sent protocols.');
    }
    if (extensions !== undefined && !/^permessage-deflate\s*(;[^,]*)?$/.test(extensions)) {
      throw new Error('Sec-WebSocket-Extensions header does not match.');
    }
    this.protocol = protocol ?? '';
    this.extensions = extensions ?? '';
  }

  private open(): void {
    const socket = this.socket!;
    clearTimeout(this.timer);
    if (socket.destroyed) return this.finish();
    socket.on('error', (error: Error) => (this.error ??= error));
    socket.on('close', () => this.finish());
    socket.on('data', (chunk: Buffer) => this.onData(chunk)).resume();
    this.state = OPEN;
    this.listener.onOpen();
  }

  private finish(): void {
    clearTimeout(this.timer);
    this.inflater?.close();
    this.state = CLOSED;
    if (this.farewell) this.listener.onClose(...this.farewell, undefined);
    else
      this.listener.onClose(ABNORMAL, '', this.error ?? new Error('The connection was closed without a close frame.'));
  }

  private onData(chunk: Buffer): void {
    if (this.error || this.farewell) return;
    this.reader.append(chunk);
    try {
      for (let next; !this.farewell && (next = this.reader.read());) this.onFrame(next[0], next[1]);
    } catch (error) {
      this.fail(error as Error);
    }
  }

  private onFrame(frame: Frame, payload: Buffer): void {
    if (frame.opcode === CLOSE) return this.onCloseFrame(payload);
    if (frame.opcode === PING) return this.answerPing(payload);
    if (frame.opcode === PONG) return;
    if ((frame.opcode === CONTINUATION) !== (this.opening !== undefined))
      throw new Violation('Unexpected frame in a fragmented message');
    if (frame.isCompressed && (this.opening || this.extensions === ''))
      throw new Violation('Expected RSV1 to be clear.');
    const { opcode, isCompressed } = (this.opening ??= frame);
    this.fragmentBytes += payload.length;
    if (this.fragments.push(payload) > MOST_FRAGMENTS) throw new Violation('Too many message fragments', 1008);
    if (this.fragmentBytes > LARGEST_MESSAGE) throw new Violation('Payload size exceeds maximum allowed size', 1009);
    if (!frame.isFinal) return;

    const { fragments } = this;
    this.opening = undefined;
    this.fragments = [];
    this.fragmentBytes = 0;
    const bytes = isCompressed ? this.inflate(fragments) : fragments.length === 1 ? payload : Buffer.concat(fragments);
    const message = opcode === TEXT ? toText(bytes) : bytes;
    if (this.state === OPEN) this.listener.onMessage(message);
  }

  /** A peer that pings without reading must not make answers pile up. */
  private answerPing(payload: Buffer): void {
    const socket = this.socket!;
    this.send(PONG, payload);
    if (socket.writableNeedDrain && !socket.isPaused()) socket.pause().once('drain', () => socket.resume());
  }

  private inflate(fragments: Uint8Array[]): Buffer {
    this.inflater ??= new codecs.CodecHandle(plans.makePlan(constants.INFLATERAW, undefined));
    const input = Buffer.concat([...fragments, Uint8Array.from(DEFLATE_TAIL)]);
    const [output, consumed, isCutShort, failure] = this.inflater.feedNow(
      input,
      constants.Z_SYNC_FLUSH,
      LARGEST_MESSAGE + 1,
    );
    if (failure) throw new Violation(failure[2], 1007);
    if (isCutShort) throw new Violation('Max decompressed message size exceeded', 1009);
    // A final block ends the deflate stream, and the next message starts another.
    if (consumed < input.length) this.inflater.reset();
    return new FastBuffer(output);
  }

  private onCloseFrame(payload: Buffer): void {
    const code = payload.length >= 2 ? payload.readUInt16BE(0) : undefined;
    if (payload.length > 0 && !isSendableCode(code ?? 0)) throw new Violation('Invalid status code');
    this.farewell = [code ?? NO_STATUS, toText(payload.subarray(2) as Buffer)];
    this.sendClose(code);
    this.socket!.end();
  }
}
