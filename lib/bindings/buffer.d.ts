// `encoding` is a number from internal/buffer/encodings.ts. Ranges are clamped to the bytes that exist.

type Bytes = ArrayBufferView | ArrayBufferLike;

export function readText(bytes: Bytes, start: number, end: number, encoding: number): string;
export function writeText(text: string, target: Bytes, offset: number, room: number, encoding: number): number;
/** The bytes of a text, if they can be had without zeroing memory first. */
export function convertWhole(text: string, encoding: number): ArrayBuffer | undefined;
/** Writes from `offset` on, and gives a view of that which is like `pool`, or failing that the count of bytes. */
export function writeView<View extends Uint8Array>(
  text: string,
  pool: View,
  offset: number,
  encoding: number,
): View | number;
export function textLength(bytes: Bytes, encoding: number): number;
export function utf8Length(text: string): number;
/** Writes the counts of UTF-16 units read and of bytes written to `counts`. */
export function encodeInto(text: string, target: Uint8Array, counts: Float64Array): void;
export function isUtf8(bytes: Bytes): boolean;
export function isAscii(bytes: Bytes): boolean;
export function isLatin1(text: string): boolean;
/** The text, or why there is none: -1 for a bad character, -2 for a bad length. */
export function atob(text: string): string | number;
export function btoa(text: string): string | undefined;

export function compare(one: Bytes, other: Bytes): number;
/** A view like `model` of bytes of `source`, unless that is empty, resizable or very short. */
export function view<View extends Uint8Array>(
  model: View,
  source: Uint8Array,
  start: number,
  length: number,
): View | undefined;
export function copy(source: Bytes, from: number, target: Bytes, to: number, count: number): number;
/** The first `length` bytes of the pieces; zeros make up a shortage. */
export function join(pieces: Bytes[], length: number): ArrayBuffer;
export function fill(target: Bytes, pattern: Bytes, start: number, end: number): void;
export function swap(bytes: Bytes, width: number): void;
export function findByte(bytes: Bytes, wanted: number, start: number, end: number, isForward: boolean): number;
export function findText(bytes: Bytes, wanted: string, start: number, end: number, isForward: boolean): number;
export function findBytes(
  bytes: Bytes,
  wanted: Bytes,
  start: number,
  end: number,
  isForward: boolean,
  isUtf16: boolean,
): number;

/** How many bytes lie before the first address that is a multiple of `alignment`. */
export function paddingFor(memory: ArrayBuffer, alignment: number): number;
export function forbidDetaching(memory: ArrayBuffer): void;
export function isDetachingForbidden(memory: ArrayBuffer): boolean;
/** Own keys that are not indices. */
export function namedKeys(object: object, onlyEnumerable: boolean): (string | symbol)[];
/** The script of the nearest caller outside the library. */
export function callerFile(): string;

/** The name of the Encoding Standard's encoding with this label. */
export function charsetName(label: string): string | undefined;
/** Decodes all of `bytes`; `undefined` if `isFatal` and they are malformed. */
export function decodeUtf8(bytes: Bytes, isFatal: boolean, keepsBom: boolean): string | undefined;
/** A decoder's state, which `decode` advances. */
export function createDecoder(name: string, keepsBom: boolean): object;
export function decode(decoder: object, bytes: Bytes, isFatal: boolean, isLast: boolean): string | undefined;
