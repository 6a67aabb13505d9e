// Coverage as a table of folders and files.

import { relative } from '../../path/posix.ts';
import type { Color } from '../reporters/shared.ts';
import { type Coverage, type FileCoverage, MEASURES, type Totals } from './summary.ts';

type Row = [name: string, totals?: Totals, uncovered?: string];

const HEADINGS = ['line %', 'branch %', 'funcs %'];
const LAST_HEADING = 'uncovered lines';

const colorOf = (percent: number): Color => (percent > 90 ? 'green' : percent > 50 ? 'yellow' : 'red');

/** `3 7-9`. */
function uncoveredLines({ lines }: FileCoverage): string {
  const runs: number[][] = [];
  for (const { line } of lines.filter(({ count }) => count === 0)) {
    if (runs.at(-1)?.at(-1) === line - 1) runs.at(-1)![1] = line;
    else runs.push([line]);
  }
  return runs.map((run) => run.join('-')).join(' ');
}

function rowsOf({ files, workingDirectory }: Coverage): Row[] {
  let previous: string[] = [];
  return files.flatMap((file) => {
    const parts = relative(workingDirectory, file.path).split('/');
    const shared = parts.findIndex((part, depth) => part !== previous[depth]);
    previous = parts;
    const rows = parts.map((part, depth): Row => [' '.repeat(depth) + part]).slice(shared);
    rows.at(-1)!.push(file, uncoveredLines(file));
    return rows;
  });
}

export function drawCoverage(summary: Coverage, prefix: string, tint = (_color: Color, text: string) => text): string {
  const rows = rowsOf(summary);
  const widest = (least: number, lengths: number[]) => lengths.reduce((most, length) => Math.max(most, length), least);
  const deepest = widest(
    0,
    rows.map(([name]) => name.length - name.trimStart().length),
  );
  const nameWidth = widest(
    'all files'.length,
    rows.map(([name, totals]) => (totals ? name.trimStart().length + deepest : name.length)),
  );
  const lastWidth = widest(
    LAST_HEADING.length,
    rows.map(([, , uncovered = '']) => uncovered.length),
  );
  const line = (name: string, cells: string[], last: string) =>
    `${[name.padEnd(nameWidth), ...cells].join(' | ')} | ${last}`;
  const draw = ([name, totals, uncovered = '']: Row) => {
    const cells = MEASURES.map((measure, index) => {
      const percent = totals?.[`covered${measure}Percent`];
      const cell = (percent?.toFixed(2) ?? '').padStart(HEADINGS[index].length);
      return percent === undefined ? cell : tint(colorOf(percent), cell);
    });
    return line(name, cells, uncovered);
  };
  const rule = '-'.repeat(line('', HEADINGS, '').length + lastWidth + 1);
  const table = [
    rule,
    line('file', HEADINGS, LAST_HEADING),
    rule,
    ...rows.map(draw),
    rule,
    draw(['all files', summary.totals]),
    rule,
  ];
  return ['start of coverage report', ...table, 'end of coverage report']
    .map((text) => `${tint('blue', prefix)}${text}\n`)
    .join('');
}
