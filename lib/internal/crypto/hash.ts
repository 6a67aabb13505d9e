// Hash, Hmac and the one-shot `hash`.

import * as native from 'binding:crypto';
import type { Buffer } from '../buffer/buffer.ts';
import { encodingCode, UNKNOWN } from '../buffer/encodings.ts';
import { FastBuffer } from '../buffer/memory.ts';
import { callable } from '../callable.ts';
import { codedError } from '../errors/coded.ts';
import { invalidArgType, invalidArgValue } from '../errors/common.ts';
import type { TransformCallback, TransformOptions } from '../stream/types.ts';
import { warnDeprecated } from '../util/deprecate.ts';
import { validateObject, validateString, validateUint32 } from '../validators.ts';
import { encoded, fromOutput, isBytes, VIEW_OR_TEXT_TYPES } from './bytes.ts';
import { type Digest, Digesting, findDigest, requireDigest } from './digests.ts';
import { hashFinalized } from './errors.ts';
import defer * as keys from './key-input.ts';
import { LazyTransform } from './lazy-transform.ts';

type HashOptions = TransformOptions & { outputLength?: number };
type HmacOptions = TransformOptions & { encoding?: string };

const kWork = Symbol('kWork');
const kResult = Symbol('kResult');

function chosenLength(digest: Digest, asked: unknown, refusal: () => Error): number {
  if (asked === undefined) {
    if (digest.isExtendable) {
      warnDeprecated(
        'Creating SHAKE128/256 digests without an explicit options.outputLength is deprecated.',
        'DEP0198',
      );
    }
    return digest.size;
  }
  validateUint32(asked, 'options.outputLength');
  if (asked !== digest.size && !digest.isExtendable) throw refusal();
  return asked;
}

function notExtendable(): Error {
  const message = 'error:030000B2:digital envelope routines::not XOF or invalid length';
  return codedError(Error, 'ERR_OSSL_EVP_NOT_XOF_OR_INVALID_LENGTH', message);
}

class DigestStream extends LazyTransform {
  declare [kWork]: Digesting;
  /** What the stream gave, which `digest()` may still be asked for once. */
  declare [kResult]: Buffer | undefined;

  update(data: string | ArrayBufferView, encoding?: string): this {
    const work = this[kWork];
    if (work.isFinished) throw hashFinalized();
    work.absorb(data, encoding);
    return this;
  }

  override _transform(chunk: unknown, encoding: string, callback: TransformCallback): void {
    if (!this[kWork].isFinished) this[kWork].absorb(chunk, encoding);
    callback();
  }

  override _flush(callback: TransformCallback): void {
    if (!this[kWork].isFinished) this.push((this[kResult] = this[kWork].finish() as Buffer));
    callback();
  }
}

class HashMembers extends DigestStream {
  copy(options?: HashOptions): Hash {
    if (this[kWork].isFinished) throw hashFinalized();
    return new Hash(this, options);
  }

  digest(encoding?: string): Buffer | string {
    const name = encoding ? `${encoding}` : undefined;
    if (!this[kWork].isFinished) return this[kWork].finish(name);
    const streamed = this[kResult];
    if (streamed === undefined) throw hashFinalized();
    this[kResult] = undefined;
    return encoded(new FastBuffer(streamed), name);
  }
}

export type Hash = HashMembers;
export const Hash = callable(HashMembers, function Hash(this: Hash, algorithm: string | Hash, options?: HashOptions) {
  if (!new.target && !(this instanceof Hash)) return Reflect.construct(Hash, [algorithm, options]);
  const original = typeof algorithm !== 'string' && algorithm instanceof Hash ? (algorithm as Hash)[kWork] : undefined;
  if (original === undefined) validateString(algorithm, 'algorithm');
  const digest = original?.digest ?? findDigest(algorithm as string);
  if (digest === undefined) throw new Error('Digest method not supported');
  const length = chosenLength(digest, options?.outputLength, notExtendable);
  if (original?.isFinished) throw hashFinalized();
  this._options = options;
  this[kWork] = new Digesting(digest, length, undefined, original);
});

class HmacMembers extends DigestStream {
  digest(encoding?: string): Buffer | string {
    const name = encoding ? `${encoding}` : undefined;
    return this[kWork].isFinished ? encoded(new FastBuffer(), name) : this[kWork].finish(name);
  }
}

export type Hmac = HmacMembers;
export const Hmac = callable(HmacMembers, function Hmac(this: Hmac, hmac: string, key: unknown, options?: HmacOptions) {
  if (!new.target && !(this instanceof Hmac)) return Reflect.construct(Hmac, [hmac, key, options]);
  validateString(hmac, 'hmac');
  const encoding = options?.encoding;
  if (encoding != null) validateString(encoding, 'options.encoding');
  const secret = (typeof key === 'string' && encoding == null) || isBytes(key) ? key : keys.secretOf(key, encoding);
  const digest = requireDigest(hmac);
  this._options = options;
  this[kWork] = new Digesting(digest, digest.size, secret);
});

export function hash(
  algorithm: string,
  input: string | ArrayBufferView,
  options?: string | { outputEncoding?: string; outputLength?: number },
): Buffer | string {
  validateString(algorithm, 'algorithm');
  if (typeof input !== 'string' && !ArrayBuffer.isView(input)) throw invalidArgType('input', VIEW_OR_TEXT_TYPES, input);
  if (options !== undefined && typeof options !== 'string') validateObject(options, 'options');
  const encoding = (typeof options === 'string' ? options : options?.outputEncoding) ?? 'hex';
  validateString(encoding, 'outputEncoding');
  const code = encodingCode(encoding);
  if (code === UNKNOWN && encoding.toLowerCase() !== 'buffer') throw invalidArgValue('outputEncoding', encoding);
  const digest = findDigest(algorithm);
  if (digest === undefined) throw new Error(`Digest method ${algorithm} is not supported`);
  const asked = typeof options === 'string' ? undefined : options?.outputLength;
  const refusal = () => new Error(`Output length ${asked} is invalid for ${algorithm}, which does not support XOF`);
  const length = chosenLength(digest, asked, refusal);
  const output = native.hash(digest.id, input, length, code);
  return code === UNKNOWN ? fromOutput(output) : (output as string);
}
