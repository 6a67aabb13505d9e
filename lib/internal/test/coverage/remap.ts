// Moves the counts of generated code to the sources that it was made from.

import { type Payload, SourceMap } from '../../modules/source-maps/source-map.ts';
import type { ScriptCoverage } from './summary.ts';

export interface MapOfScript {
  data: Payload | null;
  lineLengths?: number[];
}

function lineStarts(lengths: number[]): number[] {
  let next = 0;
  return lengths.map((length) => (next += length + 1) - length - 1);
}

function lineAt(starts: number[], offset: number): number {
  let [low, high] = [0, starts.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (starts[middle] <= offset) low = middle;
    else high = middle - 1;
  }
  return low;
}

export function toOriginals(
  script: ScriptCoverage,
  mapOfScript: MapOfScript | undefined,
  read: (url: string) => string | undefined,
): ScriptCoverage[] {
  if (!mapOfScript?.data) return [script];
  const map = new SourceMap(mapOfScript.data);
  const generatedStarts = lineStarts(mapOfScript.lineLengths ?? []);
  const originals = new Map<string, ScriptCoverage & { starts: number[]; lengths: number[] }>();
  for (const url of mapOfScript.data.sources ?? []) {
    const text = read(url);
    if (text === undefined) continue;
    const lengths = text.split('\n').map(({ length }) => length);
    // The whole of each source ran as often as the script did.
    const whole = { ...script.functions[0].ranges[0], startOffset: 0, endOffset: text.length };
    originals.set(url, {
      url,
      lengths,
      starts: lineStarts(lengths),
      functions: [{ ...script.functions[0], ranges: [whole] }],
    });
  }
  function locate(offset: number) {
    const line = lineAt(generatedStarts, offset);
    const entry = map.findEntry(line, offset - generatedStarts[line]);
    const original = originals.get(entry.originalSource!);
    if (original === undefined) return undefined;
    const { originalLine = 0, originalColumn = 0, generatedColumn = 0 } = entry;
    const past = entry.generatedLine === line ? offset - generatedStarts[line] - generatedColumn : 0;
    return {
      original,
      offset: original.starts[originalLine] + Math.min(originalColumn + past, original.lengths[originalLine]),
    };
  }
  for (const [index, fn] of script.functions.entries()) {
    const ranges = fn.ranges.slice(index === 0 ? 1 : 0).flatMap(({ startOffset, endOffset, count }) => {
      const [start, last] = [locate(startOffset), locate(endOffset - 1)];
      if (start === undefined || start.original !== last?.original || start.offset > last.offset) return [];
      return [{ original: start.original, range: { startOffset: start.offset, endOffset: last.offset + 1, count } }];
    });
    if (index === 0) for (const { original, range } of ranges) original.functions[0].ranges.push(range);
    else ranges[0]?.original.functions.push({ ...fn, ranges: ranges.map(({ range }) => range) });
  }
  return [...originals.values()];
}
