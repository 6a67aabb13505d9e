// The arguments of `test`, `suite` and the hooks.

import * as native from 'binding:util';
import type { AbortSignal } from '../../whatwg/abort.ts';
import { invalidArgType, invalidArgValue } from '../errors/common.ts';
import { MAX_TIMEOUT } from '../loop/timers.ts';
import defer * as urls from '../url/file.ts';
import { toCallSite, toOriginal } from '../util/call-sites.ts';
import { getOption } from '../options.ts';
import { isLibraryScript } from '../util/packages.ts';
import { validateAbortSignal, validateNumber, validateStringArray, validateUint32 } from '../validators.ts';
import type { Place } from './events.ts';

export interface Limits {
  signal?: AbortSignal;
  timeout?: number | null;
}

export interface TestOptions extends Limits {
  concurrency?: number | boolean | null;
  expectFailure?: unknown;
  only?: boolean;
  plan?: number;
  skip?: boolean | string;
  tags?: string[];
  todo?: boolean | string;
}

export interface Declaration extends TestOptions {
  name: string;
  body: Function | undefined;
  place: Place;
}

export interface ExpectedFailure {
  label?: string;
  match?: unknown;
}

export function validateLimits({ signal, timeout }: Limits): void {
  validateAbortSignal(signal, 'options.signal');
  if (timeout != null && timeout !== Infinity) validateNumber(timeout, 'options.timeout', 0, MAX_TIMEOUT);
}

export function validateConcurrency(concurrency: unknown): void {
  if (typeof concurrency === 'number') validateUint32(concurrency, 'options.concurrency', 1);
  else if (concurrency != null && typeof concurrency !== 'boolean')
    throw invalidArgType('options.concurrency', ['boolean', 'number'], concurrency);
}

export function toExpectedFailure(given: unknown): ExpectedFailure | undefined {
  if (given === undefined || given === false) return undefined;
  if (typeof given === 'string') return { label: given };
  if (typeof given === 'function' || given instanceof RegExp) return { match: given };
  if (typeof given !== 'object' || given === null) return {};
  const keys = Object.keys(given);
  if (keys.length === 0 && !(given instanceof Error))
    throw invalidArgValue('options.expectFailure', given, 'must not be an empty object');
  return keys.length > 0 && keys.every((key) => key === 'label' || key === 'match') ? given : { match: given };
}

export function callerPlace(): Place {
  const frame = native.callSites(8).find(([, , name]) => !isLibraryScript(name));
  if (frame === undefined) return {};
  const site = getOption('--enable-source-maps') ? toOriginal(toCallSite(frame)) : toCallSite(frame);
  const file = site.scriptName.startsWith('file://') ? urls.fileURLToPath(site.scriptName) : site.scriptName;
  return { line: site.lineNumber, column: site.column, file };
}

/** Each of name, options and function may be left out. */
export function declare([name, given, fn]: unknown[], overrides?: TestOptions): Declaration {
  const body = [name, given, fn].find((value) => typeof value === 'function');
  const options: TestOptions = { ...[name, given].find((value) => typeof value === 'object'), ...overrides };
  validateLimits(options);
  validateConcurrency(options.concurrency);
  if (options.plan !== undefined) validateUint32(options.plan, 'count');
  if (options.tags !== undefined) validateStringArray(options.tags, 'options.tags');
  const title = typeof name === 'string' && name !== '' ? name : body?.name || '<anonymous>';
  return { ...options, name: title, body, place: callerPlace() };
}
