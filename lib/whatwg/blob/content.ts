// The bytes of a Blob: pieces that never change, shared between a blob and its slices.

import * as native from 'binding:buffer';
import { Buffer } from '../../internal/buffer/buffer.ts';
import { asBuffer } from '../../internal/buffer/memory.ts';
import { isUint8Array } from '../../internal/util/types.ts';

/** Bytes that are read only when needed, such as those of a file. */
export interface LazyPiece {
  start: number;
  length: number;
  read(start: number, end: number): Promise<Uint8Array>;
}

export type Piece = Uint8Array | LazyPiece;

/** A body that comes piece by piece. */
export interface ByteSource {
  /** A chunk that is not empty, or `undefined` at the end. */
  next(): Promise<Uint8Array | undefined>;
  cancel?(reason: unknown): void;
  /** Set by the consumer, to hear of a failure while it is not asking for a chunk. */
  onFailure?: (error: unknown) => void;
}

const LARGEST_CHUNK = 64 * 1024;

export const isInMemory = (piece: Piece): piece is Uint8Array => piece instanceof Uint8Array;

export function sizeOf(pieces: readonly Piece[]): number {
  let size = 0;
  for (let index = 0; index < pieces.length; index++) size += pieces[index].length;
  return size;
}

function cut(piece: Piece, from: number, to: number): Piece {
  return isInMemory(piece) ? piece.subarray(from, to) : { ...piece, start: piece.start + from, length: to - from };
}

export function slicePieces(pieces: readonly Piece[], start: number, end: number): Piece[] {
  const kept = [];
  let offset = 0;
  for (const piece of pieces) {
    const from = Math.max(start - offset, 0);
    const to = Math.min(end - offset, piece.length);
    if (from < to) kept.push(to - from === piece.length ? piece : cut(piece, from, to));
    offset += piece.length;
  }
  return kept;
}

/** A copy, in memory of its own. */
export function joinBytes(chunks: readonly Uint8Array[]): Uint8Array<ArrayBuffer> {
  // Unlike an empty array, a copy is not zeroed first.
  if (chunks.length === 1 && chunks[0].length > 0) return new Uint8Array(chunks[0]);
  const all = new Uint8Array(sizeOf(chunks));
  let offset = 0;
  for (const chunk of chunks) {
    all.set(chunk, offset);
    offset += chunk.length;
  }
  return all;
}

/** The bytes of a view or a buffer, without a copy. One that is detached has none. */
export function bytesOf(source: ArrayBufferView | ArrayBufferLike): Uint8Array {
  if (isUint8Array(source)) return source;
  if (source.byteLength === 0) return new Uint8Array(0);
  return ArrayBuffer.isView(source) ? asBuffer(source) : new Uint8Array(source);
}

/** UTF-8, without a byte order mark. */
export function decodeText(chunks: readonly Uint8Array[]): string {
  return native.decodeUtf8(chunks.length === 1 ? chunks[0] : Buffer.concat(chunks as Uint8Array[]), false, false)!;
}

const load = (piece: LazyPiece) => piece.read(piece.start, piece.start + piece.length);

/** Gives the pieces' bytes to `use`: at once, unless some must be read. */
export function withBytes<T>(pieces: readonly Piece[], use: (chunks: readonly Uint8Array[]) => T): T | Promise<T> {
  return pieces.every(isInMemory) ? use(pieces) : loadPieces(pieces).then(use);
}

export async function loadPieces(pieces: readonly Piece[]): Promise<Uint8Array[]> {
  const chunks = [];
  for (const piece of pieces) chunks.push(isInMemory(piece) ? piece : await load(piece));
  return chunks;
}

/** Each chunk is the caller's to keep or change. */
export function readPieces(pieces: readonly Piece[]): ByteSource {
  let index = 0;
  let offset = 0;
  return {
    async next() {
      while (index < pieces.length) {
        const piece = pieces[index];
        const from = offset;
        const to = isInMemory(piece) ? piece.length : Math.min(from + LARGEST_CHUNK, piece.length);
        [index, offset] = to === piece.length ? [index + 1, 0] : [index, to];
        // An empty file is read too, to learn whether it has changed.
        const chunk = isInMemory(piece) ? new Uint8Array(piece) : await load(cut(piece, from, to) as LazyPiece);
        if (chunk.length > 0) return chunk;
      }
      return undefined;
    },
  };
}
