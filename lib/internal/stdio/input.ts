// The stream behind process.stdin, by what the descriptor leads to.

import * as native from 'binding:net';
import defer * as files from '../fs/read-stream.ts';
import { nextTick } from '../loop/ticks.ts';
import type { StreamHandle } from '../net/handle.ts';
import defer * as sockets from '../net/socket.ts';
import { Readable } from '../stream/readable.ts';
import defer * as terminals from '../tty/streams.ts';

export type StandardInput = Readable & { fd: number; isTTY?: boolean; _handle?: StreamHandle | null };

function create(): object {
  switch (native.kindOf(0)) {
    case 'TTY':
      return new terminals.ReadStream(0);
    case 'FILE':
      return new files.ReadStream(null, { fd: 0, autoClose: false });
    case 'PIPE':
    case 'TCP':
      return new sockets.Socket({ fd: 0, readable: true, writable: false, manualStart: true });
    default: {
      const empty = new Readable({ read() {} });
      empty.push(null);
      return empty;
    }
  }
}

/** Unlike a socket, paused input does not read ahead: that would keep the process alive, and rob its children. */
function releaseIfPaused(stream: StandardInput): void {
  if (!stream._handle?.reading || stream.readableFlowing) return;
  stream._readableState.reading = stream._handle.reading = false;
  stream._handle.readStop();
}

export function openInput(): StandardInput {
  const stream = Object.assign(create(), { fd: 0 }) as StandardInput;
  stream.on('pause', () => nextTick(releaseIfPaused, stream));
  return stream;
}
