// Paths in Express 5's syntax: `:name`, `*name`, `{optional}` and `\` to escape.

import { invalidArgType, invalidArgValue } from '../../internal/errors/common.ts';
import { intern } from '../../internal/http/fields.ts';
import { isRegExp } from '../../internal/util/types.ts';
import { httpError } from '../errors.ts';
import type { Params } from '../request.ts';

export type Path = string | RegExp | Path[];

export interface Rules {
  caseSensitive: boolean;
  /** A final slash matters. */
  strict: boolean;
  /** The pattern matches the beginning of a path, up to a slash. */
  isPrefix: boolean;
}

interface Placeholder {
  name: string;
  /** It takes any number of segments, as a list. */
  isWildcard: boolean;
}

type Token = string | Placeholder;

const MOST_ALTERNATIVES = 256;
const TOKEN =
  /\\(?<escaped>.)|(?<sigil>[:*])(?:(?<name>[$_\p{ID_Start}][$\p{ID_Continue}]*)|"(?<quoted>[^"]+)")|(?<reserved>[:*()[\]+?!\\])|./gsu;

/** Every way to read `path`, with each optional part and without it, the fullest first. */
function readings(path: string): Token[][] {
  const refuse = (why: string) => invalidArgValue('path', path, why);
  const open: Token[][][] = [[[]]];
  for (const { 0: character, index, groups } of path.matchAll(TOKEN)) {
    const { escaped, sigil, name, quoted, reserved } = groups!;
    if (reserved === ':' || reserved === '*') throw refuse(`needs a name after "${reserved}" at index ${index}`);
    if (reserved || (character === '}' && open.length === 1))
      throw refuse(`has an unexpected "${character}" at index ${index}`);
    if (character === '{') {
      open.push([[]]);
      continue;
    }
    const token = sigil ? { name: intern(name ?? quoted), isWildcard: sigil === '*' } : (escaped ?? character);
    const endings = character === '}' ? [...open.pop()!, []] : [[token]];
    const longer = open.pop()!.flatMap((start) => endings.map((ending) => ending.reduce(append, start)));
    if (longer.length > MOST_ALTERNATIVES) throw refuse('has too many optional parts');
    open.push(longer);
  }
  if (open.length > 1) throw refuse('has a "{" that is not closed');
  return open[0];
}

function append(tokens: Token[], token: Token): Token[] {
  const last = tokens.at(-1);
  return typeof last === 'string' && typeof token === 'string' ? tokens.with(-1, last + token) : [...tokens, token];
}

function decode(text: string): string {
  try {
    return text.includes('%') ? decodeURIComponent(text) : text;
  } catch {
    throw httpError(400, `Failed to decode param '${text}'`);
  }
}

/** One way in which a path can match. */
export class Pattern {
  readonly expression: RegExp;
  readonly placeholders: Placeholder[];
  /** How the pattern is filed: its segments up to any wildcard, each with a `\0` for each parameter. */
  readonly segments: string[];
  /** More segments may follow those. */
  readonly isOpenEnded: boolean;

  constructor(expression: RegExp, placeholders: Placeholder[], segments: string[], isOpenEnded: boolean) {
    this.expression = expression;
    this.placeholders = placeholders;
    this.segments = segments;
    this.isOpenEnded = isOpenEnded;
  }

  paramsOf(match: RegExpExecArray): Params {
    const params: Params = Object.create(null);
    const { placeholders } = this;
    for (let index = 0; index < placeholders.length; index++) {
      const { name, isWildcard } = placeholders[index];
      const text = match[index + 1];
      if (text !== undefined) params[name] = isWildcard ? text.split('/').map(decode) : decode(text);
    }
    return params;
  }
}

function fromTokens(given: Token[], path: string, { caseSensitive, strict, isPrefix }: Rules): Pattern {
  // Clients escape what is not ASCII.
  const tokens = given.map((token) => (typeof token === 'string' ? token.replace(/[^!-~]+/g, encodeURI) : token));
  const isLoose = isPrefix || !strict;
  const last = tokens.at(-1);
  if (isLoose && typeof last === 'string') tokens[tokens.length - 1] = last.replace(/\/+$/, '');
  let source = '';
  let hasWildcard = false;
  for (const [index, token] of tokens.entries()) {
    const before = tokens[index - 1];
    if (typeof token === 'string') {
      source += RegExp.escape(token);
      continue;
    }
    if (typeof before === 'object') throw invalidArgValue('path', path, `needs text before "${token.name}"`);
    // Where two placeholders could share out the same text, the later one may not hold what parts
    // them. That leaves one way to match, and so keeps the time linear.
    const isContested = token.isWildcard ? hasWildcard : index > 1 && !before.includes('/');
    source += `((?:${isContested ? `(?!${RegExp.escape(before)})` : ''}${token.isWildcard ? '.' : '[^/]'})+)`;
    hasWildcard ||= token.isWildcard;
  }
  source += isPrefix ? '(?=/|$)' : isLoose ? '/?$' : '$';

  const wildcard = tokens.findIndex((token) => typeof token === 'object' && token.isWildcard);
  const outline = tokens
    .slice(0, wildcard < 0 ? undefined : wildcard)
    .map((token) => (typeof token === 'string' ? token : '\0'))
    .join('');
  const isFiled = outline === '' || outline.startsWith('/');
  const segments = isFiled
    ? outline
        .toLowerCase()
        .split('/')
        .slice(1, hasWildcard ? -1 : undefined)
    : [];
  const placeholders = tokens.filter((token) => typeof token === 'object');
  return new Pattern(
    new RegExp(`^${source}`, caseSensitive ? 's' : 'is'),
    placeholders,
    segments,
    isPrefix || hasWildcard || !isFiled,
  );
}

function fromExpression(expression: RegExp): Pattern {
  const groups = expression.source
    .replace(/\\.|\[(?:\\.|[^\]\\])*\]/gs, '')
    .matchAll(/\((?:\?<([^=!>][^>]*)>|(?!\?))/g);
  let unnamed = 0;
  const placeholders = Array.from(groups, ([, name]) => ({ name: name ?? `${unnamed++}`, isWildcard: false }));
  return new Pattern(new RegExp(expression, expression.flags.replace(/[gy]/g, '')), placeholders, [], true);
}

export function compilePath(path: Path, rules: Rules): Pattern[] {
  if (Array.isArray(path)) return path.flatMap((each) => compilePath(each, rules));
  if (isRegExp(path)) return [fromExpression(path)];
  if (typeof path !== 'string') throw invalidArgType('path', ['string', 'RegExp', 'Array'], path);
  return readings(path).map((tokens) => fromTokens(tokens, path, rules));
}
