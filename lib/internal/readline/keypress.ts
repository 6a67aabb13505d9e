import { StringDecoder } from '../buffer/string-decoder.ts';
import type { EventEmitter } from '../events/emitter.ts';
import { clearTimeout, setTimeout } from '../loop/timers.ts';
import { decodeKey, isUnfinished } from './keys.ts';

/** How long a lone escape waits to become a sequence. GNU Readline waits as long. */
const ESCAPE_TIMEOUT_MS = 500;

interface Listener {
  escapeCodeTimeout?: number;
  /** False for all but the last character of a paste, in which a tab is text. */
  isCompletionEnabled?: boolean;
  _sawKeyPress?: boolean;
}

const decoding = new WeakSet<object>();

export function emitKeypressEvents(stream: EventEmitter, reader: Listener = {}): void {
  if (decoding.has(stream)) return;
  decoding.add(stream);
  const decoder = new StringDecoder('utf8');
  let sequence = '';
  let timer: ReturnType<typeof setTimeout> | undefined;

  function emitKey(): void {
    const key = decodeKey(sequence);
    sequence = '';
    stream.emit('keypress', key.sequence![0] === '\x1b' ? undefined : key.sequence, key);
  }

  function onData(chunk: string | Uint8Array): void {
    if (stream.listenerCount('keypress') === 0) {
      stream.removeListener('data', onData).on('newListener', onNewListener);
      return;
    }
    const signs = [...decoder.write(chunk)];
    if (signs.length > 0) clearTimeout(timer);
    reader._sawKeyPress = signs.length === 1;
    for (const [index, sign] of signs.entries()) {
      reader.isCompletionEnabled = index === signs.length - 1;
      sequence += sign;
      if (!isUnfinished(sequence)) emitKey();
    }
    if (sequence.endsWith('\x1b')) timer = setTimeout(emitKey, reader.escapeCodeTimeout ?? ESCAPE_TIMEOUT_MS);
  }

  function onNewListener(event: string): void {
    if (event === 'keypress') stream.on('data', onData).removeListener('newListener', onNewListener);
  }

  if (stream.listenerCount('keypress') > 0) stream.on('data', onData);
  else stream.on('newListener', onNewListener);
}
