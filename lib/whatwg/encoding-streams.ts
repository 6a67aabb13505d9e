import { invalidArgType, invalidThis } from '../internal/errors/common.ts';
import { kInspect } from '../internal/symbols.ts';
import { TextDecoder, TextEncoder } from './encoding.ts';
import { type ReadableStream, wrapReadable } from './streams/readable.ts';
import { defineInterface, inspectAs, type InspectionOptions } from './webidl.ts';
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
  readonly #encoder = new TextEncoder();
  readonly #sides: Sides;

  constructor() {
    const encoder = this.#encoder;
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

  get encoding(): string {
    return this.#encoder.encoding;
  }

  get readable(): ReadableStream {
    return this.#sides.readable;
  }

  get writable(): WritableStream {
    return this.#sides.writable;
  }

  [kInspect](depth: number, options: InspectionOptions): unknown {
    if (!(this instanceof TextEncoderStream)) throw invalidThis('TextEncoderStream');
    return inspectAs(this, { encoding: 'utf-8', ...this.#sides }, depth, options);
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

  get encoding(): string {
    return this.#decoding.encoding;
  }

  get fatal(): boolean {
    return this.#decoding.fatal;
  }

  get ignoreBOM(): boolean {
    return this.#decoding.ignoreBOM;
  }

  get readable(): ReadableStream {
    return this.#decoding.readable;
  }

  get writable(): WritableStream {
    return this.#decoding.writable;
  }

  [kInspect](depth: number, options: InspectionOptions): unknown {
    if (!(this instanceof TextDecoderStream)) throw invalidThis('TextDecoderStream');
    return inspectAs(this, this.#decoding, depth, options);
  }
}

defineInterface(TextEncoderStream);
defineInterface(TextDecoderStream);
