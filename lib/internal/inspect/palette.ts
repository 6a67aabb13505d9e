// `inspect.colors` and `inspect.styles`.

import { highlightRegExp } from './regexp.ts';

export type Codes = [on: number, off: number];
export type Style = string | ((text: string) => string) | undefined;

const HUES = ['black', 'red', 'green', 'yellow', 'blue', 'magenta', 'cyan', 'white'];
const ALIASES = {
  gray: ['grey', 'blackBright'],
  bgGray: ['bgGrey', 'bgBlackBright'],
  dim: ['faint'],
  strikethrough: ['crossedout', 'strikeThrough', 'crossedOut'],
  hidden: ['conceal'],
  inverse: ['swapColors', 'swapcolors'],
  doubleunderline: ['doubleUnderline'],
};

const background = (name: string) => `bg${name[0].toUpperCase()}${name.slice(1)}`;
const brightHues = HUES.map((hue) => (hue === 'black' ? 'gray' : `${hue}Bright`));
const series = (names: string[], first: number, off: number) =>
  Object.fromEntries(names.map((name, index) => [name, [first + index, off]]));

const colors: Record<string, Codes | undefined> = Object.assign(Object.create(null), {
  reset: [0, 0],
  ...series(['bold', 'dim'], 1, 22),
  italic: [3, 23],
  underline: [4, 24],
  blink: [5, 25],
  inverse: [7, 27],
  hidden: [8, 28],
  strikethrough: [9, 29],
  doubleunderline: [21, 24],
  ...series(HUES, 30, 39),
  ...series(HUES.map(background), 40, 49),
  framed: [51, 54],
  overlined: [53, 55],
  ...series(brightHues, 90, 39),
  ...series(brightHues.map(background), 100, 49),
});

for (const [name, aliases] of Object.entries(ALIASES)) {
  const get = () => colors[name];
  const set = (codes: Codes) => void (colors[name] = codes);
  for (const alias of aliases) Object.defineProperty(colors, alias, { get, set, configurable: true });
}

/** Users may replace either table as a whole. */
export const tables = { colors, styles: Object.create(null) as Record<string, Style> };

function inColor(text: string, name: string): string {
  const codes = tables.colors[name];
  return codes === undefined ? text : `\x1b[${codes[0]}m${text}\x1b[${codes[1]}m`;
}

const RAINBOW = ['green', 'red', 'yellow', 'cyan', 'magenta'];

function regexp(source: string): string {
  const known = Array.isArray(regexp.colors) ? regexp.colors.filter((name) => tables.colors[name]) : [];
  const cycle = known.length > 0 ? known : RAINBOW;
  return highlightRegExp(source, (text, level) => inColor(text, cycle[level % cycle.length]));
}
regexp.colors = [...RAINBOW];

Object.assign(tables.styles, {
  special: 'cyan',
  number: 'yellow',
  bigint: 'yellow',
  boolean: 'yellow',
  undefined: 'grey',
  null: 'bold',
  string: 'green',
  symbol: 'green',
  date: 'magenta',
  regexp,
  module: 'underline',
});

export type Paint = (text: string, style: string) => string;

export const paintNothing: Paint = (text) => text;

export const paintInColor: Paint = (text, name) => {
  const style = tables.styles[name];
  if (style === undefined) return text;
  return typeof style === 'function' ? style(text) : inColor(text, style);
};
