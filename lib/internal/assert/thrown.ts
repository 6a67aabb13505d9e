// What `throws`, `rejects` and their opposites do with the outcome of a function.

import { defineError } from '../errors/coded.ts';
import { invalidArgType, invalidArgValue, invalidReturnValue } from '../errors/common.ts';
import defer * as inspection from '../inspect/inspect.ts';
import { isError, isPromise, isRegExp } from '../util/types.ts';
import { validateFunction } from '../validators.ts';
import { isObject } from '../values.ts';
import { AssertionError, type Failure } from './assertion-error.ts';
import { isDeepEqual, STRICT } from './equality.ts';
import defer * as messages from './messages.ts';

type Bag = Record<string, unknown>;
/** `undefined` if nothing was thrown. */
export type Outcome = { error: unknown } | undefined;
/** The assertion that is being made. */
export type Site = Required<Pick<Failure, 'operator' | 'stackStartFn'>> & Pick<Failure, 'diff'>;

export const ambiguousArgument = defineError(
  TypeError,
  'ERR_AMBIGUOUS_ARGUMENT',
  (name: string, why: string) => `The "${name}" argument is ambiguous. ${why}`,
);

/** Its name heads the printed difference. */
class Comparison {}

const EXPECTATIONS = ['Object', 'Error', 'Function', 'RegExp'];
const noun = ({ operator }: Site) => (/reject/i.test(operator) ? 'rejection' : 'exception');
const matchesText = (actual: unknown, wanted: unknown) =>
  typeof actual === 'string' && isRegExp(wanted) && wanted.exec(actual) !== null;

export function attempt(fn: unknown): Outcome {
  validateFunction(fn, 'fn');
  try {
    fn();
  } catch (error) {
    return { error };
  }
}

function isThenable(value: unknown): boolean {
  return isPromise(value) || (isObject(value) && typeof value.then === 'function' && typeof value.catch === 'function');
}

export async function attemptAsync(source: unknown): Promise<Outcome> {
  const promise: unknown = typeof source === 'function' ? source() : source;
  if (!isThenable(promise)) {
    if (promise === source) throw invalidArgType('promiseFn', ['Function', 'Promise'], source);
    throw invalidReturnValue('instance of Promise', 'promiseFn', promise);
  }
  try {
    await promise;
  } catch (error) {
    return { error };
  }
}

function compareProperties(actual: unknown, expected: Bag, site: Site): string | undefined {
  const differ = (one: unknown, other: unknown) =>
    messages.describeDifference(one, other, 'deepStrictEqual', site.diff === 'full');
  if (!isObject(actual)) return differ(actual, expected);
  const keys = Object.keys(expected);
  if (expected instanceof Error) keys.push('name', 'message');
  else if (keys.length === 0) throw invalidArgValue('error', expected, 'may not be an empty object');
  const holds = (key: string) =>
    matchesText(actual[key], expected[key]) || (key in actual && isDeepEqual(actual[key], expected[key], STRICT));
  if (keys.every(holds)) return undefined;
  const [seen, wanted] = [new Comparison(), new Comparison()] as Bag[];
  for (const key of keys) {
    if (key in actual) seen[key] = actual[key];
    wanted[key] = matchesText(actual[key], expected[key]) ? actual[key] : expected[key];
  }
  return differ(seen, wanted);
}

function describeWrongClass(actual: unknown, expected: Function): string {
  const start = `The error is expected to be an instance of "${expected.name}". Received `;
  if (!isError(actual)) return `${start}"${inspection.inspect(actual, { depth: -1 })}"`;
  const name = actual.constructor?.name || actual.name;
  const received = name === expected.name ? 'an error with identical name but a different prototype.' : `"${name}"`;
  return start + received + (actual.message ? `\n\nError message:\n\n${actual.message}` : '');
}

const isInstance = (value: unknown, maker: Function) => maker.prototype !== undefined && value instanceof maker;

/** Why the error is not the expected one, if it is not. */
function findMismatch(actual: unknown, expected: object, site: Site): string | undefined {
  if (isRegExp(expected)) {
    const text = String(actual);
    if (expected.exec(text) !== null) return undefined;
    return (
      `The input did not match the regular expression ${inspection.inspect(expected)}. ` +
      `Input:\n\n${inspection.inspect(text)}\n`
    );
  }
  if (typeof expected !== 'function') return compareProperties(actual, expected as Bag, site);
  if (isInstance(actual, expected)) return undefined;
  if (Object.prototype.isPrototypeOf.call(Error, expected)) return describeWrongClass(actual, expected);
  const verdict: unknown = expected.call({}, actual);
  if (verdict === true) return undefined;
  const name = expected.name ? `"${expected.name}" ` : '';
  const caught = isError(actual) ? `\n\nCaught error:\n\n${actual}` : '';
  return (
    `The ${name}validation function is expected to return "true". ` + `Received ${inspection.inspect(verdict)}${caught}`
  );
}

export function expectThrown(site: Site, outcome: Outcome, rest: unknown[]): void {
  let [expected, message] = rest;
  if (typeof expected === 'string' && rest.length < 2) {
    const actual = outcome?.error;
    if (expected === (isObject(actual) ? actual.message : actual)) {
      const what = isObject(actual) ? 'error message' : 'error';
      throw ambiguousArgument('error/message', `The ${what} "${expected}" is identical to the message.`);
    }
    [expected, message] = [undefined, expected];
  } else if (expected != null && typeof expected !== 'object' && typeof expected !== 'function') {
    throw invalidArgType('error', EXPECTATIONS, expected);
  }
  if (outcome === undefined) {
    const name = (expected as Bag | undefined)?.name;
    const text = `Missing expected ${noun(site)}${name ? ` (${name})` : ''}${message ? `: ${message}` : '.'}`;
    throw new AssertionError({ ...site, actual: undefined, expected, message: text });
  }
  const mismatch = expected == null ? undefined : findMismatch(outcome.error, expected as object, site);
  if (mismatch === undefined) return;
  // A thrown primitive is compared as a whole, so its difference follows the user's message.
  const isWhole = message && !isObject(outcome.error) && isObject(expected) && !isRegExp(expected);
  const text = isWhole ? mismatch.replace(/.*/, () => `${message}`) : message || mismatch;
  const error = new AssertionError({ ...site, actual: outcome.error, expected, message: text });
  error.generatedMessage = !message;
  throw error;
}

function isOfKind(actual: unknown, kind: unknown): boolean {
  if (isRegExp(kind)) return kind.exec(String(actual)) !== null;
  if (typeof kind !== 'function') throw invalidArgType('expected', ['Function', 'RegExp'], kind);
  if (isInstance(actual, kind)) return true;
  return !Object.prototype.isPrototypeOf.call(Error, kind) && kind.call({}, actual) === true;
}

export function expectNothingThrown(site: Site, outcome: Outcome, rest: unknown[]): void {
  if (outcome === undefined) return;
  const [expected, message] = typeof rest[0] === 'string' ? [undefined, rest[0]] : rest;
  const actual = outcome.error;
  if (expected && !isOfKind(actual, expected)) throw actual;
  const text =
    `Got unwanted ${noun(site)}${message ? `: ${message}` : '.'}\n` + `Actual message: "${(actual as Bag)?.message}"`;
  throw new AssertionError({ ...site, actual, expected, message: text });
}
