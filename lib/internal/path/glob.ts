// Glob patterns, as Node's minimatch reads them: `*`, `?`, `[a-z]`, `{a,b}`, `@(a|b)` and `**`.
// Matching tracks the set of reachable positions, so no pattern makes it backtrack exponentially.

import { invalidArgValue } from '../errors/common.ts';
import { validateString } from '../validators.ts';
import { collapse } from './parts.ts';

const MOST_EXPANSIONS = 100_000;
const LONGEST_PATTERN = 16 * 1024;
const DEEPEST_NESTING = 32;

/** The parts, split at `separator`, of the bracketed group that opens at `start`; and where it ends. */
function group(text: string, start: number, [open, separator, close]: string): [string[], number] | undefined {
  const parts: string[] = [];
  for (let at = start + 1, from = at, depth = 0; at < text.length; at++) {
    if (text[at] === open) depth++;
    else if (depth > 0) depth -= text[at] === close ? 1 : 0;
    else if (text[at] === separator || text[at] === close) {
      parts.push(text.slice(from, at));
      from = at + 1;
      if (text[at] === close) return [parts, from];
    }
  }
  return undefined;
}

/** `1..3`, `a..e..2` or `08..10` as a list. */
function sequence(text: string): string[] | undefined {
  const match = /^(-?\d+)\.\.(-?\d+)(?:\.\.-?(\d+))?$|^([a-z])\.\.([a-z])(?:\.\.-?(\d+))?$/i.exec(text);
  if (!match) return undefined;
  const isLetters = match[4] !== undefined;
  const [first, last] = isLetters ? [match[4].charCodeAt(0), match[5].charCodeAt(0)] : [+match[1], +match[2]];
  const step = (Number(match[3] ?? match[6]) || 1) * (last < first ? -1 : 1);
  const width = !isLetters && /(?:^|\.)-?0\d/.test(text) ? Math.max(match[1].length, match[2].length) : 0;
  return Array.from({ length: Math.min(Math.floor((last - first) / step), MOST_EXPANSIONS) + 1 }, (_, index) => {
    const value = first + index * step;
    if (isLetters) return String.fromCharCode(value);
    return value < 0 ? `-${`${-value}`.padStart(width - 1, '0')}` : `${value}`.padStart(width, '0');
  });
}

export function expandBraces(pattern: string): string[] {
  if (pattern.length > LONGEST_PATTERN) throw invalidArgValue('pattern', pattern, 'is too long');
  const finished = new Set<string>();
  const waiting = [pattern];
  for (let made = 0, text; (text = waiting.pop()) !== undefined;) {
    let choices: string[] | undefined;
    for (let at = text.indexOf('{'); at >= 0 && !choices; at = text.indexOf('{', at + 1)) {
      const [parts, end] = (text[at - 1] !== '$' && group(text, at, '{,}')) || [];
      const [before, after] = [text.slice(0, at), text.slice(end)];
      choices = (parts?.length === 1 ? sequence(parts[0]) : parts)?.map((choice) => before + choice + after);
    }
    if (!choices) finished.add(text);
    made += choices?.length ?? 0;
    if (made > MOST_EXPANSIONS) throw invalidArgValue('pattern', pattern, 'has too many alternatives');
    for (const choice of choices?.reverse() ?? []) waiting.push(choice);
  }
  return [...finished];
}

const NAMED_CLASSES: Record<string, string | undefined> = {
  alnum: '\\p{L}\\p{Nl}\\p{Nd}',
  alpha: '\\p{L}\\p{Nl}',
  ascii: '\\0-\\x7f',
  blank: '\\p{Zs}\\t',
  cntrl: '\\p{Cc}',
  digit: '\\p{Nd}',
  graph: '\\p{L}\\p{M}\\p{N}\\p{P}\\p{S}',
  lower: '\\p{Ll}',
  print: '\\P{C}',
  punct: '\\p{P}',
  space: '\\p{Z}\\t-\\r',
  upper: '\\p{Lu}',
  word: '\\p{L}\\p{Nl}\\p{Nd}\\p{Pc}',
  xdigit: 'A-Fa-f0-9',
};

function characterClass(isNegated: boolean, body: string): RegExp {
  const code = (character: string) => `\\u{${character.codePointAt(0)!.toString(16)}}`;
  const members = body.replace(/\[:([a-z]+):\]|(.)-(.)|./gsu, (whole, name?: string, from?: string, to?: string) => {
    if (name) return NAMED_CLASSES[name] ?? '';
    if (!from || !to) return code(whole);
    return from.codePointAt(0)! <= to.codePointAt(0)! ? `${code(from)}-${code(to)}` : '';
  });
  return new RegExp(`[${isNegated ? '^' : ''}${members}]`, 'u');
}

/** A literal character, a class of them, or a group. A bare `*` is a group with no choices. */
type Piece = string | RegExp | { kind: string; choices: Piece[][] };

const ANY_ONE = /./su;
const BRACKETS = /\[([!^]?)(\]?(?:\[:[a-z]+:\]|[^\]])*)\]/y;

function parsePieces(text: string, depth = 0): Piece[] {
  if (depth > DEEPEST_NESTING) throw invalidArgValue('pattern', text, 'is nested too deeply');
  const pieces: Piece[] = [];
  for (let at = 0; at < text.length;) {
    const character = String.fromCodePoint(text.codePointAt(at)!);
    const extended = '?*+@!'.includes(character) && text[at + 1] === '(' && group(text, at + 1, '(|)');
    BRACKETS.lastIndex = at;
    const [whole, negation, members] = BRACKETS.exec(text) ?? [];
    if (extended) {
      pieces.push({ kind: character, choices: extended[0].map((choice) => parsePieces(choice, depth + 1)) });
      at = extended[1];
    } else if (members) {
      pieces.push(members.length === 1 && !negation ? members : characterClass(negation !== '', members));
      at += whole!.length;
    } else {
      pieces.push(character === '*' ? { kind: '*', choices: [] } : character === '?' ? ANY_ONE : character);
      at += character.length;
    }
  }
  return pieces;
}

/** Where matching `pieces` can end, when it begins at any of `starts`. No wildcard takes a leading dot. */
function advance(pieces: Piece[], name: string[], starts: number[]): number[] {
  const isOpen = (at: number) => at > 0 || name[0] !== '.';
  const onwards = (from: number) => Array.from({ length: name.length + 1 - from }, (_, index) => from + index);
  let places = starts;
  for (const piece of pieces) {
    if (places.length === 0) break;
    if (typeof piece === 'string' || piece instanceof RegExp) {
      const fits = (at: number) =>
        typeof piece === 'string' ? name[at] === piece : isOpen(at) && piece.test(name[at] ?? '');
      places = places.filter(fits).map((at) => at + 1);
      continue;
    }
    const { kind, choices } = piece;
    const step = (from: number[]) => new Set(choices.flatMap((choice) => advance(choice, name, from)));
    if (choices.length === 0) {
      places = onwards(Math.min(name.length + 1, ...places.filter(isOpen)));
    } else if (kind === '!') {
      const rest = pieces.slice(pieces.indexOf(piece) + 1);
      const isExcluded = (at: number) => advance(rest, name, [...step([at])]).includes(name.length);
      places = onwards(Math.min(name.length + 1, ...places.filter((at) => isOpen(at) && !isExcluded(at))));
    } else {
      const reached = step(places);
      if (kind === '*' || kind === '+') for (const at of reached) for (const next of step([at])) reached.add(next);
      places = kind === '*' || kind === '?' ? [...new Set([...places, ...reached])] : [...reached];
    }
  }
  return places;
}

/** A segment's text if it is literal, and otherwise a test for names. */
type Matcher = string | { test(name: string): boolean };

/** For one segment of a pattern without braces. */
export function compileSegment(segment: string): Matcher {
  const pieces = parsePieces(segment);
  if (pieces.every((piece) => typeof piece === 'string')) return pieces.join('');
  const suffix = /^\*+([^*?[(]*)$/.exec(segment)?.[1];
  if (suffix !== undefined) return { test: (name) => name !== '' && name[0] !== '.' && name.endsWith(suffix) };
  return {
    test(name) {
      const characters = [...name];
      return name !== '.' && name !== '..' && advance(pieces, characters, [0]).includes(characters.length);
    },
  };
}

const UNTIDY = /\/\/|(?:^|\/)\.\.?(?:\/|$)/;

/** The first is empty for an absolute path, and the last for one that ends in a separator. */
function segmentsOf(path: string): string[] {
  const parts = path.split('/');
  if (!UNTIDY.test(path)) return parts;
  const lead = parts[0] === '' || parts[0] === '.' ? [parts[0]] : [];
  return [
    ...lead,
    ...collapse(path, false).split('/').filter(Boolean),
    ...(parts.length > 1 && parts.at(-1) === '' ? [''] : []),
  ];
}

/** `undefined` stands for `**`. */
type Compiled = (Matcher | undefined)[];

function matchesSegments(names: string[], segments: Compiled): boolean {
  let places = [0];
  for (const [index, matcher] of segments.entries()) {
    if (matcher === undefined) {
      const reached = new Set(places);
      for (const at of reached) if (at < names.length && names[at][0] !== '.') reached.add(at + 1);
      // `a/**` wants something after `a`, if only a separator.
      const isLast = index === segments.length - 1;
      places = [...reached].filter((at) => !isLast || (reached.has(at - 1) && names[at - 1][0] !== '.'));
    } else {
      const fits = (name: string) => (typeof matcher === 'string' ? name === matcher : matcher.test(name));
      places = places.filter((at) => at < names.length && fits(names[at])).map((at) => at + 1);
    }
  }
  return places.some((at) => at === names.length || (at === names.length - 1 && names[at] === ''));
}

/** Programs test many paths against a few patterns. */
const recent = new Map<string, Compiled[]>();
const MOST_RECENT = 64;

function compile(pattern: string): Compiled[] {
  const compiled = expandBraces(pattern.replaceAll('\\', '/')).map((each) =>
    segmentsOf(each).map((segment) => (segment === '**' ? undefined : compileSegment(segment))),
  );
  if (recent.size === MOST_RECENT) recent.clear();
  if (compiled.length <= MOST_RECENT) recent.set(pattern, compiled);
  return compiled;
}

export function matchesGlob(path: string, pattern: string, isWindows = false): boolean {
  validateString(path, 'path');
  validateString(pattern, 'pattern');
  if (pattern === '') return path === '';
  const names = segmentsOf(isWindows ? path.replaceAll('\\', '/') : path);
  return (recent.get(pattern) ?? compile(pattern)).some((segments) => matchesSegments(names, segments));
}
