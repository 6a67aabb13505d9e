import {
  invalidArgType,
  invalidArgValue,
  invalidStateType,
  invalidThis,
  outOfRange,
} from '../../internal/errors/common.ts';
import { kInspect } from '../../internal/symbols.ts';
import type { ByteCore } from './byte-core.ts';
import { validateUnshared } from './controllers.ts';
import { Lease, PromisedRead, ValueCore } from './readable-core.ts';
import defer * as streams from './readable.ts';
import { asDictionary } from './support.ts';
import { defineInterface, inspectAs, type InspectionOptions } from '../webidl.ts';

const detached = () => invalidStateType('The reader is not attached to a stream');

let releasedError: Error | undefined;

function acquire(stream: unknown, bringsBuffers: boolean): Lease {
  const core = streams.readableCoreOf(stream);
  if (!core) throw invalidArgType('stream', 'ReadableStream', stream);
  if (bringsBuffers && !core.lease && core instanceof ValueCore)
    throw invalidArgValue('stream', stream, 'must be a byte stream');
  return new Lease(core, bringsBuffers);
}

/** One error serves all readers, since a stack trace would be most of the cost of releasing. */
function release(lease: Lease): void {
  lease.release((releasedError ??= invalidStateType('Reader released')));
}

function cancel(lease: Lease | undefined, reason: unknown, type: string): Promise<void> {
  return lease?.stream?.cancel(reason) ?? Promise.reject(lease ? detached() : invalidThis(type));
}

export class ReadableStreamDefaultReader {
  readonly #lease: Lease;
  readonly #stream: unknown;

  constructor(stream: unknown) {
    this.#lease = acquire(stream, false);
    this.#stream = stream;
  }

  static #leaseOf(value: object): Lease | undefined {
    return Object(value) === value && #lease in value ? value.#lease : undefined;
  }

  read(): Promise<IteratorResult<unknown>> {
    const lease = ReadableStreamDefaultReader.#leaseOf(this);
    const core = lease?.stream;
    if (!core) return Promise.reject(lease ? detached() : invalidThis('ReadableStreamDefaultReader'));
    if (core.hasQueued()) return Promise.resolve({ value: core.takeQueued(), done: false });
    const request = new PromisedRead();
    core.read(request);
    return request.promise;
  }

  releaseLock(): void {
    const lease = ReadableStreamDefaultReader.#leaseOf(this);
    if (!lease) throw invalidThis('ReadableStreamDefaultReader');
    release(lease);
  }

  get closed(): Promise<void> {
    const lease = ReadableStreamDefaultReader.#leaseOf(this);
    return lease?.closed.promise ?? Promise.reject(invalidThis('ReadableStreamDefaultReader'));
  }

  cancel(reason: unknown = undefined): Promise<void> {
    return cancel(ReadableStreamDefaultReader.#leaseOf(this), reason, 'ReadableStreamDefaultReader');
  }

  [kInspect](depth: number, options: InspectionOptions): unknown {
    const { stream, requests, closed } = this.#lease;
    const fields = { stream: stream && this.#stream, readRequests: requests.size, close: closed.promise };
    return inspectAs(this, fields, depth, options);
  }
}

function minimumOf(view: ArrayBufferView, options: unknown): number {
  const { min = 1 } = asDictionary(options, 'options');
  if (typeof min !== 'number') throw invalidArgType('options.min', 'number', min);
  if (!Number.isInteger(min)) throw invalidArgValue('options.min', min, 'must be an integer');
  if (min <= 0) throw invalidArgValue('options.min', min, 'must be greater than 0');
  const limit = view instanceof DataView ? 'byteLength' : 'length';
  if (min > (view as Uint8Array)[limit]) throw outOfRange('options.min', `<= view.${limit}`, min);
  return min;
}

export class ReadableStreamBYOBReader {
  readonly #lease: Lease;
  readonly #stream: unknown;

  constructor(stream: unknown) {
    this.#lease = acquire(stream, true);
    this.#stream = stream;
  }

  static #leaseOf(value: object): Lease | undefined {
    return Object(value) === value && #lease in value ? value.#lease : undefined;
  }

  read(view: unknown, options: unknown = undefined): Promise<IteratorResult<unknown>> {
    const request = new PromisedRead();
    try {
      const lease = ReadableStreamBYOBReader.#leaseOf(this);
      if (!lease) throw invalidThis('ReadableStreamBYOBReader');
      validateUnshared(view, 'view');
      if (view.buffer.byteLength === 0 || view.byteLength === 0) {
        throw invalidStateType('View or Viewed ArrayBuffer is zero-length or detached');
      }
      const minimum = minimumOf(view, options);
      if (!lease.stream) throw detached();
      (lease.stream as ByteCore).readInto(view, minimum, request);
    } catch (error) {
      request.onError(error);
    }
    return request.promise;
  }

  releaseLock(): void {
    const lease = ReadableStreamBYOBReader.#leaseOf(this);
    if (!lease) throw invalidThis('ReadableStreamBYOBReader');
    release(lease);
  }

  get closed(): Promise<void> {
    const lease = ReadableStreamBYOBReader.#leaseOf(this);
    return lease?.closed.promise ?? Promise.reject(invalidThis('ReadableStreamBYOBReader'));
  }

  cancel(reason: unknown = undefined): Promise<void> {
    return cancel(ReadableStreamBYOBReader.#leaseOf(this), reason, 'ReadableStreamBYOBReader');
  }

  [kInspect](depth: number, options: InspectionOptions): unknown {
    const { stream, requests, closed } = this.#lease;
    const fields = { stream: stream && this.#stream, readIntoRequests: requests.size, close: closed.promise };
    return inspectAs(this, fields, depth, options);
  }
}

defineInterface(ReadableStreamDefaultReader);
defineInterface(ReadableStreamBYOBReader);
