// Puts the printed entries of an object on one line, in a column or in a grid.

import { displayWidth } from '../util/terminal-text.ts';
import type { Printer } from './printer.ts';

const COLOR_CODES = /\x1b\[\d\d?m/g;
const MOST_COLUMNS = 15;
/** How much taller than wide a character is, roughly. */
const CELL_RATIO = 2.5;
const SPACES = Array.from({ length: 64 }, (_, width) => ' '.repeat(width));
const MARGINS = SPACES.map((blank) => `\n${blank}`);

const spaces = (width: number) => SPACES[width] ?? ' '.repeat(width);

/** A line break and `width` spaces. */
export function newLine(width: number): string {
  return MARGINS[width] ?? `\n${spaces(width)}`;
}

function withoutColors(text: string): string {
  return text.replace(COLOR_CODES, '');
}

function fitsOneLine(printer: Printer, entries: string[], used: number, lead: string): boolean {
  const room = printer.breakLength - used;
  let length = entries.length;
  if (length * 2 > room) return false;
  for (let index = 0; index < entries.length; index++) {
    length += (printer.colors ? withoutColors(entries[index]) : entries[index]).length;
    if (length > room) return false;
  }
  return lead === '' || !lead.includes('\n');
}

/** Rows that make a list of short items about square; or the entries as they are, if that would not help. */
function toGrid(printer: Printer, entries: string[], list: ArrayLike<unknown> | undefined): string[] {
  // "... more items" stays on a line of its own.
  const count = entries.length - (entries.length > printer.maxArrayLength ? 1 : 0);
  const widths: number[] = [];
  let total = 0;
  let widest = 0;
  for (let index = 0; index < count; index++) {
    const width = displayWidth(entries[index], printer.colors);
    widths.push(width);
    total += width + 2;
    if (width > widest) widest = width;
  }
  const cell = widest + 2;
  if (cell * 3 + printer.indent >= printer.breakLength || (total / cell <= 5 && widest > 6)) return entries;
  const typicalCell = Math.max(cell - 3 - Math.sqrt(cell - total / entries.length), 1);
  const columns = Math.min(
    Math.round(Math.sqrt(CELL_RATIO * typicalCell * count) / typicalCell),
    Math.floor((printer.breakLength - printer.indent) / cell),
    (printer.compact as number) * 4,
    MOST_COLUMNS,
  );
  if (columns <= 1) return entries;

  const columnWidths: number[] = [];
  for (let index = 0; index < count; index++) {
    if (index < columns || widths[index] > columnWidths[index % columns]) columnWidths[index % columns] = widths[index];
  }
  let alignsRight = true;
  for (let index = 0; list !== undefined && alignsRight && index < entries.length; index++) {
    alignsRight = typeof list[index] === 'number' || typeof list[index] === 'bigint';
  }
  const rows: string[] = [];
  for (let first = 0; first < count; first += columns) {
    const last = Math.min(first + columns, count) - 1;
    let row = '';
    for (let index = first; index <= last; index++) {
      const gap = spaces(columnWidths[index - first] - widths[index]);
      if (alignsRight) row += gap + entries[index] + (index < last ? ', ' : '');
      else row += index < last ? `${entries[index]}, ${gap}` : entries[index];
    }
    rows.push(row);
  }
  if (count < entries.length) rows.push(entries[count]);
  return rows;
}

function join(entries: string[], separator: string): string {
  let text = entries.length > 0 ? entries[0] : '';
  for (let index = 1; index < entries.length; index++) text += separator + entries[index];
  return text;
}

/** The style of `compact: true`, which keeps the brackets on the lines of the entries. */
function arrangeTightly(printer: Printer, lead: string, open: string, entries: string[], close: string): string {
  const head = lead === '' ? open : `${open} ${lead}`;
  if (fitsOneLine(printer, entries, 0, lead)) return `${head} ${join(entries, ', ')} ${close}`;
  const margin = newLine(printer.indent + 2);
  return `${head}${head.length === 1 ? ' ' : margin}${join(entries, `,${margin}`)} ${close}`;
}

/**
 * `lead` stands before the opening bracket: a function's name, an error's stack. `list` is given for
 * arrays, whose items may go in a grid.
 */
export function arrange(
  printer: Printer,
  level: number,
  lead: string,
  open: string,
  entries: string[],
  close: string,
  isList = false,
  list?: ArrayLike<unknown>,
): string {
  const { compact, indent } = printer;
  if (compact === true) return arrangeTightly(printer, lead, open, entries, close);
  const head = lead === '' ? open : `${lead} ${open}`;
  let lines = entries;
  if (typeof compact === 'number' && compact >= 1) {
    if (isList && entries.length > 6) lines = toGrid(printer, entries, list);
    const isNearLeaves = printer.lastLevel - level < compact;
    const used = entries.length + indent + open.length + lead.length + 10;
    if (isNearLeaves && lines.length === entries.length && fitsOneLine(printer, lines, used, lead)) {
      const line = join(lines, ', ');
      if (!line.includes('\n')) return `${head} ${line} ${close}`;
    }
  }
  const margin = newLine(indent + 2);
  return head + margin + join(lines, `,${margin}`) + newLine(indent) + close;
}
