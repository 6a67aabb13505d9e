// Text as a terminal shows it.

import * as native from 'binding:util';
import { validateString } from '../validators.ts';

const NOT_PRINTABLE_ASCII = /[^ -~]/;

export function stripVTControlCharacters(str: unknown): string {
  validateString(str, 'str');
  return native.stripEscapes(str);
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
