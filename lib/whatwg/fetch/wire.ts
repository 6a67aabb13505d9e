// A request as HTTP/1.1 sees it: its fields, with the defaults added, and the framing of its body.

import { Buffer } from '../../internal/buffer/buffer.ts';
import { hasInvalidCharacter, intern } from '../../internal/http/fields.ts';
import { type ByteSource, isInMemory, readPieces, sizeOf } from '../blob/content.ts';
import { URL } from '../url.ts';
import { invalidRequest, lengthMismatch } from './errors.ts';
import type { RequestState } from './request.ts';

export interface WireRequest {
  url: URL;
  method: string;
  /** All of the URL before its path. */
  origin: string;
  target: string;
  /** Lines of `name: value`, without those that belong to the connection. */
  fields: string;
  /** `undefined` if the body is chunked, or if there is none and the method expects none. */
  length: number | undefined;
  body: Uint8Array | ByteSource | undefined;
  wantsClose: boolean;
}

const CONDITIONS = ['if-modified-since', 'if-none-match', 'if-unmodified-since', 'if-match', 'if-range'];
const UNSENDABLE = ['transfer-encoding', 'keep-alive', 'upgrade', 'expect'];
const EXPECT_BODY = ['POST', 'PUT', 'PATCH', 'QUERY', 'PROPFIND', 'PROPPATCH'];
/** A body in memory up to this size is joined, and written with the head. */
const LARGEST_JOINED = 64 * 1024;

function refererOf({ referrer, referrerPolicy, url }: RequestState): string | undefined {
  const source = new URL(referrer);
  const [origin, full] = [`${source.origin}/`, source.origin + source.pathname + source.search];
  const isSame = source.origin === url.origin;
  const isDowngrade = source.protocol === 'https:' && url.protocol !== 'https:';
  const byPolicy: Record<string, string | false> = {
    'no-referrer': false,
    'no-referrer-when-downgrade': !isDowngrade && full,
    'same-origin': isSame && full,
    origin,
    'strict-origin': !isDowngrade && origin,
    'origin-when-cross-origin': isSame ? full : origin,
    'strict-origin-when-cross-origin': isSame ? full : !isDowngrade && origin,
    'unsafe-url': full,
  };
  return byPolicy[referrerPolicy || 'strict-origin-when-cross-origin'] || undefined;
}

function defaultFields(request: RequestState): string {
  const { mode, cache, url, referrer, headers } = request;
  const given = headers.fields;
  const codings = url.protocol === 'https:' ? 'br, gzip, deflate, zstd' : 'gzip, deflate';
  const line = (name: string, value: string | undefined) =>
    value === undefined || given.has(name) ? '' : `${name}: ${value}\r\n`;
  const isConditional = cache === 'default' && given.size > 0 && CONDITIONS.some((name) => given.has(name));
  let lines = line('accept', '*/*') + line('accept-language', '*');
  if (referrer.startsWith('http')) lines += line('referer', refererOf(request));
  lines += line('sec-fetch-mode', mode) + line('user-agent', 'node');
  if (cache === 'no-cache') lines += line('cache-control', 'max-age=0');
  if (cache === 'no-store' || cache === 'reload' || isConditional) {
    lines += line('pragma', 'no-cache') + line('cache-control', 'no-cache');
  }
  return lines + line('accept-encoding', given.has('range') ? 'identity' : codings);
}

/** For HTTP and for HTTPS, the fields of a request that sets none and chooses nothing that they depend on. */
const usualFields: (string | undefined)[] = [undefined, undefined];

function addFields(wire: WireRequest, request: RequestState): void {
  const { headers, mode, cache, referrer, url } = request;
  if (headers.fields.size === 0 && mode === 'cors' && cache === 'default' && referrer === 'about:client') {
    wire.fields = usualFields[url.protocol === 'https:' ? 1 : 0] ??= intern(defaultFields(request));
    return;
  }
  for (const [lower, { name, value }] of headers.fields) {
    if (UNSENDABLE.includes(lower) || hasInvalidCharacter(value)) throw invalidRequest(`invalid ${lower} header`);
    if (lower === 'content-length') {
      if (!/^\d{1,15}$/.test(value)) throw invalidRequest('invalid content-length header');
      wire.length = Number(value);
    } else if (lower === 'connection') {
      wire.wantsClose = /\bclose\b/i.test(value);
    } else if (lower !== 'host') {
      wire.fields += `${name}: ${value}\r\n`;
    }
  }
  wire.fields += defaultFields(request);
}

/** Throws if the request cannot be sent as it is. */
export function toWire(request: RequestState): WireRequest {
  const { url, method, body } = request;
  // Unlike `search`, the href shows a query that is empty.
  const { href } = url;
  const pathStart = href.indexOf('/', href.indexOf(':') + 3);
  const hash = href.indexOf('#');
  const origin = href.slice(0, pathStart);
  const target = href.slice(pathStart, hash < 0 ? undefined : hash);
  const wire: WireRequest = {
    url,
    method,
    origin,
    target,
    fields: '',
    length: undefined,
    body: undefined,
    wantsClose: false,
  };
  addFields(wire, request);

  const pieces = body?.pieces;
  if (pieces) {
    const size = sizeOf(pieces);
    if ((wire.length ??= size) !== size) throw lengthMismatch();
    const isJoined = pieces.every(isInMemory) && (pieces.length === 1 || size <= LARGEST_JOINED);
    wire.body = !isJoined
      ? readPieces(pieces)
      : pieces.length === 1
        ? pieces[0]
        : Buffer.concat(pieces as Uint8Array[]);
  } else if (body) {
    wire.body = body.take(true);
  } else {
    wire.length = method !== 'GET' && EXPECT_BODY.includes(method) ? 0 : undefined;
  }
  return wire;
}

export function formatHead(
  { url, method, target, fields, length, body, wantsClose }: WireRequest,
  connection = 'keep-alive',
): string {
  const persistence = wantsClose ? 'close' : connection;
  const head = `${method} ${target} HTTP/1.1\r\nhost: ${url.host}\r\nconnection: ${persistence}\r\n${fields}`;
  if (length !== undefined) return `${head}content-length: ${length}\r\n\r\n`;
  return body ? `${head}transfer-encoding: chunked\r\n\r\n` : `${head}\r\n`;
}
