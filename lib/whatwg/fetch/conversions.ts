// Web IDL's rules for the arguments of fetch's classes.

export function requireArguments(given: number, needed: number, where: string): void {
  if (given >= needed) return;
  throw new TypeError(
    `${where}: ${needed} argument${needed > 1 ? 's' : ''} required, but${given > 0 ? ' only' : ''} ${given} found.`,
  );
}

export function toByteString(value: unknown): string {
  const text = `${value}`;
  const index = text.search(/[^\0-\xff]/);
  if (index < 0) return text;
  throw new TypeError(
    `Cannot convert argument to a ByteString because the character at index ${index} ` +
      `has a value of ${text.charCodeAt(index)} which is greater than 255.`,
  );
}

export function toOneOf(value: unknown, allowed: readonly string[], where: string): string {
  const text = `${value}`;
  if (allowed.includes(text)) return text;
  throw new TypeError(`${where}: ${text} is not an accepted type. Expected one of ${allowed.join(', ')}.`);
}

export interface Pairs<Value> extends Iterable<[string, Value]> {
  entries(): IterableIterator<[string, Value]>;
  keys(): IterableIterator<string>;
  values(): IterableIterator<Value>;
  forEach(visit: (value: Value, name: string, owner: this) => void, thisArg?: unknown): void;
}

/** Adds the methods of `Pairs`. `pairsOf` is asked at each step, so that changes show while iterating. */
export function definePairs<Owner extends object>(
  { name, prototype }: { name: string; prototype: Owner },
  pairsOf: (owner: Owner) => readonly (readonly [string, unknown])[],
): void {
  class PairIterator {
    readonly #owner: Owner;
    readonly #part: 0 | 1 | undefined;
    #index = 0;

    constructor(owner: Owner, part?: 0 | 1) {
      pairsOf(owner);
      this.#owner = owner;
      this.#part = part;
    }

    next(): IteratorResult<unknown> {
      const pair = pairsOf(this.#owner)[this.#index];
      if (pair === undefined) return { value: undefined, done: true };
      this.#index++;
      return { value: this.#part === undefined ? [pair[0], pair[1]] : pair[this.#part], done: false };
    }
  }
  Object.setPrototypeOf(PairIterator.prototype, Iterator.prototype);
  Object.defineProperty(PairIterator.prototype, Symbol.toStringTag, { value: `${name} Iterator`, configurable: true });
  Reflect.deleteProperty(PairIterator.prototype, 'constructor');

  const methods = {
    keys(this: Owner) {
      return new PairIterator(this, 0);
    },
    values(this: Owner) {
      return new PairIterator(this, 1);
    },
    entries(this: Owner) {
      return new PairIterator(this);
    },
    forEach(this: Owner, visit: Function, thisArg: unknown = undefined) {
      if (typeof visit !== 'function') throw new TypeError(`${name}.forEach: parameter 1 is not of type 'Function'.`);
      for (let index = 0, pair; (pair = pairsOf(this)[index]); index++) visit.call(thisArg, pair[1], pair[0], this);
    },
  };
  Object.assign(prototype, methods);
  Object.defineProperty(prototype, Symbol.iterator, { value: methods.entries, writable: true, configurable: true });
}
