import type { Buffer } from '../buffer/buffer.ts';
import { asGiven, type CodedError, defineError } from '../errors/coded.ts';

export const headersSent = defineError(Error, 'ERR_HTTP_HEADERS_SENT', (action: string) => {
  return `Cannot ${action} headers after they are sent to the client`;
});
export const invalidToken = defineError(TypeError, 'ERR_INVALID_HTTP_TOKEN', (label: string, value: unknown) => {
  return `${label} must be a valid HTTP token ["${String(value)}"]`;
});
export const missingValue = defineError(TypeError, 'ERR_HTTP_INVALID_HEADER_VALUE', (name: string) => {
  return `Invalid value "undefined" for header "${name}"`;
});
export const invalidCharacter = defineError(TypeError, 'ERR_INVALID_CHAR', (place: string, field?: string) => {
  return `Invalid character in ${place}${field === undefined ? '' : ` ["${field}"]`}`;
});
export const invalidStatus = defineError(RangeError, 'ERR_HTTP_INVALID_STATUS_CODE', (shown: string) => {
  return `Invalid status code: ${shown}`;
});
export const lengthMismatch = defineError(Error, 'ERR_HTTP_CONTENT_LENGTH_MISMATCH', (sent: number, said: number) => {
  return `Response body's content-length of ${sent} byte(s) does not match the content-length of ${said} byte(s) set in header`;
});
export const invalidProtocol = defineError(TypeError, 'ERR_INVALID_PROTOCOL', (given: unknown, wanted: unknown) => {
  return `Protocol "${given}" not supported. Expected "${wanted}"`;
});
export const unescapedPath = defineError(
  TypeError,
  'ERR_UNESCAPED_CHARACTERS',
  'Request path contains unescaped characters',
);
export const bodyNotAllowed = defineError(
  Error,
  'ERR_HTTP_BODY_NOT_ALLOWED',
  'Adding content for this request method or response status is not allowed.',
);
export const trailersNotAllowed = defineError(
  Error,
  'ERR_HTTP_TRAILER_INVALID',
  'Trailers are invalid with this transfer encoding',
);
export const socketEncoding = defineError(
  Error,
  'ERR_HTTP_SOCKET_ENCODING',
  'Changing the socket encoding is not allowed per RFC7230 Section 3.',
);
export const socketAssigned = defineError(
  Error,
  'ERR_HTTP_SOCKET_ASSIGNED',
  'ServerResponse has an already assigned socket',
);
export const requestTimeout = defineError(Error, 'ERR_HTTP_REQUEST_TIMEOUT', 'Request timeout');
export const invalidProxy = defineError(Error, 'ERR_PROXY_INVALID_CONFIG', asGiven);

export interface ParseError extends CodedError {
  reason: string;
  bytesParsed: number;
  rawPacket?: Buffer;
}

export function parseError(code: string, reason: string, bytesParsed: number, rawPacket?: Buffer): ParseError {
  return Object.assign(new Error(`Parse Error: ${reason}`), { bytesParsed, code, reason, rawPacket });
}
