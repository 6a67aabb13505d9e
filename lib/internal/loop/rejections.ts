// Promises that were rejected with no handler.

import { tracing } from '../async/tracing.ts';
import { Fifo } from '../fifo.ts';
import defer * as inspection from '../inspect/inspect.ts';
import { getOption } from '../options.ts';
import { process } from '../process/process.ts';
import { emitWarning } from '../process/warnings.ts';
import { type AsyncContext, getContext, setContext } from './context.ts';
import { afterTicks } from './ticks.ts';
import { reportUncaught } from './uncaught.ts';

interface Rejection {
  reason: unknown;
  id: number;
  context: AsyncContext;
}

const WARNING_TYPE = 'UnhandledPromiseRejectionWarning';

/** These have until the ticks and microtasks run out to get a handler. */
const waiting = new Map<Promise<unknown>, Rejection>();
const reported = new WeakMap<Promise<unknown>, number>();
const handledLate = new Fifo<[Promise<unknown>, Error]>();
let lastId = 0;

export function onRejection(isHandled: boolean, promise: Promise<unknown>, reason: unknown): void {
  if (!isHandled) {
    waiting.set(promise, { reason, id: ++lastId, context: getContext() });
  } else {
    const id = waiting.delete(promise) ? undefined : reported.get(promise);
    if (id === undefined) return;
    // Made now, so that its stack shows who handled the promise.
    const warning = new Error(`Promise rejection was handled asynchronously (rejection id: ${id})`);
    handledLate.push([promise, Object.assign(warning, { name: 'PromiseRejectionHandledWarning', id })]);
  }
  afterTicks(reportRejections);
}

function reportRejections(): void {
  const newest = lastId;
  try {
    while (handledLate.size > 0) {
      const late = handledLate.shift();
      if (!process.emit('rejectionHandled', late[0])) emitWarning(late[1]);
    }
    for (const [promise, rejection] of waiting) {
      // A listener's own rejections get their time too.
      if (rejection.id > newest) break;
      waiting.delete(promise);
      reported.set(promise, rejection.id);
      setContext(rejection.context);
      if (tracing.isOn) tracing.within(promise, () => report(promise, rejection));
      else report(promise, rejection);
    }
  } finally {
    if (waiting.size > 0 || handledLate.size > 0) afterTicks(reportRejections);
  }
}

function report(promise: Promise<unknown>, { reason, id }: Rejection): void {
  const mode = getOption('--unhandled-rejections') || 'throw';
  if (mode === 'strict') reportUncaught(asError(reason), true);
  const isHeard = process.emit('unhandledRejection', reason, promise);
  if (mode === 'none' || (isHeard && mode !== 'warn')) return;
  if (mode === 'throw') return reportUncaught(asError(reason), true);
  warn(reason, id);
  if (mode === 'warn-with-error-code') process.exitCode = 1;
}

const EXPLANATION =
  'This error originated either by throwing inside of an async function without a catch block, ' +
  'or by rejecting a promise which was not handled with .catch().';

function hasStack(reason: unknown): reason is Error {
  return typeof reason === 'object' && reason !== null && Object.hasOwn(reason, 'stack');
}

/** Runs none of the value's own code. */
function describe(reason: unknown): string {
  if (typeof reason !== 'object' || reason === null) return String(reason);
  const maker = /^[A-Z]\w*/.exec(inspection.inspect(reason, { depth: 0, customInspect: false }));
  return `#<${maker?.[0] ?? 'Object'}>`;
}

class UnhandledPromiseRejection extends Error {
  code = 'ERR_UNHANDLED_REJECTION';
  override name = 'UnhandledPromiseRejection';
}

function asError(reason: unknown): Error {
  if (hasStack(reason)) return reason;
  return new UnhandledPromiseRejection(`${EXPLANATION} The promise rejected with the reason "${describe(reason)}".`);
}

function warn(reason: unknown, id: number): void {
  let stack: string | undefined;
  try {
    if (hasStack(reason)) stack = `${reason.stack}`;
  } catch {
    // A proxy or a getter refused.
  }
  emitWarning(stack ?? describe(reason), WARNING_TYPE);
  const warning = new Error(
    `Unhandled promise rejection. ${EXPLANATION} To terminate the node process on unhandled promise rejection, use ` +
      'the CLI flag `--unhandled-rejections=strict` ' +
      '(see https://nodejs.org/api/cli.html#cli_unhandled_rejections_mode). ' +
      `(rejection id: ${id})`,
  );
  emitWarning(Object.assign(warning, { name: WARNING_TYPE, stack: stack ?? `${WARNING_TYPE}: ${warning.message}` }));
}
