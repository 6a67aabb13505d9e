import * as native from 'binding:http2';
import { type CodedError, defineError } from '../errors/coded.ts';
import { ERROR_NAMES } from './constants.ts';

function define<Values extends unknown[] = []>(
  name: string,
  message: string | ((...values: Values) => string),
  Class: Parameters<typeof defineError>[0] = Error,
) {
  return defineError(Class, `ERR_HTTP2_${name}`, message);
}

export const sessionDestroyed = define('INVALID_SESSION', 'The session has been destroyed');
export const sessionFailed = define('SESSION_ERROR', (code: number) => `Session closed with error code ${code}`);
export const goingAway = define('GOAWAY_SESSION', 'New streams cannot be created after receiving a GOAWAY');
const outOfStreams = define('OUT_OF_STREAMS', 'No stream ID is available because maximum stream ID has been reached');
export const tooManyInvalidFrames = define('TOO_MANY_INVALID_FRAMES', 'Too many invalid HTTP/2 frames');
export const unsupportedProtocol = define(
  'UNSUPPORTED_PROTOCOL',
  (name: string) => `protocol "${name}" is unsupported.`,
);
export const socketBound = define('SOCKET_BOUND', 'The socket is already bound to an Http2Session');
export const socketUnbound = define('SOCKET_UNBOUND', 'The socket has been disconnected from the Http2Session');
export const socketOffLimits = define(
  'NO_SOCKET_MANIPULATION',
  'HTTP/2 sockets should not be directly manipulated (e.g. read and written)',
);
export const pingCancelled = define('PING_CANCEL', 'HTTP2 ping cancelled');
export const pingLength = define('PING_LENGTH', 'HTTP2 ping payload must be 8 bytes', RangeError);
export const altsvcOrigin = define('ALTSVC_INVALID_ORIGIN', 'HTTP/2 ALTSVC frames require a valid origin', TypeError);
export const altsvcLength = define('ALTSVC_LENGTH', 'HTTP/2 ALTSVC frames are limited to 16382 bytes', TypeError);
export const invalidOrigin = define('INVALID_ORIGIN', 'HTTP/2 ORIGIN frames require a valid origin', TypeError);
export const tooManyOrigins = define('TOO_MANY_ORIGINS', 'The server sent more origins than maxOriginSetSize allows');
export const originLength = define('ORIGIN_LENGTH', 'HTTP/2 ORIGIN frames are limited to 16382 bytes', TypeError);

const badSetting = (name: string, value: unknown) => `Invalid value for setting "${name}": ${String(value)}`;
export const settingOutOfRange = define('INVALID_SETTING_VALUE', badSetting, RangeError);
export const settingOfWrongType = define('INVALID_SETTING_VALUE', badSetting, TypeError);
export const tooManyCustomSettings = define(
  'TOO_MANY_CUSTOM_SETTINGS',
  'Number of custom settings exceeds MAX_ADDITIONAL_SETTINGS',
);
export const tooManyPendingSettings = define(
  'MAX_PENDING_SETTINGS_ACK',
  'Maximum number of pending settings acknowledgements',
);
export const packedLength = define(
  'INVALID_PACKED_SETTINGS_LENGTH',
  'Packed settings length must be a multiple of six',
  RangeError,
);

export const streamDestroyed = define('INVALID_STREAM', 'The stream has been destroyed');
export const streamFailed = define(
  'STREAM_ERROR',
  (code: number) => `Stream closed with error code ${ERROR_NAMES[code] ?? code}`,
);
export const alreadyResponded = define('HEADERS_SENT', 'Response has already been initiated.');
export const informedTooLate = define(
  'HEADERS_AFTER_RESPOND',
  'Cannot specify additional headers after response initiated',
);
export const trailersSent = define('TRAILERS_ALREADY_SENT', 'Trailing headers have already been sent');
export const trailersTooEarly = define(
  'TRAILERS_NOT_READY',
  'Trailing headers cannot be sent until after the wantTrailers event is emitted',
);
export const pushDisabled = define('PUSH_DISABLED', 'HTTP/2 client has disabled push streams');
export const nestedPush = define('NESTED_PUSH', 'A push stream cannot initiate another push stream.');
export const payloadForbidden = define(
  'PAYLOAD_FORBIDDEN',
  (status: number) => `Responses with ${status} status must not have a payload`,
);
export const directoryNotSent = define('SEND_FILE', 'Directories cannot be sent');
export const fileNotSeekable = define('SEND_FILE_NOSEEK', 'Offset or length can only be specified for regular files');

export const invalidStatus = define('STATUS_INVALID', (status: number) => `Invalid status code: ${status}`, RangeError);
export const invalidInfoStatus = define(
  'INVALID_INFO_STATUS',
  (status: number) => `Invalid informational status code: ${status}`,
  RangeError,
);
export const infoStatusNotAllowed = define(
  'INFO_STATUS_NOT_ALLOWED',
  'Informational status codes cannot be used',
  RangeError,
);
export const switchingForbidden = define(
  'STATUS_101',
  'HTTP status code 101 (Switching Protocols) is forbidden in HTTP/2',
);
export const connectNeedsAuthority = define('CONNECT_AUTHORITY', ':authority header is required for CONNECT requests');
export const connectForbidsPath = define('CONNECT_PATH', 'The :path header is forbidden for CONNECT requests');
export const connectForbidsScheme = define('CONNECT_SCHEME', 'The :scheme header is forbidden for CONNECT requests');
export const pseudoNotAllowed = define('PSEUDOHEADER_NOT_ALLOWED', 'Cannot set HTTP/2 pseudo-headers', TypeError);
export const invalidPseudo = define(
  'INVALID_PSEUDOHEADER',
  (name: string) => `"${name}" is an invalid pseudoheader or is used incorrectly`,
  TypeError,
);
export const repeatedField = define(
  'HEADER_SINGLE_VALUE',
  (name: string) => `Header field "${name}" must only have a single value`,
  TypeError,
);
export const connectionField = define(
  'INVALID_CONNECTION_HEADERS',
  (name: string) => `HTTP/1 Connection specific headers are forbidden: "${name}"`,
  TypeError,
);
export const missingValue = define(
  'INVALID_HEADER_VALUE',
  (name: string, value: unknown) => `Invalid value "${value}" for header "${name}"`,
  TypeError,
);

const cancelled = define('STREAM_CANCEL', (cause?: Error) => {
  return `The pending stream has been canceled${typeof cause?.message === 'string' ? ` (caused by: ${cause.message})` : ''}`;
});

export function streamCancelled(cause?: Error): CodedError {
  return cause ? Object.assign(cancelled(cause), { cause }) : cancelled();
}

const NO_STREAM_ID = -509;
export const PROTOCOL_FAULT = -505;

class NghttpError extends Error {
  code = 'ERR_HTTP2_ERROR';
  errno: number;

  constructor(status: number) {
    super(native.describeError(status));
    this.errno = status;
  }
}

/** For a negative status of nghttp2's. */
export function libraryError(status: number): CodedError {
  return status === NO_STREAM_ID ? outOfStreams() : new NghttpError(status);
}
