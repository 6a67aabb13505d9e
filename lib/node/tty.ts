import * as native from 'binding:net';
import { defineLazy } from '../internal/lazy.ts';
import defer * as streams from '../internal/tty/streams.ts';

function isatty(fd: unknown): boolean {
  return typeof fd === 'number' && (fd | 0) === fd && native.kindOf(fd) === 'TTY';
}

// Most packages want only `isatty`, which needs no streams.
const tty = { isatty } as { isatty: typeof isatty } & Pick<typeof streams, 'ReadStream' | 'WriteStream'>;
defineLazy(tty, 'ReadStream', () => streams.ReadStream);
defineLazy(tty, 'WriteStream', () => streams.WriteStream);

export default tty;
