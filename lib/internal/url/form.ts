// The `a=1&b=2` format, for URLSearchParams and node:querystring.

import * as native from 'binding:url';

const [PERCENT, AMPERSAND, PLUS, EQUALS] = [37, 38, 43, 61];

function field(query: string, start: number, end: number, isEscaped: boolean): string {
  const text = query.slice(start, end);
  return isEscaped ? native.decodeField(text) : text;
}

/** Names and values in turn. Malformed escapes are kept. Empty pairs are skipped, but count towards `maxPairs`. */
export function parseForm(query: string, maxPairs = Infinity): string[] {
  const fields: string[] = [];
  const { length } = query;
  let start = 0;
  let pairs = 0;
  let isInValue = false;
  let isEscaped = false;
  for (let at = 0; at <= length && pairs < maxPairs; at++) {
    const code = at < length ? query.charCodeAt(at) : AMPERSAND;
    if (code === PERCENT || code === PLUS) isEscaped = true;
    if (code !== AMPERSAND && (code !== EQUALS || isInValue)) continue;
    if (code === EQUALS || isInValue || at > start) {
      fields.push(field(query, start, at, isEscaped));
      if (code === AMPERSAND && !isInValue) fields.push('');
    }
    if (code === AMPERSAND) pairs++;
    isInValue = code === EQUALS;
    isEscaped = false;
    start = at + 1;
  }
  return fields;
}

const NEEDS_ESCAPE = /[^\w*.-]/;

export function serializeForm(fields: string[]): string {
  let query = '';
  for (let index = 0; index < fields.length; index++) {
    const text = fields[index];
    if (index > 0) query += index % 2 === 0 ? '&' : '=';
    query += NEEDS_ESCAPE.test(text) ? native.encodeField(text, false) : text;
  }
  return query;
}
