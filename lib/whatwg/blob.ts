import defer * as random from '../internal/crypto/random.ts';
import {
  invalidArgType,
  invalidArgValue,
  invalidStateType,
  invalidThis,
  missingArgs,
  outOfRange,
  wrongType,
} from '../internal/errors/common.ts';
import { defineCloning } from '../internal/serialize.ts';
import { kComparable, kInspect } from '../internal/symbols.ts';
import { isAnyArrayBuffer } from '../internal/util/types.ts';
import { isIterable } from '../internal/values.ts';
import {
  bytesOf,
  decodeText,
  isInMemory,
  joinBytes,
  type LazyPiece,
  type Piece,
  readPieces,
  sizeOf,
  slicePieces,
  withBytes,
} from './blob/content.ts';
import { copyParts, type Part, separate } from './blob/parts.ts';
import defer * as streaming from './blob/stream.ts';
import type { ReadableStream } from './streams/readable.ts';
import { defineInterface, inspectAs, type InspectionOptions, toDictionary, toUSVString } from './webidl.ts';

// Symbols rather than private fields, so that blobs can be compared and used through a Proxy.
const kContent = Symbol('kContent');
const kFile = Symbol('kFile');

const MOST_PARTS = 2 ** 25;

class Content {
  readonly #pieces: readonly Piece[];
  readonly #partSizes: readonly number[] | undefined;
  readonly size: number;
  readonly type: string;

  constructor(pieces: readonly Piece[], type: string, partSizes?: readonly number[]) {
    this.#pieces = pieces;
    this.#partSizes = partSizes;
    this.size = sizeOf(pieces);
    this.type = type !== '' && /^[ -~]*$/.test(type) ? type.toLowerCase() : '';
  }

  get pieces(): readonly Piece[] {
    return this.#pieces;
  }

  /** A stream gives a chunk for each part, as in Node. */
  get parts(): readonly Piece[] {
    return this.#partSizes ? separate(this.#pieces, this.#partSizes) : this.#pieces;
  }

  [kComparable](): unknown {
    return #pieces in this && (this.#pieces.every(isInMemory) ? joinBytes(this.#pieces) : this.#pieces);
  }
}

interface BlobOptions {
  type?: unknown;
  endings?: unknown;
  lastModified?: unknown;
}

export function isBlob(value: unknown): value is Blob {
  return (value as Blob | undefined)?.[kContent] !== undefined;
}

function contentOf(blob: Blob): Content {
  if (!isBlob(blob)) throw invalidThis('Blob');
  return blob[kContent];
}

export const piecesOf = (blob: Blob): readonly Piece[] => blob[kContent].pieces;

/** The pieces must never change. */
export function blobOf(pieces: readonly Piece[], type = ''): Blob {
  return new Blob(new Content(pieces, type));
}

/** A blob whose bytes are read on demand. `read` gives exactly the range asked for, or rejects. */
export function lazyBlob(size: number, read: LazyPiece['read'], type = ''): Blob {
  return blobOf([{ start: 0, length: size, read }], type);
}

function toPart(part: unknown): Part {
  if (typeof part === 'string') return part;
  if (ArrayBuffer.isView(part)) return bytesOf(part);
  if (isBlob(part)) return piecesOf(part);
  return isAnyArrayBuffer(part) ? bytesOf(part) : `${part}`;
}

const withNativeEndings = (part: Part) => (typeof part === 'string' ? part.replaceAll(/\r\n?/g, '\n') : part);

function checkPartCount(count: number): void {
  if (count > MOST_PARTS) throw outOfRange('sources.length', `<= ${MOST_PARTS}`, count);
}

function gather(sources: unknown, options: BlobOptions | undefined): Content {
  if (!isIterable(sources)) {
    throw wrongType('Value cannot be converted to sequence.');
  }
  const parts: Part[] = [];
  if (Array.isArray(sources)) checkPartCount(sources.length);
  for (const source of sources) checkPartCount(parts.push(toPart(source)));
  const { endings = 'transparent', type = '' } = toDictionary(options, 'options');
  const isNative = `${endings}` === 'native';
  if (!isNative && `${endings}` !== 'transparent') throw invalidArgValue('options.endings', endings);
  const sizes: number[] = [];
  const pieces = copyParts(isNative ? parts.map(withNativeEndings) : parts, sizes);
  return new Content(pieces, `${type}`, sizes.length > pieces.length ? sizes : undefined);
}

/** Web IDL's `[Clamp] long long`, counted from the end if negative. */
function toOffset(value: unknown, size: number): number {
  const number = +(value as number) || 0;
  const whole = Math.abs(number % 1) === 0.5 ? 2 * Math.round(number / 2) : Math.round(number);
  return whole < 0 ? Math.max(size + whole, 0) : Math.min(whole, size);
}

export class Blob {
  readonly [kContent]: Content;

  constructor(sources: unknown = [], options: BlobOptions | undefined = undefined) {
    this[kContent] = sources instanceof Content ? sources : gather(sources, options);
  }

  get size(): number {
    return contentOf(this).size;
  }

  get type(): string {
    return contentOf(this).type;
  }

  slice(start: unknown = 0, end: unknown = Infinity, contentType: unknown = ''): Blob {
    const { pieces, size } = contentOf(this);
    return blobOf(slicePieces(pieces, toOffset(start, size), toOffset(end, size)), `${contentType}`);
  }

  async arrayBuffer(): Promise<ArrayBuffer> {
    return withBytes(contentOf(this).pieces, (chunks) => joinBytes(chunks).buffer);
  }

  async bytes(): Promise<Uint8Array<ArrayBuffer>> {
    return withBytes(contentOf(this).pieces, joinBytes);
  }

  async text(): Promise<string> {
    return withBytes(contentOf(this).pieces, decodeText);
  }

  stream(): ReadableStream {
    return streaming.streamBytes(readPieces(contentOf(this).parts));
  }

  textStream(): ReadableStream {
    return streaming.decodeStream(Blob.prototype.stream.call(this));
  }

  [kInspect](depth: number, options: InspectionOptions): unknown {
    return inspectAs(this, { size: this.size, type: this.type, ...(this as Partial<File>)[kFile] }, depth, options);
  }
}

function detailsOf(file: File): File[typeof kFile] {
  if (!isFile(file)) throw invalidThis('File');
  return file[kFile];
}

export function isFile(value: unknown): value is File {
  return (value as File | undefined)?.[kFile] !== undefined;
}

export class File extends Blob {
  readonly [kFile]: { name: string; lastModified: number };

  constructor(sources: unknown, name: unknown, options: BlobOptions | undefined = undefined) {
    if (arguments.length < 2) throw missingArgs('fileBits', 'fileName');
    super(sources, options);
    const { lastModified = Date.now() } = toDictionary(options, 'options');
    this[kFile] = { name: toUSVString(name), lastModified: +(lastModified as number) || 0 };
  }

  get name(): string {
    return detailsOf(this).name;
  }

  get lastModified(): number {
    return detailsOf(this).lastModified;
  }
}

type Portable = [pieces: Uint8Array[], type: string, file?: File[typeof kFile]];

function toPortable(blob: Blob): Portable {
  const { pieces, type } = blob[kContent];
  if (!pieces.every(isInMemory)) throw invalidStateType('File-backed Blobs are not cloneable');
  return [pieces.map((piece) => new Uint8Array(piece)), type, (blob as Partial<File>)[kFile]];
}

export function reviveBlob([pieces, type, file]: Portable): Blob {
  return file ? new File(new Content(pieces, type), file.name, file) : blobOf(pieces, type);
}

defineInterface(Blob);
defineInterface(File);
defineCloning(Blob, { revive: ['whatwg/blob', 'reviveBlob'], clone: toPortable });

const registered = new Map<string, Content>();

export function createObjectURL(blob: unknown): string {
  if (!isBlob(blob)) throw invalidArgType('obj', 'Blob', blob);
  const url = `blob:nodedata:${random.randomUUID()}`;
  registered.set(url, blob[kContent]);
  return url;
}

export function revokeObjectURL(url: string): void {
  registered.delete(url);
}

export function resolveObjectURL(url: unknown): Blob | undefined {
  const content = registered.get(`${url}`.split(/[?#]/)[0]);
  return content && new Blob(content);
}
