// The Link field of 103 Early Hints.

import { invalidArgValue } from '../errors/common.ts';

const LINK = /^<[^>\r\n]*>(?:\s*;\s*[^;"\s=]+(?:=(?:"[^;"\s]*"|[^;"\s]*))?)*$/;
const EXAMPLE = 'must be an array or string of format "</styles.css>; rel=preload; as=style"';

/** Checks one link or several, and joins them into a field's value. */
export function joinLinks(hints: unknown): string {
  const links = Array.isArray(hints) ? hints : [hints];
  for (const link of links) {
    if (typeof link !== 'string' || !LINK.test(link)) throw invalidArgValue('hints', link, EXAMPLE);
  }
  return links.join(', ');
}
