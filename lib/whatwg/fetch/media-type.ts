import { MIMEType } from '../../internal/util/mime.ts';

/** A comma parts values, unless it is in quotes. */
const VALUE = /(?:[^",]|"(?:[^"\\]|\\.)*"?)+/g;

/** The standard's "extract a MIME type". Of several values the last good one counts, and may inherit a charset. */
export function extractType(contentType = ''): MIMEType | undefined {
  let found: MIMEType | undefined;
  for (const value of contentType.includes(',') ? (contentType.match(VALUE) ?? []) : [contentType]) {
    const type = MIMEType.parse(value);
    if (type === null || type.essence === '*/*') continue;
    const charset = type.essence === found?.essence ? found.params.get('charset') : null;
    if (charset !== null && !type.params.has('charset')) type.params.set('charset', charset);
    found = type;
  }
  return found;
}
