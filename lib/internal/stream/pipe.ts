import defer * as host from '../process/process.ts';
import { nextTick } from '../loop/ticks.ts';
import { AWAITING_DRAIN } from './flags.ts';
import { prependListener } from './legacy.ts';
import { fail } from './lifecycle.ts';
import type { ReadableState } from './readable-state.ts';
import type { Readable } from './readable.ts';
import type { AnyStream } from './types.ts';

/** Goes with the `unpipe` event, so that of two pipes between the same streams only one is taken down. */
export interface UnpipeInfo {
  hasUnpiped: boolean;
}

/** Standard output and error outlive what is piped to them. Only a stream with their mark can be one. */
export function isStandardOutput(stream: AnyStream): boolean {
  if (!(stream as { _isStdio?: boolean })._isStdio) return false;
  const { stdout, stderr } = host.process as unknown as Record<string, unknown>;
  return stream === stdout || stream === stderr;
}

/** One connection made by `source.pipe(destination)`. */
export class Pipe {
  readonly onData = (chunk: unknown) => this.forward(chunk);
  readonly #source: Readable;
  readonly #state: ReadableState;
  readonly #destination: AnyStream;
  #onDrain: (() => void) | undefined;
  #isConnected = true;

  constructor(source: Readable, destination: AnyStream) {
    this.#source = source;
    this.#state = source._readableState;
    this.#destination = destination;
  }

  connect(endsDestination: boolean): void {
    const source = this.#source;
    const state = this.#state;
    const destination = this.#destination;
    if (state.pipes.push(destination) === 2 && !state.multiAwaitDrain) {
      state.multiAwaitDrain = true;
      state.awaitDrainWriters = new Set(state.awaitDrainWriters ? [state.awaitDrainWriters as AnyStream] : []);
    }
    state.latestPipe = this;

    const leave = () => source.unpipe(destination);
    const onEnd = endsDestination ? () => destination.end!() : leave;
    const onDone = () => {
      destination.removeListener('close', onDone);
      destination.removeListener('finish', onDone);
      leave();
    };
    const onError = (error: unknown) => {
      leave();
      destination.removeListener('error', onError);
      if (destination.listenerCount('error') > 0) return;
      const side = destination._writableState ?? destination._readableState;
      if (side && !side.errorEmitted) fail(destination, error);
      else destination.emit('error', error);
    };
    const onUnpipe = (from: unknown, info?: UnpipeInfo) => {
      if (from !== source || info?.hasUnpiped !== false) return;
      info.hasUnpiped = true;
      destination.removeListener('close', onDone);
      destination.removeListener('finish', onDone);
      if (this.#onDrain) destination.removeListener('drain', this.#onDrain);
      destination.removeListener('error', onError);
      destination.removeListener('unpipe', onUnpipe);
      source.removeListener('end', onEnd);
      this.#disconnect();
    };

    if (state.endEmitted) nextTick(onEnd);
    else source.once('end', onEnd);
    destination.on('unpipe', onUnpipe);
    source.on('data', this.onData);
    prependListener(destination, 'error', onError);
    destination.on('close', onDone);
    destination.on('finish', onDone);
    destination.emit('pipe', source);
    if (destination.writableNeedDrain === true) this.#awaitDrain();
    else if (!state.flowing) source.resume();
  }

  forward(chunk: unknown): void {
    try {
      if (this.#destination.write!(chunk) === false) this.#awaitDrain();
    } catch (error) {
      if (typeof this.#destination.destroy !== 'function') throw error;
      this.#destination.destroy(error);
    }
  }

  #awaitDrain(): void {
    const state = this.#state;
    const destination = this.#destination;
    // The write may have unpiped, and then nothing would resume the source.
    if (!this.#isConnected) return;
    if (state.pipes.includes(destination)) {
      state.flags |= AWAITING_DRAIN;
      state.multiAwaitDrain = state.pipes.length > 1;
      if (state.multiAwaitDrain) (state.awaitDrainWriters as Set<AnyStream>).add(destination);
      else state.awaitDrainWriters = destination;
    }
    this.#source.pause();
    if (!this.#onDrain) destination.on('drain', (this.#onDrain = () => this.#drained()));
  }

  #drained(): void {
    const state = this.#state;
    if (state.multiAwaitDrain) {
      const awaited = state.awaitDrainWriters as Set<AnyStream>;
      awaited.delete(this.#destination);
      if (awaited.size > 0) return;
    } else if (state.awaitDrainWriters === this.#destination) {
      state.awaitDrainWriters = null;
    }
    if (this.#source.listenerCount('data') > 0) this.#source.resume();
  }

  #disconnect(): void {
    const state = this.#state;
    this.#source.removeListener('data', this.onData);
    this.#isConnected = false;
    if (state.latestPipe === this) state.latestPipe = null;
    // The drain that the source waits for will not be heard any more.
    const isAwaited = this.#onDrain && state.awaitDrainWriters && this.#destination._writableState?.needDrain !== false;
    if (isAwaited) this.#drained();
  }
}
