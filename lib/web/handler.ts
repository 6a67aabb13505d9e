// What the parts of the web layer pass to each other.

import type { Request } from './request.ts';
import type { Response } from './response.ts';

export type Next = (error?: unknown) => void;
export type Handler = (req: Request, res: Response, next: Next) => unknown;
export type ErrorHandler = (error: unknown, req: Request, res: Response, next: Next) => unknown;

/** On a request: the `next` of the router that it is in, whatever others make of `req.next`. */
export const kNext = Symbol('next');
/** On a request: work that waits until a handler might need it, which is loading the session. */
export const kPutOff = Symbol('put off');
/** On a response: something is producing it, though no header has gone yet. */
export const kClaimed = Symbol('claimed');
/** On a response: it is a static file. */
export const kStatic = Symbol('static');

const selfSufficient = new WeakSet<Function>();

/** Marks a handler that can run before what was put off. */
export function sessionless<F extends Function>(handler: F): F {
  selfSufficient.add(handler);
  return handler;
}

export const isSessionless = (handler: Function) => selfSufficient.has(handler);

/** Passes a rejection of what a handler returned to `next`. */
export function forwardRejection(result: unknown, next: Next): void {
  if (typeof (result as PromiseLike<unknown> | undefined)?.then !== 'function') return;
  (result as PromiseLike<unknown>).then(undefined, (error) => next(error || new Error('Rejected promise')));
}
