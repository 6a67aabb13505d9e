// The stream behind process.stdout or process.stderr, by what the descriptor leads to.

import * as native from 'binding:net';
import defer * as files from '../fs/sync-write-stream.ts';
import { nextTick } from '../loop/ticks.ts';
import type { StreamHandle } from '../net/handle.ts';
import defer * as sockets from '../net/socket.ts';
import { process } from '../process/process.ts';
import type { Callback } from '../stream/types.ts';
import { Writable } from '../stream/writable.ts';
import defer * as terminals from '../tty/streams.ts';
import { ignore } from '../values.ts';

export type StandardOutput = Writable & { fd: number; isTTY?: boolean; _type?: string; _handle?: StreamHandle | null };

/** At exit, a reader that takes nothing for this long is given up. */
const PATIENCE_MS = 5000;

function create(fd: number): [stream: object, type?: string] {
  switch (native.kindOf(fd)) {
    case 'TTY': {
      const terminal = new terminals.WriteStream(fd);
      process.on('SIGWINCH', () => terminal._refreshSize());
      return [terminal, 'tty'];
    }
    case 'FILE':
      return [new files.SyncWriteStream(fd, { autoClose: false }), 'fs'];
    case 'PIPE':
    case 'TCP':
      return [new sockets.Socket({ fd, readable: false, writable: true }), 'pipe'];
    default:
      return [new Writable({ write: (_chunk, _encoding, done) => done() })];
  }
}

/** The descriptor stays open, and the stream usable, whatever has happened to it. */
function survive(this: StandardOutput, error: Error | null, done: Callback): void {
  done(error);
  this._undestroy();
  if (!this._writableState.emitClose) nextTick(() => this.emit('close'));
}

export function openOutput(fd: number): StandardOutput {
  const [stream, _type] = create(fd) as [StandardOutput, string?];
  return Object.assign(stream, { _type, fd, _isStdio: true, destroySoon: stream.destroy, _destroy: survive });
}

export function writeQuietly(stream: StandardOutput, bytes: Uint8Array): void {
  stream.write(bytes, (error) => void (error && stream.listenerCount('error') === 0 && stream.once('error', ignore)));
}

export function flush({ _handle: handle, _writableState: state }: StandardOutput): void {
  if (!handle || state.length === 0) return;
  if (state.corked === 0) handle.writeAll(state.queue.takeAll());
  native.flushBlocking(handle.id, PATIENCE_MS);
}
