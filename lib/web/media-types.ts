// Media types by extension, and patterns that match them.

import * as native from 'binding:web';

/** Where the table that the binding uses is behind what browsers expect. */
const CURRENT = new Map([
  ['js', 'text/javascript'],
  ['mjs', 'text/javascript'],
  ['cjs', 'text/javascript'],
  ['ts', 'video/mp2t'],
  ['map', 'application/json'],
  ['xml', 'application/xml'],
  ['woff', 'font/woff'],
  ['otf', 'font/otf'],
  ['ico', 'image/vnd.microsoft.icon'],
  ['yaml', 'text/yaml'],
  ['yml', 'text/yaml'],
  ['text', 'text/plain'],
  ['html', 'text/html'],
  ['json', 'application/json'],
]);

export const BINARY = 'application/octet-stream';

/** `name` is an extension, with or without its dot, or a file's name. */
export function mediaTypeOf(name: string): string | undefined {
  const extension = name.slice(name.lastIndexOf('.') + 1).toLowerCase();
  return CURRENT.get(extension) ?? native.mediaTypeOf(extension);
}

/** A type as it is; anything else as an extension. */
export function toMediaType(typeOrName: string): string | undefined {
  return typeOrName.includes('/') ? typeOrName : mediaTypeOf(typeOrName);
}

const TEXTUAL = /^(?:text\/|application\/(?:javascript|json|manifest\+json)\s*(?:;|$))/i;

export function withCharset(type: string): string {
  return TEXTUAL.test(type) && !/;\s*charset=/i.test(type) ? `${type}; charset=utf-8` : type;
}

/** Without parameters, in lower case. */
export function essenceOf(contentType: string): string {
  const end = contentType.indexOf(';');
  return (end < 0 ? contentType : contentType.slice(0, end)).trim().toLowerCase();
}

/** `pattern` is an extension, `urlencoded`, `multipart`, `+json`, or a type in which `*` is anything. */
export function toTypeTest(pattern: string): (essence: string) => boolean {
  const shorthand = { urlencoded: 'application/x-www-form-urlencoded', multipart: 'multipart/*' };
  const full = Object.hasOwn(shorthand, pattern)
    ? shorthand[pattern as 'multipart']
    : pattern.startsWith('+')
      ? `*/*${pattern}`
      : toMediaType(pattern);
  const [type, subtype = ''] = essenceOf(full ?? '').split('/');
  return (essence) => {
    const slash = essence.indexOf('/');
    if (slash < 1 || (type !== '*' && essence.slice(0, slash) !== type)) return false;
    return subtype.startsWith('*') ? essence.endsWith(subtype.slice(1)) : essence.slice(slash + 1) === subtype;
  };
}
