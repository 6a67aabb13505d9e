import { process } from '../../process/process.ts';
import { terminalWidth } from '../../util/terminal-text.ts';
import type { EventData, Formatter } from '../events.ts';
import { failureReport, tint } from './shared.ts';

const NARROWEST = 20;

export function createFormatter(): Formatter {
  const failures: EventData[] = [];
  let column = 0;
  return (event) => {
    if (event === undefined) {
      return failures.length === 0
        ? '\n'
        : `\n\n${tint('red', 'Failed tests:')}\n\n${failures.map(failureReport).join('')}`;
    }
    if (event.type === 'test:fail') failures.push(event.data);
    else if (event.type !== 'test:pass') return '';
    column = (column + 1) % Math.max(terminalWidth(process.stdout) ?? NARROWEST, NARROWEST);
    return (event.type === 'test:pass' ? tint('green', '.') : tint('red', 'X')) + (column === 0 ? '\n' : '');
  };
}
