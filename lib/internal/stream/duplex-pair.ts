import { nextTick } from '../loop/ticks.ts';
import { Duplex } from './duplex.ts';
import type { Callback, DuplexOptions } from './types.ts';

class DuplexSide extends Duplex {
  #peer!: DuplexSide;
  /** Completes this side's write once the peer's reader wants more. */
  #onWanted: Callback | undefined;

  static pair(options?: DuplexOptions): [Duplex, Duplex] {
    const [one, other] = [new DuplexSide(options), new DuplexSide(options)];
    one.#peer = other;
    other.#peer = one;
    return [one, other];
  }

  override _read(): void {
    const callback = this.#peer.#onWanted;
    this.#peer.#onWanted = undefined;
    callback?.();
  }

  override _write(chunk: unknown, encoding: string, callback: Callback): void {
    if (!this.writableObjectMode && (chunk as Uint8Array).length === 0) return nextTick(callback);
    this.#peer.push(chunk, encoding);
    this.#onWanted = callback;
  }

  override _final(callback: Callback): void {
    this.#peer.on('end', callback);
    this.#peer.push(null);
  }

  override _destroy(error: Error | null, callback: Callback): void {
    const peer = this.#peer;
    if (!peer.destroyed) nextTick(() => (error ? peer.destroy() : peer.destroyed || peer.push(null)));
    callback(error);
  }
}

export const duplexPair = (options?: DuplexOptions) => DuplexSide.pair(options);
