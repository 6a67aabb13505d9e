// The tokenizer of the URL Pattern Standard.

import { defineError } from '../../internal/errors/coded.ts';

export const invalidPattern = defineError(TypeError, 'ERR_INVALID_URL_PATTERN', 'Failed to construct URLPattern');

export interface Token {
  kind: 'open' | 'close' | 'regexp' | 'name' | 'char' | 'escaped' | 'modifier' | 'asterisk' | 'invalid' | 'end';
  at: number;
  value: string;
}

export const NAME_PART = /^[$\u200c\u200d\p{ID_Continue}]/u;
const NAME = /[$_\p{ID_Start}][$\u200c\u200d\p{ID_Continue}]*/uy;
const SINGLES: Record<string, Token['kind'] | undefined> = {
  '*': 'asterisk',
  '+': 'modifier',
  '?': 'modifier',
  '{': 'open',
  '}': 'close',
};

/** The ASCII text of the group that opens at `start`, unless it is empty or holds another capturing group. */
function regexpAt(text: string, start: number): string | undefined {
  if (text[start + 1] === '?') return undefined;
  for (let at = start + 1, depth = 1; at < text.length; at++) {
    if (text[at] === '\\') at++;
    else if (text[at] === '(' && text[at + 1] !== '?') return undefined;
    else if (text[at] === '(') depth++;
    else if (text[at] === ')' && --depth === 0) return text.slice(start + 1, at) || undefined;
    if (!(text.charCodeAt(at) < 0x80)) return undefined;
  }
  return undefined;
}

/** A token's kind, its value if it is well formed, and how many other characters it spans. */
function read(text: string, at: number): [Token['kind'], string | undefined, number] {
  const characterAt = (index: number) =>
    index < text.length ? String.fromCodePoint(text.codePointAt(index)!) : undefined;
  NAME.lastIndex = at + 1;
  if (text[at] === '\\') return ['escaped', characterAt(at + 1), 1];
  if (text[at] === ':') return ['name', NAME.exec(text)?.[0], 1];
  if (text[at] === '(') return ['regexp', regexpAt(text, at), 2];
  return [SINGLES[text[at]] ?? 'char', characterAt(at), 0];
}

export function tokenize(text: string, isStrict: boolean): Token[] {
  const tokens: Token[] = [];
  for (let at = 0; at < text.length;) {
    const [kind, value, syntax] = read(text, at);
    if (value === undefined && isStrict) throw invalidPattern();
    tokens.push(value === undefined ? { kind: 'invalid', at, value: text[at] } : { kind, at, value });
    at += value === undefined ? 1 : value.length + syntax;
  }
  tokens.push({ kind: 'end', at: text.length, value: '' });
  return tokens;
}
