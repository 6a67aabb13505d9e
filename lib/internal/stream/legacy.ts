// Stream, the base of all streams: an emitter with the `pipe` of Node's first versions.

import { callable } from '../callable.ts';
import { EventEmitter } from '../events/emitter.ts';
import type { AnyStream, Listener, Loose } from './types.ts';

/** Also works on the emitters of old packages, which lack the method. */
export function prependListener(emitter: AnyStream, name: string, listener: Listener): void {
  const { prependListener: prepend, _events: table } = emitter as Loose & { _events?: Record<string, unknown> };
  if (typeof prepend === 'function') prepend.call(emitter, name, listener);
  else if (table?.[name]) table[name] = [listener, table[name]].flat();
  else emitter.on(name, listener);
}

class StreamMembers extends EventEmitter {
  pipe<Destination extends AnyStream>(destination: Destination, options?: { end?: boolean }): Destination {
    const source = this as unknown as AnyStream;
    const added: [AnyStream, string, Listener][] = [];
    const listen = (emitter: AnyStream, name: string, listener: Listener) => {
      added.push([emitter, name, listener]);
      if (name === 'error') prependListener(emitter, name, listener);
      else emitter.on(name, listener);
    };
    const disconnect = () => added.forEach(([emitter, name, listener]) => emitter.removeListener(name, listener));

    listen(source, 'data', (chunk) => {
      if (destination.writable && destination.write!(chunk) === false) source.pause?.();
    });
    listen(destination, 'drain', () => source.readable && source.resume?.());
    if (options?.end !== false && !(destination as AnyStream as Loose)._isStdio) {
      let isOver = false;
      const onlyFirst = (action: () => unknown) => () => isOver || ((isOver = true), action());
      listen(
        source,
        'end',
        onlyFirst(() => destination.end!()),
      );
      listen(
        source,
        'close',
        onlyFirst(() => destination.destroy?.()),
      );
    }
    for (const emitter of [source, destination]) {
      listen(emitter, 'error', (error) => {
        disconnect();
        if (EventEmitter.prototype.listenerCount.call(emitter, 'error') === 0) emitter.emit('error', error);
      });
    }
    listen(source, 'end', disconnect);
    listen(source, 'close', disconnect);
    listen(destination, 'close', disconnect);
    destination.emit('pipe', source);
    return destination;
  }
}

export type Stream = StreamMembers;
export const Stream = callable(StreamMembers, function Stream(this: Stream, options?: { captureRejections?: boolean }) {
  EventEmitter.call(this, options);
});
