// Connects streams, iterables and functions, and takes all of them down when one fails.

import { abortedBy, invalidArgType, invalidReturnValue, missingArgs } from '../errors/common.ts';
import { nextTick } from '../loop/ticks.ts';
import { kCustomPromisify } from '../symbols.ts';
import { validateAbortSignal, validateFunction } from '../validators.ts';
import defer * as aborts from '../../whatwg/abort.ts';
import type { WritableStream } from '../../whatwg/streams/writable.ts';
import { ignore } from '../values.ts';
import { destroy } from './abort.ts';
import defer * as conversion from './duplex-from.ts';
import { joinErrors, prematureClose, streamDestroyed, unableToPipe } from './errors.ts';
import { finished, onAbort } from './finished.ts';
import defer * as iteration from './iterator.ts';
import * as probes from './probes.ts';
import { PassThrough } from './transform.ts';
import type { AnyStream, Loose, SignalLike } from './types.ts';

export type PipelineCallback = (error?: unknown, value?: unknown) => void;
export interface PipelineOptions {
  signal?: SignalLike;
  end?: boolean;
}
type Chunks = Iterable<unknown> | AsyncIterable<unknown>;

const SOURCES = ['Readable', 'Iterable', 'AsyncIterable', 'ReadableStream', 'TransformStream'];

const isPrematureClose = (error: unknown) =>
  (error as { code?: string } | undefined)?.code === 'ERR_STREAM_PREMATURE_CLOSE';
const isAbort = (error: unknown) => (error as Error | undefined)?.name === 'AbortError';

/** The output of one stage as the argument of a function. */
function chunksOf(output: unknown): Chunks {
  if (probes.isWebPair(output)) return output.readable;
  if (probes.isIterable(output)) return output;
  if (probes.hasReadingSide(output)) return { [Symbol.asyncIterator]: () => iteration.iterate(output, true) };
  throw invalidArgType('val', ['Readable', 'Iterable', 'AsyncIterable'], output);
}

class Pipeline {
  private readonly callback: PipelineCallback;
  private readonly teardowns: ((error: unknown) => void)[] = [];
  /** Listeners on the last stream go when all went well, because its reader will handle its errors. */
  private readonly lastListeners: (() => void)[] = [];
  private abortListener: Disposable | undefined;
  /** Made only if a stage is a function. */
  private controller: InstanceType<typeof aborts.AbortController> | undefined;
  private unfinished = 0;
  private isReported = false;
  private error: unknown;
  private value: unknown;

  constructor(callback: PipelineCallback) {
    this.callback = callback;
  }

  run(stages: unknown[], { signal, end = true }: PipelineOptions): unknown {
    if (signal) this.abortListener = onAbort(signal, () => this.settle(abortedBy(signal), false));
    let output: unknown;
    try {
      for (const [index, stage] of stages.entries()) {
        const isLast = index === stages.length - 1;
        const ends = !isLast || end !== false;
        if (probes.isNodeStream(stage)) this.supervise(stage, index > 0, isLast, ends);
        output = index === 0 ? this.openSource(stage) : this.attach(output, stage, index, isLast, ends);
      }
    } catch (error) {
      this.abortListener?.[Symbol.dispose]();
      throw error;
    }
    if (signal?.aborted) nextTick(() => this.settle(abortedBy(signal), false));
    return output;
  }

  private get stageOptions(): { signal: unknown } {
    return { signal: (this.controller ??= new aborts.AbortController()).signal };
  }

  /** Counts one more thing to wait for. The function returned takes its outcome. */
  private expect(): (error?: unknown) => void {
    this.unfinished++;
    return (error) => this.settle(error, --this.unfinished === 0);
  }

  private settle(error: unknown, isLast: boolean): void {
    // These two are mostly consequences of another stage's error, which is the one to report.
    if (error && (!this.error || isPrematureClose(this.error) || isAbort(this.error))) this.error = error;
    if (!this.error && !isLast) return;
    while (this.teardowns.length > 0) this.teardowns.shift()!(this.error);
    this.abortListener?.[Symbol.dispose]();
    this.controller?.abort();
    if (!isLast || this.isReported) return;
    this.isReported = true;
    if (!this.error) for (const remove of this.lastListeners) remove();
    nextTick(this.callback, this.error, this.value);
  }

  private supervise(stream: AnyStream, isWritten: boolean, isLast: boolean, ends: boolean): void {
    if (isWritten && ((stream as Loose).closed || stream.destroyed)) throw unableToPipe();
    const removers = isLast && probes.isReadable(stream) ? this.lastListeners : [];
    if (ends) removers.push(this.destroyUnlessDone(stream, !isLast, isWritten));
    const onError = (error: unknown) => {
      if (error && !isAbort(error) && !isPrematureClose(error)) this.settle(error, false);
    };
    stream.on('error', onError);
    removers.push(() => stream.removeListener('error', onError));
  }

  private destroyUnlessDone(stream: AnyStream, readable: boolean, writable: boolean): () => void {
    let isDone = false;
    stream.on('close', () => (isDone = true));
    this.teardowns.push((error) => isDone || destroy(stream, error || streamDestroyed('pipe')));
    return finished(stream, { readable, writable }, (error) => (isDone = !error));
  }

  private openSource(stage: unknown): unknown {
    if (typeof stage === 'function') {
      const output = stage(this.stageOptions);
      if (!probes.isIterable(output)) throw invalidReturnValue('Iterable, AsyncIterable or Stream', 'source', output);
      return output;
    }
    const isUsable = probes.isIterable(stage) || probes.hasReadingSide(stage) || probes.isWebPair(stage);
    return isUsable ? stage : conversion.toDuplex(stage, 'body');
  }

  /** Feeds `input` to `stage`, and returns the stage's output. */
  private attach(input: unknown, stage: unknown, index: number, isLast: boolean, ends: boolean): unknown {
    if (typeof stage === 'function') {
      const output = stage(chunksOf(input), this.stageOptions);
      if (isLast) return this.collect(output);
      if (typeof output?.[Symbol.asyncIterator] === 'function') return output;
      throw invalidReturnValue('AsyncIterable', `transform[${index - 1}]`, output);
    }
    const isNode = probes.isNodeStream(stage);
    if (!isNode && !probes.isWebStream(stage)) return conversion.toDuplex(stage, 'body');
    if (isNode && probes.hasReadingSide(input)) {
      const stop = this.pipe(input, stage, ends);
      if (isLast && probes.isReadable(stage)) this.lastListeners.push(stop);
      return stage;
    }
    if (!probes.isWebPair(input) && !probes.isIterable(input) && !probes.hasReadingSide(input)) {
      throw invalidArgType('val', SOURCES, input);
    }
    if (isNode) void pumpToStream(chunksOf(input), stage, ends, this.expect());
    else
      void pumpToWeb(
        chunksOf(input),
        probes.isWebPair(stage) ? stage.writable : (stage as WritableStream),
        ends,
        this.expect(),
      );
    return stage;
  }

  /** Makes a stream of what a last function returned, since a pipeline always returns one. */
  private collect(output: unknown): AnyStream {
    const stream = new PassThrough({ objectMode: true });
    const then = (output as Partial<PromiseLike<unknown>> | undefined)?.then;
    if (typeof then === 'function') {
      const done = this.expect();
      const onValue = (value: unknown) => {
        this.value = value;
        if (value != null) stream.write(value);
        finished(stream.end(), { readable: false }, done);
      };
      then.call(output, onValue, (error) => {
        stream.destroy(error);
        done(error);
      });
    } else if (
      probes.isWebPair(output) ||
      (output as Partial<AsyncIterable<unknown>> | undefined)?.[Symbol.asyncIterator]
    ) {
      void pumpToStream(chunksOf(output), stream, true, this.expect());
    } else {
      throw invalidReturnValue('AsyncIterable or Promise', 'destination', output);
    }
    this.lastListeners.push(this.destroyUnlessDone(stream, false, true));
    return stream;
  }

  private pipe(source: AnyStream, destination: AnyStream, ends: boolean): () => void {
    const onRead = this.expect();
    const onWritten = this.expect();
    let wasEnded = false;
    destination.on('close', () => wasEnded || this.settle(prematureClose(), false));
    source.pipe!(destination, { end: false });
    const end = () => {
      wasEnded = true;
      destination.end!();
    };
    if (!ends) onWritten();
    else if (probes.hasEnded(source)) nextTick(end);
    else source.once('end', end);

    finished(source, { readable: true, writable: false }, (error) => {
      const state = source._readableState;
      // Closed with all of its data pushed: what is buffered can still be delivered.
      if (isPrematureClose(error) && state?.ended && !state.errored && !state.errorEmitted) {
        source.once('end', onRead);
        source.once('error', onRead);
      } else {
        onRead(error);
      }
    });
    return finished(
      destination,
      { readable: false, writable: true },
      ends ? onWritten : (error) => error && this.settle(error, false),
    );
  }
}

async function pumpToStream(chunks: Chunks, sink: AnyStream, ends: boolean, done: PipelineCallback): Promise<void> {
  let failure: unknown;
  let wake = ignore;
  const onEvent = (error?: unknown) => {
    failure ||= error;
    wake();
  };
  const nextEvent = async () => {
    if (!failure) await new Promise<void>((resolve) => (wake = resolve));
    if (failure) throw failure;
  };
  sink.on('drain', onEvent);
  const stop = finished(sink, { readable: false }, onEvent);
  try {
    if (sink.writableNeedDrain) await nextEvent();
    for await (const chunk of chunks) if (!sink.write!(chunk)) await nextEvent();
    if (ends) {
      sink.end!();
      await nextEvent();
    }
    done();
  } catch (error) {
    done(joinErrors(failure, error));
  } finally {
    stop();
    sink.removeListener('drain', onEvent);
  }
}

async function pumpToWeb(chunks: Chunks, sink: WritableStream, ends: boolean, done: PipelineCallback): Promise<void> {
  const writer = sink.getWriter();
  try {
    for await (const chunk of chunks) {
      await writer.ready;
      writer.write(chunk).catch(ignore);
    }
    await writer.ready;
    if (ends) await writer.close();
    done();
  } catch (error) {
    await writer.abort(error).then(() => done(error), done);
  }
}

export function runPipeline(stages: unknown[], callback: PipelineCallback, options: PipelineOptions = {}): unknown {
  if (stages.length === 1 && Array.isArray(stages[0])) stages = stages[0];
  if (stages.length < 2) throw missingArgs('streams');
  validateAbortSignal(options.signal, 'options.signal');
  return new Pipeline(callback).run(stages, options);
}

export function pipeline(...stages: unknown[]): unknown {
  const callback = stages.pop();
  validateFunction(callback, 'streams[stream.length - 1]');
  return runPipeline(stages, callback as PipelineCallback);
}

export function pipelinePromise(...stages: unknown[]): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const last = stages.at(-1);
    const isStage = probes.isNodeStream(last) || probes.isIterable(last) || probes.isWebStream(last);
    const options = last && typeof last === 'object' && !isStage ? (stages.pop() as PipelineOptions) : {};
    runPipeline(stages, (error, value) => (error ? reject(error) : resolve(value)), options);
  });
}

Object.defineProperty(pipelinePromise, 'name', { value: 'pipeline' });
Object.defineProperty(pipeline, kCustomPromisify, {
  enumerable: true,
  value: pipelinePromise,
});
