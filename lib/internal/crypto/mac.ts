// `createMac`: OpenSSL's MACs by name.

import * as native from 'binding:crypto';
import type { Buffer } from '../buffer/buffer.ts';
import { FastBuffer, fromText } from '../buffer/memory.ts';
import { defineError } from '../errors/coded.ts';
import { invalidArgType } from '../errors/common.ts';
import { Transform } from '../stream/transform.ts';
import type { TransformCallback, TransformOptions } from '../stream/types.ts';
import { validateObject, validateString, validateUint32 } from '../validators.ts';
import { BYTES_TYPES, encoded, inputEncoding, isBytes, VIEW_OR_TEXT_TYPES } from './bytes.ts';
import { defineBareError, wrongValue } from './errors.ts';
import { secretOf } from './key-input.ts';
import { materialOf } from './key-object.ts';

const invalidMac = defineBareError(TypeError, 'ERR_CRYPTO_INVALID_MAC', (name: string) => `Invalid MAC: ${name}`);
const macFinalized = defineError(Error, 'ERR_CRYPTO_MAC_FINALIZED', 'MAC already finalized');

/** Each option with OpenSSL's name for it. The first three must be given wherever they apply. */
const SETTINGS = {
  digest: 'digest',
  cipher: 'cipher',
  iv: 'iv',
  outputLength: 'size',
  customization: 'custom',
  salt: 'salt',
};
const KMAC = ['outputLength', 'customization'];
const BLAKE2 = [...KMAC, 'salt'];

/** The options that each takes. OpenSSL would ignore the others in silence. */
const MACS = new Map(
  Object.entries({
    blake2bmac: BLAKE2,
    blake2smac: BLAKE2,
    cmac: ['cipher'],
    gmac: ['cipher', 'iv'],
    hmac: ['digest'],
    'kmac-128': KMAC,
    'kmac-256': KMAC,
    kmac128: KMAC,
    kmac256: KMAC,
    poly1305: [],
    siphash: ['outputLength'],
  }),
);

export const getMacs = () => [...MACS.keys()];

function settingsFor(algorithm: string, options: Record<string, unknown>): native.Params {
  const taken: string[] | undefined = MACS.get(algorithm.toLowerCase());
  if (taken === undefined) throw invalidMac(algorithm);
  const params: native.Params = {};
  for (const [index, [option, setting]] of Object.entries(SETTINGS).entries()) {
    const [name, value, applies] = [`options.${option}`, options[option], taken.includes(option)];
    if (value === undefined) {
      if (applies && index < 3) throw wrongValue(`The property '${name}' is required for ${algorithm.toUpperCase()}`);
      continue;
    }
    if (!applies) throw wrongValue(`The property '${name}' is not supported by MAC ${algorithm}`);
    if (index < 2) validateString(value, name);
    else if (option === 'outputLength') validateUint32(value, name);
    else if (!isBytes(value)) throw invalidArgType(name, BYTES_TYPES, value);
    params[setting] = value;
  }
  return params;
}

class Mac extends Transform {
  #state: native.Handle<'mac'> | undefined;

  constructor(state: native.Handle<'mac'>, options: TransformOptions) {
    super({ ...options, decodeStrings: false });
    this.#state = state;
  }

  update(data: unknown, encoding?: string): this {
    const bytes = typeof data === 'string' ? fromText(data, inputEncoding(data, encoding)) : data;
    if (this.#state === undefined) throw macFinalized();
    if (!ArrayBuffer.isView(bytes)) throw invalidArgType('data', VIEW_OR_TEXT_TYPES, data);
    native.absorbIntoMac(this.#state, bytes);
    return this;
  }

  final(encoding?: string): Buffer | string {
    const state = this.#state;
    if (state === undefined) throw macFinalized();
    this.#state = undefined;
    return encoded(native.finishMac(state, new FastBuffer()), encoding);
  }

  override _transform(chunk: unknown, encoding: string, callback: TransformCallback): void {
    if (this.#state === undefined) return callback(macFinalized());
    this.update(chunk, encoding);
    callback();
  }

  override _flush(callback: TransformCallback): void {
    if (this.#state === undefined) callback(macFinalized());
    else callback(null, this.final());
  }
}

export function createMac(algorithm: string, key: unknown, options: Record<string, unknown> = {}): Mac {
  validateString(algorithm, 'algorithm');
  validateObject(options, 'options');
  if (!isBytes(key) && !materialOf(key)) throw invalidArgType('key', [...BYTES_TYPES, 'KeyObject'], key);
  return new Mac(native.startMac(algorithm, settingsFor(algorithm, options), secretOf(key)), options);
}
