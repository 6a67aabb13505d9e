// WebSocket frames (RFC 6455) as a client writes and reads them.

import * as native from 'binding:websocket';
import { Buffer, FastBuffer } from '../../internal/buffer/buffer.ts';
import { randomFillSync } from '../../internal/crypto/random.ts';
import { Fifo } from '../../internal/fifo.ts';
import { takeBytes } from '../../internal/stream/pieces.ts';

export const CONTINUATION = 0;
export const TEXT = 1;
export const BINARY = 2;
export const CLOSE = 8;
export const PING = 9;
export const PONG = 10;

export const LARGEST_MESSAGE = 128 * 1024 * 1024;

/** The peer broke the protocol; `status` is the close code that says how. */
export class Violation extends Error {
  readonly status: number;

  constructor(message: string, status = 1002) {
    super(message);
    this.status = status;
  }
}

export interface Frame {
  opcode: number;
  isFinal: boolean;
  isCompressed: boolean;
  length: number;
}

const keys = new Uint32Array(1024);
let keysLeft = 0;

function nextKey(): number {
  if (keysLeft === 0) {
    randomFillSync(keys);
    keysLeft = keys.length;
  }
  return keys[--keysLeft];
}

export const sizeOf = (payload: Uint8Array | string) =>
  typeof payload === 'string' ? Buffer.byteLength(payload) : payload.length;

export function encodeFrame(opcode: number, payload: Uint8Array | string, length: number): Buffer {
  const lengthBytes = length < 126 ? 0 : length < 65536 ? 2 : 8;
  const start = 6 + lengthBytes;
  const frame = Buffer.allocUnsafe(start + length);
  frame[0] = 0x80 | opcode;
  frame[1] = 0x80 | (lengthBytes === 0 ? length : lengthBytes === 2 ? 126 : 127);
  if (lengthBytes === 2) frame.writeUInt16BE(length, 2);
  else if (lengthBytes === 8) frame.writeBigUInt64BE(BigInt(length), 2);
  const key = nextKey();
  frame.writeUInt32LE(key, start - 4);
  if (typeof payload === 'string') frame.write(payload, start);
  else frame.set(payload, start);
  native.mask(frame, start, frame.length, key);
  return frame;
}

export class FrameReader {
  private readonly chunks = new Fifo<Buffer>();
  /** How much of the first chunk has been read. */
  private offset = 0;
  private buffered = 0;
  private frame: Frame | undefined;
  private lengthBytes = 0;

  append(chunk: Buffer): void {
    if (chunk.length > 0) this.chunks.push(chunk);
    this.buffered += chunk.length;
  }

  /** The next frame and its payload, once all of it is here. */
  read(): [Frame, Buffer] | undefined {
    if (!this.frame) {
      if (this.buffered < 2) return undefined;
      this.frame = this.readStart();
    }
    const { frame } = this;
    if (this.lengthBytes > 0) {
      if (this.buffered < this.lengthBytes) return undefined;
      for (frame.length = 0; this.lengthBytes > 0; this.lengthBytes--) {
        frame.length = frame.length * 256 + this.takeByte();
      }
      if (frame.length > LARGEST_MESSAGE) throw new Violation('Payload size exceeds maximum allowed size', 1009);
    }
    if (this.buffered < frame.length) return undefined;
    this.frame = undefined;
    return [frame, this.take(frame.length)];
  }

  private readStart(): Frame {
    const first = this.takeByte();
    const second = this.takeByte();
    const frame = {
      opcode: first & 15,
      isFinal: first >= 0x80,
      isCompressed: (first & 0x40) !== 0,
      length: second & 127,
    };
    if (second & 0x80) throw new Violation('Frame cannot be masked');
    if (first & 0x30) throw new Violation('RSV2 and RSV3 must be clear');
    if ((frame.opcode & 7) > BINARY) throw new Violation('Invalid opcode received');
    if (frame.opcode >= CLOSE && (frame.length > 125 || !frame.isFinal || frame.isCompressed)) {
      throw new Violation('Control frame either too large, fragmented or compressed');
    }
    this.lengthBytes = frame.length < 126 ? 0 : frame.length === 126 ? 2 : 8;
    return frame;
  }

  private takeByte(): number {
    const byte = this.chunks.first()[this.offset];
    this.advance(1);
    return byte;
  }

  private take(count: number): Buffer {
    if (count === 0) return new FastBuffer();
    const { chunks, offset } = this;
    const part = chunks.first().subarray(offset, offset + count);
    if (part.length === count) {
      this.advance(count);
      return part;
    }
    chunks.replaceFirst(part);
    this.offset = 0;
    this.buffered -= count;
    return takeBytes(chunks, count);
  }

  /** Within the first chunk. */
  private advance(count: number): void {
    this.buffered -= count;
    if ((this.offset += count) < this.chunks.first().length) return;
    this.chunks.shift();
    this.offset = 0;
  }
}
