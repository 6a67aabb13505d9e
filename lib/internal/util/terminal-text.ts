// Text as a terminal shows it.

import * as native from 'binding:util';
import { validateString } from '../validators.ts';

// ECMA-48: a command string up to its terminator, or a control sequence up to its final byte.
const ESCAPES = new RegExp(
  [
    '(?:\x1b\\]|\x9d)[^\x07\x1b\x9c\x9d]*(?:\x07|\x1b\\\\|\x9c)',
    '[\x1b\x9b][[\\]()#;?]*(?:\\d{1,4}(?:[;:]\\d{0,4})*)?[\\dA-PR-TZcf-nq-uy=><~]',
  ].join('|'),
  'g',
);
const NOT_PRINTABLE_ASCII = /[^ -~]/;

export function stripVTControlCharacters(str: unknown): string {
  validateString(str, 'str');
  return str.includes('\x1b') || str.includes('\x9b') ? str.replace(ESCAPES, '') : str;
}

/** The number of columns that a text takes. */
export function displayWidth(text: string, skipsEscapes = true): number {
  if (!NOT_PRINTABLE_ASCII.test(text)) return text.length;
  return native.columnCount((skipsEscapes ? stripVTControlCharacters(text) : text).normalize());
}

export function terminalWidth(stream: object): number | undefined {
  const { isTTY, columns } = stream as { isTTY?: boolean; columns?: number };
  return isTTY ? columns : undefined;
}
