// The errors that many modules throw. Those of one family live with it.

import defer * as inspection from '../inspect/inspect.ts';
import { asGiven, type CodedError, defineError } from './coded.ts';

const TYPE_NAMES = ['string', 'function', 'number', 'object', 'Function', 'Object', 'boolean', 'bigint', 'symbol'];

/** `a`, `a or b`, `a, b, or c`. */
export function formatList(items: readonly string[], conjunction = 'and'): string {
  return items.length < 3
    ? items.join(` ${conjunction} `)
    : `${items.slice(0, -1).join(', ')}, ${conjunction} ${items.at(-1)}`;
}

/** What follows "Received" in a type error. */
export function describeReceived(value: unknown): string {
  if (value === null || value === undefined) return `${value}`;
  if (typeof value === 'function') return `function ${value.name}`;
  if (typeof value === 'object') {
    const maker = value.constructor;
    return maker && 'name' in Object(maker) ? `an instance of ${maker.name}` : inspection.inspect(value, { depth: -1 });
  }
  let shown = Object.is(value, -0) ? '-0' : String(value);
  if (typeof value === 'bigint') shown += 'n';
  if (typeof value === 'string') {
    if (shown.length > 28) shown = `${shown.slice(0, 25)}...`;
    shown = shown.includes("'") ? JSON.stringify(shown) : `'${shown}'`;
  }
  return `type ${typeof value} (${shown})`;
}

function describeExpected(expected: readonly string[]): string {
  const isClass = (name: string) => !TYPE_NAMES.includes(name) && /^[A-Z][A-Za-z0-9]*$/.test(name);
  let types = expected.filter((name) => TYPE_NAMES.includes(name)).map((name) => name.toLowerCase());
  const classes = expected.filter(isClass);
  const others = expected.filter((name) => !TYPE_NAMES.includes(name) && !isClass(name));
  if (classes.length > 0 && types.includes('object')) {
    types = types.filter((name) => name !== 'object');
    classes.push('Object');
  }
  const article = others.length > 1 ? 'one of ' : /[A-Z]/.test(others[0] ?? '') ? 'an ' : '';
  const groups: [string, string[]][] = [
    [types.length > 1 ? 'one of type ' : 'of type ', types],
    ['an instance of ', classes],
    [article, others],
  ];
  return groups.flatMap(([lead, names]) => (names.length > 0 ? lead + formatList(names, 'or') : [])).join(' or ');
}

const role = (name: string) => (name.includes('.') ? 'property' : 'argument');

export const invalidArgType = defineError(
  TypeError,
  'ERR_INVALID_ARG_TYPE',
  (name: string, expected: string | readonly string[], value: unknown) => {
    const subject = name.endsWith(' argument') ? name : `"${name}" ${role(name)}`;
    return `The ${subject} must be ${describeExpected([expected].flat())}. Received ${describeReceived(value)}`;
  },
);

function describeInvalid(name: string, value: unknown, reason = 'is invalid'): string {
  const shown = inspection.inspect(value);
  return `The ${role(name)} '${name}' ${reason}. Received ${shown.length > 128 ? `${shown.slice(0, 128)}...` : shown}`;
}

export const invalidArgValue = defineError(TypeError, 'ERR_INVALID_ARG_VALUE', describeInvalid);
export const invalidArgValueRange = defineError(RangeError, 'ERR_INVALID_ARG_VALUE', describeInvalid);

export const outOfRange = defineError(RangeError, 'ERR_OUT_OF_RANGE', (name: string, range: string, value: unknown) => {
  const isHuge = (typeof value === 'bigint' || Number.isInteger(value)) && Math.abs(Number(value)) > 2 ** 32;
  const shown = inspection.inspect(value);
  const grouped = isHuge ? shown.replace(/(?<=\d)(?=(\d{3})+n?$)/g, '_') : shown;
  return `The value of "${name}" is out of range. It must be ${range}. Received ${grouped}`;
});

/** An array among the names lists alternatives. */
export const missingArgs = defineError(TypeError, 'ERR_MISSING_ARGS', (...names: (string | string[])[]) => {
  const quoted = names.map((name) => `"${[name].flat().join('" or "')}"`);
  return `The ${formatList(quoted)} argument${names.length > 1 ? 's' : ''} must be specified`;
});

export const invalidReturnValue = defineError(
  TypeError,
  'ERR_INVALID_RETURN_VALUE',
  (expected: string, name: string, value: unknown) =>
    `Expected ${expected} to be returned from the "${name}" function but got ${describeReceived(value)}.`,
);

// For the few messages of these codes that do not follow the patterns above.
export const wrongType = defineError(TypeError, 'ERR_INVALID_ARG_TYPE', asGiven);
export const wrongValue = defineError(TypeError, 'ERR_INVALID_ARG_VALUE', asGiven);
export const wrongRange = defineError(RangeError, 'ERR_OUT_OF_RANGE', asGiven);

export const missingOption = defineError(TypeError, 'ERR_MISSING_OPTION', (name: string) => `${name} is required`);

export const needsNew = defineError(
  TypeError,
  'ERR_CONSTRUCT_CALL_REQUIRED',
  (message: string = 'Cannot call constructor without `new`') => message,
);

export const invalidThis = defineError(
  TypeError,
  'ERR_INVALID_THIS',
  (type: string) => `Value of "this" must be of type ${type}`,
);
export const illegalConstructor = defineError(TypeError, 'ERR_ILLEGAL_CONSTRUCTOR', 'Illegal constructor');
export const invalidState = defineError(Error, 'ERR_INVALID_STATE', (why: string) => `Invalid state: ${why}`);
export const invalidStateType = defineError(TypeError, 'ERR_INVALID_STATE', (why: string) => `Invalid state: ${why}`);
export const unknownSignal = defineError(TypeError, 'ERR_UNKNOWN_SIGNAL', (name: unknown) => `Unknown signal: ${name}`);

export const unknownEncoding = defineError(TypeError, 'ERR_UNKNOWN_ENCODING', (name: unknown) => {
  return `Unknown encoding: ${typeof name === 'string' ? name : inspection.inspect(name)}`;
});

export const methodNotImplemented = defineError(Error, 'ERR_METHOD_NOT_IMPLEMENTED', (name: string) => {
  return `The ${name} method is not implemented`;
});

export const incompatibleOptions = defineError(
  TypeError,
  'ERR_INCOMPATIBLE_OPTION_PAIR',
  (one: string, other: string) => {
    return `Option "${one}" cannot be used in combination with option "${other}"`;
  },
);

/** For a part of Node's API that Rondo lacks. Each use is listed in docs/compatibility.md. */
export const notBuilt = defineError(
  Error,
  'ERR_NOT_IMPLEMENTED',
  (what: string) => `${what} is not built into Rondo yet`,
);

/** Stands for a function or a class that Rondo lacks, so that a program fails only if it uses it. */
export function unbuilt(name: string): () => never {
  return function refuse() {
    throw notBuilt(name);
  };
}

/** One `unbuilt` for each of the names, which have white space between them. */
export function unbuiltMembers(owner: string, names: string): Record<string, () => never> {
  return Object.fromEntries(names.split(/\s+/).map((name) => [name, unbuilt(`${owner}.${name}`)]));
}

export function connectionReset(message: string): CodedError {
  return Object.assign(new Error(message), { code: 'ECONNRESET' });
}

export class AbortError extends Error implements CodedError {
  code = 'ABORT_ERR';
  override name = 'AbortError';

  constructor(message = 'The operation was aborted', options?: ErrorOptions) {
    super(message, options);
  }
}

export const abortedBy = (signal: { reason?: unknown }) => new AbortError(undefined, { cause: signal.reason });
