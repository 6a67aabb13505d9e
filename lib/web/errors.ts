// Errors that carry a status, shaped as those of npm's http-errors.

import type { Verdict } from 'binding:web';
import { STATUS_CODES } from '../internal/http/status-codes.ts';

export interface HttpError extends Error {
  status: number;
  statusCode: number;
  /** Whether the client may see the message. */
  expose: boolean;
  type?: string;
  headers?: Record<string, string>;
}

export function httpError(status: number, message = STATUS_CODES[status], details?: object): HttpError {
  return Object.assign(new Error(message), { status, statusCode: status, expose: status < 500 }, details);
}

/** The value of a parser, or its refusal thrown. */
export function accept<T>([refusal, value]: Verdict<T>): T {
  if (refusal === undefined) return value;
  const [status, type, message, limit] = refusal;
  throw httpError(status, message, limit === undefined ? { type } : { type, limit });
}
