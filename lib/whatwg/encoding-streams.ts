import { invalidArgType, invalidThis } from '../internal/errors/common.ts';
import { TextDecoder, TextEncoder } from './encoding.ts';
import { type ReadableStream, wrapReadable } from './streams/readable.ts';
import { defineInterface, inspectAs, type InspectionOptions, kInspect } from './webidl.ts';
import { TransformCore } from './streams/transform.ts';
import { type WritableStream, wrapWritable } from './streams/writable.ts';

interface Sides {
  readable: ReadableStream;
  writable: WritableStream;
}

/** A transform stream that leaves out empty results. */
function convert(step: (chunk: unknown) => ArrayLike<unknown>, finish: () => ArrayLike<unknown>): Sides {
  const core = new TransformCore();
  const emit = (output: ArrayLike<unknown>) => void (output.length > 0 && core.enqueue(output));
  core.begin({ transform: (chunk) => emit(step(chunk)), flush: () => emit(finish()) });
  return { readable: wrapReadable(core.output), writable: wrapWritable(core.input) };
}

export class TextEncoderStream {
  readonly #sides: Sides;

  constructor() {
    const encoder = new TextEncoder();
    // The first half of a surrogate pair waits for the next chunk.
    let held = '';
    const encode = (chunk: unknown) => {
      const text = `${held}${chunk}`;
      const endsInHalf = (text.charCodeAt(text.length - 1) & 0xfc00) === 0xd800;
      held = endsInHalf ? text.slice(-1) : '';
      return encoder.encode(endsInHalf ? text.slice(0, -1) : text);
    };
    this.#sides = convert(encode, () => encoder.encode(held));
  }

  static #sidesOf(value: object): Sides {
    if (Object(value) === value && #sides in value) return value.#sides;
    throw invalidThis('TextEncoderStream');
  }

  get encoding(): string {
    TextEncoderStream.#sidesOf(this);
    return 'utf-8';
  }

  get readable(): ReadableStream {
    return TextEncoderStream.#sidesOf(this).readable;
  }

  get writable(): WritableStream {
    return TextEncoderStream.#sidesOf(this).writable;
  }

  [kInspect](depth: number, options: InspectionOptions): unknown {
    return inspectAs(this, { encoding: 'utf-8', ...TextEncoderStream.#sidesOf(this) }, depth, options);
  }
}

interface Decoding extends Sides {
  encoding: string;
  fatal: boolean;
  ignoreBOM: boolean;
}

export class TextDecoderStream {
  readonly #decoding: Decoding;

  constructor(label = 'utf-8', options: { fatal?: boolean; ignoreBOM?: boolean } = {}) {
    const decoder = new TextDecoder(label, options);
    const decode = (chunk: unknown) => {
      if (chunk === undefined) throw invalidArgType('chunk', ['ArrayBuffer', 'ArrayBufferView'], chunk);
      return decoder.decode(chunk as Uint8Array, { stream: true });
    };
    const { encoding, fatal, ignoreBOM } = decoder;
    this.#decoding = { encoding, fatal, ignoreBOM, ...convert(decode, () => decoder.decode()) };
  }

  static #decodingOf(value: object): Decoding {
    if (Object(value) === value && #decoding in value) return value.#decoding;
    throw invalidThis('TextDecoderStream');
  }

  get encoding(): string {
    return TextDecoderStream.#decodingOf(this).encoding;
  }

  get fatal(): boolean {
    return TextDecoderStream.#decodingOf(this).fatal;
  }

  get ignoreBOM(): boolean {
    return TextDecoderStream.#decodingOf(this).ignoreBOM;
  }

  get readable(): ReadableStream {
    return TextDecoderStream.#decodingOf(this).readable;
  }

  get writable(): WritableStream {
    return TextDecoderStream.#decodingOf(this).writable;
  }

  [kInspect](depth: number, options: InspectionOptions): unknown {
    return inspectAs(this, TextDecoderStream.#decodingOf(this), depth, options);
  }
}

defineInterface(TextEncoderStream);
defineInterface(TextDecoderStream);
