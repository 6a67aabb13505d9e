// A request as HTTP/1.1 sees it: its fields, with the defaults added, and the framing of its body.

import { Buffer } from '../../internal/buffer/buffer.ts';
import { hasInvalidCharacter } from '../../internal/http/fields.ts';
import { type ByteSource, isInMemory, readPieces, sizeOf } from '../blob/content.ts';
import { URL } from '../url.ts';
import { invalidRequest, lengthMismatch } from './errors.ts';
import type { RequestState } from './request.ts';

export interface WireRequest {
  url: URL;
  method: string;
  /** Names and values in turn, without those that belong to the connection. */
  fields: string[];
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
  if (!referrer.startsWith('http')) return undefined;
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

function addDefaults(fields: string[], request: RequestState): void {
  const given = request.headers.fields;
  const add = (name: string, value: string | undefined) => {
    if (value !== undefined && (given.size === 0 || !given.has(name))) fields.push(name, value);
  };
  const isConditional = given.size > 0 && request.cache === 'default' && CONDITIONS.some((name) => given.has(name));
  add('accept', '*/*');
  add('accept-language', '*');
  add('referer', refererOf(request));
  add('sec-fetch-mode', request.mode);
  add('user-agent', 'node');
  if (request.cache === 'no-cache') add('cache-control', 'max-age=0');
  if (request.cache === 'no-store' || request.cache === 'reload' || isConditional) {
    add('pragma', 'no-cache');
    add('cache-control', 'no-cache');
  }
  const codings = request.url.protocol === 'https:' ? 'br, gzip, deflate, zstd' : 'gzip, deflate';
  add('accept-encoding', given.has('range') ? 'identity' : codings);
}

/** Throws if the request cannot be sent as it is. */
export function toWire(request: RequestState): WireRequest {
  const { url, method, body } = request;
  const wire: WireRequest = { url, method, fields: [], length: undefined, body: undefined, wantsClose: false };
  for (const [lower, { name, value }] of request.headers.fields) {
    if (UNSENDABLE.includes(lower) || hasInvalidCharacter(value)) throw invalidRequest(`invalid ${lower} header`);
    if (lower === 'content-length') {
      if (!/^\d{1,15}$/.test(value)) throw invalidRequest('invalid content-length header');
      wire.length = Number(value);
    } else if (lower === 'connection') {
      wire.wantsClose = /\bclose\b/i.test(value);
    } else if (lower !== 'host') {
      wire.fields.push(name, value);
    }
  }
  addDefaults(wire.fields, request);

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
  { url, method, fields, length, body, wantsClose }: WireRequest,
  connection = 'keep-alive',
): string {
  let head = `${method} ${targetOf(url)} HTTP/1.1\r\nhost: ${url.host}\r\n`;
  head += `connection: ${wantsClose ? 'close' : connection}\r\n`;
  for (let i = 0; i < fields.length; i += 2) head += `${fields[i]}: ${fields[i + 1]}\r\n`;
  if (length !== undefined) return `${head}content-length: ${length}\r\n\r\n`;
  return body ? `${head}transfer-encoding: chunked\r\n\r\n` : `${head}\r\n`;
}

export function targetOf({ href, protocol }: URL): string {
  // Unlike `search`, the href shows a query that is empty.
  const hash = href.indexOf('#');
  return href.slice(href.indexOf('/', protocol.length + 2), hash < 0 ? undefined : hash);
}
