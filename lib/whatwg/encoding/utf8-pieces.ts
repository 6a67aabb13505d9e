// UTF-8 that arrives in pieces. Whole characters are decoded at once, so no native decoder has to be kept.

import * as native from 'binding:buffer';
import { allocate } from '../../internal/buffer/memory.ts';

/** How many bytes at the end begin a character that more input could complete. */
function countUnfinished(bytes: Uint8Array): number {
  const { length } = bytes;
  for (let count = 1; count <= 3 && count <= length; count++) {
    const lead = bytes[length - count];
    if (lead < 0x80) return 0;
    if (lead < 0xc0) continue;
    const size = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
    if (count >= size || lead < 0xc2 || lead > 0xf4) return 0;
    if (count === 1) return count;
    // The second byte rules out overlong forms, surrogates and what lies beyond Unicode.
    const second = bytes[length - count + 1];
    const isTooLow = second < (lead === 0xe0 ? 0xa0 : lead === 0xf0 ? 0x90 : 0);
    const isTooHigh = second > (lead === 0xed ? 0x9f : lead === 0xf4 ? 0x8f : 0xbf);
    return isTooLow || isTooHigh ? 0 : count;
  }
  return 0;
}

export class Utf8Pieces {
  #held: Uint8Array | undefined = undefined;
  /** Only the first character can be a byte order mark. */
  #keepsBom: boolean;

  constructor(keepsBom: boolean) {
    this.#keepsBom = keepsBom;
  }

  /** `undefined` for a fault, if that `isFatal`. */
  decode(bytes: Uint8Array, isFatal: boolean, isLast: boolean): string | undefined {
    const held = this.#held;
    if (held !== undefined) {
      const joined = allocate(held.length + bytes.length);
      joined.set(held);
      if (bytes.length > 0) joined.set(bytes, held.length);
      bytes = joined;
      this.#held = undefined;
    }
    const end = isLast ? bytes.length : bytes.length - countUnfinished(bytes);
    if (end < bytes.length) {
      this.#held = new Uint8Array(bytes.subarray(end));
      bytes = bytes.subarray(0, end);
    }
    if (end === 0) return '';
    const text = native.decodeUtf8(bytes, isFatal, this.#keepsBom);
    this.#keepsBom = true;
    if (text === undefined) this.#held = undefined;
    return text;
  }
}
