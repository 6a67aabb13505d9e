// process.stdin, stdout and stderr, each made on first use. Until then `console` writes without a stream.

import * as net from 'binding:net';
import * as native from 'binding:tty';
import { thread } from '../process/process.ts';
import defer * as input from './input.ts';
import defer * as output from './output.ts';

let stdin: input.StandardInput | undefined;
const outputs: (output.StandardOutput | undefined)[] = [undefined, undefined, undefined];
const isTerminal: (boolean | undefined)[] = [undefined, undefined, undefined];

const outputOf = (fd: 1 | 2) => (outputs[fd] ??= output.openOutput(fd));

export const getStdin = () => (stdin ??= input.openInput());
export const getStdout = () => outputOf(1);
export const getStderr = () => outputOf(2);

/** Whether no script can have seen the stream, and no colours are due. */
export function isUntouched(fd: 1 | 2): boolean {
  return outputs[fd] === undefined && thread.id === 0 && !(isTerminal[fd] ??= net.kindOf(fd) === 'TTY');
}

/** For a descriptor that `isUntouched`. Errors are ignored; only a slow reader makes the stream necessary. */
export function writeDirect(fd: 1 | 2, text: string): void {
  const rest = native.writeStandard(fd, text);
  if (rest !== undefined) output.writeQuietly(outputOf(fd), new Uint8Array(rest));
}

/** Before the process exits, waits for the readers of pipes to take what is still queued. */
export function flushStdio(): void {
  for (const stream of outputs) if (stream !== undefined) output.flush(stream);
}
