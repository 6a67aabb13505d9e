// The positional forms of `connect` and `listen`.

const normalized = new WeakSet<object>();

export type Normalized<Options> = [options: Options, callback: (() => void) | null];

/** A string is a path unless it reads as a port. */
export function isPath(value: unknown): value is string {
  return typeof value === 'string' && !(Number(value) >= 0);
}

/** Turns `(options)`, `(path)` or `(port, host)`, each with an optional callback, into a pair. */
export function normalizeArguments<Options>(values: unknown[]): Normalized<Options> {
  const [first, second] = values;
  let options: object;
  if (typeof first === 'object' && first !== null) options = first;
  else if (isPath(first)) options = { path: first };
  else if (values.length === 0) options = {};
  else options = typeof second === 'string' ? { port: first, host: second } : { port: first };
  const last = values.at(-1);
  const pair = [options, typeof last === 'function' ? last : null] as Normalized<Options>;
  normalized.add(pair);
  return pair;
}

/** `net.connect` hands `socket.connect` one such pair, and packages that wrap the method expect it. */
export function pairOf<Options>(values: unknown[]): Normalized<Options> {
  return normalized.has(values[0] as object) ? (values[0] as Normalized<Options>) : normalizeArguments(values);
}
