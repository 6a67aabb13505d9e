// Whether to colour output.

import defer * as depth from '../tty/colors.ts';
import defer * as current from '../process/process.ts';

export interface ColorStream {
  isTTY?: boolean;
  getColorDepth?(): number;
}

export function wantsColor(stream: object | undefined): boolean {
  if (current.process.env.FORCE_COLOR !== undefined) return depth.getColorDepth() > 2;
  const terminal = stream as ColorStream | undefined;
  return Boolean(terminal?.isTTY) && (typeof terminal!.getColorDepth !== 'function' || terminal!.getColorDepth() > 2);
}
