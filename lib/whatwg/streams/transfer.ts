// A transferred stream stays where it was, piped through a MessagePort to its stand-in on the other side.

import { kPermit } from '../../internal/symbols.ts';
import { ignore } from '../../internal/values.ts';
import { DOMException } from '../dom-exception.ts';
import { MessageChannel, type MessagePort } from '../messaging.ts';
import { pipeCores } from './pipe.ts';
import { ValueCore } from './readable-core.ts';
import { type ReadableStream, readableCoreOf, wrapReadable } from './readable.ts';
import { TransformStream } from './transform.ts';
import { WritableCore } from './writable-core.ts';
import { type WritableStream, writableCoreOf, wrapWritable } from './writable.ts';

type Message = [kind: 'chunk' | 'pull' | 'close' | 'error', value?: unknown];

function send(port: MessagePort, ...message: Message): void {
  try {
    port.postMessage(message);
  } catch (error) {
    port.postMessage(['error', error]);
    port.close();
    throw error;
  }
  if (message[0] === 'close' || message[0] === 'error') port.close();
}

/** The port keeps its thread alive only while an answer is awaited. */
function listen(port: MessagePort, onMessage: (...message: Message) => void): void {
  port.on('message', (message: Message) => onMessage(...message));
  port.on('messageerror', (error: unknown) => onMessage('error', error));
  port.on('close', () => onMessage('error', new DOMException('The other side of the stream has gone.', 'AbortError')));
  port.unref();
}

function receiver(port: MessagePort): ValueCore {
  const core = new ValueCore({ highWaterMark: 0 });
  listen(port, (kind, value) => {
    port.unref();
    if (kind === 'chunk') return core.enqueue(value);
    if (kind === 'close') core.close();
    else if (core.isOpen) core.error(value);
    port.close();
  });
  return core.begin({
    pull() {
      // A pipe from the far side may wait for ever, but a script's read needs its answer.
      if (!core.lease?.closed.watcher) port.ref();
      send(port, 'pull');
    },
    cancel: (reason) => send(port, 'error', reason),
  });
}

function sender(port: MessagePort): WritableCore {
  const core = new WritableCore({ highWaterMark: 1 });
  let wanted = Promise.withResolvers<void>();
  listen(port, (kind, value) => {
    if (kind === 'error') core.error(value);
    wanted.resolve();
  });
  return core.begin({
    async write(chunk) {
      const isFromScript = !core.lease?.closed.watcher;
      if (isFromScript) port.ref();
      await wanted.promise;
      port.unref();
      wanted = Promise.withResolvers();
      send(port, 'chunk', chunk);
    },
    close: () => send(port, 'close'),
    abort: (reason) => send(port, 'error', reason),
  });
}

export function checkUnlocked(...streams: { locked: boolean }[]): void {
  if (streams.some((stream) => stream.locked))
    throw new DOMException('Cannot transfer a locked stream', 'DataCloneError');
}

export function exportReadable(stream: ReadableStream): MessagePort {
  const { port1, port2 } = new MessageChannel();
  pipeCores(readableCoreOf(stream)!, sender(port1), {}).catch(ignore);
  return port2;
}

export function exportWritable(stream: WritableStream): MessagePort {
  const { port1, port2 } = new MessageChannel();
  pipeCores(receiver(port1), writableCoreOf(stream)!, {}).catch(ignore);
  return port2;
}

export const reviveReadable = ([port]: MessagePort[]) => wrapReadable(receiver(port));
export const reviveWritable = ([port]: MessagePort[]) => wrapWritable(sender(port));

export function reviveTransform(ports: MessagePort[]): TransformStream {
  return new TransformStream(kPermit, reviveReadable(ports), reviveWritable(ports.slice(1)));
}

export const carrying = (...ports: MessagePort[]) => ({ data: ports, transfer: ports });
