export type Writer = { readonly brand: 'writer' };
export type Reader = { readonly brand: 'reader' };

/** Hands Rust the library's side of structured cloning; internal/worker/cloning.ts explains each function. */
export function connectCloning(
  key: symbol,
  refuse: (message: string) => never,
  describe: (object: object, transferred: object[] | undefined, isMarked: boolean) => unknown,
  detach: (objects: object[]) => [portIds: number[], recipes: unknown, objects?: object[], buffers?: ArrayBuffer[]],
  adopt: (portIds: number[], recipes: never) => object[],
  revive: (recipe: never, transferred: object[]) => object,
): void;
export function structuredClone<T>(value: T, objects?: object[], buffers?: ArrayBuffer[]): T;
/** Plain data in which no object is met twice. Reading it runs no script. */
export function isPlainTree(value: unknown): boolean;
/** With the header. Nothing unless the value is plain data. */
export function writePlain(value: unknown): ArrayBuffer | undefined;
/** Nothing unless the bytes are a header and plain data. */
export function readPlain(bytes: ArrayBufferView): unknown;
export function markUncloneable(object: object): void;
export function isDetachable(buffer: ArrayBuffer): boolean;

export function createWriter(): Writer;
export function writeHeader(writer: Writer): void;
/** Calls `owner._writeHostObject`, `_getDataCloneError` and `_getSharedArrayBufferId`. */
export function writeValue(writer: Writer, owner: object, value: unknown, viewsAreHosts: boolean): boolean;
export function writeUint32(writer: Writer, value: number): void;
export function writeUint64(writer: Writer, high: number, low: number): void;
export function writeDouble(writer: Writer, value: number): void;
export function writeRawBytes(writer: Writer, bytes: ArrayBufferView): void;
export function transferBuffer(writer: Writer, id: number, buffer: ArrayBuffer): void;
export function finishWriting(writer: Writer): ArrayBuffer;

export function createReader(bytes: ArrayBufferView): Reader;
export function readHeader(reader: Reader): boolean;
/** Calls `owner._readHostObject` and `_getSharedArrayBuffer`. */
export function readValue(reader: Reader, owner: object): unknown;
export function readUint32(reader: Reader): number;
export function readUint64(reader: Reader): [high: number, low: number];
export function readDouble(reader: Reader): number;
/** Passes over `length` bytes, and returns where they start. */
export function readRawBytes(reader: Reader, length: number): number;
export function receiveBuffer(reader: Reader, id: number, buffer: ArrayBuffer): void;
export function wireFormatVersion(reader: Reader): number;
export function finishReading(reader: Reader): void;
