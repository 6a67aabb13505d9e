// The `a=1&b=2` format, for URLSearchParams and node:querystring.

import * as native from 'binding:url';

/** Decodes `%xx`, leaving malformed ones as they are, and `+`. */
export function decodeField(text: string): string {
  return text.includes('%') || text.includes('+') ? native.decodeField(text) : text;
}

/** Names and values in turn, not decoded. Empty pairs are skipped, but count towards `maxPairs`. */
export function splitFields(query: string, between = '&', equals = '=', maxPairs = Infinity): string[] {
  const fields: string[] = [];
  const { length } = query;
  let nextEquals = -1;
  for (let start = 0, left = maxPairs; start < length && left > 0; left--) {
    let end = query.indexOf(between, start);
    if (end < 0) end = length;
    // Remembered, so that a query without any is searched once, not once for each pair.
    if (nextEquals < start) nextEquals = query.indexOf(equals, start);
    if (nextEquals < 0) nextEquals = length;
    if (nextEquals + equals.length <= end) {
      fields.push(query.slice(start, nextEquals), query.slice(nextEquals + equals.length, end));
    } else if (end > start) {
      fields.push(query.slice(start, end), '');
    }
    start = end + between.length;
  }
  return fields;
}

export function parseForm(query: string): string[] {
  const fields = splitFields(query);
  if (query.includes('%') || query.includes('+')) {
    for (let index = 0; index < fields.length; index++) fields[index] = decodeField(fields[index]);
  }
  return fields;
}

const NEEDS_ESCAPE = /[^\w*.-]/;

export function serializeForm(fields: string[]): string {
  let query = '';
  for (let index = 0; index < fields.length; index++) {
    const field = fields[index];
    if (index > 0) query += index % 2 === 0 ? '&' : '=';
    query += NEEDS_ESCAPE.test(field) ? native.encodeField(field) : field;
  }
  return query;
}
