import { missingOption } from '../../internal/errors/common.ts';
import { kInspect } from '../../internal/symbols.ts';
import { validateObject } from '../../internal/validators.ts';
import { defineInterface, inspectAs, type InspectionOptions } from '../webidl.ts';

function markOf(init: { highWaterMark?: number }): number {
  validateObject(init, 'init');
  const { highWaterMark } = init;
  if (highWaterMark === undefined) throw missingOption('init.highWaterMark');
  return +highWaterMark;
}

const byBytes = { size: (chunk: ArrayBufferView) => chunk.byteLength };
const byCount = { size: () => 1 };

export class ByteLengthQueuingStrategy {
  readonly #mark: number;
  readonly #size = byBytes.size;

  constructor(init: { highWaterMark?: number }) {
    this.#mark = markOf(init);
  }

  get highWaterMark(): number {
    return this.#mark;
  }

  get size(): (chunk: ArrayBufferView) => number {
    return this.#size;
  }

  [kInspect](depth: number, options: InspectionOptions): unknown {
    return inspectAs(this, { highWaterMark: this.#mark }, depth, options);
  }
}

export class CountQueuingStrategy {
  readonly #mark: number;
  readonly #size = byCount.size;

  constructor(init: { highWaterMark?: number }) {
    this.#mark = markOf(init);
  }

  get highWaterMark(): number {
    return this.#mark;
  }

  get size(): () => number {
    return this.#size;
  }

  [kInspect](depth: number, options: InspectionOptions): unknown {
    return inspectAs(this, { highWaterMark: this.#mark }, depth, options);
  }
}

defineInterface(ByteLengthQueuingStrategy);
defineInterface(CountQueuingStrategy);
