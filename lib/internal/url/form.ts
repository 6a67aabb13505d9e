// The `a=1&b=2` format, for URLSearchParams and node:querystring.

import * as native from 'binding:url';

/** Enough for the 1,000 pairs that `querystring.parse` takes by default. */
const MOST_PLACES_KEPT = 2001;

let keptPlaces: Int32Array | undefined;

/** Names and values in turn. Malformed escapes are kept. Empty pairs are skipped, but count towards `maxPairs`. */
export function parseForm(query: string, maxPairs = query.length): string[] {
  const pairs = Math.ceil(Math.min(maxPairs, query.length));
  const wanted = Math.min(2 * pairs, query.length + 1) + 1;
  const places = wanted > MOST_PLACES_KEPT ? new Int32Array(wanted) : (keptPlaces ??= new Int32Array(MOST_PLACES_KEPT));
  const decoded = native.decodeForm(query, pairs, places);
  // oxlint-disable-next-line unicorn/no-new-array -- it is filled at once, and growing it costs more
  const fields = new Array<string>(places[0]);
  for (let index = 0, start = 0; index < fields.length; index++) {
    fields[index] = decoded.slice(start, (start = places[index + 1]));
  }
  return fields;
}

export function serializeForm(fields: string[]): string {
  let query = '';
  for (let index = 0; index < fields.length; index++) {
    if (index > 0) query += index % 2 === 0 ? '&' : '=';
    query += native.encodeField(fields[index], false);
  }
  return query;
}
