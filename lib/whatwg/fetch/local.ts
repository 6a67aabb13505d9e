// Responses that need no network, and the check of a response's integrity.

import * as native from 'binding:url';
import { Buffer } from '../../internal/buffer/buffer.ts';
import defer * as hashing from '../../internal/crypto/hash.ts';
import { MIMEType } from '../../internal/util/mime.ts';
import { piecesOf, resolveObjectURL } from '../blob.ts';
import { Body } from './body.ts';
import { fetchFailed } from './errors.ts';
import { HeaderList } from './headers.ts';
import type { RequestState } from './request.ts';
import { ResponseState } from './response.ts';

const ALGORITHMS = ['sha512', 'sha384', 'sha256'];

function respond(status: number, statusText: string, fields: string[], body: Body): ResponseState {
  return Object.assign(new ResponseState(status, statusText, HeaderList.from(fields)), { body });
}

function fromDataUrl({ url }: RequestState): ResponseState {
  const text = url.href.slice('data:'.length).split('#', 1)[0];
  const comma = text.indexOf(',');
  if (comma < 0) throw fetchFailed('failed to fetch the data URL');
  const declared = text.slice(0, comma).trim();
  const plain = declared.replace(/; *base64$/i, '');
  let bytes: Buffer = Buffer.from(native.percentDecode(text.slice(comma + 1)));
  if (plain !== declared) {
    const digits = bytes.toString('latin1').replaceAll(/[\t\n\f\r ]/g, '');
    const bare = digits.length % 4 === 0 ? digits.replace(/==?$/, '') : digits;
    if (bare.length % 4 === 1 || /[^A-Za-z0-9+/]/.test(bare)) throw fetchFailed('failed to fetch the data URL');
    bytes = Buffer.from(bare, 'base64');
  }
  const type = `${MIMEType.parse(plain.startsWith(';') ? `text/plain${plain}` : plain) ?? 'text/plain;charset=US-ASCII'}`;
  return respond(200, 'OK', ['content-type', type], new Body([bytes]));
}

function fromBlobUrl({ url, method, headers }: RequestState): ResponseState {
  const whole = url.search === '' ? resolveObjectURL(url.href) : undefined;
  if (!whole || method !== 'GET') throw fetchFailed('invalid method');
  const range = headers.get('range');
  const fields = (size: number) => ['content-length', `${size}`, 'content-type', whole.type];
  if (range === undefined) return respond(200, 'OK', fields(whole.size), new Body(piecesOf(whole)));

  const [, first, last] = /^bytes\s*=\s*(\d*)\s*-\s*(\d*)$/.exec(range) ?? [];
  const start = first ? Number(first) : Math.max(whole.size - Number(last || NaN), 0);
  const end = first && last ? Math.min(Number(last) + 1, whole.size) : whole.size;
  if (!(start < end)) throw fetchFailed('the range is invalid, or lies beyond the blob');
  const described = [...fields(end - start), 'content-range', `bytes ${start}-${end - 1}/${whole.size}`];
  return respond(206, 'Partial Content', described, new Body(piecesOf(whole.slice(start, end))));
}

export function fetchLocally(request: RequestState): ResponseState {
  const { protocol } = request.url;
  if (protocol === 'data:') return fromDataUrl(request);
  if (protocol === 'blob:') return fromBlobUrl(request);
  throw fetchFailed(
    protocol === 'file:' || protocol === 'about:'
      ? `${protocol.slice(0, -1)} scheme is not supported`
      : 'unknown scheme',
  );
}

/** Reads the whole body, and compares it with the digests of the strongest algorithm that is named. */
export async function checkIntegrity(response: ResponseState, integrity: string): Promise<void> {
  if (!response.body) throw fetchFailed('integrity mismatch');
  const chunks = await response.body.takeAll();
  response.body = new Body(chunks);
  const claims = integrity.split(/\s+/).map((claim) => claim.split('?', 1)[0]);
  const claimsFor = (name: string) => claims.filter((claim) => claim.toLowerCase().startsWith(`${name}-`));
  const algorithm = ALGORITHMS.find((name) => claimsFor(name).length > 0);
  if (!algorithm) return;
  const hash = new hashing.Hash(algorithm);
  for (const chunk of chunks) hash.update(chunk);
  const digest = hash.digest() as Buffer;
  const matches = (claim: string) => Buffer.from(claim.slice(algorithm.length + 1), 'base64').equals(digest);
  if (!claimsFor(algorithm).some(matches)) throw fetchFailed('integrity mismatch');
}
