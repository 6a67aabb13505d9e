// A worker's standard streams, which run over its control port.

import { Buffer } from '../buffer/buffer.ts';
import { asBuffer } from '../buffer/memory.ts';
import { Readable } from '../stream/readable.ts';
import type { QueuedWrite } from '../stream/types.ts';
import { Writable } from '../stream/writable.ts';
import type { Line } from './line.ts';
import type { StreamName } from './protocol.ts';

/** A writer waits once this much has been sent and not read. */
const WINDOW = 64 * 1024;

function toSendable({ chunk, encoding }: QueuedWrite): string | Uint8Array {
  if (typeof chunk === 'string' && encoding === 'utf8') return chunk;
  // A view would take all of its buffer along, and that may be Buffer's pool.
  return new Uint8Array(typeof chunk === 'string' ? Buffer.from(chunk, encoding as 'utf8') : (chunk as Uint8Array));
}

export function openWriter(line: Line, name: StreamName): Writable {
  let unread = 0;
  let resume: (() => void) | undefined;
  const proceed = () => {
    const waiting = resume;
    resume = undefined;
    line.hold(name, false);
    waiting?.();
  };
  line.onRead[name] = (amount) => (unread -= amount) < WINDOW && proceed();
  return new Writable({
    decodeStrings: false,
    writev(writes, done) {
      const chunks = writes.map(toSendable);
      line.send(['data', name, chunks]);
      for (const chunk of chunks) unread += chunk.length;
      if (unread < WINDOW) return done();
      resume = done;
      line.hold(name, true);
    },
    final(done: () => void) {
      line.send(['data', name, [null]]);
      done();
    },
  });
}

/** With `holdsLoop`, a reader that waits for data keeps its thread alive. */
export function openReader(line: Line, name: StreamName, holdsLoop: boolean): Readable {
  let unacknowledged = 0;
  const reader = new Readable({
    read() {
      line.hold(name, holdsLoop);
      if (unacknowledged < WINDOW / 2) return;
      line.send(['read', name, unacknowledged]);
      unacknowledged = 0;
    },
  });
  line.onData[name] = (chunk) => {
    if (chunk === null) {
      line.hold(name, false);
      line.onData[name] = undefined;
    }
    unacknowledged += chunk?.length ?? 0;
    reader.push(chunk instanceof Uint8Array ? asBuffer(chunk) : chunk);
  };
  return reader;
}
