// What the user sees of an error that ends the program.

import * as native from 'binding:process';
import type { ThrowSite } from 'binding:tasks';
import { inspect } from '../inspect/inspect.ts';
import { getOption } from '../options.ts';
import { process } from './process.ts';

/** A longer line, as of minified code, is cut down to the part around the fault. */
const WIDEST_LINE = 1000;

export const fatalReport = {
  /** Source maps replace this. */
  mapSite: (site: ThrowSite, _error: unknown): ThrowSite | undefined => site,
};

/** The file and line, the line's text, and carets under the fault. */
function describeSite([file, line, source, start, end]: ThrowSite): string {
  if (source === undefined || !line) return '';
  const from = source.length > WIDEST_LINE ? Math.max(0, start - WIDEST_LINE / 10) : 0;
  const shown = source.slice(from, from + WIDEST_LINE);
  const lead = shown.slice(0, Math.max(0, start - from));
  const carets = '^'.repeat(Math.max(0, Math.min(end - from, shown.length) - lead.length));
  return `${file ?? '<anonymous_script>'}:${line}\n${shown}\n${lead.replace(/[^\t]/g, ' ')}${carets}\n`;
}

/** A script's getters and `inspect` methods may throw. */
function attempt(...ways: (() => string)[]): string {
  for (const way of ways) {
    try {
      return way();
    } catch {
      continue;
    }
  }
  return '<toString() threw exception>';
}

export function printFatal(error: unknown, site: ThrowSite = [undefined, undefined, undefined, 0, 0]): void {
  const isObject = (typeof error === 'object' && error !== null) || typeof error === 'function';
  const body = attempt(
    () => (isObject ? inspect(error, { customInspect: false, depth: 5 }) : String(error)),
    () => `${(error as Error).stack ?? error}`,
  );
  const mapped = () => describeSite(fatalReport.mapSite(site, error) ?? site);
  // The stack of a syntax error already starts with its place.
  const place = /^[^\n]*:\d+\n[^\n]*\n[ \t]*\^*\n/.test(body) ? '' : attempt(mapped, () => describeSite(site));
  const parts = isObject ? [place && `${place}\n`, body, '\n'] : ['\n', place, body, '\n'];
  if (getOption('--trace-uncaught')) parts.push(`Thrown at:\n    at ${site[0]}:${site[1]}:${site[3] + 1}\n`);
  if (getOption('--extra-info-on-fatal-exception')) {
    parts.push(`\nRondo ${process.versions.rondo}, Node.js ${process.version}\n`);
  }
  native.writeStandard(2, parts.join(''));
}
