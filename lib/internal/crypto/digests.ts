// Hash functions by name, and a digest under way.

import * as native from 'binding:crypto';
import type { Buffer } from '../buffer/buffer.ts';
import { encodingCode, UNKNOWN, UTF8 } from '../buffer/encodings.ts';
import { invalidArgType } from '../errors/common.ts';
import { type Bytes, fromOutput, inputEncoding, VIEW_OR_TEXT_TYPES } from './bytes.ts';
import { invalidDigest } from './errors.ts';

export interface Digest {
  id: number;
  /** As OpenSSL spells it. */
  name: string;
  size: number;
  isExtendable: boolean;
  isOpenSsl: boolean;
}

/** OpenSSL 3.4 took away these defaults, which Node keeps. */
const DEFAULT_SIZES: Record<string, number | undefined> = { 'SHAKE-128': 16, 'SHAKE-256': 32 };
/** A longer one is not worth keeping alive. */
const LONGEST_WAITING_TEXT = 4096;
const MOST_SPELLINGS = 256;
const bySpelling = new Map<string, Digest>();

export function findDigest(spelling: string): Digest | undefined {
  const known = bySpelling.get(spelling);
  if (known !== undefined) return known;
  const found = native.findDigest(spelling);
  if (found === undefined) return undefined;
  const [id, name, size, isExtendable, isOpenSsl] = found;
  const digest = { id, name, size: size || (DEFAULT_SIZES[name] ?? 0), isExtendable, isOpenSsl };
  if (bySpelling.size < MOST_SPELLINGS) bySpelling.set(spelling, digest);
  return digest;
}

export function requireDigest(spelling: string): Digest {
  const digest = findDigest(spelling);
  if (digest === undefined) throw invalidDigest(spelling);
  return digest;
}

const outputEncoding = (encoding: unknown) => (encoding ? encodingCode(encoding) : UNKNOWN);

/** The one whose state is in the context that the binding keeps; see crates/bindings/src/crypto/digest.rs. */
let newest: Digesting | undefined;

/** Strings cannot change, so a key and a first input that are text wait: most digests then take one native call. */
export class Digesting {
  digest: Digest;
  length: number;
  isFinished = false;
  #isStarted = false;
  #state: native.DigestState;
  #key: string | undefined;
  #text = '';
  #textEncoding = UTF8;

  /** With a key, this is an HMAC. */
  constructor(digest: Digest, length: number, key?: string | Bytes, copied?: Digesting) {
    this.digest = digest;
    this.length = length;
    if (copied !== undefined) this.#copy(copied);
    else if (typeof key === 'object' || digest.isExtendable) this.#start(key);
    else this.#key = key;
  }

  #copy(original: Digesting): void {
    if (!original.#isStarted) original.#start(original.#key);
    this.#state = native.copyDigestState(original.#state);
    this.#isStarted = true;
  }

  #start(key: string | Bytes | undefined): void {
    if (newest !== undefined) newest.#state = native.copyDigestState(undefined);
    newest = undefined;
    if (key === undefined) native.startHash(this.digest.id);
    else native.startHmac(this.digest.id, key);
    newest = this;
    this.#isStarted = true;
    if (this.#text !== '') native.absorbText(undefined, this.#text, this.#textEncoding);
    this.#text = '';
    this.#key = undefined;
  }

  absorb(data: unknown, encoding?: unknown): void {
    if (typeof data === 'string' && !this.#isStarted && this.#text === '' && data.length <= LONGEST_WAITING_TEXT) {
      this.#textEncoding = inputEncoding(data, encoding);
      this.#text = data;
    } else {
      this.#absorbNow(data, encoding);
    }
  }

  #absorbNow(data: unknown, encoding: unknown): void {
    if (!this.#isStarted) this.#start(this.#key);
    if (typeof data === 'string') native.absorbText(this.#state, data, inputEncoding(data, encoding));
    else if (ArrayBuffer.isView(data)) native.absorb(this.#state, data);
    else throw invalidArgType('data', VIEW_OR_TEXT_TYPES, data);
  }

  /** `encoding` is a string, if anything: no script may run between here and the binding. */
  finish(encoding?: string): Buffer | string {
    const code = outputEncoding(encoding);
    this.isFinished = true;
    if (newest === this) newest = undefined;
    const output = this.#isStarted
      ? native.finish(this.#state, this.length, code)
      : native.hashText(this.digest.id, this.#key, this.#text, this.#textEncoding, code);
    return code === UNKNOWN ? fromOutput(output) : (output as string);
  }
}
