// Exceptions that nothing caught.

import * as native from 'binding:process';
import * as tasks from 'binding:tasks';
import { tracing } from '../async/tracing.ts';
import { defineError } from '../errors/coded.ts';
import { invalidArgType } from '../errors/common.ts';
import { getOption } from '../options.ts';
import defer * as report from '../process/fatal-report.ts';
import { exitThread } from '../process/lifetime.ts';
import { ending, process, thread } from '../process/process.ts';
import { validateFunction } from '../validators.ts';

const HANDLER_MISSING = 6;
const HANDLER_FAILED = 7;

type Capture = (error: unknown) => unknown;

let capture: Capture | null = null;
/** Tried when there is no `capture`, the latest first; one that returns true has handled the error. */
const extraCaptures: Capture[] = [];

/** A worker replaces this, to hand the error to its parent. */
export const lastResort = {
  show(error: unknown, site: tasks.ThrowSite | undefined): void {
    report.printFatal(error, site);
  },
};

const alreadySet = defineError(
  Error,
  'ERR_UNCAUGHT_EXCEPTION_CAPTURE_ALREADY_SET',
  '`process.setupUncaughtExceptionCapture()` was called while a capture callback was already active',
);

export function setUncaughtExceptionCaptureCallback(callback: Capture | null): void {
  if (callback !== null && typeof callback !== 'function') throw invalidArgType('fn', ['Function', 'null'], callback);
  if (callback !== null && capture !== null) throw alreadySet();
  capture = callback;
}

export function addUncaughtExceptionCaptureCallback(callback: Capture): void {
  validateFunction(callback, 'fn');
  extraCaptures.unshift(callback);
}

export function hasUncaughtExceptionCaptureCallback(): boolean {
  return capture !== null;
}

function announceFailure(): void {
  if (ending.hasBegun) return;
  ending.hasBegun = true;
  ending.code = 1;
  try {
    process.emit('exit', 1);
  } catch {
    // The first error is the one to show.
  }
}

/** The loaders only pass errors on; and V8 answers with this very module once an error's stack has been read. */
function siteOf(error: unknown, thrownAt?: tasks.ThrowSite): tasks.ThrowSite | undefined {
  const isTelling = (site: tasks.ThrowSite) => !/^node:internal\/(loop|modules)\//.test(`${site[0]}`);
  return [thrownAt, tasks.throwSite(error)].find((site) => site && isTelling(site));
}

function offerToCaptures(error: unknown): boolean {
  if (capture === null) return extraCaptures.some((callback) => callback(error) === true);
  capture(error);
  return true;
}

const shouldAbort = () => thread.id === 0 && getOption('--abort-on-uncaught-exception');

/** This is `process._fatalException`, which some packages wrap. Returns whether the program goes on. */
export function offerToHandlers(error: unknown, fromPromise?: boolean): boolean {
  const origin = fromPromise ? 'unhandledRejection' : 'uncaughtException';
  process.emit('uncaughtExceptionMonitor', error, origin);
  const isCaptured = offerToCaptures(error);
  if (!isCaptured && shouldAbort()) abortWith(error, siteOf(error));
  const isHandled = isCaptured || process.emit('uncaughtException', error, origin);
  if (!isHandled) announceFailure();
  else if (tracing.isOn) tracing.unwind();
  return isHandled;
}

export function reportUncaught(error: unknown, fromPromise = false, site?: tasks.ThrowSite): void {
  if (typeof process._fatalException !== 'function') {
    return thread.id === 0 ? die(error, site, HANDLER_MISSING) : exitThread(HANDLER_MISSING);
  }
  try {
    if (process._fatalException(error, fromPromise) !== false) return;
  } catch (second) {
    if (shouldAbort()) abortWith(second, siteOf(second));
    if (thread.id === 0) return die(second, undefined, HANDLER_FAILED);
    announceFailure();
    return die(second, undefined, 1);
  }
  die(error, site, ending.code ?? 1);
}

function abortWith(error: unknown, site: tasks.ThrowSite | undefined): never {
  report.printFatal(error, site);
  native.abort();
}

function die(error: unknown, site: tasks.ThrowSite | undefined, code: number): void {
  try {
    lastResort.show(error, siteOf(error, site));
  } catch {
    // Even the code that prints errors could not be loaded, as at the very edge of the stack.
    native.writeStandard(2, `Uncaught ${(error as Error | undefined)?.stack ?? typeof error}\n`);
  } finally {
    exitThread(code);
  }
}
