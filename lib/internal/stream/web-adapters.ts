// toWeb and fromWeb.

import { ByteCore } from '../../whatwg/streams/byte-core.ts';
import { Lease, type ReadableCore, type ReadRequest, ValueCore } from '../../whatwg/streams/readable-core.ts';
import { type ReadableStream, readableCoreOf, wrapReadable } from '../../whatwg/streams/readable.ts';
import { readStrategy, RESOLVED } from '../../whatwg/streams/support.ts';
import { WritableCore } from '../../whatwg/streams/writable-core.ts';
import { type WritableStream, writableCoreOf, wrapWritable } from '../../whatwg/streams/writable.ts';
import { Buffer } from '../buffer/buffer.ts';
import { normalizeEncoding } from '../buffer/encodings.ts';
import { AbortError, invalidArgType, invalidArgValue } from '../errors/common.ts';
import { nextTick } from '../loop/ticks.ts';
import { isAnyArrayBuffer } from '../util/types.ts';
import { validateBoolean, validateObject, validateOneOf } from '../validators.ts';
import { ignore } from '../values.ts';
import { destroy } from './abort.ts';
import { Duplex } from './duplex.ts';
import { prematureClose } from './errors.ts';
import { finished } from './finished.ts';
import * as probes from './probes.ts';
import { Readable } from './readable.ts';
import type { AnyStream, Callback, DuplexOptions, Loose } from './types.ts';
import { Writable } from './writable.ts';

const byteLength = (chunk: unknown) => (chunk as Uint8Array).byteLength ?? (chunk as string).length;

/** Web streams have no premature close; what ends early was aborted. */
function asWebError(error: Error): Error {
  return (error as { code?: string }).code === 'ERR_STREAM_PREMATURE_CLOSE'
    ? new AbortError(undefined, { cause: error })
    : error;
}

/** From here on, the web stream reports errors. */
function whenFinished(stream: AnyStream, sides: object, callback: (error?: Error) => void): void {
  const stop = finished(stream, sides, (error) => {
    stop();
    stream.on('error', ignore);
    callback(error ? asWebError(error) : undefined);
  });
}

export function readableToWeb(stream: unknown, options: { strategy?: unknown; type?: unknown } = {}): ReadableStream {
  const source = stream as Readable;
  if (typeof source?._readableState !== 'object') throw invalidArgType('streamReadable', 'stream.Readable', stream);
  validateObject(options, 'options');
  if (options.type !== undefined) validateOneOf(options.type, 'options.type', ['bytes', undefined]);
  const { readableObjectMode: hasObjects, readableHighWaterMark: highWaterMark } = source;
  const strategy = options.strategy
    ? readStrategy(options.strategy, 1)
    : { highWaterMark, size: hasObjects ? undefined : byteLength };
  const core: ReadableCore = options.type ? new ByteCore(highWaterMark) : new ValueCore(strategy);
  const end = () => (core instanceof ByteCore ? core.end() : core.close());

  if (!probes.isReadable(source)) {
    if (source.readableAborted) core.error(source.errored ?? asWebError(prematureClose()));
    else end();
    return wrapReadable(core.begin({}));
  }
  source.pause();
  whenFinished(source, { writable: false }, (error) => (error ? core.error(error) : end()));
  source.on('data', (chunk: unknown) => {
    // A Buffer may share its memory with others.
    const isCopied = core instanceof ByteCore || (chunk instanceof Buffer && !hasObjects);
    core.enqueue(isCopied ? new Uint8Array(typeof chunk === 'string' ? Buffer.from(chunk) : (chunk as Buffer)) : chunk);
    if (!core.wantsMore()) source.pause();
  });
  return wrapReadable(core.begin({ pull: () => void source.resume(), cancel: (reason) => destroy(source, reason) }));
}

export function writableToWeb(stream: unknown): WritableStream {
  if (!probes.hasWritingSide(stream) && typeof (stream as Writable)?._writableState !== 'object') {
    throw invalidArgType('streamWritable', 'stream.Writable', stream);
  }
  const sink = stream as Writable;
  const { writableObjectMode: hasObjects, writableHighWaterMark: highWaterMark = 1 } = sink;
  const core = new WritableCore({
    highWaterMark,
    size: hasObjects ? undefined : (chunk) => (chunk ? byteLength(chunk) : 0) ?? 1,
  });
  if (!probes.isWritable(sink)) {
    core.begin({}).close().catch(ignore);
    return wrapWritable(core);
  }

  let waiting: PromiseWithResolvers<void> | undefined;
  const wait = () => (waiting = Promise.withResolvers()).promise;
  whenFinished(sink, { readable: false }, (error) => {
    if (error) waiting?.reject(error);
    else waiting?.resolve();
    if (error || !core.isClosing) core.error(error ?? new AbortError());
  });
  sink.on('drain', () => (core.isClosing && sink.writableEnded ? undefined : waiting?.resolve()));
  core.begin({
    write(chunk) {
      const hasRoom = sink.write(!hasObjects && isAnyArrayBuffer(chunk) ? new Uint8Array(chunk) : chunk);
      return hasRoom || !(sink.writableNeedDrain || sink.destroyed || sink.errored) ? undefined : wait();
    },
    close() {
      if (sink.writableEnded) return undefined;
      const closed = wait();
      sink.end();
      return closed;
    },
    abort: (reason) => destroy(sink, reason),
  });
  return wrapWritable(core);
}

export function duplexToWeb(stream: unknown, options: { readableType?: unknown; type?: unknown } = {}): probes.WebPair {
  const { _readableState: input, _writableState: output } = (stream ?? {}) as Loose;
  if (typeof input !== 'object' || typeof output !== 'object') throw invalidArgType('duplex', 'stream.Duplex', stream);
  validateObject(options, 'options');
  return {
    writable: writableToWeb(stream),
    readable: readableToWeb(stream, { type: options.readableType ?? options.type }),
  };
}

/** One direction of a Node stream that stands for a web stream. */
interface Adapter {
  methods: DuplexOptions;
  watch(stream: Readable | Writable): void;
  /** Passes the Node stream's destruction on, unless the web stream is already over. */
  stop(error: Error | null): Promise<unknown> | undefined;
}

function adaptReadable(web: unknown): Adapter {
  const core = readableCoreOf(web)!;
  const lease = new Lease(core);
  let stream: Readable;
  const request: ReadRequest = {
    onChunk: (chunk) => void RESOLVED.then(() => stream.push(chunk)),
    onClose: () => void RESOLVED.then(() => stream.push(null)),
    onError: ignore,
  };
  return {
    methods: { read: () => core.read(request) },
    watch(readable) {
      stream = readable as Readable;
      lease.closed.promise.catch((error) => destroy(stream, error));
    },
    stop: (error) => (core.state === 'readable' ? core.cancel(error) : undefined),
  };
}

function adaptWritable(web: unknown, { objectMode, decodeStrings }: DuplexOptions, alwaysAborts = false): Adapter {
  const writer = (web as WritableStream).getWriter();
  const core = writableCoreOf(web)!;
  // A tick, so that what the callback throws is not caught by a promise.
  const report = (work: Promise<unknown>, callback: Callback) => {
    work.then(
      () => nextTick(callback),
      (error) => nextTick(callback, error ?? new AbortError()),
    );
  };
  const send = (chunk: unknown, encoding: string) => {
    const needsBytes = typeof chunk === 'string' && decodeStrings && !objectMode;
    return writer.write(needsBytes ? new Uint8Array(Buffer.from(chunk, encoding as never)) : chunk);
  };
  const isOver = () => core.state === 'closed' || core.state === 'errored';
  return {
    methods: {
      write: (chunk, encoding, callback) =>
        report(
          writer.ready.then(() => send(chunk, encoding)),
          callback,
        ),
      writev(writes, callback) {
        report(
          writer.ready.then(() => Promise.all(writes.map(({ chunk, encoding }) => send(chunk, encoding)))),
          callback,
        );
      },
      final: (callback) => (core.state === 'closed' ? callback() : report(writer.close(), callback)),
    },
    watch(stream) {
      const onClosed = () => probes.wasEndCalled(stream) || destroy(stream, prematureClose());
      writer.closed.then(onClosed, (error) => destroy(stream, error));
    },
    stop: (error) => (isOver() ? undefined : error || alwaysAborts ? writer.abort(error) : writer.close()),
  };
}

function readOptions(given: unknown): DuplexOptions {
  validateObject(given, 'options');
  const {
    highWaterMark,
    encoding,
    signal,
    objectMode = false,
    decodeStrings = true,
    allowHalfOpen = false,
  } = given as DuplexOptions;
  validateBoolean(objectMode, 'options.objectMode');
  validateBoolean(decodeStrings, 'options.decodeStrings');
  if (encoding !== undefined && !(encoding && normalizeEncoding(encoding)))
    throw invalidArgValue('options.encoding', encoding);
  return { highWaterMark, encoding, signal, objectMode, decodeStrings, allowHalfOpen };
}

function assemble<Kind extends Readable | Writable>(
  Kind: new (options: DuplexOptions) => Kind,
  options: DuplexOptions,
  adapters: Adapter[],
): Kind {
  const onDestroy = (error: Error | null, callback: Callback) => {
    const stopping = adapters.flatMap((adapter) => adapter.stop(error) ?? []);
    if (stopping.length === 0) callback(error);
    else void Promise.allSettled(stopping).then(() => nextTick(callback, error));
  };
  const stream = new Kind(Object.assign(options, { destroy: onDestroy }, ...adapters.map(({ methods }) => methods)));
  for (const adapter of adapters) adapter.watch(stream);
  return stream;
}

function checkReadable(value: unknown, name: string): void {
  if (!readableCoreOf(value)) throw invalidArgType(name, 'ReadableStream', value);
}

function checkWritable(value: unknown, name: string): void {
  if (!writableCoreOf(value)) throw invalidArgType(name, 'WritableStream', value);
}

export function readableFromWeb(web: unknown, options: object = {}): Readable {
  checkReadable(web, 'readableStream');
  return assemble(Readable, readOptions(options), [adaptReadable(web)]);
}

export function writableFromWeb(web: unknown, given: object = {}): Writable {
  checkWritable(web, 'writableStream');
  const options = readOptions(given);
  return assemble(Writable, options, [adaptWritable(web, options)]);
}

export function duplexFromWeb(pair: unknown = {}, given: object = {}): Duplex {
  validateObject(pair, 'pair');
  const { readable, writable } = pair as probes.WebPair;
  checkReadable(readable, 'pair.readable');
  checkWritable(writable, 'pair.writable');
  const options = readOptions(given);
  return assemble(Duplex, options, [adaptWritable(writable, options, true), adaptReadable(readable)]);
}
