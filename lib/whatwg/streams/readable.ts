import {
  invalidArgType,
  invalidArgValue,
  invalidArgValueRange,
  invalidStateType,
  invalidThis,
} from '../../internal/errors/common.ts';
import { kClosed, kFailStream, kIsDisturbed, kIsErrored, kIsReadable } from '../../internal/stream/probes.ts';
import { kInspect, kPermit } from '../../internal/symbols.ts';
import { validateAbortSignal } from '../../internal/validators.ts';
import { ignore } from '../../internal/values.ts';
import defer * as bytes from './byte-core.ts';
import { ReadableByteStreamController, ReadableStreamDefaultController } from './controllers.ts';
import defer * as iteration from './iteration.ts';
import defer * as piping from './pipe.ts';
import { type ReadableCore, ValueCore } from './readable-core.ts';
import { ReadableStreamBYOBReader, ReadableStreamDefaultReader } from './readers.ts';
import { asDictionary, methodOf, readStrategy } from './support.ts';
import defer * as transfers from './transfer.ts';
import { defineCloning } from '../../internal/serialize.ts';
import { defineInterface, inspectAs, type InspectionOptions } from '../webidl.ts';
import defer * as teeing from './tee.ts';
import defer * as writables from './writable.ts';

function createCore(underlying: unknown, givenStrategy: unknown): ReadableCore {
  const source = asDictionary(underlying, 'source', false);
  const { type, autoAllocateChunkSize } = source;
  const strategy = readStrategy(givenStrategy, type === undefined ? 1 : 0);
  const cancel = methodOf(source, 'cancel', 'source');
  const pull = methodOf(source, 'pull', 'source');
  const start = methodOf(source, 'start', 'source');
  let core, controller;
  if (type === undefined) {
    core = new ValueCore(strategy);
    controller = new ReadableStreamDefaultController(kPermit, core);
  } else {
    if (`${type}` !== 'bytes') throw invalidArgValue('source.type', type);
    if (strategy.size) throw invalidArgValueRange('strategy.size', strategy.size);
    const size = autoAllocateChunkSize === undefined ? undefined : Math.trunc(Number(autoAllocateChunkSize));
    if (size !== undefined && !(size > 0 && size < Infinity))
      throw invalidArgValue('source.autoAllocateChunkSize', autoAllocateChunkSize);
    core = new bytes.ByteCore(strategy.highWaterMark, size);
    controller = new ReadableByteStreamController(kPermit, core);
  }
  return core.begin({ pull: pull && (() => pull(controller)), cancel }, start?.(controller));
}

function pipe(core: ReadableCore, destination: unknown, given: unknown): Promise<void> {
  const sink = writables.writableCoreOf(destination);
  if (!sink) throw invalidArgType('transform.writable', 'WritableStream', destination);
  const { preventAbort, preventCancel, preventClose, signal } = asDictionary(given, 'options');
  validateAbortSignal(signal, 'options.signal');
  return piping.pipeCores(core, sink, { preventAbort, preventCancel, preventClose, signal } as piping.PipeOptions);
}

let peek: (value: object) => ReadableCore | undefined;

export function readableCoreOf(value: unknown): ReadableCore | undefined {
  return typeof value === 'object' && value !== null ? peek(value) : undefined;
}

function ownCore(stream: unknown): ReadableCore {
  const core = readableCoreOf(stream);
  if (!core) throw invalidThis('ReadableStream');
  return core;
}

export function wrapReadable(core: ReadableCore): ReadableStream {
  return new ReadableStream(kPermit, core);
}

export class ReadableStream {
  declare [Symbol.asyncIterator]: (options?: unknown) => AsyncIterableIterator<unknown>;
  readonly #core: ReadableCore;

  static {
    peek = (value) => (#core in value ? value.#core : undefined);
  }

  constructor(source: unknown = undefined, strategy: unknown = undefined) {
    this.#core = source === kPermit ? (strategy as ReadableCore) : createCore(source, strategy);
  }

  static from(iterable: unknown): ReadableStream {
    return wrapReadable(iteration.coreFromIterable(iterable));
  }

  get locked(): boolean {
    return ownCore(this).lease !== undefined;
  }

  cancel(reason: unknown = undefined): Promise<void> {
    const core = readableCoreOf(this);
    if (!core) return Promise.reject(invalidThis('ReadableStream'));
    return core.lease ? Promise.reject(invalidStateType('ReadableStream is locked')) : core.cancel(reason);
  }

  getReader(): ReadableStreamDefaultReader;
  getReader(options: unknown): ReadableStreamDefaultReader | ReadableStreamBYOBReader;
  getReader(options: unknown = undefined): ReadableStreamDefaultReader | ReadableStreamBYOBReader {
    ownCore(this);
    const { mode } = asDictionary(options, 'options');
    if (mode === undefined) return new ReadableStreamDefaultReader(this);
    if (`${mode}` !== 'byob') throw invalidArgValue('options.mode', mode);
    return new ReadableStreamBYOBReader(this);
  }

  pipeThrough(
    pair: { readable?: unknown; writable?: unknown } | undefined,
    options: unknown = undefined,
  ): ReadableStream {
    const core = ownCore(this);
    const readable = pair?.readable;
    if (!readableCoreOf(readable)) throw invalidArgType('transform.readable', 'ReadableStream', readable);
    pipe(core, pair!.writable, options).catch(ignore);
    return readable as ReadableStream;
  }

  pipeTo(destination: unknown, options: unknown = undefined): Promise<void> {
    try {
      return pipe(ownCore(this), destination, options);
    } catch (error) {
      return Promise.reject(error);
    }
  }

  tee(): ReadableStream[] {
    return teeing.tee(ownCore(this)).map(wrapReadable);
  }

  values(options: unknown = undefined): AsyncIterableIterator<unknown> {
    return new iteration.ValuesIterator(ownCore(this), Boolean(asDictionary(options, 'options').preventCancel));
  }

  get [kIsDisturbed](): boolean {
    return this.#core.isDisturbed;
  }

  get [kIsErrored](): boolean {
    return this.#core.state === 'errored';
  }

  get [kIsReadable](): boolean {
    return this.#core.state === 'readable';
  }

  get [kClosed](): { promise: Promise<void> } {
    return this.#core.closed;
  }

  [kFailStream](error: unknown): void {
    this.#core.error(error);
  }

  [kInspect](depth: number, options: InspectionOptions): unknown {
    const core = ownCore(this);
    const fields = { locked: this.locked, state: core.state, supportsBYOB: !(core instanceof ValueCore) };
    return inspectAs(this, fields, depth, options);
  }
}

defineCloning(ReadableStream, {
  revive: ['whatwg/streams/transfer', 'reviveReadable'],
  checkTransfer: (stream) => transfers.checkUnlocked(stream),
  transfer: (stream) => transfers.carrying(transfers.exportReadable(stream)),
});
defineInterface(ReadableStream);
Object.defineProperty(ReadableStream.prototype, Symbol.asyncIterator, {
  value: ReadableStream.prototype.values,
  writable: true,
  configurable: true,
});
