// The assertions. Called on an `Assert`, they follow its options.

import { describeReceived, invalidArgType, missingArgs, needsNew } from '../errors/common.ts';
import defer * as formatting from '../inspect/format.ts';
import defer * as inspection from '../inspect/inspect.ts';
import { isError, isRegExp } from '../util/types.ts';
import { validateOneOf } from '../validators.ts';
import { AssertionError, type Failure } from './assertion-error.ts';
import { isDeepEqual, LOOSE, PARTIAL, STRICT, STRICT_ANY_PROTOTYPE } from './equality.ts';
import defer * as source from './source.ts';
import { ambiguousArgument, attempt, attemptAsync, expectNothingThrown, expectThrown, type Site } from './thrown.ts';

interface Options {
  diff?: string;
  strict?: boolean;
  skipPrototype?: boolean;
}

const kOptions = Symbol('options');
type Receiver = (object & { [kOptions]?: Options }) | undefined | void;
type Relation = (actual: unknown, expected: unknown, receiver: Receiver) => boolean;

const siteOf = (receiver: Receiver, stackStartFn: Function, operator = stackStartFn.name): Site => ({
  operator,
  stackStartFn,
  diff: receiver?.[kOptions]?.diff,
});

/** The user's own message: a format with its values, a function that words it, or an error to throw instead. */
function ownMessage([message, ...values]: unknown[], { actual, expected }: Failure): string | undefined {
  if (typeof message === 'string') return values.length === 0 ? message : formatting.format(message, ...values);
  if (typeof message !== 'function' && !isError(message))
    throw invalidArgType('message', ['string', 'function'], message);
  if (values.length > 0) {
    const what = isError(message)
      ? `was passed as error object "${message}"`
      : `with function "${message.name || 'anonymous'}"`;
    throw ambiguousArgument('message', `The error message ${what} has trailing arguments that would be ignored.`);
  }
  if (isError(message)) throw message;
  try {
    const text: unknown = message(actual, expected);
    return typeof text === 'string' ? text : undefined;
  } catch {
    return undefined;
  }
}

function report(failure: Failure, given: unknown[], describe?: () => string | undefined): never {
  const own = given.length === 0 ? undefined : ownMessage(given, failure);
  const error = new AssertionError({ ...failure, message: own ?? describe?.() });
  if (describe !== undefined) error.generatedMessage = own === undefined;
  throw error;
}

function comparison(name: string, holds: Relation, operator = name) {
  function compare(this: Receiver, actual: unknown, expected: unknown, ...message: unknown[]): void {
    if (arguments.length < 2) throw missingArgs('actual', 'expected');
    if (!holds(actual, expected, this)) report({ ...siteOf(this, compare, operator), actual, expected }, message);
  }
  return Object.defineProperty(compare, 'name', { value: name });
}

const not =
  (holds: Relation): Relation =>
  (actual, expected, receiver) =>
    !holds(actual, expected, receiver);
// oxlint-disable-next-line eqeqeq
const looselyEqual: Relation = (actual, expected) => actual == expected || Object.is(actual, expected);
const identical: Relation = (actual, expected) => Object.is(actual, expected);
const looselyAlike: Relation = (actual, expected) => isDeepEqual(actual, expected, LOOSE);
const strictlyAlike: Relation = (actual, expected, receiver) =>
  isDeepEqual(actual, expected, receiver?.[kOptions]?.skipPrototype ? STRICT_ANY_PROTOTYPE : STRICT);

/** `assert`, `assert.strict` and an instance's `ok` are different functions that do the same. */
export function makeOk(name = 'ok') {
  function ok(this: Receiver, ...values: unknown[]): void {
    if (values[0]) return;
    const failure = { ...siteOf(this, ok, '=='), actual: values[0], expected: true };
    report(failure, values[1] == null ? [] : values.slice(1), () => {
      if (values.length === 0) return 'No value argument passed to `assert.ok()`';
      const call = source.failedExpression();
      return call ? `The expression evaluated to a falsy value:\n\n  ${call}\n` : undefined;
    });
  }
  return Object.defineProperty(ok, 'name', { value: name });
}

function patternCheck(name: string, shouldMatch: boolean) {
  function check(this: Receiver, text: unknown, pattern: unknown, ...message: unknown[]): void {
    if (!isRegExp(pattern)) throw invalidArgType('regexp', 'RegExp', pattern);
    if (typeof text === 'string' && (pattern.exec(text) !== null) === shouldMatch) return;
    report({ ...siteOf(this, check), actual: text, expected: pattern }, message[0] ? message : [], () => {
      const { inspect } = inspection;
      if (typeof text !== 'string') {
        const received = typeof text === 'object' ? `type object (${inspect(text)})` : describeReceived(text);
        return (
          `The "string" argument must be of type string. ` +
          `Received ${text === undefined ? 'type undefined (undefined)' : received}`
        );
      }
      const verdict = shouldMatch ? 'did not match' : 'was expected to not match';
      return `The input ${verdict} the regular expression ${inspect(pattern)}. Input:\n\n${inspect(text)}\n`;
    });
  }
  return Object.defineProperty(check, 'name', { value: name });
}

function fail(this: Receiver, message?: unknown): never {
  if (isError(message)) throw message;
  const error = new AssertionError({ ...siteOf(this, fail), message: message ?? 'Failed' });
  error.generatedMessage = message === undefined;
  throw error;
}

function throws(this: Receiver, fn: unknown, ...rest: unknown[]): void {
  expectThrown(siteOf(this, throws), attempt(fn), rest);
}

async function rejects(this: Receiver, promiseFn: unknown, ...rest: unknown[]): Promise<void> {
  expectThrown(siteOf(this, rejects), await attemptAsync(promiseFn), rest);
}

function doesNotThrow(this: Receiver, fn: unknown, ...rest: unknown[]): void {
  expectNothingThrown(siteOf(this, doesNotThrow), attempt(fn), rest);
}

async function doesNotReject(this: Receiver, promiseFn: unknown, ...rest: unknown[]): Promise<void> {
  expectNothingThrown(siteOf(this, doesNotReject), await attemptAsync(promiseFn), rest);
}

function ifError(this: Receiver, value: unknown): void {
  if (value == null) return;
  const { message, stack, constructor } = value as Partial<Error>;
  const hasMessage = typeof value === 'object' && typeof message === 'string';
  const shown = hasMessage ? message || (constructor?.name ?? '') : inspection.inspect(value);
  const text = `ifError got unwanted exception: ${shown}`;
  const error = new AssertionError({ ...siteOf(this, ifError), actual: value, expected: null, message: text });
  // The stack goes on with the frames of the original error, without those that both have.
  const framesAt = typeof stack === 'string' ? stack.indexOf('\n    at') : -1;
  if (framesAt >= 0) {
    const original = stack!.slice(framesAt + 1).split('\n');
    const own = error.stack!.split('\n');
    const shared = original.map((frame) => own.indexOf(frame)).find((at) => at >= 0);
    error.stack = [...own.slice(0, shared), ...original].join('\n');
  }
  throw error;
}

export const assertions = {
  AssertionError,
  ok: makeOk(),
  fail,
  equal: comparison('equal', looselyEqual, '=='),
  notEqual: comparison('notEqual', not(looselyEqual), '!='),
  deepEqual: comparison('deepEqual', looselyAlike),
  notDeepEqual: comparison('notDeepEqual', not(looselyAlike)),
  deepStrictEqual: comparison('deepStrictEqual', strictlyAlike),
  notDeepStrictEqual: comparison('notDeepStrictEqual', not(strictlyAlike)),
  strictEqual: comparison('strictEqual', identical),
  notStrictEqual: comparison('notStrictEqual', not(identical)),
  partialDeepStrictEqual: comparison('partialDeepStrictEqual', (actual, expected) =>
    isDeepEqual(actual, expected, PARTIAL),
  ),
  match: patternCheck('match', true),
  doesNotMatch: patternCheck('doesNotMatch', false),
  throws,
  rejects,
  doesNotThrow,
  doesNotReject,
  ifError,
};

export const strictForms = {
  equal: assertions.strictEqual,
  deepEqual: assertions.deepStrictEqual,
  notEqual: assertions.notStrictEqual,
  notDeepEqual: assertions.notDeepStrictEqual,
};

export function Assert(this: Exclude<Receiver, undefined | void>, given?: Options): void {
  if (!new.target) throw needsNew('Class constructor Assert cannot be invoked without `new`');
  const options = { strict: true, skipPrototype: false, ...given };
  if (options.diff !== undefined) validateOneOf(options.diff, 'options.diff', ['simple', 'full']);
  Object.defineProperty(this, kOptions, { value: options });
  Object.assign(this, { AssertionError }, options.strict && strictForms);
}
Object.assign(Assert.prototype, assertions);
