// Answers a request with a file: caching headers, conditions and ranges.

import * as files from 'binding:fs';
import * as native from 'binding:web';
import { type FieldName, fieldName } from '../../internal/http/fields.ts';
import { httpError } from '../errors.ts';
import type { Next } from '../handler.ts';
import { CONTENT_LENGTH, CONTENT_TYPE, ETAG, addVary, dropContent, headerOn, putHeader } from '../headers.ts';
import { headerOf, isCurrent } from '../request.ts';
import type { Response } from '../response.ts';
import { toMilliseconds } from '../text.ts';
import defer * as transfers from './transfer.ts';
import type { FileVersion } from './versions.ts';

export interface CachingOptions {
  acceptRanges?: boolean;
  cacheControl?: boolean;
  etag?: boolean;
  immutable?: boolean;
  lastModified?: boolean;
  maxAge?: number | string;
}

const ONE_YEAR = 365 * 864e5;
const [ACCEPT_RANGES, CACHE_CONTROL, EXPIRES, LAST_MODIFIED] = [
  'Accept-Ranges',
  'Cache-Control',
  'Expires',
  'Last-Modified',
].map(fieldName);

export class Caching {
  readonly takesRanges: boolean;
  readonly hasTag: boolean;
  readonly hasDate: boolean;
  readonly control: string | undefined;
  readonly #lifetime: number;
  #expirySecond = 0;
  #expiry = '';

  constructor({
    acceptRanges = true,
    cacheControl = true,
    etag = true,
    immutable,
    lastModified = true,
    maxAge = 0,
  }: CachingOptions) {
    this.takesRanges = acceptRanges;
    this.hasTag = etag;
    this.hasDate = lastModified;
    this.#lifetime = Math.floor(Math.min(toMilliseconds(maxAge, 'options.maxAge'), ONE_YEAR) / 1000);
    this.control = cacheControl ? `public, max-age=${this.#lifetime}${immutable ? ', immutable' : ''}` : undefined;
  }

  get expires(): string | undefined {
    if (this.#lifetime === 0) return undefined;
    const second = Math.floor(Date.now() / 1000) + this.#lifetime;
    if (second !== this.#expirySecond) this.#expiry = new Date(second * 1000).toUTCString();
    this.#expirySecond = second;
    return this.#expiry;
  }
}

/** What the application has set stays. */
function offer(res: Response, name: FieldName, value: string | undefined): void {
  if (value !== undefined && headerOn(res, name) === undefined) putHeader(res, name, value);
}

function describe(res: Response, file: FileVersion, name: string, caching: Caching): void {
  if (caching.takesRanges) offer(res, ACCEPT_RANGES, 'bytes');
  if (caching.control !== undefined && headerOn(res, CACHE_CONTROL) === undefined) {
    putHeader(res, CACHE_CONTROL, caching.control);
    offer(res, EXPIRES, caching.expires);
  }
  if (caching.hasDate) offer(res, LAST_MODIFIED, file.lastModified);
  if (caching.hasTag) offer(res, ETAG, file.tag);
  offer(res, CONTENT_TYPE, file.typeAs(name));
  if (file.hasSiblings) addVary(res, 'Accept-Encoding');
  if (file.coding !== undefined) res.setHeader('Content-Encoding', file.coding);
}

/** Sets the status that the request's conditions call for, and gives the bytes to send, if any. Throws for 412 and 416. */
function select(res: Response, size: number, takesRanges: boolean): [start: number, length: number] | undefined {
  const { req } = res;
  if (res.statusCode !== 200 || (req.method !== 'GET' && req.method !== 'HEAD')) return [0, size];
  const [tag, modified] = [headerOn(res, ETAG)?.toString(), headerOn(res, LAST_MODIFIED)?.toString()];
  const [mustMatch, unmodifiedSince] = [headerOf(req, 'if-match'), headerOf(req, 'if-unmodified-since')];
  if (
    (mustMatch ?? unmodifiedSince) !== undefined &&
    !native.meetsPreconditions(tag, modified, mustMatch, unmodifiedSince)
  )
    throw httpError(412);
  if (isCurrent(req, res)) {
    res.statusCode = 304;
    dropContent(res);
    return undefined;
  }
  const [wanted, ifRange] = [headerOf(req, 'range'), headerOf(req, 'if-range')];
  if (wanted === undefined || !takesRanges || (ifRange !== undefined && !native.allowsRange(tag, modified, ifRange)))
    return [0, size];
  const [code, unit, ranges] = native.parseRanges(wanted, size, true);
  if (code === -1) throw httpError(416, undefined, { headers: { 'Content-Range': `bytes */${size}` } });
  // Several ranges get the whole file, as RFC 9110 allows.
  if (unit.toLowerCase() !== 'bytes' || ranges.length !== 1) return [0, size];
  const [[start, end]] = ranges;
  res.statusCode = 206;
  res.setHeader('Content-Range', `bytes ${start}-${end}/${size}`);
  return [start, end - start + 1];
}

/** `prepare` sets the application's own headers. `done` may be called before this returns. */
export function respondWithFile(
  res: Response,
  file: FileVersion,
  name: string,
  caching: Caching,
  prepare: (() => void) | undefined,
  done: Next,
): void {
  const { contents, fd } = file;
  const finish: Next = (error) => {
    if (fd !== undefined) files.close(() => {}, fd);
    done(error);
  };
  let span;
  try {
    prepare?.();
    describe(res, file, name, caching);
    span = select(res, file.size, caching.takesRanges);
    if (span !== undefined) putHeader(res, CONTENT_LENGTH, span[1]);
  } catch (error) {
    if (!res.headersSent) withdraw(res, error);
    return finish(error);
  }
  if (span === undefined || res.req.method === 'HEAD') res.end();
  else if (contents === undefined) return void transfers.transfer(res, fd!, span[0], span[1]).then(finish, finish);
  else res.end(span[1] === contents.length ? contents : contents.subarray(span[0], span[0] + span[1]));
  finish();
}

/** An error handler's page must not go out under the file's headers. */
function withdraw(res: Response, error: unknown): void {
  dropContent(res);
  for (const { lower } of [ETAG, CACHE_CONTROL, EXPIRES, LAST_MODIFIED]) res.removeHeader(lower);
  res.removeHeader('content-disposition');
  for (const [name, value] of Object.entries((error as { headers?: Record<string, string> })?.headers ?? {}))
    res.setHeader(name, value);
}
