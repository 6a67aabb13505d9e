// The wording of failed comparisons.

import { inspect } from '../inspect/inspect.ts';
import { process } from '../process/process.ts';
import { wantsColor } from '../util/colors.ts';
import { terminalWidth } from '../util/terminal-text.ts';
import { type Edit, shortestEdit } from '../util/diff.ts';
import { isObject } from '../values.ts';

const HEADLINES: Record<string, string> = {
  strictEqual: 'Expected values to be strictly equal:',
  deepStrictEqual: 'Expected values to be strictly deep-equal:',
  partialDeepStrictEqual: 'Expected values to be partially and strictly deep-equal:',
  notStrictEqual: 'Expected "actual" to be strictly unequal to:',
  notDeepStrictEqual: 'Expected "actual" not to be strictly deep-equal to:',
};
const CONTEXT_LINES = 5;
const SHORT_PAIR = 12;
const NO_COLORS = { added: '', removed: '', note: '', extra: '', plain: '' };
const COLORS = { added: '\x1b[32m', removed: '\x1b[31m', note: '\x1b[34m', extra: '\x1b[90m', plain: '\x1b[39m' };

type Colors = typeof COLORS;

const currentColors = () => (wantsColor(process.stderr) ? COLORS : NO_COLORS);
const cut = (text: string, limit: number, isFull: boolean) =>
  text.length > limit && !isFull ? `${text.slice(0, limit - 3)}...` : text;

function show(value: unknown): string {
  const limits = { depth: 1000, maxArrayLength: Infinity };
  return inspect(value, {
    ...limits,
    compact: false,
    customInspect: false,
    showHidden: false,
    showProxy: false,
    sorted: true,
    getters: true,
  });
}

export function hasDiff(operator: unknown): operator is string {
  return operator === 'strictEqual' || operator === 'deepStrictEqual' || operator === 'partialDeepStrictEqual';
}

/** Long runs of common lines are cut to a few after a change and one before the next. */
function renderEdits(edits: Edit[], colors: Colors, isPartial: boolean): { text: string; hasGaps: boolean } {
  const lines: string[] = [];
  const common = (line: string) => `${colors.plain}  ${line}`;
  let run: string[] = [];
  let hasGaps = false;
  for (const [side, line] of edits) {
    if (side === 0) {
      run.push(line);
      continue;
    }
    const isLong = run.length > CONTEXT_LINES + 2;
    hasGaps ||= isLong;
    if (isLong)
      lines.push(...run.slice(0, CONTEXT_LINES).map(common), `${colors.note}...${colors.plain}`, common(run.at(-1)!));
    else lines.push(...run.map(common));
    run = [];
    if (side < 0) lines.push(`${colors.removed}-${colors.plain} ${line}`);
    else if (isPartial && colors === COLORS) lines.push(`${colors.extra}  ${line}${colors.plain}`);
    else lines.push(`${colors.added}+${colors.plain} ${line}`);
  }
  return { text: [...lines, ...run.slice(0, CONTEXT_LINES).map(common)].join('\n'), hasGaps };
}

function compareLines(actual: string, expected: string, colors: Colors): string {
  const text = `${colors.added}+${colors.plain} ${actual}\n${colors.removed}-${colors.plain} ${expected}`;
  const width = terminalWidth(process.stderr) ?? 80;
  if (actual.length + expected.length > width) return text;
  let same = 0;
  while (same < actual.length && actual[same] === expected[same]) same++;
  return same > 2 && same < actual.length ? `${text}\n${' '.repeat(same + 2)}^` : text;
}

export function describeDifference(
  actual: unknown,
  expected: unknown,
  operator: string,
  isFull: boolean,
  own?: string,
): string {
  const colors = currentColors();
  const { added, removed, plain } = colors;
  const [actualText, expectedText] = [show(actual), show(expected)];
  const [actualLines, expectedLines] = [actualText.split('\n'), expectedText.split('\n')];
  const areReferences =
    (isObject(actual) && isObject(expected)) || [actual, expected].every((one) => typeof one === 'function');
  const headline =
    operator === 'strictEqual' && areReferences
      ? 'Expected "actual" to be reference-equal to "expected":'
      : HEADLINES[operator];
  const compose = (legend: string, body: string, title = headline) => `${own || title}\n${legend}\n${body}\n`;
  const skipped = '\n... Skipped lines';
  let legend = `${added}+ actual${plain} ${removed}- expected${plain}\n`;

  if (actualLines.length === 1 && expectedLines.length === 1 && !(isObject(actual) && isObject(expected))) {
    const quotes = [actual, expected].filter((one) => typeof one === 'string').length * 2;
    const isShort = actualText.length + expectedText.length - quotes <= SHORT_PAIR && (actual !== 0 || expected !== 0);
    if (isShort) return compose('', `${actualText} !== ${expectedText}`);
    if (quotes < 4 || colors === NO_COLORS) return compose(legend, compareLines(actualText, expectedText, colors));
    const signs = shortestEdit(actualText, expectedText).map(
      ([side, sign]) => [removed, plain, added][side + 1] + sign + plain,
    );
    return compose(`${added}actual${plain} ${removed}expected${plain}\n`, signs.join(''));
  }
  if (actualText === expectedText) {
    const title = 'Values have same structure but are not reference-equal:';
    if (actualLines.length <= 50 || isFull) return compose('', actualText, title);
    return compose(`${skipped}\n`, `${actualLines.slice(0, 50).join('\n')}\n...}`, title);
  }
  const isPartial = operator === 'partialDeepStrictEqual';
  if (isPartial && colors === COLORS) legend = `${colors.extra}actual${plain} ${removed}- expected${plain}\n`;
  // A line that gained a comma only because another follows it has not changed.
  const matches = (one: string, other: string) =>
    one === other || (isObject(actual) && (one === `${other},` || `${one},` === other));
  const { text, hasGaps } = renderEdits(shortestEdit(actualLines, expectedLines, matches), colors, isPartial);
  return compose(hasGaps ? `${legend.slice(0, -1)}${skipped}\n` : legend, text);
}

function describeSameness(actual: unknown, operator: string, isFull: boolean): string {
  const isReference = operator === 'notStrictEqual' && (isObject(actual) || typeof actual === 'function');
  const headline = isReference ? 'Expected "actual" not to be reference-equal to "expected":' : HEADLINES[operator];
  const lines = show(actual).split('\n');
  if (lines.length === 1) return `${headline}${lines[0].length > 5 ? '\n\n' : ' '}${lines[0]}`;
  const { note, plain } = currentColors();
  if (lines.length > 50 && !isFull) lines.splice(46, Infinity, `${note}...${plain}`);
  return `${headline}\n\n${lines.join('\n')}\n`;
}

export function describeFailure(actual: unknown, expected: unknown, operator: unknown, isFull: boolean): string {
  if (hasDiff(operator)) return describeDifference(actual, expected, operator, isFull);
  if (operator === 'notStrictEqual' || operator === 'notDeepStrictEqual')
    return describeSameness(actual, operator, isFull);
  const [actualText, expectedText] = [show(actual), show(expected)];
  if (operator === 'notDeepEqual' && actualText === expectedText) {
    return cut(`Expected "actual" not to be loosely deep-equal to:\n\n${actualText}`, 1024, isFull);
  }
  const [one, other] = [cut(actualText, 512, isFull), cut(expectedText, 512, isFull)];
  if (operator !== 'deepEqual' && operator !== 'notDeepEqual') return `${one} ${operator} ${other}`;
  const not = operator === 'deepEqual' ? '' : 'not ';
  return `Expected values ${not}to be loosely deep-equal:\n\n${one}\n\nshould ${not}loosely deep-equal\n\n${other}`;
}
