import {
  illegalConstructor,
  invalidArgValueRange,
  invalidStateType,
  invalidThis,
} from '../../internal/errors/common.ts';
import { kInspect, kPermit } from '../../internal/symbols.ts';
import { ValueCore } from './readable-core.ts';
import { type ReadableStream, wrapReadable } from './readable.ts';
import { asDictionary, attempt, methodOf, readStrategy, RESOLVED, type Strategy } from './support.ts';
import defer * as transfers from './transfer.ts';
import { defineCloning } from '../../internal/serialize.ts';
import { defineInterface, inspectAs, type InspectionOptions } from '../webidl.ts';
import { POSTPONED, WritableCore } from './writable-core.ts';
import { type WritableStream, wrapWritable } from './writable.ts';

/** Each may return a promise. Without `transform`, chunks pass unchanged. */
export interface Transformer {
  transform?(chunk: unknown): unknown;
  flush?(): unknown;
  cancel?(reason: unknown): unknown;
}

export class TransformCore {
  readonly input: WritableCore;
  readonly output: ValueCore;
  hasBackpressure = true;
  /** Gone once the stream has failed or has begun to end. */
  private transformer: Transformer | undefined;
  /** A chunk that waits for the reader. */
  private held: unknown = POSTPONED;
  private isResuming = false;
  /** The outcome of `flush` or `cancel`, whichever came first. */
  private ending: Promise<void> | undefined;

  constructor(inputStrategy: Strategy = { highWaterMark: 1 }, outputStrategy: Strategy = { highWaterMark: 0 }) {
    this.input = new WritableCore(inputStrategy);
    this.output = new ValueCore(outputStrategy);
  }

  begin(transformer: Transformer, start?: () => unknown): this {
    this.transformer = transformer;
    const started = start?.();
    const write = (chunk: unknown) => (this.hasBackpressure ? this.hold(chunk) : this.transform(chunk));
    this.input.begin({ write, close: () => this.flush(), abort: (reason) => this.abort(reason) }, started);
    this.output.begin({ pull: () => this.relieve(), cancel: (reason) => this.cancel(reason) }, started);
    return this;
  }

  enqueue(chunk: unknown): void {
    const { output } = this;
    if (!output.isOpen) throw invalidStateType('Unable to enqueue');
    try {
      output.enqueue(chunk);
    } catch (error) {
      this.stopInput(error);
      throw output.storedError;
    }
    if (!output.wantsMore()) this.hasBackpressure = true;
  }

  error(error: unknown): void {
    this.output.error(error);
    this.stopInput(error);
  }

  terminate(): void {
    this.output.close();
    this.stopInput(invalidStateType('TransformStream has been terminated'));
  }

  private stopInput(error: unknown): void {
    this.transformer = undefined;
    this.input.error(error);
    this.relieve();
  }

  private relieve(): void {
    this.hasBackpressure = false;
    if (this.held === POSTPONED || this.isResuming) return;
    this.isResuming = true;
    void RESOLVED.then(this.resume);
  }

  private readonly onTransformFailed = (error: unknown): never => {
    this.error(error);
    throw error;
  };

  private transform(chunk: unknown): unknown {
    const { transformer } = this;
    if (!transformer) return this.ending?.then(() => this.checkInput());
    const result = transformer.transform
      ? attempt(transformer.transform, transformer, chunk)
      : attempt(this.enqueue, this, chunk);
    return result === undefined ? result : Promise.resolve(result).catch(this.onTransformFailed);
  }

  private hold(chunk: unknown): symbol {
    this.held = chunk;
    return POSTPONED;
  }

  private readonly resume = () => {
    const { held, input } = this;
    this.held = POSTPONED;
    this.isResuming = false;
    input.resumeWrite(input.state === 'writable' ? this.transform(held) : Promise.reject(input.storedError));
  };

  private checkInput(): void {
    if (this.input.state === 'erroring' || this.input.state === 'errored') throw this.input.storedError;
  }

  private checkOutput(): void {
    if (this.output.state === 'errored') throw this.output.storedError;
  }

  private end(
    hook: 'flush' | 'cancel',
    reason: unknown,
    onDone: () => void,
    onFailed: (error: unknown) => void,
  ): Promise<void> {
    if (this.ending) return this.ending;
    const { promise, resolve, reject } = Promise.withResolvers<void>();
    this.ending = promise;
    const { transformer } = this;
    this.transformer = undefined;
    const fail = (error: unknown) => {
      onFailed(error);
      throw error;
    };
    const result = transformer?.[hook] && attempt(transformer[hook], transformer, reason);
    Promise.resolve(result).then(onDone, fail).then(resolve, reject);
    return promise;
  }

  private flush(): Promise<void> {
    const close = () => (this.checkOutput(), this.output.close());
    return this.end('flush', undefined, close, (error) => this.output.error(error));
  }

  private abort(reason: unknown): Promise<void> {
    const fail = (error: unknown) => this.output.error(error);
    return this.end('cancel', reason, () => (this.checkOutput(), fail(reason)), fail);
  }

  private cancel(reason: unknown): Promise<void> {
    const stop = () => {
      if (this.input.state === 'errored') throw this.input.storedError;
      this.stopInput(reason);
    };
    return this.end('cancel', reason, stop, (error) => this.stopInput(error));
  }
}

export class TransformStream {
  readonly #readable: ReadableStream;
  readonly #writable: WritableStream;
  /** Absent from one that was transferred here. */
  readonly #core: TransformCore | undefined;

  constructor(
    given: unknown = undefined,
    writableStrategy: unknown = undefined,
    readableStrategy: unknown = undefined,
  ) {
    if (given === kPermit) {
      this.#readable = writableStrategy as ReadableStream;
      this.#writable = readableStrategy as WritableStream;
      return;
    }
    const transformer = asDictionary(given, 'transformer', false);
    const core = (this.#core = new TransformCore(
      readStrategy(writableStrategy, 1, 'writableStrategy'),
      readStrategy(readableStrategy, 0, 'readableStrategy'),
    ));
    for (const name of ['readableType', 'writableType']) {
      if (transformer[name] !== undefined) throw invalidArgValueRange(`transformer.${name}`, transformer[name]);
    }
    this.#readable = wrapReadable(core.output);
    this.#writable = wrapWritable(core.input);
    const [cancel, flush, start, transform] = ['cancel', 'flush', 'start', 'transform'].map((name) =>
      methodOf(transformer, name, 'transformer'),
    );
    const controller = new TransformStreamDefaultController(kPermit, core, this);
    core.begin(
      {
        transform: transform && ((chunk) => transform(chunk, controller)),
        flush: flush && (() => flush(controller)),
        cancel,
      },
      () => start?.(controller),
    );
  }

  static #checked(value: object): TransformStream {
    if (Object(value) === value && #core in value) return value;
    throw invalidThis('TransformStream');
  }

  get readable(): ReadableStream {
    return TransformStream.#checked(this).#readable;
  }

  get writable(): WritableStream {
    return TransformStream.#checked(this).#writable;
  }

  [kInspect](depth: number, options: InspectionOptions): unknown {
    const fields = { readable: this.readable, writable: this.writable, backpressure: this.#core?.hasBackpressure };
    return inspectAs(this, fields, depth, options);
  }
}

export class TransformStreamDefaultController {
  readonly #core: TransformCore;
  readonly #stream: TransformStream;

  constructor(...[key, core, stream]: [symbol, TransformCore, TransformStream]) {
    if (key !== kPermit) throw illegalConstructor();
    this.#core = core;
    this.#stream = stream;
  }

  static #coreOf(value: object): TransformCore {
    if (Object(value) === value && #core in value) return value.#core;
    throw invalidThis('TransformStreamDefaultController');
  }

  get desiredSize(): number | null {
    return TransformStreamDefaultController.#coreOf(this).output.desiredSize;
  }

  enqueue(chunk: unknown = undefined): void {
    TransformStreamDefaultController.#coreOf(this).enqueue(chunk);
  }

  error(reason: unknown = undefined): void {
    TransformStreamDefaultController.#coreOf(this).error(reason);
  }

  terminate(): void {
    TransformStreamDefaultController.#coreOf(this).terminate();
  }

  [kInspect](depth: number, options: InspectionOptions): unknown {
    return inspectAs(this, { stream: this.#stream }, depth, options);
  }
}

defineCloning(TransformStream, {
  revive: ['whatwg/streams/transfer', 'reviveTransform'],
  checkTransfer: (stream) => transfers.checkUnlocked(stream.readable, stream.writable),
  transfer: (stream) =>
    transfers.carrying(transfers.exportReadable(stream.readable), transfers.exportWritable(stream.writable)),
});
defineInterface(TransformStream);
defineInterface(TransformStreamDefaultController);
