// The bytes of a Blob: pieces that never change, shared between a blob and its slices.

import { Buffer } from '../../internal/buffer/buffer.ts';
import { asBuffer } from '../../internal/buffer/memory.ts';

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
  return pieces.reduce((size, piece) => size + piece.length, 0);
}

function cut(piece: Piece, from: number, to: number): Piece {
  return isInMemory(piece) ? piece.subarray(from, to) : { ...piece, start: piece.start + from, length: to - from };
}

export function slicePieces(pieces: readonly Piece[], start: number, end: number): Piece[] {
  const kept = [];
  let offset = 0;
  for (const piece of pieces) {
    const [from, to] = [Math.max(start - offset, 0), Math.min(end - offset, piece.length)];
    if (from < to) kept.push(cut(piece, from, to));
    offset += piece.length;
  }
  return kept;
}

/** A copy, in memory of its own. */
export function joinBytes(chunks: readonly Uint8Array[]): Uint8Array<ArrayBuffer> {
  const all = new Uint8Array(sizeOf(chunks));
  let offset = 0;
  for (const chunk of chunks) {
    all.set(chunk, offset);
    offset += chunk.length;
  }
  return all;
}

/** UTF-8, without a byte order mark. */
export function decodeText(chunks: readonly Uint8Array[]): string {
  const text = (chunks.length === 1 ? asBuffer(chunks[0]) : Buffer.concat(chunks as Uint8Array[])).toString();
  return text.charCodeAt(0) === 0xfeff ? text.slice(1) : text;
}

const load = (piece: LazyPiece) => piece.read(piece.start, piece.start + piece.length);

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
