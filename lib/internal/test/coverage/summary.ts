// From V8's counts for ranges of source to counts for lines, branches and functions.

interface Range {
  startOffset: number;
  endOffset: number;
  count: number;
}

/** One script as one process ran it. A function's first range is the whole of it. */
export interface ScriptCoverage {
  url: string;
  functions: { functionName: string; ranges: Range[]; isBlockCoverage: boolean }[];
}

export const MEASURES = ['Line', 'Branch', 'Function'] as const;
type Measure = (typeof MEASURES)[number];
export type Totals = Record<`total${Measure}Count` | `covered${Measure}${'Count' | 'Percent'}`, number>;

export interface FileCoverage extends Totals {
  path: string;
  functions: { name: string; count: number; line: number }[];
  branches: { line: number; count: number }[];
  lines: { line: number; count: number }[];
}

export interface Coverage {
  workingDirectory: string;
  files: FileCoverage[];
  totals: Totals;
  thresholds: { line: number; branch: number; function: number };
}

interface Line {
  start: number;
  end: number;
  isIgnored: boolean;
}

const IGNORE_NEXT = /\/\* node:coverage ignore next (\d+ )?\*\//;
const SWITCH = /\/\* node:coverage (enable|disable) \*\//;

const keyOf = (range: Range) => `${range.startOffset}-${range.endOffset}`;

function linesOf(source: string): Line[] {
  let [start, toIgnore, isOn] = [0, 0, true];
  return source.split(/(?<=\n)/).map((text) => {
    const line = { start, end: start + text.replace(/\r?\n$/, '').length, isIgnored: toIgnore > 0 || !isOn };
    start += text.length;
    const next = IGNORE_NEXT.exec(text);
    toIgnore = line.isIgnored ? Math.max(toIgnore - 1, 0) : next ? Number(next[1] ?? 1) : 0;
    const switched = SWITCH.exec(text);
    if (switched) [isOn, toIgnore] = [switched[1] === 'enable', 0];
    return line;
  });
}

/** How often each span ran in one process: the count of the innermost range around it. Spans come in order. */
function countSpans({ functions }: ScriptCoverage, spans: { start: number; end: number }[]): number[] {
  const ranges = functions
    .flatMap(({ ranges }) => ranges)
    .sort((a, b) => a.startOffset - b.startOffset || b.endOffset - a.endOffset);
  const open: Range[] = [];
  let next = 0;
  return spans.map(({ start, end }) => {
    while (next < ranges.length && ranges[next].startOffset <= start) open.push(ranges[next++]);
    while (open.length > 0 && open.at(-1)!.endOffset < start) open.pop();
    return open.findLast(({ endOffset }) => endOffset >= end)?.count ?? 0;
  });
}

export function totalsOf(count: (measure: Measure) => [covered: number, total: number]): Totals {
  const counts = MEASURES.map((measure) => [measure, ...count(measure)] as const);
  return Object.fromEntries([
    ...counts.map(([measure, , total]) => [`total${measure}Count`, total]),
    ...counts.map(([measure, covered]) => [`covered${measure}Count`, covered]),
    ...counts.map(([measure, covered, total]) => [
      `covered${measure}Percent`,
      total === 0 ? 100 : (covered / total) * 100,
    ]),
  ]);
}

export function summarizeFile(path: string, source: string, runs: ScriptCoverage[]): FileCoverage {
  const lines = linesOf(source);
  const sum = (spans: { start: number; end: number }[]) => {
    const counts = runs.map((run) => countSpans(run, spans));
    return spans.map((_, index) => counts.reduce((total, ofRun) => total + ofRun[index], 0));
  };
  function measure(found: (readonly [Range, string])[]) {
    const unique = new Map(
      found.map(([range, name]) => [
        keyOf(range),
        { start: range.startOffset, end: range.endOffset, name, key: keyOf(range) },
      ]),
    );
    const spans = [...unique.values()].sort((a, b) => a.start - b.start || b.end - a.end);
    let first = 0;
    return sum(spans).map((count, index) => {
      const { start, end, name, key } = spans[index];
      while (first < lines.length - 1 && lines[first].end < start) first++;
      let last = first;
      while (count === 0 && lines[last]?.isIgnored && lines[last].end < end) last++;
      return { name, key, count, line: first + 1, isCovered: count > 0 || (lines[last]?.isIgnored ?? true) };
    });
  }
  const all = runs.flatMap((run) => run.functions.map((fn, index) => ({ ...fn, isScript: index === 0 })));
  const blocks = all.flatMap(({ isBlockCoverage, ranges }) =>
    isBlockCoverage ? ranges.map((range) => [range, keyOf(ranges[0])] as const) : [],
  );
  const listings = Map.groupBy(blocks, ([range]) => keyOf(range));
  // V8 lists a block only where its count differs from that around it. One that some process ran without
  // listing it does not count as a branch.
  const isListedByAll = (key: string, functionKey: string) =>
    listings.get(key)!.length === listings.get(functionKey)!.length;
  const measured = {
    Line: sum(lines).map((count, index) => ({
      line: index + 1,
      count,
      isCovered: count > 0 || lines[index].isIgnored,
    })),
    Branch: measure(blocks).filter(({ count, key, name }) => count === 0 || isListedByAll(key, name)),
    Function: measure(all.flatMap((fn) => (fn.isScript ? [] : [[fn.ranges[0], fn.functionName] as const]))),
  };
  return {
    path,
    ...totalsOf((name) => [measured[name].filter(({ isCovered }) => isCovered).length, measured[name].length]),
    functions: measured.Function.map(({ name, count, line }) => ({ name, count, line })),
    branches: measured.Branch.map(({ line, count }) => ({ line, count })),
    lines: measured.Line.filter((_, index) => !lines[index].isIgnored).map(({ line, count }) => ({ line, count })),
  };
}
