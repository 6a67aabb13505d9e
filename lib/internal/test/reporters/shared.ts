// What the reporters for people have in common.

import { inspect } from '../../inspect/inspect.ts';
import { process } from '../../process/process.ts';
import { wantsColor } from '../../util/colors.ts';
import type { EventData } from '../events.ts';
import { causeOf } from '../failure.ts';

const CODES = { red: 31, green: 32, yellow: 33, blue: 34, gray: 90 };

export type Color = keyof typeof CODES;

export function tint(color: Color, text: string): string {
  return wantsColor(process.stdout) ? `\x1b[${CODES[color]}m${text}\x1b[39m` : text;
}

export const indentFor = (nesting: number) => '  '.repeat(nesting);

/** `✔ name (1.2ms) # reason`. */
export function resultLine({ name, details, skip, todo, expectFailure }: EventData): string {
  const duration = details.duration_ms ? ` ${tint('gray', `(${details.duration_ms}ms)`)}` : '';
  const [mark, word] =
    skip !== undefined
      ? [skip, 'SKIP']
      : todo !== undefined
        ? [todo, 'TODO']
        : [expectFailure && true, 'EXPECTED FAILURE'];
  const note = mark === undefined ? '' : ` # ${typeof mark === 'string' && mark !== '' ? mark : word}`;
  const title = `${name}${duration}${note}`;
  if (skip !== undefined) return tint('gray', `﹣ ${title}`);
  if (details.error === undefined) return tint('green', `✔ ${title}`);
  return todo === undefined ? tint('red', `✖ ${title}`) : tint('yellow', `⚠ ${title}`);
}

export function failureReport(data: EventData): string {
  const shown = inspect(causeOf(data.details.error), { colors: wantsColor(process.stdout), breakLength: Infinity });
  return `${resultLine(data)}\n  ${shown.split(/\r?\n/).join('\n  ')}\n`;
}

/** A suite that failed only through its tests adds nothing to their reports. */
export function hasOwnFailure({ details }: EventData): boolean {
  return details.error?.failureType !== 'subtestsFailed';
}
