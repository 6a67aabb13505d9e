import { kInspect } from '../internal/symbols.ts';
import type { Sides } from './compression/sides.ts';
import defer * as pumping from './compression/sides.ts';
import { defineInterface, inspectAs, type InspectionOptions } from './webidl.ts';

function defineCodecStream(name: string, direction: 0 | 1): new (format: string) => Sides {
  class CodecStream {
    readonly #sides: Sides;

    constructor(format: string) {
      this.#sides = pumping.createSides(name, format, direction);
    }

    get readable(): Sides['readable'] {
      return this.#sides.readable;
    }

    get writable(): Sides['writable'] {
      return this.#sides.writable;
    }

    [kInspect](depth: number, options: InspectionOptions): unknown {
      return inspectAs(this, this.#sides, depth, options);
    }
  }
  defineInterface(Object.defineProperty(CodecStream, 'name', { value: name }));
  return CodecStream;
}

export const CompressionStream = defineCodecStream('CompressionStream', 0);
export const DecompressionStream = defineCodecStream('DecompressionStream', 1);
