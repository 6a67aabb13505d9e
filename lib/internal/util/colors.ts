// Whether to colour output.

import defer * as depth from '../../node/tty.ts';
import defer * as current from '../process/process.ts';

export interface ColorStream {
  isTTY?: boolean;
  getColorDepth?(): number;
}

export function wantsColor(stream: object | undefined): boolean {
  if (current.process.env.FORCE_COLOR !== undefined) return depth.default.WriteStream.prototype.getColorDepth() > 2;
  const terminal = stream as ColorStream | undefined;
  return Boolean(terminal?.isTTY) && (typeof terminal!.getColorDepth !== 'function' || terminal!.getColorDepth() > 2);
}
