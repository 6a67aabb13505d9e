// http2.constants, derived from lists of the protocol's names.

import { STATUS_CODES } from '../http/status-codes.ts';

export const NO_ERROR = 0;
export const INTERNAL_ERROR = 2;
export const CANCEL = 8;
export const END_STREAM = 1;

/** By their numbers (RFC 9113, 7). */
export const ERROR_NAMES = named(
  'NGHTTP2_',
  `NO_ERROR PROTOCOL_ERROR INTERNAL_ERROR FLOW_CONTROL_ERROR SETTINGS_TIMEOUT STREAM_CLOSED FRAME_SIZE_ERROR
  REFUSED_STREAM CANCEL COMPRESSION_ERROR CONNECT_ERROR ENHANCE_YOUR_CALM INADEQUATE_SECURITY HTTP_1_1_REQUIRED`,
);

/** Each with its id and its default. */
export const SETTINGS = {
  headerTableSize: [1, 4096],
  enablePush: [2, 1],
  maxConcurrentStreams: [3, 2 ** 32 - 1],
  initialWindowSize: [4, 65535],
  maxFrameSize: [5, 16384],
  maxHeaderListSize: [6, 65535],
  enableConnectProtocol: [8, 0],
};

const HEADERS = `
  :authority :method :path :protocol :scheme :status accept accept-charset accept-encoding accept-language
  accept-ranges access-control-allow-credentials access-control-allow-headers access-control-allow-methods
  access-control-allow-origin access-control-expose-headers access-control-max-age access-control-request-headers
  access-control-request-method age allow alt-svc authorization cache-control connection content-disposition
  content-encoding content-language content-length content-location content-md5 content-range
  content-security-policy content-type cookie date dnt early-data etag expect expect-ct expires forwarded from
  host http2-settings if-match if-modified-since if-none-match if-range if-unmodified-since keep-alive
  last-modified link location max-forwards origin prefer priority proxy-authenticate proxy-authorization
  proxy-connection purpose range referer refresh retry-after server set-cookie strict-transport-security te
  timing-allow-origin tk trailer transfer-encoding upgrade upgrade-insecure-requests user-agent vary via warning
  www-authenticate x-content-type-options x-forwarded-for x-frame-options x-xss-protection`;

const METHODS = `
  ACL BASELINE-CONTROL BIND CHECKIN CHECKOUT CONNECT COPY DELETE GET HEAD LABEL LINK LOCK MERGE MKACTIVITY
  MKCALENDAR MKCOL MKREDIRECTREF MKWORKSPACE MOVE OPTIONS ORDERPATCH PATCH POST PRI PROPFIND PROPPATCH PUT REBIND
  REPORT SEARCH TRACE UNBIND UNCHECKOUT UNLINK UNLOCK UPDATE UPDATEREDIRECTREF VERSION-CONTROL`;

function words(text: string): string[] {
  return text.trim().split(/\s+/);
}

function named(prefix: string, text: string): string[] {
  return words(text).map((word) => prefix + word);
}

const shout = (name: string) => name.replace(':', '').replace(/[ -]/g, '_').toUpperCase();
const numbered = (names: string[], first: number) => names.map((name, index) => [name, first + index]);

export const constants: Record<string, number | string> = Object.fromEntries([
  ...numbered(ERROR_NAMES, 0),
  ...numbered(named('NGHTTP2_SESSION_', 'SERVER CLIENT'), 0),
  ...numbered(named('PADDING_STRATEGY_', 'NONE ALIGNED MAX'), 0),
  ...numbered(
    named(
      'NGHTTP2_STREAM_STATE_',
      'IDLE OPEN RESERVED_LOCAL RESERVED_REMOTE HALF_CLOSED_LOCAL HALF_CLOSED_REMOTE CLOSED',
    ),
    1,
  ),
  ...named('NGHTTP2_FLAG_', 'NONE ACK END_STREAM END_HEADERS PADDED PRIORITY').map((name, at) => [
    name,
    [0, 1, 1, 4, 8, 32][at],
  ]),
  ...Object.entries(SETTINGS).flatMap(([name, [id, value]]) => {
    const suffix = `SETTINGS_${shout(name.replace(/[A-Z]/g, ' $&'))}`;
    return [
      [`NGHTTP2_${suffix}`, id],
      [`DEFAULT_${suffix}`, value],
    ];
  }),
  ...words(HEADERS).map((name) => [`HTTP2_HEADER_${shout(name)}`, name]),
  ...words(METHODS).map((name) => [`HTTP2_METHOD_${shout(name)}`, name]),
  ...Object.entries(STATUS_CODES).map(([status, reason]) => [
    `HTTP_STATUS_${shout(reason!.replace("I'm a ", ''))}`,
    +status,
  ]),
  ['PADDING_STRATEGY_CALLBACK', 1],
  ['NGHTTP2_DEFAULT_WEIGHT', 16],
  ['NGHTTP2_ERR_FRAME_SIZE_ERROR', -522],
  ['MIN_MAX_FRAME_SIZE', 2 ** 14],
  ['MAX_MAX_FRAME_SIZE', 2 ** 24 - 1],
  ['MAX_INITIAL_WINDOW_SIZE', 2 ** 31 - 1],
]);
