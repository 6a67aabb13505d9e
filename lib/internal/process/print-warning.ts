// The listener that prints warnings.

import defer * as fs from '../../node/fs.ts';
import { console } from '../console/global.ts';
import { getOption } from '../options.ts';
import { process } from './process.ts';
import type { Warning } from './warnings.ts';

let hasShownHint = false;

function programName(): string {
  return process.argv0.slice(process.argv0.lastIndexOf('/') + 1) || 'rondo';
}

export function printWarning(warning: Warning): void {
  if (!(warning instanceof Error)) return;
  const { name, code, detail } = warning;
  const isDeprecation = name === 'DeprecationWarning';
  if (isDeprecation && process.noDeprecation) return;
  if (getOption('--disable-warning').some((silenced) => silenced === code || silenced === name)) return;
  const isTraced = process.traceProcessWarnings || (isDeprecation && process.traceDeprecation);
  const summarize = typeof warning.toString === 'function' ? warning.toString : Error.prototype.toString;
  const body = (isTraced && warning.stack) || summarize.call(warning);
  const lines = [`(node:${process.pid}) ${code ? `[${code}] ` : ''}${body}`];
  if (typeof detail === 'string') lines.push(detail);
  if (!isTraced && !hasShownHint) {
    const flag = isDeprecation ? '--trace-deprecation' : '--trace-warnings';
    lines.push(`(Use \`${programName()} ${flag} ...\` to show where the warning was created)`);
    hasShownHint = true;
  }
  write(lines.join('\n'));
}

function write(text: string): void {
  const file = getOption('--redirect-warnings') || process.env.NODE_REDIRECT_WARNINGS;
  try {
    if (file) return fs.default.appendFileSync(file, `${text}\n`);
  } catch {
    // Standard error takes what the file cannot.
  }
  console.error(text);
}
