import { callable } from '../callable.ts';
import defer * as conversion from './duplex-from.ts';
import { DuplexEvents } from './event-tables.ts';
import { ReadableState } from './readable-state.ts';
import { initialize, Readable, startReading } from './readable.ts';
import type { Callback, DuplexOptions, QueuedWrite } from './types.ts';
import defer * as web from './web-adapters.ts';
import { Writable } from './writable.ts';
import { createWritingSide, startWriting } from './writing.ts';

const BORROWED = [
  'write',
  'cork',
  'uncork',
  'setDefaultEncoding',
  '_write',
  '_writev',
  'end',
  'destroy',
  'writable',
  'writableHighWaterMark',
  'writableObjectMode',
  'writableBuffer',
  'writableLength',
  'writableFinished',
  'writableCorked',
  'writableEnded',
  'writableNeedDrain',
] as const;

/** Methods are spelled out, because a class can override only those that are declared as methods. */
interface DuplexMembers extends Pick<
  Writable,
  Extract<(typeof BORROWED)[number], `writable${string}`> | '_writableState'
> {
  write(chunk: unknown, encoding?: string | Callback | null, callback?: Callback): boolean;
  end(chunk?: unknown, encoding?: string | Callback | null, callback?: Callback): this;
  cork(): void;
  uncork(): void;
  setDefaultEncoding(encoding: string): this;
  _write(chunk: unknown, encoding: string, callback: Callback): void;
  _writev?(writes: QueuedWrite[], callback: Callback): void;
  _final?(callback: Callback): void;
}

class DuplexMembers extends Readable {
  declare allowHalfOpen: boolean;

  static override from(body: unknown): Duplex {
    return conversion.toDuplex(body, 'body');
  }

  static override fromWeb(pair: unknown, options?: object): Duplex {
    return web.duplexFromWeb(pair, options);
  }

  static override toWeb(stream: unknown, options?: object): object {
    return web.duplexToWeb(stream, options);
  }

  override get destroyed(): boolean {
    return Boolean(this._readableState?.destroyed && this._writableState?.destroyed);
  }

  override set destroyed(value: boolean) {
    if (!this._readableState || !this._writableState) return;
    this._readableState.destroyed = this._writableState.destroyed = Boolean(value);
  }
}

function start(stream: Duplex): void {
  startReading(stream);
  startWriting(stream);
}

export type Duplex = DuplexMembers;
export const Duplex = callable(DuplexMembers, function Duplex(this: Duplex, options?: DuplexOptions) {
  if (!(this instanceof Duplex)) return Reflect.construct(Duplex, [options]);
  this._events ??= new DuplexEvents();
  const input = (this._readableState = new ReadableState(options, this, true));
  createWritingSide(this, options, true);
  this.allowHalfOpen = options?.allowHalfOpen !== false;
  if (options) {
    if (typeof options.read === 'function') this._read = options.read;
    if (options.readable === false) {
      input.readable = false;
      input.ended = input.endEmitted = true;
    }
    if (options.writable === false) {
      const output = this._writableState;
      output.writable = false;
      output.ending = output.ended = output.finished = true;
    }
  }
  initialize(this, options, start);
});

for (const name of BORROWED) {
  Object.defineProperty(Duplex.prototype, name, Object.getOwnPropertyDescriptor(Writable.prototype, name)!);
}
