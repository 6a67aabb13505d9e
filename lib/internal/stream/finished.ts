// Tells, once, that a stream is done or that it never will be.

import { abortedBy } from '../errors/common.ts';
import defer * as aborts from '../events/abort.ts';
import { getContext, inContext } from '../loop/context.ts';
import { nextTick } from '../loop/ticks.ts';
import { kCustomPromisify } from '../symbols.ts';
import { validateAbortSignal, validateBoolean, validateFunction, validateObject } from '../validators.ts';
import { ignore } from '../values.ts';
import { notAStream, prematureClose } from './errors.ts';
import * as probes from './probes.ts';
import type { AnyStream, Callback, Listener, Loose, SignalLike } from './types.ts';

export interface FinishedOptions {
  readable?: boolean;
  writable?: boolean;
  error?: boolean;
  signal?: SignalLike;
  cleanup?: boolean;
}

export function onAbort(signal: SignalLike, listener: () => void): Disposable {
  return aborts.addAbortListener(signal as never, listener);
}

class Watcher {
  private readonly stream: Loose;
  private readonly context = getContext();
  /** Emitter, event and listener, in threes. */
  private readonly listening: unknown[] = [];
  private callback: Callback | undefined;
  private abortListener: Disposable | undefined;
  private awaitsEnd = false;
  private awaitsFinish = false;
  private hasEnded = false;
  private hasFinished = false;
  /** Then `close` is the event to report on, so that resources are released by the time of the callback. */
  private expectsClose = false;

  constructor(stream: unknown, callback: Callback) {
    this.stream = stream as Loose;
    this.callback = callback;
  }

  watchWeb(): void {
    const { promise } = this.stream[probes.kClosed] as { promise: Promise<unknown> };
    const report = (error: unknown) => nextTick(() => this.report(error));
    promise.then(report, report);
  }

  watch(options: FinishedOptions): void {
    const { stream } = this;
    const canRead = probes.hasReadingSide(stream);
    const canWrite = probes.hasWritingSide(stream);
    this.awaitsEnd = options.readable ?? canRead;
    this.awaitsFinish = options.writable ?? canWrite;
    this.hasEnded = probes.hasEnded(stream, true) === true;
    this.hasFinished = probes.hasFinished(stream, true) === true;
    this.expectsClose = this.awaitsEnd === canRead && this.awaitsFinish === canWrite && probes.promisesClose(stream);

    const onClose = () => this.onClose();
    const onFinish = () => this.onFinish();
    if (probes.isClientRequest(stream)) {
      this.listen(stream, 'complete', onFinish);
      if (!this.expectsClose) this.listen(stream, 'abort', onClose);
      const onRequest = () => this.listen(stream.req as AnyStream, 'finish', onFinish);
      if (stream.req) onRequest();
      else this.listen(stream, 'request', onRequest);
    } else if (this.awaitsFinish && !stream._writableState) {
      const onLegacyEnd = () => stream.writable || this.onFinish();
      this.listen(stream, 'end', onLegacyEnd);
      this.listen(stream, 'close', onLegacyEnd);
    }
    if (!this.expectsClose && typeof stream.aborted === 'boolean') this.listen(stream, 'aborted', onClose);
    this.listen(stream, 'end', () => this.onEnd());
    this.listen(stream, 'finish', onFinish);
    if (options.error !== false) this.listen(stream, 'error', (error) => this.report(error));
    this.listen(stream, 'close', onClose);
    this.catchUp(onClose);
  }

  watchSignal(signal: SignalLike): void {
    const abort = () => {
      this.unlisten();
      this.report(abortedBy(signal));
    };
    if (signal.aborted) nextTick(abort);
    else this.abortListener = onAbort(signal, abort);
  }

  stop(): void {
    this.callback = undefined;
    this.abortListener?.[Symbol.dispose]();
    this.unlisten();
  }

  /** The events may all lie in the past. */
  private catchUp(onClose: () => void): void {
    const { stream, expectsClose } = this;
    const reportError = () => this.report(...[probes.errorOf(stream)].filter(isRealError));
    if (probes.isClosed(stream)) return nextTick(onClose);
    if (stream._writableState?.errorEmitted || stream._readableState?.errorEmitted) {
      if (!expectsClose) nextTick(reportError);
      return;
    }
    const onlyWrote =
      !this.awaitsEnd &&
      (!expectsClose || probes.isReadable(stream)) &&
      (this.hasFinished || probes.isWritable(stream) === false) &&
      !stream._writableState?.pendingcb;
    const onlyRead =
      !this.awaitsFinish &&
      (!expectsClose || probes.isWritable(stream)) &&
      (this.hasEnded || probes.isReadable(stream) === false);
    if (onlyWrote || onlyRead || (stream._readableState && stream.req && stream.aborted)) nextTick(reportError);
  }

  private onEnd(): void {
    const { stream } = this;
    this.hasEnded = true;
    // Not every package's stream emits `close` after an early `destroy`.
    if (stream.destroyed) this.expectsClose = false;
    if (this.expectsClose && (!stream.writable || this.awaitsFinish)) return;
    if (this.hasFinished || !this.awaitsFinish) this.report();
  }

  private onFinish(): void {
    const { stream } = this;
    this.hasFinished = true;
    if (stream.destroyed) this.expectsClose = false;
    if (this.expectsClose && (!stream.readable || this.awaitsEnd)) return;
    if (this.hasEnded || !this.awaitsEnd) this.report();
  }

  private onClose(): void {
    if (!this.callback) return;
    const { stream } = this;
    const error = probes.errorOf(stream);
    if (isRealError(error)) return this.report(error);
    const isModern =
      probes.hasReadingSide(stream) && typeof stream.pause === 'function' && typeof stream.resume === 'function';
    const missedEnd = this.awaitsEnd && !this.hasEnded && isModern && !probes.hasEnded(stream, true);
    const missedFinish = this.awaitsFinish && !this.hasFinished && !probes.hasFinished(stream);
    if (missedEnd || missedFinish) this.report(prematureClose());
    else this.report();
  }

  private report(...outcome: unknown[]): void {
    const { callback } = this;
    if (!callback) return;
    this.callback = undefined;
    this.abortListener?.[Symbol.dispose]();
    inContext(this.context, () => Reflect.apply(callback, this.stream, outcome));
  }

  private listen(emitter: AnyStream, name: string, listener: Listener): void {
    this.listening.push(emitter, name, listener);
    emitter.on(name, listener);
  }

  private unlisten(): void {
    const { listening } = this;
    for (let i = 0; i < listening.length; i += 3) {
      (listening[i] as AnyStream).removeListener(listening[i + 1] as string, listening[i + 2] as Listener);
    }
    listening.length = 0;
  }
}

/** Old packages keep a flag where ours keep the error. */
const isRealError = (error: unknown) => Boolean(error) && error !== true;

/** Returns a function that removes the listeners, which otherwise stay to swallow late errors. */
export function finished(
  stream: unknown,
  options: FinishedOptions | Callback | null | undefined,
  callback?: Callback,
): () => void {
  if (arguments.length === 2) [options, callback] = [undefined, options as Callback];
  options ??= {};
  validateObject(options, 'options');
  validateFunction(callback, 'callback');
  const { signal } = options as FinishedOptions;
  validateAbortSignal(signal, 'options.signal');

  const watcher = new Watcher(stream, callback);
  const isWeb = !probes.isNodeStream(stream);
  if (!isWeb) watcher.watch(options as FinishedOptions);
  else if (probes.isWebReadable(stream) || probes.isWebWritable(stream)) watcher.watchWeb();
  else throw notAStream(stream);
  if (signal && (isWeb || !probes.isClosed(stream))) watcher.watchSignal(signal);
  return isWeb ? ignore : () => watcher.stop();
}

export function finishedPromise(stream: unknown, options?: FinishedOptions | null): Promise<void> {
  const cleansUp = options?.cleanup;
  if (cleansUp) validateBoolean(cleansUp, 'cleanup');
  return new Promise((resolve, reject) => {
    const stop = finished(stream, options, (error) => {
      if (cleansUp) stop();
      if (error) reject(error);
      else resolve();
    });
  });
}

Object.defineProperty(finishedPromise, 'name', { value: 'finished' });
Object.defineProperty(finished, kCustomPromisify, {
  enumerable: true,
  value: finishedPromise,
});
