// The warning for `new Buffer()`: once, and not for code in node_modules, which the user cannot fix.

import * as native from 'binding:buffer';
import { getOption } from '../options.ts';
import { emitWarning } from '../process/warnings.ts';

const MESSAGE =
  'Buffer() is deprecated due to security and usability issues. ' +
  'Please use the Buffer.alloc(), Buffer.allocUnsafe(), or Buffer.from() methods instead.';

/** A look at the stack is slow, so a program that has made this many calls from packages is left alone. */
let looksLeft = 10_000;

export function warnOfConstructor(): void {
  if (looksLeft === 0) return;
  looksLeft--;
  if (!getOption('--pending-deprecation') && isCalledFromPackage()) return;
  looksLeft = 0;
  emitWarning(MESSAGE, 'DeprecationWarning', 'DEP0005');
}

/** Whether the nearest caller outside the library is in node_modules. */
export function isCalledFromPackage(): boolean {
  return /[\\/]node_modules[\\/]/.test(native.callerFile());
}
