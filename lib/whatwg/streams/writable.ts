import {
  illegalConstructor,
  invalidArgType,
  invalidArgValueRange,
  invalidStateType,
  invalidThis,
} from '../../internal/errors/common.ts';
import { kClosed, kFailStream, kIsErrored, kIsWritable } from '../../internal/stream/probes.ts';
import { kInspect, kPermit } from '../../internal/symbols.ts';
import { asDictionary, methodOf, readStrategy } from './support.ts';
import defer * as transfers from './transfer.ts';
import { defineCloning } from '../../internal/serialize.ts';
import { defineInterface, inspectAs, type InspectionOptions } from '../webidl.ts';
import { WritableCore, WriteLease } from './writable-core.ts';

let peek: (value: object) => WritableCore | undefined;
let releasedError: Error | undefined;

const unbound = () => invalidStateType('Writer is not bound to a WritableStream');

export function writableCoreOf(value: unknown): WritableCore | undefined {
  return typeof value === 'object' && value !== null ? peek(value) : undefined;
}

function ownCore(stream: unknown): WritableCore {
  const core = writableCoreOf(stream);
  if (!core) throw invalidThis('WritableStream');
  return core;
}

function whileUnlocked(stream: unknown, action: (core: WritableCore) => Promise<void>): Promise<void> {
  const core = writableCoreOf(stream);
  if (!core) return Promise.reject(invalidThis('WritableStream'));
  return core.lease ? Promise.reject(invalidStateType('WritableStream is locked')) : action(core);
}

export function wrapWritable(core: WritableCore): WritableStream {
  return new WritableStream(kPermit, core);
}

export class WritableStream {
  readonly #core: WritableCore;

  static {
    peek = (value) => (#core in value ? value.#core : undefined);
  }

  constructor(underlying: unknown = undefined, strategy: unknown = undefined) {
    if (underlying === kPermit) {
      this.#core = strategy as WritableCore;
      return;
    }
    const sink = asDictionary(underlying, 'sink', false);
    const core = (this.#core = new WritableCore(readStrategy(strategy, 1)));
    if (sink.type !== undefined) throw invalidArgValueRange('type', sink.type);
    const [abort, close, start, write] = ['abort', 'close', 'start', 'write'].map((name) =>
      methodOf(sink, name, 'sink'),
    );
    const controller = new WritableStreamDefaultController(kPermit, this);
    core.begin(
      { write: write && ((chunk) => write(chunk, controller)), close: close && (() => close()), abort },
      start?.(controller),
    );
  }

  get locked(): boolean {
    return ownCore(this).lease !== undefined;
  }

  abort(reason: unknown = undefined): Promise<void> {
    return whileUnlocked(this, (core) => core.abort(reason));
  }

  close(): Promise<void> {
    return whileUnlocked(this, (core) => core.close());
  }

  getWriter(): WritableStreamDefaultWriter {
    ownCore(this);
    return new WritableStreamDefaultWriter(this);
  }

  get [kIsErrored](): boolean {
    return this.#core.state === 'errored';
  }

  get [kIsWritable](): boolean {
    return this.#core.state === 'writable';
  }

  get [kClosed](): { promise: Promise<void> } {
    return this.#core.closed;
  }

  [kFailStream](error: unknown): void {
    this.#core.error(error);
  }

  [kInspect](depth: number, options: InspectionOptions): unknown {
    return inspectAs(this, { locked: this.locked, state: this.#core.state }, depth, options);
  }
}

export class WritableStreamDefaultController {
  readonly #stream: WritableStream;

  constructor(...[key, stream]: [symbol, WritableStream]) {
    if (key !== kPermit) throw illegalConstructor();
    this.#stream = stream;
  }

  static #coreOf(value: object): WritableCore {
    if (Object(value) === value && #stream in value) return ownCore(value.#stream);
    throw invalidThis('WritableStreamDefaultController');
  }

  get signal(): object {
    return WritableStreamDefaultController.#coreOf(this).abortController.signal;
  }

  error(error: unknown = undefined): void {
    WritableStreamDefaultController.#coreOf(this).error(error);
  }

  [kInspect](depth: number, options: InspectionOptions): unknown {
    return inspectAs(this, { stream: this.#stream }, depth, options);
  }
}

const notAWriter = () => invalidThis('WritableStreamDefaultWriter');
const refuse = (lease: WriteLease | undefined) => Promise.reject(lease ? unbound() : notAWriter());

export class WritableStreamDefaultWriter {
  readonly #lease: WriteLease;
  readonly #stream: unknown;

  constructor(stream: unknown) {
    const core = writableCoreOf(stream);
    if (!core) throw invalidArgType('stream', 'WritableStream', stream);
    this.#lease = new WriteLease(core);
    this.#stream = stream;
  }

  static #leaseOf(value: object): WriteLease | undefined {
    return Object(value) === value && #lease in value ? value.#lease : undefined;
  }

  get closed(): Promise<void> {
    return WritableStreamDefaultWriter.#leaseOf(this)?.closed.promise ?? refuse(undefined);
  }

  get ready(): Promise<void> {
    return WritableStreamDefaultWriter.#leaseOf(this)?.ready.promise ?? refuse(undefined);
  }

  get desiredSize(): number | null {
    const lease = WritableStreamDefaultWriter.#leaseOf(this);
    if (!lease?.stream) throw lease ? unbound() : notAWriter();
    return lease.stream.desiredSize;
  }

  abort(reason: unknown = undefined): Promise<void> {
    const lease = WritableStreamDefaultWriter.#leaseOf(this);
    return lease?.stream?.abort(reason) ?? refuse(lease);
  }

  close(): Promise<void> {
    const lease = WritableStreamDefaultWriter.#leaseOf(this);
    return lease?.stream?.close() ?? refuse(lease);
  }

  releaseLock(): void {
    const lease = WritableStreamDefaultWriter.#leaseOf(this);
    if (!lease) throw notAWriter();
    lease.release((releasedError ??= invalidStateType('Writer has been released')));
  }

  write(chunk: unknown = undefined): Promise<void> {
    const lease = WritableStreamDefaultWriter.#leaseOf(this);
    if (!lease?.stream) return refuse(lease);
    const request = Promise.withResolvers<void>();
    lease.stream.write(chunk, request);
    return request.promise;
  }

  [kInspect](depth: number, options: InspectionOptions): unknown {
    const { stream, closed, ready } = this.#lease;
    const fields = {
      stream: stream && this.#stream,
      close: closed.promise,
      ready: ready.promise,
      desiredSize: stream?.desiredSize,
    };
    return inspectAs(this, fields, depth, options);
  }
}

defineCloning(WritableStream, {
  revive: ['whatwg/streams/transfer', 'reviveWritable'],
  checkTransfer: (stream) => transfers.checkUnlocked(stream),
  transfer: (stream) => transfers.carrying(transfers.exportWritable(stream)),
});
defineInterface(WritableStream);
defineInterface(WritableStreamDefaultController);
defineInterface(WritableStreamDefaultWriter);
