// A Duplex that stands for two other streams: it writes to one and reads from the other.

import { AbortError } from '../errors/common.ts';
import { Duplex } from './duplex.ts';
import type { AnyStream, Callback, DuplexOptions } from './types.ts';

export class Bridge extends Duplex {
  readonly #sink: AnyStream | undefined;
  readonly #source: AnyStream | undefined;
  readonly #tearDown: (error: Error | null) => void;
  #onDrained: Callback | undefined;
  #onSinkDone: Callback | undefined;
  #onSettled: Callback | undefined;
  #isSettled = false;
  #wantsData = true;

  constructor(
    sink: AnyStream | undefined,
    source: AnyStream | undefined,
    modes: DuplexOptions,
    tearDown: (error: Error | null) => void,
  ) {
    super({ ...modes, readable: source !== undefined, writable: sink !== undefined });
    this.#sink = sink;
    this.#source = source;
    this.#tearDown = tearDown;
    sink?.on('drain', () => {
      const callback = this.#onDrained;
      this.#onDrained = undefined;
      callback?.();
    });
    source?.on('readable', () => this.#wantsData && this._read());
    source?.on('end', () => this.push(null));
  }

  /** What was written has all arrived. */
  static sinkDone(bridge: Bridge): void {
    const callback = bridge.#onSinkDone;
    bridge.#onSinkDone = undefined;
    callback?.();
  }

  /** The inner streams have failed, or one of them is done. Destruction waits for this. */
  static settle(bridge: Bridge, error: unknown): void {
    const callback = bridge.#onSettled;
    bridge.#onSettled = undefined;
    bridge.#isSettled = true;
    if (callback) callback(error as Error);
    else if (error) bridge.destroy(error);
  }

  override _write(chunk: unknown, encoding: string, callback: Callback): void {
    if (this.#sink!.write!(chunk, encoding)) callback();
    else this.#onDrained = callback;
  }

  override _final(callback: Callback): void {
    this.#onSinkDone = callback;
    this.#sink!.end!();
  }

  override _read(): void {
    this.#wantsData = false;
    for (let chunk; (chunk = this.#source!.read!()) !== null;) {
      if (!this.push(chunk)) return;
    }
    this.#wantsData = true;
  }

  override _destroy(error: Error | null, callback: Callback): void {
    this.#wantsData = false;
    this.#onDrained = this.#onSinkDone = undefined;
    if (!this.#isSettled) {
      error ??= new AbortError();
      this.#onSettled = callback;
    }
    const wasSettled = this.#isSettled;
    this.#tearDown(error);
    if (wasSettled) callback(error);
  }
}

export function modesOf(sink: unknown, source: unknown): DuplexOptions {
  return {
    writableObjectMode: Boolean((sink as DuplexOptions | undefined)?.writableObjectMode),
    readableObjectMode: Boolean((source as DuplexOptions | undefined)?.readableObjectMode),
  };
}
