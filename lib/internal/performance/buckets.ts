// The counts behind a histogram, in HdrHistogram's layout: each power of two is cut into equal steps,
// so every value keeps the same number of significant figures. The memory is shared, as a clone's must be.

const COUNT = 0;
const EXCEEDS = 1;
const LEAST = 2;
const MOST = 3;
const HEADER = 4;
/** The steps are followed by the total of each block of them, and of each group of blocks, so a search skips most. */
const BLOCK_BITS = 5;
const GROUP_BITS = 10;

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
  readonly #blocksAt: number;
  readonly #groupsAt: number;

  constructor(scale: Scale, cells?: Float64Array) {
    this.scale = scale;
    this.#unitBits = magnitude(scale.lowest);
    this.#stepBits = Math.ceil(Math.log2(10 ** scale.figures));
    const last = this.#indexOf(scale.highest);
    this.#blocksAt = HEADER + last + 1;
    this.#groupsAt = this.#blocksAt + (last >> BLOCK_BITS) + 1;
    this.cells = cells ?? new Float64Array(new SharedArrayBuffer((this.#groupsAt + (last >> GROUP_BITS) + 1) * 8));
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
    if (HEADER + index >= this.#blocksAt) return void (cells[EXCEEDS] += times);
    if (cells[COUNT] === 0 || index < cells[LEAST]) cells[LEAST] = index;
    if (index > cells[MOST]) cells[MOST] = index;
    cells[HEADER + index] += times;
    cells[this.#blocksAt + (index >> BLOCK_BITS)] += times;
    cells[this.#groupsAt + (index >> GROUP_BITS)] += times;
    cells[COUNT] += times;
  }

  /** `other` may share these cells: a step is read before it is added to, and once. */
  add(other: Buckets): void {
    other.sum((start, _, count) => (this.record(start, count), count));
  }

  countAt(value: number): number {
    return value >= 0 && value <= this.most ? this.cells[HEADER + this.#indexOf(value)] : 0;
  }

  /** Sums what `term` gives for each step that holds values. */
  sum(term: (start: number, width: number, count: number) => number): number {
    const { cells } = this;
    let sum = 0;
    for (let index = cells[LEAST] | 0, last = cells[MOST]; index <= last; index++) {
      const count = cells[HEADER + index];
      if (count > 0) sum += term(this.#startOf(index), this.#startOf(index + 1) - this.#startOf(index), count);
      else if (cells[this.#blocksAt + (index >> BLOCK_BITS)] === 0) index |= (1 << BLOCK_BITS) - 1;
    }
    return sum;
  }

  /** The mean of a function of the values, each taken as the middle of its step. */
  average(of: (value: number) => number): number {
    return this.sum((start, width, count) => of(start + Math.floor(width / 2)) * count) / this.count;
  }

  /** The step that holds the `rank`th smallest value, and how many values lie up to its end. */
  atRank(rank: number): [start: number, last: number, reached: number] {
    const { cells } = this;
    const [wanted, last] = [Math.max(rank, 1), cells[MOST] | 0];
    let [index, reached] = [cells[LEAST] | 0, 0];
    const skip = (totalsAt: number, bits: number) => {
      let place = index >> bits;
      while (place < last >> bits && reached + cells[totalsAt + place] < wanted) reached += cells[totalsAt + place++];
      index = place << bits;
    };
    skip(this.#groupsAt, GROUP_BITS);
    skip(this.#blocksAt, BLOCK_BITS);
    for (; index <= last; index++) {
      reached += cells[HEADER + index];
      if (reached >= wanted) return [this.#startOf(index), this.#startOf(index + 1) - 1, reached];
    }
    return [0, 0, 0];
  }
}
