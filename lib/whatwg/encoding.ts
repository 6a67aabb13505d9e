// TextEncoder and TextDecoder.

import * as native from 'binding:buffer';
import { UTF8 } from '../internal/buffer/encodings.ts';
import { LARGEST_IN_HEAP, staging, takeStaged, utf8Length, writeText } from '../internal/buffer/memory.ts';
import { defineError } from '../internal/errors/coded.ts';
import { invalidArgType, invalidThis } from '../internal/errors/common.ts';
import { kComparable, kInspect } from '../internal/symbols.ts';
import { isAnyArrayBuffer, isUint8Array } from '../internal/util/types.ts';
import { validateString } from '../internal/validators.ts';
import { bytesOf } from './blob/content.ts';
import { Utf8Pieces } from './encoding/utf8-pieces.ts';
import { defineInterface, inspectAs, type InspectionOptions, toDictionary } from './webidl.ts';

const notSupported = defineError(RangeError, 'ERR_ENCODING_NOT_SUPPORTED', (label: string) => {
  return `The "${label}" encoding is not supported`;
});
const invalidData = defineError(TypeError, 'ERR_ENCODING_INVALID_ENCODED_DATA', (name: string) => {
  return `The encoded data was not valid for encoding ${name}`;
});

const counts = new Float64Array(2);
const NOTHING = new Uint8Array(0);

export class TextEncoder {
  #encoding = 'utf-8';

  get encoding(): string {
    return this.#encoding;
  }

  encode(input: unknown = ''): Uint8Array<ArrayBuffer> {
    void this.#encoding;
    const text = `${input}`;
    const bytes = new Uint8Array(utf8Length(text));
    const { length } = bytes;
    writeText(text, length > LARGEST_IN_HEAP ? bytes : staging, 0, length, UTF8);
    if (length <= LARGEST_IN_HEAP) takeStaged(bytes);
    return bytes;
  }

  encodeInto(source: string, destination: Uint8Array): { read: number; written: number } {
    void this.#encoding;
    validateString(source, 'src');
    if (!isUint8Array(destination)) throw invalidArgType('dest', 'Uint8Array', destination);
    native.encodeInto(source, destination, counts);
    return { read: counts[0], written: counts[1] };
  }

  [kInspect](depth: number): object {
    return depth < 0 ? this : { encoding: this.#encoding };
  }
}

interface Settings {
  encoding: string;
  fatal: boolean;
  ignoreBOM: boolean;
}

export class TextDecoder {
  #settings: Settings;
  /** Exists only from a call with `stream: true` to the next one without. */
  #unfinished: object | undefined;

  constructor(label: unknown = 'utf-8', options: Partial<Omit<Settings, 'encoding'>> | null = null) {
    const name = `${label}`;
    const { fatal, ignoreBOM } = toDictionary(options, 'options');
    const encoding = name === 'utf-8' || name === 'utf8' ? 'utf-8' : native.charsetName(name);
    if (encoding === undefined) throw notSupported(name);
    this.#settings = { encoding, fatal: Boolean(fatal), ignoreBOM: Boolean(ignoreBOM) };
  }

  static #of(decoder: unknown): Settings {
    if (typeof decoder === 'object' && decoder !== null && #settings in decoder) return decoder.#settings;
    throw invalidThis('TextDecoder');
  }

  decode(input: ArrayBufferView | ArrayBufferLike = NOTHING, options: { stream?: boolean } | null = null): string {
    const { encoding, fatal, ignoreBOM } = TextDecoder.#of(this);
    if (!ArrayBuffer.isView(input) && !isAnyArrayBuffer(input)) {
      throw invalidArgType('input', ['SharedArrayBuffer', 'ArrayBuffer', 'ArrayBufferView'], input);
    }
    const isLast = options === null || !toDictionary(options, 'options').stream;
    let text: string | undefined;
    if (isLast && encoding === 'utf-8' && this.#unfinished === undefined) {
      text = native.decodeUtf8(input, fatal, ignoreBOM);
    } else {
      const decoder =
        this.#unfinished ??
        (encoding === 'utf-8' ? new Utf8Pieces(ignoreBOM) : native.createDecoder(encoding, ignoreBOM));
      this.#unfinished = undefined;
      text =
        decoder instanceof Utf8Pieces
          ? decoder.decode(bytesOf(input), fatal, isLast)
          : native.decode(decoder, input, fatal, isLast);
      if (!isLast) this.#unfinished = decoder;
    }
    if (text === undefined) throw invalidData(encoding);
    return text;
  }

  get encoding(): string {
    return TextDecoder.#of(this).encoding;
  }

  get fatal(): boolean {
    return TextDecoder.#of(this).fatal;
  }

  get ignoreBOM(): boolean {
    return TextDecoder.#of(this).ignoreBOM;
  }

  [kComparable](): unknown {
    return #settings in this && this.#settings;
  }

  [kInspect](depth: number, options: InspectionOptions): unknown {
    return inspectAs(this, TextDecoder.#of(this), depth, options);
  }
}

defineInterface(TextEncoder);
defineInterface(TextDecoder);
