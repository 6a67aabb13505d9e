// Splits a pattern written as one string into the patterns of its components.

import { compileProtocol, type ComponentName, type Init, matchesSpecialScheme } from './canonical.ts';
import { tokenize } from './tokens.ts';

export function splitPattern(text: string): Init {
  const tokens = tokenize(text, false);
  const last = tokens.length - 1;
  const init: Init = {};

  /** Whether the token is this character as plain text. A `?` is plain unless it can modify what precedes it. */
  function is(index: number, characters: string): boolean {
    const { kind, value } = tokens[Math.min(index, last)];
    if (kind === 'end' || !characters.includes(value)) return false;
    if (kind === 'modifier') return !['name', 'regexp', 'close', 'asterisk'].includes(tokens[index - 1]?.kind);
    return kind === 'char' || kind === 'escaped' || kind === 'invalid';
  }

  /** The first of these characters outside braces, and if asked outside square brackets; else the end. */
  function find(start: number, characters: string, skipsBrackets = false): number {
    for (let index = start, braces = 0, brackets = 0; index < last; index++) {
      const { kind } = tokens[index];
      if (kind === 'open') braces++;
      else if (braces > 0) braces -= kind === 'close' ? 1 : 0;
      else if (skipsBrackets && is(index, '[]')) brackets += is(index, '[') ? 1 : -1;
      else if (is(index, characters) && (brackets === 0 || !is(index, ':'))) return index;
    }
    return last;
  }

  let at = 0;
  function readUpTo(name: ComponentName, end: number, skip = 0): void {
    init[name] = text.slice(tokens[at].at, tokens[end].at);
    at = end + skip;
  }

  let isSpecial = false;
  const colon = find(0, ':');
  if (colon < last) {
    readUpTo('protocol', colon, 1);
    isSpecial = matchesSpecialScheme(compileProtocol(init.protocol!));
    const hasSlashes = is(at, '/') && is(at + 1, '/');
    if (hasSlashes) at += 2;
    Object.assign(init, { hostname: '', port: '' });
    if (hasSlashes || isSpecial) {
      const sign = find(at, '@/?#');
      if (is(sign, '@')) {
        readUpTo('username', find(at, ':@'), 1);
        if (at <= sign) readUpTo('password', sign, 1);
      }
      readUpTo('hostname', find(at, ':/?#', true));
      if (is(at, ':')) readUpTo('port', find(++at, '/?#'));
      if (at === last) return init;
    }
  }
  const pathEnd = find(at, '?#');
  if (pathEnd > at || pathEnd === last) readUpTo('pathname', pathEnd);
  else if (init.protocol !== undefined) init.pathname = isSpecial ? '/' : '';
  if (is(at, '?')) readUpTo('search', find(++at, '#'));
  if (is(at++, '#')) {
    if (init.pathname !== undefined) init.search ??= '';
    readUpTo('hash', last);
  }
  return init;
}
