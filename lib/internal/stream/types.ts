import type { ReadableState } from './readable-state.ts';
import type { WritableState } from './writable-state.ts';

/** Methods, so that a function with narrower parameters fits. */
export type Listener = { listener(...values: unknown[]): void }['listener'];
export type Callback = { callback(error?: Error | null): void }['callback'];

export interface SignalLike {
  readonly aborted: boolean;
  readonly reason: unknown;
}

export interface CommonOptions {
  highWaterMark?: number | null;
  objectMode?: boolean;
  defaultEncoding?: string;
  emitClose?: boolean;
  autoDestroy?: boolean;
  captureRejections?: boolean;
  signal?: SignalLike;
  construct?(callback: Callback): void;
  destroy?(error: Error | null, callback: Callback): void;
}

export interface ReadableOptions extends CommonOptions {
  encoding?: string | null;
  read?(size: number): void;
}

/** A write that waits for its turn. */
export interface QueuedWrite<Chunk = unknown> {
  chunk: Chunk;
  encoding: string;
  callback: Callback;
}

export interface WritableOptions extends CommonOptions {
  decodeStrings?: boolean;
  write?(chunk: unknown, encoding: string, callback: Callback): void;
  writev?(writes: QueuedWrite[], callback: Callback): void;
  final?(callback: Callback): void;
}

export interface DuplexOptions extends ReadableOptions, WritableOptions {
  allowHalfOpen?: boolean;
  readable?: boolean;
  writable?: boolean;
  readableObjectMode?: boolean;
  writableObjectMode?: boolean;
  readableHighWaterMark?: number | null;
  writableHighWaterMark?: number | null;
}

export type TransformCallback = (error?: Error | null, output?: unknown) => void;

export interface TransformOptions extends DuplexOptions {
  transform?(chunk: unknown, encoding: string, callback: TransformCallback): void;
  flush?(callback: TransformCallback): void;
}

/** Any emitter that passes for a stream: ours, a package's, or an HTTP message. All else may be missing. */
export interface AnyStream {
  on(name: string | symbol, listener: Listener): unknown;
  once(name: string | symbol, listener: Listener): unknown;
  removeListener(name: string | symbol, listener: Listener): unknown;
  emit(name: string | symbol, ...values: unknown[]): unknown;
  listenerCount(name: string | symbol): number;
  _readableState?: ReadableState;
  _writableState?: WritableState;
  readable?: boolean;
  writable?: boolean;
  destroyed?: boolean;
  writableNeedDrain?: boolean;
  pipe?(destination: AnyStream, options?: { end?: boolean }): unknown;
  read?(size?: number): unknown;
  pause?(): unknown;
  resume?(): unknown;
  write?(chunk: unknown, ...rest: unknown[]): unknown;
  end?(...values: unknown[]): unknown;
  destroy?(error?: unknown): unknown;
}

/** Lets duck typing read any property. */
export type Loose = AnyStream & Record<string | symbol, unknown>;
