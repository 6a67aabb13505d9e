import * as native from 'binding:zlib';
import { setImmediate } from '../loop/immediates.ts';
import { Watchlist } from '../watchlist.ts';
import { constants } from './constants.ts';
import { type Plan, toError } from './plan.ts';
import { LARGEST_INLINE_OUTPUT } from './whole.ts';

const abandoned = new Watchlist((id) => native.close(id));

/** A codec that keeps its state between pieces of input. Packages know it as `stream._handle`. */
export class CodecHandle {
  readonly plan: Plan;
  /** After `writeSync`: the room and the input that were left. */
  readonly leftOver = [0, 0];
  private id: number;
  private readonly watch: number;
  private unflushed = 0;

  constructor(plan: Plan) {
    this.plan = plan;
    abandoned.catchUp();
    this.id = native.open(plan.settings);
    this.watch = abandoned.add(this, this.id);
  }

  /** Calls back in a later turn of the loop, with a bounded amount of output. */
  feed(input: Uint8Array, flush: number, done: native.Done): void {
    const { chunkSize, smallInput, flushes } = this.plan;
    const limit = Math.max(chunkSize, LARGEST_INLINE_OUTPUT);
    // Brotli and zstd put their work off until they have a block, so small pieces can add up to a large job.
    const [mode] = this.plan.settings;
    const defersWork = mode === constants.BROTLI_ENCODE || mode === constants.ZSTD_COMPRESS;
    this.unflushed = (defersWork ? this.unflushed : 0) + input.length;
    if (this.unflushed > smallInput) native.feedLater(this.id, input, flush, limit, done);
    else setImmediate(done, null, native.feed(this.id, input, flush, limit));
    if (flush !== flushes.none) this.unflushed = 0;
  }

  feedAsync(input: Uint8Array, flush: number): Promise<native.Progress> {
    return new Promise((resolve) => this.feed(input, flush, (_, progress) => resolve(progress)));
  }

  feedNow(input: Uint8Array, flush: number, limit: number): native.Progress {
    return native.feed(this.id, input, flush, limit);
  }

  /** Node's own low-level call, which image decoders use to inflate a known amount. */
  writeSync(
    flush: number,
    input: Uint8Array,
    from: number,
    count: number,
    output: Uint8Array,
    to: number,
    room: number,
  ): void {
    const [produced, consumed, , failure] = this.feedNow(input.subarray(from, from + count), flush, room);
    if (failure) throw toError(failure, this.plan);
    output.set(new Uint8Array(produced), to);
    this.leftOver[0] = room - produced.byteLength;
    this.leftOver[1] = count - consumed;
  }

  setLevel(level: number, strategy: number): void {
    native.setLevel(this.id, level, strategy);
  }

  reset(): void {
    native.reset(this.id);
  }

  close(): void {
    if (this.id === 0) return;
    abandoned.remove(this.watch);
    native.close(this.id);
    this.id = 0;
  }
}
