// The counts behind a histogram, in HdrHistogram's layout: each power of two is cut into equal steps,
// so every value keeps the same number of significant figures. The memory is shared, as a clone's must be.

const COUNT = 0;
const EXCEEDS = 1;
const LEAST = 2;
const MOST = 3;
const HEADER = 4;

export interface Scale {
  lowest: number;
  highest: number;
  figures: number;
}

/** The place of the highest bit. */
const magnitude = (value: number) => (value < 2 ** 32 ? 31 - Math.clz32(value) : 63 - Math.clz32(value / 2 ** 32));

/** V8 calls a library function for `2 ** n`. */
const POWERS = Array.from({ length: 128 }, (_, exponent) => 2 ** exponent);

export class Buckets {
  readonly scale: Scale;
  readonly cells: Float64Array;
  readonly #unitBits: number;
  readonly #stepBits: number;

  constructor(scale: Scale, cells?: Float64Array) {
    this.scale = scale;
    this.#unitBits = magnitude(scale.lowest);
    this.#stepBits = Math.ceil(Math.log2(10 ** scale.figures));
    this.cells = cells ?? new Float64Array(new SharedArrayBuffer((HEADER + this.#indexOf(scale.highest) + 1) * 8));
  }

  #indexOf(value: number): number {
    const doublings = Math.max(0, magnitude(value) - this.#unitBits - this.#stepBits);
    return doublings * POWERS[this.#stepBits] + Math.floor(value / POWERS[doublings + this.#unitBits]);
  }

  #startOf(index: number): number {
    const doublings = Math.max(0, (index >> this.#stepBits) - 1);
    return (index - doublings * POWERS[this.#stepBits]) * POWERS[doublings + this.#unitBits];
  }

  get count(): number {
    return this.cells[COUNT];
  }

  /** The first value of the lowest step that holds any. */
  get least(): number {
    return this.#startOf(this.cells[LEAST]);
  }

  /** The last value of the highest step that holds any, or 0. */
  get most(): number {
    return this.count === 0 ? 0 : this.#startOf(this.cells[MOST] + 1) - 1;
  }

  get exceeds(): number {
    return this.cells[EXCEEDS];
  }

  record(value: number, times = 1): void {
    const { cells } = this;
    const index = this.#indexOf(value);
    if (HEADER + index >= cells.length) return void (cells[EXCEEDS] += times);
    if (cells[COUNT] === 0 || index < cells[LEAST]) cells[LEAST] = index;
    if (index > cells[MOST]) cells[MOST] = index;
    cells[HEADER + index] += times;
    cells[COUNT] += times;
  }

  /** Each step that holds values, as its first value, its width and its count. */
  *filled(): Generator<[start: number, width: number, count: number]> {
    for (let index = this.cells[LEAST]; index <= this.cells[MOST]; index++) {
      const count = this.cells[HEADER + index];
      if (count > 0) yield [this.#startOf(index), this.#startOf(index + 1) - this.#startOf(index), count];
    }
  }

  /** The mean of a function of the values, each taken as the middle of its step. */
  average(of: (value: number) => number): number {
    return (
      this.filled().reduce((sum, [start, width, count]) => sum + of(start + Math.floor(width / 2)) * count, 0) /
      this.count
    );
  }

  /** The step that holds the `rank`th smallest value, and how many values lie up to its end. */
  atRank(rank: number): [start: number, last: number, reached: number] {
    let reached = 0;
    for (const [start, width, count] of this.filled())
      if ((reached += count) >= rank) return [start, start + width - 1, reached];
    return [0, 0, 0];
  }
}
