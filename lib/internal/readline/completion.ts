// The tab key.

import defer * as inspection from '../inspect/inspect.ts';
import { displayWidth } from '../util/terminal-text.ts';
import { replaceRange } from './editor.ts';
import type { Interface } from './interface.ts';

/** The candidates, where an empty one ends a group, and the end of the line that they complete. */
export type Completions = [candidates: string[], stem: string];

export function commonStart(texts: string[]): string {
  const sorted = texts.filter(Boolean).sort();
  const [first = '', last = ''] = [sorted[0], sorted.at(-1)];
  let length = 0;
  while (length < first.length && first[length] === last[length]) length++;
  return first.slice(0, length);
}

function inColumns(candidates: string[], room: number): string {
  const width = candidates.reduce((widest, text) => Math.max(widest, displayWidth(text)), 0) + 2;
  const perRow = room === Infinity ? 1 : Math.floor(room / width) || 1;
  let [text, filled, padding] = ['\r\n', 0, 0];
  for (const candidate of candidates) {
    const breaks = candidate === '' || filled === perRow;
    text += (breaks ? '\r\n' : ' '.repeat(padding)) + (candidate || '\r\n');
    filled = (breaks ? 0 : filled) + Number(candidate !== '');
    padding = candidate === '' ? 0 : width - displayWidth(candidate);
  }
  return filled === 0 ? text : `${text}\r\n\r\n`;
}

/** The first tab adds what all candidates share, and the second lists them. */
export function applyCompletions(reader: Interface, isSecondTab: boolean, error: unknown, result?: Completions): void {
  if (reader.closed) return;
  reader.resume();
  if (error) return reader._writeToOutput(`Tab completion error: ${inspection.inspect(error)}`);
  const [candidates, stem] = result!;
  if (!candidates?.length) return;
  const shared = commonStart(candidates);
  if (!stem.startsWith(shared)) {
    if (shared.startsWith(stem)) reader._insertString(shared.slice(stem.length));
    else replaceRange(reader, reader.cursor - stem.length, reader.cursor, shared);
  } else if (isSecondTab) {
    reader._writeToOutput(inColumns(candidates, reader.columns));
    reader._refreshLine();
  }
}
