// Hash functions by name, and a digest under way.

import * as native from 'binding:crypto';
import type { Buffer } from '../buffer/buffer.ts';
import { encodingCode, LATIN1, UNKNOWN } from '../buffer/encodings.ts';
import { FastBuffer } from '../buffer/memory.ts';
import { invalidArgType } from '../errors/common.ts';
import { type Bytes, inputEncoding, VIEW_OR_TEXT_TYPES } from './bytes.ts';
import { invalidDigest } from './errors.ts';

export interface Digest {
  id: number;
  /** As OpenSSL spells it. */
  name: string;
  size: number;
  isExtendable: boolean;
}

/** OpenSSL 3.4 took away these defaults, which Node keeps. */
const DEFAULT_SIZES: Record<string, number | undefined> = { 'SHAKE-128': 16, 'SHAKE-256': 32 };
const MOST_SPELLINGS = 256;
const bySpelling = new Map<string, Digest>();

export function findDigest(spelling: string): Digest | undefined {
  const known = bySpelling.get(spelling);
  if (known !== undefined) return known;
  const found = native.findDigest(spelling);
  if (found === undefined) return undefined;
  const [id, name, size, isExtendable] = found;
  const digest = { id, name, size: size || (DEFAULT_SIZES[name] ?? 0), isExtendable };
  if (bySpelling.size < MOST_SPELLINGS) bySpelling.set(spelling, digest);
  return digest;
}

export function requireDigest(spelling: string): Digest {
  const digest = findDigest(spelling);
  if (digest === undefined) throw invalidDigest(spelling);
  return digest;
}

/** A typed array of up to 64 bytes lives in V8's heap, so a short digest is cheapest fetched as Latin-1. */
export function outputEncoding(encoding: unknown, size: number): number {
  const code = encoding ? encodingCode(encoding) : UNKNOWN;
  return code === UNKNOWN && size <= 64 ? LATIN1 : code;
}

export function toOutput(result: string | ArrayBuffer, encoding: unknown): Buffer | string {
  if (typeof result !== 'string') return new FastBuffer(result);
  if (encoding && encodingCode(encoding) !== UNKNOWN) return result;
  const bytes = new FastBuffer(result.length);
  for (let index = 0; index < result.length; index++) bytes[index] = result.charCodeAt(index);
  return bytes;
}

/** The one whose state is in the context that the binding keeps; see crates/bindings/src/crypto/digest.rs. */
let newest: Digesting | undefined;

export class Digesting {
  digest: Digest;
  length: number;
  isFinished = false;
  #state: native.DigestState;

  /** With a key, this is an HMAC. */
  constructor(digest: Digest, length: number, key?: Bytes, copied?: Digesting) {
    this.digest = digest;
    this.length = length;
    if (copied !== undefined) {
      this.#state = native.copyDigestState(copied.#state);
      return;
    }
    if (newest !== undefined) newest.#state = native.copyDigestState(undefined);
    newest = undefined;
    if (key === undefined) native.startHash(digest.id);
    else native.startHmac(digest.id, key);
    newest = this;
  }

  absorb(data: unknown, encoding?: unknown): void {
    if (typeof data === 'string') native.absorbText(this.#state, data, inputEncoding(data, encoding));
    else if (ArrayBuffer.isView(data)) native.absorb(this.#state, data);
    else throw invalidArgType('data', VIEW_OR_TEXT_TYPES, data);
  }

  /** `encoding` is a string, if anything: no script may run between here and the binding. */
  finish(encoding?: string): Buffer | string {
    const code = outputEncoding(encoding, this.length);
    this.isFinished = true;
    if (newest === this) newest = undefined;
    return toOutput(native.finish(this.#state, this.length, code), encoding);
  }
}
