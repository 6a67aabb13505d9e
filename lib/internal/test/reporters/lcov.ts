// The tracefile format of geninfo(1).

import { relative } from '../../path/posix.ts';
import type { FileCoverage } from '../coverage/summary.ts';
import type { Formatter } from '../events.ts';

function record(file: FileCoverage, directory: string): string[] {
  const names = file.functions.map(({ name }, index) => name || `anonymous_${index}`);
  return [
    `SF:${relative(directory, file.path)}`,
    ...file.functions.map(({ line }, index) => `FN:${line},${names[index]}`),
    ...file.functions.map(({ count }, index) => `FNDA:${count},${names[index]}`),
    `FNF:${file.totalFunctionCount}`,
    `FNH:${file.coveredFunctionCount}`,
    ...file.branches.map(({ line, count }, index) => `BRDA:${line},${index},0,${count}`),
    `BRF:${file.totalBranchCount}`,
    `BRH:${file.coveredBranchCount}`,
    ...file.lines.map(({ line, count }) => `DA:${line},${count}`),
    `LH:${file.coveredLineCount}`,
    `LF:${file.totalLineCount}`,
    'end_of_record',
  ];
}

export function createFormatter(): Formatter {
  return (event) => {
    if (event?.type !== 'test:coverage') return '';
    const { files, workingDirectory } = event.data.summary;
    return `${['TN:', ...files.flatMap((file) => record(file, workingDirectory))].join('\n')}\n`;
  };
}
