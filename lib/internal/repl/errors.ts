// How the REPL shows what was thrown.

import { isError } from '../util/types.ts';
import { asDynamicImport } from './syntax.ts';

const OWN_FRAME = /^\s+at (?:async )?REPL\d+:\d+:\d+$/;
const HEADLINE = /^\[?(?:[A-Z]\w*)?Error/;
const WIDTH = 80;

/** Takes the REPL's own frames and file names from the stack. */
function tidy(error: Error, input: string): void {
  const lines = error.stack!.replace(/^REPL\d+:\d+\r?\n/, '').split('\n');
  const isFrame = (line: string) => /^\s+at /.test(line);
  const last = lines.findLastIndex((line) => OWN_FRAME.test(line));
  const isSyntax =
    error.name === 'SyntaxError' || (error as { code?: string }).code === 'ERR_SCRIPT_EXECUTION_INTERRUPTED';
  let stack = (isSyntax ? lines.filter((line) => !isFrame(line)) : last < 0 ? lines : lines.slice(0, last)).join('\n');
  if (error.message === 'Cannot use import statement outside a module') {
    const message =
      `Cannot use import statement inside the Node.js REPL, ` +
      `alternatively use dynamic import: ${asDynamicImport(input) ?? 'await import()'}`;
    stack = stack.replace(error.message, () => message);
    error.message = message;
  }
  Reflect.set(error, 'stack', stack);
}

export function describeThrown(thrown: unknown, input: string, write: (value: unknown) => string): string {
  if (isError(thrown) && typeof thrown.stack === 'string') tidy(thrown, input);
  let shown = write(thrown);
  if (isError(thrown) && shown.startsWith('[') && shown.endsWith(']')) shown = shown.slice(1, -1);
  const lines = shown.trimEnd().split('\n');
  const headline = lines.findIndex((line) => HEADLINE.test(line));
  const isShort = headline < 0 ? lines.length === 1 : lines[headline].length < WIDTH;
  lines[Math.max(headline, 0)] = `Uncaught${isShort ? ' ' : ':\n'}${lines[Math.max(headline, 0)]}`;
  return `${lines.join('\n')}\n`;
}
