// A script's functions, aggregates and authorizer.

import * as native from 'binding:sqlite';
import { wrongRange, wrongType } from '../errors/common.ts';
import { isPromise } from '../util/types.ts';
import { checkFitsNumber, isStorable, isTooWide, optionsOf, required } from './arguments.ts';
import { constants } from './constants.ts';
import type { Link, Slot } from './link.ts';

const [STEP, INVERSE, FINAL] = [1, 2, 4];
const SQLITE_ERROR = 1;

function toResult(value: unknown): native.Storable {
  if (isTooWide(value)) throw wrongRange('BigInt value is too large for SQLite');
  if (isStorable(value)) return value;
  const why = isPromise(value)
    ? 'Asynchronous user-defined functions are not supported'
    : 'Returned JavaScript value cannot be converted to a SQLite value';
  throw native.errorFor(SQLITE_ERROR, why);
}

function define(
  link: Link,
  name: string,
  kind: 'scalar' | 'aggregate' | 'window',
  options: unknown,
  arity: number,
  slot: Slot,
): void {
  const option = optionsOf(options);
  const [takesBigints = false, isVariadic, isDeterministic = false, isDirectOnly = false] = [
    'useBigIntArguments',
    'varargs',
    'deterministic',
    'directOnly',
  ].map((each) => option(each, 'a boolean'));
  const checked: Slot = (values, phase, group) => {
    if (!takesBigints) for (const value of values) checkFitsNumber(value as native.Cell);
    return slot(values, phase, group);
  };
  const count = isVariadic ? -1 : arity;
  // A function that is defined again takes the slot of the old one.
  const signature = `${count} ${name}`;
  const place = link.slotsOfFunctions.get(signature) ?? link.slots.length;
  link.call(native.defineFunction, name, kind, place, count, isDeterministic, isDirectOnly, takesBigints);
  link.slots[place] = checked;
  link.slotsOfFunctions.set(signature, place);
}

export function defineScalar(link: Link, name: string, options: unknown, given: unknown): void {
  optionsOf(options);
  const body = required(given, 'function', 'a function');
  define(link, name, 'scalar', options, body.length, (values) => toResult(body(...values)));
}

export function defineAggregate(link: Link, name: string, options: unknown): void {
  const { start, step: givenStep } = required(options, 'options', 'an object');
  if (start === undefined) throw wrongType('The "options.start" argument must be a function or a primitive value.');
  const step = required(givenStep, 'options.step', 'a function');
  const option = optionsOf(options);
  const [inverse, result] = [option('inverse', 'a function'), option('result', 'a function')];
  const totals = new Map<number, unknown>();
  const windows = new Set<number>();
  define(
    link,
    name,
    inverse ? 'window' : 'aggregate',
    options,
    Math.max(step.length - 1, (inverse?.length ?? 0) - 1, 0),
    (values, phase, group) => {
      // SQLite ends a group also when it gives up on the statement, and when a window has no more rows.
      const hasGivenValues = phase === FINAL && windows.delete(group);
      if (link.failure !== undefined || hasGivenValues) return void totals.delete(group);
      const total = totals.has(group) ? totals.get(group) : typeof start === 'function' ? start() : start;
      if (phase === STEP || phase === INVERSE)
        return void totals.set(group, (phase === STEP ? step : inverse!)(total, ...values));
      if (phase === FINAL) totals.delete(group);
      else {
        totals.set(group, total);
        windows.add(group);
      }
      return toResult(result ? result(total) : total);
    },
  );
}

export function toAuthorizer(link: Link, authorize: (...values: unknown[]) => unknown): Slot {
  return (values) => {
    link.isAuthorizing = true;
    try {
      const verdict = authorize(...values.map((value) => value ?? null));
      if (!Number.isInteger(verdict))
        throw new TypeError('Authorizer callback must return an integer authorization code');
      if (verdict === constants.SQLITE_OK || verdict === constants.SQLITE_DENY || verdict === constants.SQLITE_IGNORE)
        return verdict;
      throw new RangeError('Authorizer callback returned a invalid authorization code');
    } finally {
      link.isAuthorizing = false;
    }
  };
}
