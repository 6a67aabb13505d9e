// Cipheriv and Decipheriv.

import * as native from 'binding:crypto';
import type { Buffer } from '../buffer/buffer.ts';
import { normalizeEncoding } from '../buffer/encodings.ts';
import { FastBuffer, fromText } from '../buffer/memory.ts';
import { StringDecoder } from '../buffer/string-decoder.ts';
import { callable } from '../callable.ts';
import { invalidArgType, invalidArgValue, unknownEncoding } from '../errors/common.ts';
import type { TransformCallback, TransformOptions } from '../stream/types.ts';
import { validateString } from '../validators.ts';
import { type Bytes, fromOutput, inputEncoding, toBytes, VIEW_OR_TEXT_TYPES } from './bytes.ts';
import { type CipherInfo, findCipher, fitsIv, isAuthenticated } from './cipher-info.ts';
import { noteCipherEnd, startCipher } from './cipher-start.ts';
import { defineBareError, invalidCryptoState, unknownCipher } from './errors.ts';
import { secretOf } from './key-input.ts';
import { LazyTransform } from './lazy-transform.ts';

type CipherOptions = TransformOptions & { authTagLength?: number; encoding?: string; plaintextLength?: number };

const invalidIv = defineBareError(TypeError, 'ERR_CRYPTO_INVALID_IV', 'Invalid initialization vector');
const invalidKeyLength = defineBareError(RangeError, 'ERR_CRYPTO_INVALID_KEYLEN', 'Invalid key length');
const invalidTag = defineBareError(TypeError, 'ERR_CRYPTO_INVALID_AUTH_TAG', (message: string) => message);
const invalidMessageLength = defineBareError(RangeError, 'ERR_CRYPTO_INVALID_MESSAGELEN', 'Invalid message length');
const noMessageLength = defineBareError(
  TypeError,
  'ERR_MISSING_ARGS',
  'options.plaintextLength required for CCM mode with AAD',
);
const badTagLength = (length: number) => invalidTag(`Invalid authentication tag length: ${length}`);
const wrongState = (operation: string) => invalidCryptoState(`Invalid state for operation ${operation}`);
const notAuthentic = () => new Error('Unsupported state or unable to authenticate data');

const FULL_TAG = 16;

function countOption(
  options: CipherOptions | undefined,
  name: 'authTagLength' | 'plaintextLength',
): number | undefined {
  const value = options?.[name] ?? undefined;
  if (value !== undefined && (typeof value !== 'number' || value >>> 0 !== value))
    throw invalidArgValue(`options.${name}`, value);
  return value;
}

function chosenTagLength(cipher: CipherInfo, spelling: string, asked: number | undefined): number {
  if (!isAuthenticated(cipher)) return 0;
  const { mode } = cipher;
  if (asked === undefined && (mode === 'ccm' || mode === 'ocb'))
    throw invalidTag(`authTagLength required for ${spelling}`);
  const length = asked ?? FULL_TAG;
  const isShortAllowed =
    mode === 'gcm'
      ? length === 4 || length === 8 || length >= 12
      : mode === 'ccm'
        ? length >= 4 && length % 2 === 0
        : length > 0 && !mode.endsWith('siv');
  if (length > FULL_TAG || (length < FULL_TAG && !isShortAllowed)) throw badTagLength(length);
  return length;
}

/** All that a cipher stream knows. */
class Progress {
  state: native.CipherState = undefined;
  hasEnded = false;
  mode: string;
  encrypts: boolean;
  /** 0 if the cipher does not authenticate. */
  tagLength: number;
  /** The tag that was made, as Latin-1 text. */
  tag: string | undefined = undefined;
  wasGivenTag = false;
  /** CCM counts the message in the bytes that the nonce leaves of a block. */
  longestMessage: number;
  /** CCM and SIV check the tag during `update`, but the failure is `final`'s to report. */
  isForged = false;
  hasData = false;
  decoder: StringDecoder | undefined = undefined;

  constructor(spelling: string, key: Bytes, iv: Bytes, encrypts: boolean, askedTag: number | undefined) {
    const cipher = findCipher(spelling);
    if (cipher === undefined) throw unknownCipher();
    if (!fitsIv(cipher, iv.byteLength)) throw invalidIv();
    this.mode = cipher.mode;
    this.encrypts = encrypts;
    this.tagLength = chosenTagLength(cipher, spelling, askedTag);
    this.longestMessage = cipher.mode === 'ccm' ? Math.min(2 ** (8 * (15 - iv.byteLength)), 2 ** 31) - 1 : Infinity;
    try {
      startCipher(
        this,
        spelling,
        encrypts,
        key,
        iv,
        cipher.mode === 'ccm' || cipher.mode === 'ocb' ? this.tagLength : 0,
      );
    } catch (error) {
      throw key.byteLength === cipher.keyLength ? error : invalidKeyLength();
    }
  }

  get checksEarly(): boolean {
    return !this.encrypts && (this.mode === 'ccm' || this.mode.endsWith('siv'));
  }

  advance(data: Bytes): native.Output {
    if (data.byteLength > this.longestMessage) throw invalidMessageLength();
    if (this.hasEnded) throw new Error('Trying to add data in unsupported state');
    this.hasData = true;
    try {
      return native.advanceCipher(this.state, data);
    } catch (error) {
      if (!this.checksEarly) throw error;
      this.isForged = true;
      return '';
    }
  }

  finish(): native.Output {
    const { encrypts, tagLength } = this;
    if (this.hasEnded) throw invalidCryptoState('Invalid state');
    // CCM computes its tag only while it takes data.
    if (this.mode === 'ccm' && !this.hasData) this.advance(new FastBuffer());
    const { state } = this;
    this.hasEnded = true;
    noteCipherEnd(this);
    if (tagLength === 0) return native.finishCipher(state, 0);
    if (!encrypts && (this.isForged || !this.wasGivenTag)) throw notAuthentic();
    let output: string;
    try {
      // A block and a tag are few enough bytes to come as text.
      output = native.finishCipher(state, encrypts ? tagLength : 0) as string;
    } catch {
      throw notAuthentic();
    }
    if (!encrypts) return output;
    this.tag = output.slice(-tagLength);
    return output.slice(0, -tagLength);
  }

  /** Text is decoded across calls, because a character or a Base64 group may span two of them. */
  present(output: native.Output, encoding: string | undefined, isLast: boolean): Buffer | string {
    if (!encoding || encoding === 'buffer') return fromOutput(output);
    const name = normalizeEncoding(encoding);
    if (name === undefined) throw unknownEncoding(encoding);
    const decoder = (this.decoder ??= new StringDecoder(name));
    if (decoder.encoding !== name)
      throw invalidArgValue('outputEncoding', encoding, `cannot be changed from '${decoder.encoding}'`);
    const text = output === '' ? '' : decoder.write(fromOutput(output));
    return isLast ? text + decoder.end() : text;
  }
}

const kProgress = Symbol('kProgress');

class CipherStream extends LazyTransform {
  declare [kProgress]: Progress;

  update(data: unknown, encoding?: string, outputEncoding?: string): Buffer | string {
    const bytes = typeof data === 'string' ? fromText(data, inputEncoding(data, encoding)) : data;
    if (!ArrayBuffer.isView(bytes)) throw invalidArgType('data', VIEW_OR_TEXT_TYPES, data);
    return this[kProgress].present(this[kProgress].advance(bytes), outputEncoding, false);
  }

  final(outputEncoding?: string): Buffer | string {
    return this[kProgress].present(this[kProgress].finish(), outputEncoding, true);
  }

  setAutoPadding(isOn?: boolean): this {
    const { state, hasEnded } = this[kProgress];
    if (hasEnded) throw wrongState('setAutoPadding');
    native.setCipherPadding(state, Boolean(isOn));
    return this;
  }

  setAAD(aadbuf: unknown, options?: CipherOptions): this {
    const messageLength = countOption(options, 'plaintextLength');
    const data = toBytes(aadbuf, 'aadbuf', options?.encoding);
    const { state, hasEnded, mode, tagLength, longestMessage } = this[kProgress];
    if (hasEnded || tagLength === 0) throw wrongState('setAAD');
    if (mode === 'ccm' && messageLength === undefined) throw noMessageLength();
    if (messageLength! > longestMessage) throw invalidMessageLength();
    try {
      native.authenticate(state, data, mode === 'ccm' ? messageLength : undefined);
    } catch {
      throw wrongState('setAAD');
    }
    return this;
  }

  override _transform(chunk: unknown, encoding: string, callback: TransformCallback): void {
    this.push(CipherStream.prototype.update.call(this, chunk, encoding));
    callback();
  }

  override _flush(callback: TransformCallback): void {
    try {
      this.push(fromOutput(this[kProgress].finish()));
    } catch (error) {
      return callback(error as Error);
    }
    callback();
  }
}

class CipherMembers extends CipherStream {
  getAuthTag(): Buffer {
    const { tag } = this[kProgress];
    if (tag === undefined) throw wrongState('getAuthTag');
    return fromOutput(tag);
  }
}

class DecipherMembers extends CipherStream {
  setAuthTag(buffer: unknown, encoding?: string): this {
    const tag = toBytes(buffer, 'buffer', encoding);
    const progress = this[kProgress];
    if (progress.hasEnded || progress.tagLength === 0 || progress.wasGivenTag) throw wrongState('setAuthTag');
    // A shorter tag than was asked for would let a forger choose how little to guess.
    if (tag.byteLength !== progress.tagLength) throw badTagLength(tag.byteLength);
    native.setTag(progress.state, tag);
    progress.wasGivenTag = true;
    return this;
  }
}

type Given = [cipher: string, key: unknown, iv: unknown, options?: CipherOptions];

function setUp(stream: CipherStream, encrypts: boolean, given: Given): void {
  const { 0: cipher, 1: key, 2: iv, 3: options } = given;
  validateString(cipher, 'cipher');
  const encoding = options?.encoding;
  if (encoding != null) validateString(encoding, 'options.encoding');
  const secret = secretOf(key, encoding);
  const vector = iv === null ? new FastBuffer() : toBytes(iv, 'iv');
  stream._options = options;
  stream[kProgress] = new Progress(cipher, secret, vector, encrypts, countOption(options, 'authTagLength'));
}

export const Cipheriv = callable(CipherMembers, function Cipheriv(this: CipherMembers, ...given: Given) {
  return this instanceof Cipheriv ? setUp(this, true, given) : Reflect.construct(Cipheriv, given);
});

export const Decipheriv = callable(DecipherMembers, function Decipheriv(this: DecipherMembers, ...given: Given) {
  return this instanceof Decipheriv ? setUp(this, false, given) : Reflect.construct(Decipheriv, given);
});
