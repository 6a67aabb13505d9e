// The `onread` option: data goes into the user's buffer and to a callback, bypassing the stream.

export interface OnRead {
  buffer: Uint8Array | (() => Uint8Array);
  callback(length: number, buffer: Uint8Array): boolean | void;
}

export class OwnBuffer {
  readonly #option: OnRead;
  #target: Uint8Array | undefined;
  /** What had arrived but not been delivered when the callback asked for a pause. */
  #held: Uint8Array | undefined;

  static from(option: OnRead | null | undefined): OwnBuffer | null {
    const hasBuffer = option?.buffer instanceof Uint8Array || typeof option?.buffer === 'function';
    return hasBuffer && typeof option.callback === 'function' ? new OwnBuffer(option) : null;
  }

  constructor(option: OnRead) {
    this.#option = option;
    this.#nextTarget();
  }

  get isHolding(): boolean {
    return this.#held !== undefined;
  }

  #nextTarget(): void {
    const { buffer } = this.#option;
    const next = typeof buffer === 'function' ? buffer() : buffer;
    if (next instanceof Uint8Array && next.length > 0) this.#target = next;
  }

  /** Delivers `bytes`, or else what is held, while the socket `wantsMore`. Returns whether to go on reading. */
  deliver(socket: object, wantsMore: () => boolean, bytes = this.#held): boolean {
    for (let left = bytes; left !== undefined; left = this.#held) {
      const target = this.#target ?? left;
      const length = Math.min(left.length, target.length);
      target.set(left.subarray(0, length));
      this.#held = length < left.length ? left.subarray(length) : undefined;
      const answer = this.#option.callback.call(socket, length, target);
      this.#nextTarget();
      if (answer === false || !wantsMore()) return false;
    }
    return true;
  }
}
