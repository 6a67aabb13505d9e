export type Settings = [
  mode: number,
  /** Stop after the first gzip member or zstd frame. */
  isSingle: boolean,
  dictionary: ArrayBufferView | ArrayBufferLike | undefined,
  pledgedSize: number | undefined,
  /** For zlib: window bits, level, memory level and strategy. Otherwise keys and values in turn. */
  ...parameters: number[],
];

/** `code` is empty where `zlib.constants` has the name of `errno`. */
export type Failure = [errno: number, code: string, message: string];

/** It is cut short when the output has reached the limit. */
export type Progress<Output = ArrayBuffer> = [
  output: Output,
  consumed: number,
  isCutShort: boolean,
  failure: Failure | undefined,
];
/** A short output is Latin-1 text. */
export type Whole = Progress<ArrayBuffer | string>;
export type Done<Result = Progress> = (error: Error | null, progress: Result) => void;

export function convert(settings: Settings, input: Uint8Array, flush: number, limit: number): Whole;
export function convertLater(
  settings: Settings,
  input: Uint8Array,
  flush: number,
  limit: number,
  done: Done<Whole>,
): void;

export function open(settings: Settings): number;
export function close(id: number): void;
export function reset(id: number): void;
export function setLevel(id: number, level: number, strategy: number): void;
export function feed(id: number, input: Uint8Array, flush: number, limit: number): Progress;
export function feedLater(id: number, input: Uint8Array, flush: number, limit: number, done: Done): void;

export function crc32(bytes: ArrayBufferView, start: number): number;
export function crc32c(bytes: ArrayBufferView, start: number): number;
