// Builds a value from the tape that `crates/bindings/src/json/scan.rs` describes. Each shape of object has a compiled
// literal of its own, which V8 allocates in line, where its parser would look up every key.

import * as native from 'binding:json';
import {
  OriginalFloat64Array,
  OriginalFunction,
  OriginalInt32Array,
  parseByV8,
  slice,
  toSpliced,
} from './originals.ts';

const SMALL_INTEGER = 0;
const SHORT_STRING = 1;
const OBJECT = 2;
const NUMBER = 5;
const CONSTANT = 7;

const INTEGERS = 0;
const NUMBERS = 1;
const VALUES = 2;

const LONGEST_TEXT = 1 << 23;
/** A longer text gets a tape of its own. */
const LONGEST_SHORT_TEXT = 1 << 18;
const LONGEST_KEPT_BLANK = 8192;
const tape = new Int32Array(1 << 16);
const numbers = new Float64Array(1 << 14);
const MOST_SHAPES = 512;

// A program may have changed the prototypes, so nothing here looks beyond an array's end, or adds to one.
const makers = Array.from<undefined, (() => object) | undefined>({ length: MOST_SHAPES }, () => undefined);
/** For each kind of array, one whose beginnings are packed arrays of that kind with no spare room. */
const blanks: unknown[][] = [[], [], []];
const FILLERS = ['0', '0.5', 'null'];

const job = { isBusy: false, text: '', strings: null as string[] | null, at: 0, tape, numbers };

function next(): unknown {
  const word = job.tape[job.at++];
  const tag = word & 7;
  if (tag === SMALL_INTEGER) return word >> 3;
  if (tag === SHORT_STRING) return slice.call(job.text, word >> 7, (word >> 7) + ((word >> 3) & 15));
  return READERS[tag - OBJECT](word >> 3);
}

/** By tag. V8 does not inline a call through a table, so each shape is quick to optimise. */
const READERS: ((rest: number) => unknown)[] = [
  (shape) => (makers[shape] ?? compile(shape))(),
  (longString) => job.strings![longString],
  (array) => nextArray(array & 3, array >> 2),
  (number) => job.numbers[number],
  (start) => parseByV8(slice.call(job.text, start, job.tape[job.at++])),
  (constant) => (constant === 0 ? null : constant === 3 ? job.tape[job.at++] : constant === 1),
];

const filled = (kind: number, length: number): unknown[] => parseByV8(`[${`${FILLERS[kind]},`.repeat(length - 1)}0]`);

function blank(kind: number, length: number): unknown[] {
  if (length > LONGEST_KEPT_BLANK) return filled(kind, length);
  if (blanks[kind].length < length) blanks[kind] = filled(kind, length * 2 + 1);
  return toSpliced.call(blanks[kind], length, blanks[kind].length);
}

/** Each kind has its own literals and its own loop, since V8 widens an array to all that a site has seen. */
function nextArray(kind: number, length: number): unknown[] {
  if (length === 0) return [];
  if (kind === INTEGERS) {
    const integers = blank(INTEGERS, length);
    for (let index = 0; index < length; index++) integers[index] = next();
    return integers;
  }
  if (kind === NUMBERS) {
    if (length === 2) return [next(), next()];
    const doubles = blank(NUMBERS, length);
    for (let index = 0; index < length; index++) doubles[index] = next();
    return doubles;
  }
  if (length === 1) return [next()];
  if (length === 2) return [next(), next()];
  const values = blank(VALUES, length);
  for (let index = 0; index < length; index++) values[index] = nextItem();
  return values;
}

/** As `next`, with one call less for an object, which most items are. */
function nextItem(): unknown {
  const word = job.tape[job.at];
  const make = (word & 7) === OBJECT ? makers[word >> 3] : undefined;
  if (make === undefined) return next();
  job.at++;
  return make();
}

/** The keys are plain ASCII with no quote or backslash, and never `__proto__`. */
function compile(shape: number): () => object {
  const fields = native.keysOf(shape).map((key) => `"${key}": next()`);
  return (makers[shape] = new OriginalFunction('next', `return () => ({ ${fields.join(', ')} });`)(next));
}

/** `undefined` for a text that V8 should parse. */
export function build(text: string): unknown {
  // An inspector can run a script in the middle of a job.
  if (job.isBusy || text.length > LONGEST_TEXT) return undefined;
  job.isBusy = true;
  const isLong = text.length > LONGEST_SHORT_TEXT;
  try {
    if (isLong) {
      job.tape = new OriginalInt32Array(text.length >> 2);
      job.numbers = new OriginalFloat64Array(text.length >> 4);
    }
    const strings = native.layOut(text, job.tape, job.numbers);
    if (strings === undefined) return undefined;
    job.text = text;
    job.strings = strings;
    job.at = 0;
    return next();
  } finally {
    job.text = '';
    job.strings = null;
    job.isBusy = false;
    if (isLong) {
      job.tape = tape;
      job.numbers = numbers;
    }
  }
}

// Having seen one reader only, V8 would inline it all the way down, and throw that away on meeting a second.
for (let round = 0; round < 32; round++) {
  job.tape[(job.at = 0)] = round % 2 ? CONSTANT : NUMBER;
  next();
}
