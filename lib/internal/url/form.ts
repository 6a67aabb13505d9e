// The `a=1&b=2` format, for URLSearchParams and node:querystring.

import * as native from 'binding:url';

/** Enough for the 1,000 pairs that `querystring.parse` takes by default. */
const MOST_PLACES_KEPT = 2001;

let keptPlaces: Int32Array | undefined;

/** Room for `decodeForm` to say how many fields a query has, and where each ends. */
export function placesFor(query: string, maxPairs: number): Int32Array {
  const wanted = Math.min(2 * maxPairs, query.length + 1) + 1;
  return wanted > MOST_PLACES_KEPT ? new Int32Array(wanted) : (keptPlaces ??= new Int32Array(MOST_PLACES_KEPT));
}

/** Names and values in turn. Malformed escapes are kept, and empty pairs skipped. */
export function parseForm(query: string): string[] {
  const places = placesFor(query, query.length);
  const decoded = native.decodeForm(query, query.length, places);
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
