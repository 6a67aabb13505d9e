import { relative } from '../../path/posix.ts';
import { process } from '../../process/process.ts';
import defer * as coverage from '../coverage/table.ts';
import type { EventData, Formatter } from '../events.ts';
import { failureReport, hasOwnFailure, indentFor, resultLine, tint } from './shared.ts';

const LEVEL_COLORS = { info: 'blue', warn: 'yellow', error: 'red' } as const;

export function createFormatter(): Formatter {
  const cwd = process.cwd();
  /** Tests that have started and whose heading has not been needed yet. */
  const opened: EventData[] = [];
  const failures: EventData[] = [];
  const place = ({ file, line, column }: EventData) => `${relative(cwd, file!)}:${line}:${column}`;

  function listFailures(): string {
    if (failures.length === 0) return '';
    const reports = failures
      .splice(0)
      .map((data) => (data.file ? `test at ${place(data)}\n` : '') + failureReport(data));
    return `\n${tint('red', '✖ failing tests:')}\n\n${reports.join('\n')}`;
  }

  return (event) => {
    if (event === undefined) return listFailures();
    const { type, data } = event;
    switch (type) {
      case 'test:start':
        opened.push(data);
        return '';
      case 'test:pass':
      case 'test:fail': {
        if (type === 'test:fail' && hasOwnFailure(data)) failures.push(data);
        const parents = opened.splice(0).filter(({ nesting }) => nesting < data.nesting);
        const headings = parents.map(({ nesting, name }) => `${indentFor(nesting)}▶ ${name}\n`);
        return `${headings.join('')}${indentFor(data.nesting)}${resultLine(data)}\n`;
      }
      case 'test:stdout':
      case 'test:stderr':
        return data.message;
      case 'test:diagnostic':
      case 'test:log':
        return `${tint(LEVEL_COLORS[data.level ?? 'info'], `${indentFor(data.nesting)}ℹ ${data.message}`)}\n`;
      case 'test:coverage':
        return coverage.drawCoverage(data.summary, 'ℹ ', tint);
      case 'test:summary':
        return data.file === undefined ? listFailures() : '';
      case 'test:watch:restarted':
        return `\nRestarted at ${new Date().toLocaleString()}\n`;
      case 'test:interrupted': {
        const lines = data.tests.map(
          (test) => `${tint('yellow', `⚠ ${test.name}`)}${test.file ? ` ${tint('gray', `(${place(test)})`)}` : ''}\n`,
        );
        return `\n${tint('yellow', 'Interrupted while running:')}\n\n${lines.join('')}`;
      }
      default:
        return '';
    }
  };
}
