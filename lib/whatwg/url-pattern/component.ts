// The pattern for one component of a URL: its parts, its regular expression and its normal text.

import { invalidPattern, NAME_PART, type Token, tokenize } from './tokens.ts';

interface Part {
  /** `undefined` for fixed text, which is in `prefix`. */
  name: string | undefined;
  regexp: string;
  prefix: string;
  suffix: string;
  modifier: string;
}

export interface Syntax {
  /** What `:name` stops at. */
  delimiter: string;
  /** A character that belongs to the group that follows it. */
  lead: string;
  ignoreCase: boolean;
}

export interface Component {
  text: string;
  matcher: RegExp;
  names: string[];
  hasRegExpGroups: boolean;
}

const ANYTHING = '.*';
/** What each component that a pattern leaves out is. */
const WILDCARD: Component = { text: '*', matcher: /^(.*)$/v, names: ['0'], hasRegExpGroups: false };

// `replace` with `$&` runs in V8's runtime, which costs more than this loop.
function escape(text: string, marks: string): string {
  let escaped = '';
  for (const character of text) escaped += marks.includes(character) ? `\\${character}` : character;
  return escaped;
}

const escapeRegExp = (text: string) => escape(text, '.+*?^${}()[]|/\\');
export const escapePattern = (text: string) => escape(text, '+*?:{}()\\');
const segmentOf = ({ delimiter }: Syntax) => `[^${escapeRegExp(delimiter)}]+?`;

function parse(text: string, syntax: Syntax, encode: (text: string) => string): Part[] {
  const tokens = tokenize(text, true);
  const parts: Part[] = [];
  const names = new Set<string>();
  let next = 0;
  let numbered = 0;
  let fixed = '';

  const take = (kind: Token['kind']) => (tokens[next].kind === kind ? tokens[next++].value : undefined);
  const takeRegexp = (name: string | undefined) =>
    take('regexp') ?? (name === undefined && take('asterisk') ? ANYTHING : undefined);
  const takeModifier = () => take('modifier') ?? take('asterisk') ?? '';
  const encoded = (piece: string) => piece && encode(piece);

  function takeText(): string {
    let piece = '';
    for (let character; (character = take('char') ?? take('escaped')) !== undefined;) piece += character;
    return piece;
  }

  function flush(modifier = ''): void {
    if (fixed !== '') parts.push({ name: undefined, regexp: '', prefix: encode(fixed), suffix: '', modifier });
    fixed = '';
  }

  function add(
    prefix: string,
    given: string | undefined,
    regexp: string | undefined,
    suffix: string,
    modifier: string,
  ): void {
    const isFixed = given === undefined && regexp === undefined;
    if (!isFixed || modifier !== '') flush();
    if (isFixed) {
      fixed += prefix;
      return modifier === '' ? undefined : flush(modifier);
    }
    const name = given ?? `${numbered++}`;
    if (names.has(name)) throw invalidPattern();
    names.add(name);
    parts.push({
      name,
      regexp: regexp ?? segmentOf(syntax),
      prefix: encoded(prefix),
      suffix: encoded(suffix),
      modifier,
    });
  }

  for (;;) {
    const character = take('char');
    const name = take('name');
    const regexp = takeRegexp(name);
    if (name !== undefined || regexp !== undefined) {
      const isLead = character === syntax.lead;
      if (!isLead) fixed += character ?? '';
      add(isLead ? syntax.lead : '', name, regexp, '', takeModifier());
    } else if (character !== undefined || tokens[next].kind === 'escaped') {
      fixed += character ?? take('escaped');
    } else if (take('open')) {
      const [prefix, inner] = [takeText(), take('name')];
      const [innerRegexp, suffix] = [takeRegexp(inner), takeText()];
      if (!take('close')) throw invalidPattern();
      add(prefix, inner, innerRegexp, suffix, takeModifier());
    } else {
      if (tokens[next].kind !== 'end') throw invalidPattern();
      flush();
      return parts;
    }
  }
}

function toRegExp(part: Part): string {
  const { name, regexp, modifier } = part;
  const [prefix, suffix] = [part.prefix, part.suffix].map(escapeRegExp);
  const repeats = modifier === '*' || modifier === '+';
  if (name === undefined) return modifier === '' ? prefix : `(?:${prefix})${modifier}`;
  if (prefix === '' && suffix === '') return repeats ? `((?:${regexp})${modifier})` : `(${regexp})${modifier}`;
  if (!repeats) return `(?:${prefix}(${regexp})${suffix})${modifier}`;
  return `(?:${prefix}((?:${regexp})(?:${suffix}${prefix}(?:${regexp}))*)${suffix})${modifier === '*' ? '?' : ''}`;
}

const isNumbered = (part: Part) => /^\d/.test(part.name ?? '');

function toText(part: Part, before: Part | undefined, after: Part | undefined, syntax: Syntax): string {
  const { name, regexp, prefix, suffix, modifier } = part;
  if (name === undefined) return modifier === '' ? escapePattern(prefix) : `{${escapePattern(prefix)}}${modifier}`;
  const isNamed = !isNumbered(part);
  const isBareName = isNamed && regexp === segmentOf(syntax);
  const followsText = before !== undefined && before.name === undefined;
  const runsOn =
    after !== undefined &&
    (after.name === undefined ? NAME_PART.test(after.prefix) : !after.prefix && !after.suffix && isNumbered(after));
  const needsBraces =
    suffix !== '' ||
    (prefix === ''
      ? followsText && syntax.lead !== '' && before.prefix.endsWith(syntax.lead)
      : prefix !== syntax.lead) ||
    (isBareName && modifier === '' && runsOn);
  const mayBeAsterisk =
    !isNamed &&
    regexp === ANYTHING &&
    (!before || followsText || before.modifier !== '' || needsBraces || prefix !== '');
  const matcher = isBareName ? (NAME_PART.test(suffix) ? '\\' : '') : mayBeAsterisk ? '*' : `(${regexp})`;
  const inner = escapePattern(prefix) + (isNamed ? `:${name}` : '') + matcher + escapePattern(suffix);
  return (needsBraces ? `{${inner}}` : inner) + modifier;
}

export function compile(text: string, syntax: Syntax, encode: (text: string) => string): Component {
  if (text === '*') return WILDCARD;
  const parts = parse(text, syntax, encode);
  const groups = parts.filter((part) => part.name !== undefined);
  const source = parts.map(toRegExp);
  return {
    text: parts.map((part, index) => toText(part, parts[index - 1], parts[index + 1], syntax)).join(''),
    matcher: new RegExp(`^${source.join('')}$`, syntax.ignoreCase ? 'vi' : 'v'),
    names: groups.map((part) => part.name!),
    hasRegExpGroups: groups.some(({ regexp }) => regexp !== ANYTHING && regexp !== segmentOf(syntax)),
  };
}
