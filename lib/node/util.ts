import { signals } from 'binding:constants';
import * as native from 'binding:util';
import defer * as equality from '../internal/assert/equality.ts';
import { loadInternal } from '../internal/bootstrap/loader.ts';
import { invalidArgType, outOfRange, unbuilt } from '../internal/errors/common.ts';
import { errnoError, errorMessage, errorName, systemErrors } from '../internal/errors/system.ts';
import { format, formatWithOptions } from '../internal/inspect/format.ts';
import { defineLazy } from '../internal/lazy.ts';
import { debuglog } from '../internal/util/debuglog.ts';
import { deprecate } from '../internal/util/deprecate.ts';
import { callbackify, promisify } from '../internal/util/promisify.ts';
import { isPromise } from '../internal/util/types.ts';
import { validateNumber, validateOneOf } from '../internal/validators.ts';

function inherits(ctor: Function, superCtor: Function): void {
  if (ctor == null) throw invalidArgType('ctor', 'Function', ctor);
  if (superCtor == null) throw invalidArgType('superCtor', 'Function', superCtor);
  if (superCtor.prototype === undefined) throw invalidArgType('superCtor.prototype', 'Object', undefined);
  Object.defineProperty(ctor, 'super_', { value: superCtor, writable: true, configurable: true });
  Object.setPrototypeOf(ctor.prototype, superCtor.prototype);
}

function asErrno(err: unknown): number {
  validateNumber(err, 'err');
  if (err >= 0 || !Number.isSafeInteger(err)) throw outOfRange('err', 'a negative integer', err);
  return err;
}

function extend(target: object, source: unknown): object {
  return typeof source === 'object' ? Object.assign(target, Object.fromEntries(Object.entries(source ?? {}))) : target;
}

const util = {
  _errnoException: (err: number, syscall: string, original?: string) => errnoError(asErrno(err), syscall, original),
  _exceptionWithHostPort(err: number, syscall: string, address?: string, port?: number, local?: string): Error {
    const place = (port ? `${address}:${port}` : (address ?? '')) + (local ? ` - Local (${local})` : '');
    return Object.assign(errnoError(asErrno(err), syscall, place), { address }, port && { port });
  },
  _extend: deprecate(extend, 'The `util._extend` API is deprecated. Please use Object.assign() instead.', 'DEP0060'),
  callbackify,
  convertProcessSignalToExitCode(signal: unknown): number {
    validateOneOf(signal, 'signalCode', Object.keys(signals));
    return 128 + signals[signal];
  },
  debug: debuglog,
  debuglog,
  deprecate,
  format,
  formatWithOptions,
  getSystemErrorMap: () => new Map(systemErrors),
  getSystemErrorName: (err: unknown) => errorName(asErrno(err)),
  getSystemErrorMessage: (err: unknown) => errorMessage(asErrno(err)),
  inherits,
  isArray: deprecate(
    Array.isArray,
    'The `util.isArray` API is deprecated. Please use `Array.isArray()` instead.',
    'DEP0044',
  ),
  isDeepStrictEqual: (one: unknown, other: unknown, skipPrototype?: unknown) =>
    equality.isDeepEqual(one, other, skipPrototype ? equality.STRICT_ANY_PROTOTYPE : equality.STRICT),
  isPartialDeepStrictEqual: (whole: unknown, part: unknown) => equality.isDeepEqual(whole, part, equality.PARTIAL),
  markPromiseAsHandled(promise: unknown): void {
    if (!isPromise(promise)) throw invalidArgType('promise', 'Promise', promise);
    native.markAsHandled(promise);
  },
  promisify,
  setTraceSigInt: unbuilt('util.setTraceSigInt'),
  toUSVString: (text: unknown) => `${text}`.toWellFormed(),
};

const LAZY_MEMBERS = {
  'internal/inspect/inspect': ['inspect'],
  'internal/process/dotenv': ['parseEnv'],
  'internal/util/aborted': ['aborted'],
  'internal/util/call-sites': ['getCallSites'],
  'internal/util/diff': ['diff'],
  'internal/util/mime': ['MIMEType', 'MIMEParams'],
  'internal/util/pacing': ['debounce', 'throttle'],
  'internal/util/parse-args': ['parseArgs'],
  'internal/util/style-text': ['styleText'],
  'internal/util/terminal-text': ['stripVTControlCharacters'],
  'whatwg/abort-transfer': ['transferableAbortSignal', 'transferableAbortController'],
  'whatwg/encoding': ['TextDecoder', 'TextEncoder'],
};
for (const [id, names] of Object.entries(LAZY_MEMBERS)) {
  for (const name of names) defineLazy(util, name, () => loadInternal(id)[name]);
}
defineLazy(util, 'types', () => loadInternal('node/util/types').default);

export default util;
