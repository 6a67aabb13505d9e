// Work on a response's headers that several parts share.

import { invalidArgValue } from '../internal/errors/common.ts';
import { FieldList } from '../internal/http/field-list.ts';
import { type FieldName, type FieldValue, fieldName, isToken } from '../internal/http/fields.ts';
import { kOutgoing } from '../internal/http/outgoing-state.ts';
import { ServerResponse } from '../internal/http/response.ts';

export const CONTENT_LENGTH = fieldName('Content-Length');
export const CONTENT_TYPE = fieldName('Content-Type');
export const ETAG = fieldName('ETag');

const { setHeader } = ServerResponse.prototype;

/** Sets a header that is known to be valid, without the checks unless somebody is watching. */
export function putHeader(res: ServerResponse, name: FieldName, value: string | number): void {
  const state = res[kOutgoing];
  if (res.setHeader !== setHeader || state._header) res.setHeader(name.raw, value);
  else (state.fields ??= new FieldList()).set(name, value);
}

export function headerOn(res: ServerResponse, name: FieldName): FieldValue | undefined {
  return res.setHeader === setHeader ? res[kOutgoing].fields?.get(name.lower) : res.getHeader(name.lower);
}

/** For a response that turns out to have no body, or another than was planned. */
export function dropContent(res: ServerResponse): void {
  for (const name of ['content-type', 'content-length', 'content-encoding', 'content-range', 'transfer-encoding']) {
    if (res.hasHeader(name)) res.removeHeader(name);
  }
}

export function addVary(res: ServerResponse, fields: string | string[]): void {
  const split = (list: unknown) =>
    String(list ?? '')
      .split(',')
      .map((name) => name.trim())
      .filter(Boolean);
  const names = split(res.getHeader('vary'));
  for (const name of split(fields)) {
    if (!isToken(name)) throw invalidArgValue('field', name, 'is not the name of a header');
    if (!names.some((other) => other.toLowerCase() === name.toLowerCase())) names.push(name);
  }
  if (names.length > 0) res.setHeader('Vary', names.includes('*') ? '*' : names.join(', '));
}

type Methods = Pick<ServerResponse, 'write' | 'end' | 'flushHeaders' | 'writeHead' | 'emit'>;

/** Replaces methods of one response. What it returns puts back those that nobody has wrapped since. */
export function intercept(res: ServerResponse, replacements: Partial<Methods>): () => void {
  const names = Object.keys(replacements) as (keyof Methods)[];
  const originals = names.map((name) => res[name]);
  Object.assign(res, replacements);
  return () => {
    for (const [index, name] of names.entries())
      if (res[name] === replacements[name]) res[name] = originals[index] as never;
  };
}

/** Those given to `writeHead` replace those set before. */
function adoptHeaders(res: ServerResponse, given: object): void {
  const flat = (
    !Array.isArray(given) ? Object.entries(given).flat() : Array.isArray(given[0]) ? given.flat() : given
  ) as string[];
  for (let at = 0; at < flat.length; at += 2) res.removeHeader(flat[at]);
  for (let at = 0; at < flat.length; at += 2) res.appendHeader(flat[at], flat[at + 1]);
}

/** Calls `listener` once, when the status and all headers are set and can still be changed. */
export function beforeHead(res: ServerResponse, listener: () => void): void {
  const { writeHead } = res;
  let hasRun = false;
  // V8 makes a function that is assigned straight to a property in the old generation, where it would
  // keep the whole exchange alive.
  const wrapper: typeof writeHead = (status, reason, headers) => {
    if (hasRun || res.headersSent) return writeHead.call(res, status, reason, headers);
    hasRun = true;
    const given = typeof reason === 'string' ? headers : (headers ?? reason);
    if (given) adoptHeaders(res, given);
    res.statusCode = status;
    listener();
    return writeHead.call(res, res.statusCode, typeof reason === 'string' ? reason : undefined);
  };
  res.writeHead = wrapper;
}
