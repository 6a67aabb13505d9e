// `JSON.parse`. A program that parses much gets a quicker way for objects whose keys recur; V8 does the rest,
// and reports every error. The engine makes this module pass for native code: it shows no source and no frames.

import { BufferMethods } from '../buffer/methods.ts';
import defer * as building from './build.ts';
import { apply, parseByV8 } from './originals.ts';

/** The quicker way must be loaded and optimised, which pays once V8 has parsed about this many characters. */
const WARM_UP = 1 << 19;
/** V8 is as quick with less, unless it has keys to look up. */
const SHORTEST_LIST = 20;
const SHORTEST_OTHER = 80;
const LONGEST_PAUSE = 31;

let warmUpLeft = WARM_UP;
/** After a text that the quicker way declined, this many go straight to V8. It doubles while they keep coming. */
let pause = 0;
let pauseLeft = 0;

function isWorthTrying(text: string): boolean {
  const first = text.length > 0 ? text[0] : '';
  if (first !== '{' && text.length < (first === '[' ? SHORTEST_LIST : SHORTEST_OTHER)) return false;
  if (warmUpLeft > 0) warmUpLeft -= text.length;
  else if (pauseLeft > 0) pauseLeft--;
  else return true;
  return false;
}

function attempt(text: string): unknown {
  try {
    return building.build(text);
  } catch {
    // A bad escape, which V8 must report by its place in the whole text; or code may not be made from strings.
    return undefined;
  }
}

type Convertible = ArrayBufferView & Record<symbol, unknown>;

const { isView } = ArrayBuffer;
const { toPrimitive } = Symbol;
const bufferToString = BufferMethods.prototype.toString;

/** A body often comes as a Buffer, and V8's own conversion looks for these two members without a cache. */
function textOf(source: unknown): string {
  if (typeof source === 'string') return source;
  const isPlainBuffer =
    isView(source) && (source as Convertible)[toPrimitive] === undefined && source.toString === bufferToString;
  return isPlainBuffer ? bufferToString.call(source) : `${source}`;
}

const methods = {
  parse(source: string, reviver?: unknown): unknown {
    if (typeof reviver === 'function') return apply(parseByV8, this, [source, reviver]);
    const text = textOf(source);
    if (isWorthTrying(text)) {
      const value = attempt(text);
      pauseLeft = pause = value === undefined ? (pause * 2 + 1) & LONGEST_PAUSE : 0;
      if (value !== undefined) return value;
    }
    return apply(parseByV8, this, [text]);
  },
};

/** The library's own, whatever a program makes of the global. */
export const parse: (text: string) => unknown = (JSON.parse = methods.parse);
