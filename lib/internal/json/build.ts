// Builds a value from the tape that `crates/bindings/src/json/scan.rs` describes. Each shape of object has a compiled
// literal of its own, which V8 allocates in line, where its parser would look up every key.

import * as native from 'binding:json';

const SMALL_INTEGER = 0;
const SHORT_STRING = 1;
const OBJECT = 2;
const LONG_STRING = 3;
const ARRAY = 4;
const NUMBER = 5;
const OTHER = 6;

const INTEGERS = 0;
const NUMBERS = 1;
const VALUES = 2;

const LONGEST_TEXT = 1 << 18;
const tape = new Int32Array(1 << 16);
const numbers = new Float64Array(1 << 14);
const MOST_SHAPES = 512;

// A program may have changed the prototypes, so nothing here looks beyond an array's end, or adds to one.
const { slice } = String.prototype;
const { toSpliced } = Array.prototype;
const makers = Array.from<undefined, (() => object) | undefined>({ length: MOST_SHAPES }, () => undefined);
/** For each kind of array, one whose beginnings are packed arrays of that kind with no spare room. */
const blanks: unknown[][] = [[], [], []];
const FILLERS = ['0', '0.5', 'null'];

const job = { text: '', strings: null as string[] | null, at: 0, parseByV8: JSON.parse };

function next(): unknown {
  const word = tape[job.at++];
  const tag = word & 7;
  if (tag === SMALL_INTEGER) return word >> 3;
  if (tag === SHORT_STRING) return slice.call(job.text, word >> 7, (word >> 7) + ((word >> 3) & 15));
  return nextOfTag(tag, word >> 3);
}

function nextOfTag(tag: number, rest: number): unknown {
  switch (tag) {
    case OBJECT:
      return (makers[rest] ?? compile(rest))();
    case LONG_STRING:
      return job.strings![rest];
    case ARRAY:
      return nextArray(rest & 3, rest >> 2);
    case NUMBER:
      return numbers[rest];
    case OTHER:
      return job.parseByV8(slice.call(job.text, rest, tape[job.at++]));
    default:
      return rest === 0 ? null : rest === 3 ? tape[job.at++] : rest === 1;
  }
}

function blank(kind: number, length: number): unknown[] {
  if (blanks[kind].length < length) blanks[kind] = job.parseByV8(`[${`${FILLERS[kind]},`.repeat(length * 2)}0]`);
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
  for (let index = 0; index < length; index++) values[index] = next();
  return values;
}

/** The keys are plain ASCII with no quote or backslash, and never `__proto__`. */
function compile(shape: number): () => object {
  const fields = native.keysOf(shape).map((key) => `"${key}": next()`);
  // oxlint-disable-next-line no-new-func -- only a literal is allocated in line
  return (makers[shape] = new Function('next', `return () => ({ ${fields.join(', ')} });`)(next));
}

/** `undefined` for a text that V8 should parse. */
export function build(text: string, parseByV8: typeof JSON.parse): unknown {
  const strings = text.length > LONGEST_TEXT ? undefined : native.layOut(text, tape, numbers);
  if (strings === undefined) return undefined;
  job.text = text;
  job.strings = strings;
  job.at = 0;
  job.parseByV8 = parseByV8;
  try {
    return next();
  } finally {
    job.text = '';
    job.strings = null;
  }
}
