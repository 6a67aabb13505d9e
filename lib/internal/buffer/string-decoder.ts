// StringDecoder: text from chunks that may end in the middle of a character.

import * as native from 'binding:buffer';
import { callable } from '../callable.ts';
import { invalidThis, unknownEncoding } from '../errors/common.ts';
import { validateBytes } from '../validators.ts';
import type { Buffer } from './buffer.ts';
import { BASE64, BASE64URL, type Encoding, encodingCode, normalizeEncoding, UTF16, UTF8 } from './encodings.ts';
import { asBuffer, FastBuffer } from './memory.ts';

const kCarry = Symbol('kCarry');

const isContinuation = (byte: number) => (byte & 0xc0) === 0x80;
const isHighSurrogate = (highByte: number) => (highByte & 0xfc) === 0xd8;

/** The start of a character, or of a Base64 group, that a chunk ended in. */
class Carry {
  encoding: number;
  held = 0;
  missing = 0;
  #bytes: Buffer | undefined;

  constructor(encoding: number) {
    this.encoding = encoding;
  }

  /** Most decoders never need it. */
  get bytes(): Buffer {
    return (this.#bytes ??= new FastBuffer(4));
  }

  /** Takes what it lacks from the start of `chunk`, and returns how much that was. */
  topUp(chunk: Buffer): number {
    let taken = 0;
    while (this.missing > 0 && taken < chunk.length) {
      if (this.encoding === UTF8 && !isContinuation(chunk[taken])) {
        this.missing = 0;
        break;
      }
      this.bytes[this.held++] = chunk[taken++];
      this.missing--;
      if (this.encoding === UTF16 && this.held === 2 && isHighSurrogate(this.bytes[1])) this.missing = 2;
    }
    return taken;
  }

  /** Keeps the unfinished end of `chunk`, looking no further back than `start`. */
  keepTail(chunk: Buffer, start: number): void {
    const end = chunk.length;
    const size = end - start;
    let held = 0;
    let whole = 0;
    if (this.encoding === UTF8) {
      if (chunk[end - 1] < 0x80) return;
      do held++;
      while (held < size && held < 3 && isContinuation(chunk[end - held]));
      const lead = chunk[end - held];
      whole = lead >= 0xf8 ? 0 : lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : lead >= 0xc0 ? 2 : 0;
    } else if (this.encoding === UTF16) {
      held = size % 2 || (isHighSurrogate(chunk[end - 1]) ? 2 : 0);
      whole = held === 1 ? 2 : 4;
    } else if (this.encoding === BASE64 || this.encoding === BASE64URL) {
      held = size % 3;
      whole = 3;
    }
    if (held === 0 || held >= whole) return;
    for (let index = 0; index < held; index++) this.bytes[index] = chunk[end - held + index];
    this.held = held;
    this.missing = whole - held;
  }

  flush(): string {
    const { held } = this;
    this.held = this.missing = 0;
    return held === 0 ? '' : native.readText(this.bytes, 0, held, this.encoding);
  }
}

class DecoderMembers {
  declare encoding: Encoding;
  declare [kCarry]: Carry;

  write(buf: string | ArrayBufferView): string {
    if (typeof buf === 'string') return buf;
    validateBytes(buf, 'buf');
    const carry = this?.[kCarry];
    if (carry === undefined) throw invalidThis('StringDecoder');
    const chunk = asBuffer(buf);
    const start = carry.topUp(chunk);
    if (carry.missing > 0) return '';
    const finished = carry.flush();
    if (start === chunk.length) return finished;
    carry.keepTail(chunk, start);
    return finished + native.readText(chunk, start, chunk.length - carry.held, carry.encoding);
  }

  end(buf?: string | ArrayBufferView): string {
    return (buf === undefined ? '' : this.write(buf)) + this[kCarry].flush();
  }

  text(buf: Buffer, offset: number): string {
    this[kCarry].flush();
    return this.write(buf.slice(offset));
  }

  get lastChar(): Buffer {
    return this[kCarry].bytes;
  }

  get lastNeed(): number {
    return this[kCarry].missing;
  }

  get lastTotal(): number {
    return this[kCarry].held + this[kCarry].missing;
  }
}

export type StringDecoder = DecoderMembers;
export const StringDecoder = callable(
  DecoderMembers,
  function StringDecoder(this: StringDecoder, encoding?: string | null) {
    const name = normalizeEncoding(encoding);
    if (name === undefined) throw unknownEncoding(encoding);
    this.encoding = name;
    this[kCarry] = new Carry(encodingCode(name));
  },
);
