// A stream's facts are bits of one integer, so that one test covers several and a state stays small.
// Elsewhere, and for packages, each is a property of the state under Node's name for it.

export const OBJECT_MODE = 1 << 0;
/** Inside `_read`, `_write` or `_final`, or before the first of them: events must wait for a tick. */
export const SYNC = 1 << 1;
export const CONSTRUCTED = 1 << 2;
export const DESTROYED = 1 << 3;
export const ERRORED = 1 << 4;
export const ERROR_EMITTED = 1 << 5;
export const CLOSE_EMITTED = 1 << 6;
export const CLOSED = 1 << 24;
export const EMITS_CLOSE = 1 << 25;
export const AUTO_DESTROYS = 1 << 26;
export const FRESH = SYNC | CONSTRUCTED | EMITS_CLOSE | AUTO_DESTROYS;

export const FLOWING = 1 << 7;
/** `_read` was called and has not pushed yet. */
export const READING = 1 << 8;
export const READING_MORE = 1 << 9;
export const ENDED = 1 << 10;
export const NEED_READABLE = 1 << 11;
export const EMITTED_READABLE = 1 << 12;
export const DATA_EMITTED = 1 << 13;
export const DECODING = 1 << 14;
/** `awaitDrainWriters` may name someone. */
export const AWAITING_DRAIN = 1 << 15;
export const END_EMITTED = 1 << 16;
export const READABLE_LISTENING = 1 << 17;
export const RESUME_SCHEDULED = 1 << 18;
export const MULTI_AWAIT_DRAIN = 1 << 19;
export const HAS_CONSUMER = 1 << 20;

export const WRITING = 1 << 7;
export const ENDING = 1 << 8;
export const NEED_DRAIN = 1 << 9;
export const CORKED = 1 << 10;
/** The queue may have writes in it. */
export const QUEUED = 1 << 11;
/** The write under way came with a callback. */
export const HAS_CALLBACK = 1 << 12;
/** A tick that acknowledges writes is on its way. */
export const ACKNOWLEDGING = 1 << 13;
/** The stream is a Transform. */
export const RELAYING = 1 << 14;
export const DECODES_STRINGS = 1 << 15;
export const BUFFER_PROCESSING = 1 << 16;
export const WRITES_ENDED = 1 << 17;
export const FINAL_CALLED = 1 << 18;
export const PREFINISHED = 1 << 19;
export const FINISHED = 1 << 20;

export const withFlag = (flags: number, flag: number, isOn: unknown) => (isOn ? flags | flag : flags & ~flag);

export function nameFlags(prototype: object, names: Record<string, number>): void {
  for (const [name, flag] of Object.entries(names)) {
    Object.defineProperty(prototype, name, {
      configurable: true,
      get(this: { flags: number }) {
        return (this.flags & flag) !== 0;
      },
      set(this: { flags: number }, isOn: unknown) {
        this.flags = withFlag(this.flags, flag, isOn);
      },
    });
  }
}
