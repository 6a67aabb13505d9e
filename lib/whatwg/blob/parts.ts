// Copies the parts of a new Blob. Neighbours share one piece, as memory of its own costs a part far more than its bytes.

import { UTF8 } from '../../internal/buffer/encodings.ts';
import { allocate, utf8Length, writeText } from '../../internal/buffer/memory.ts';
import type { Piece } from './content.ts';

/** Text, bytes that a script may still change, or the pieces of another blob. */
export type Part = string | Uint8Array | readonly Piece[];

/** A piece takes no more parts once it is this long. A slice keeps its whole piece alive. */
const LONG_PIECE = 1024 * 1024;

const isShared = (part: Part): part is readonly Piece[] => Array.isArray(part);

/** Also notes in `sizes` how long each part is, or each of a blob's pieces. */
export function copyParts(parts: readonly Part[], sizes: number[]): Piece[] {
  const pieces: Piece[] = [];
  for (let index = 0; index < parts.length;) {
    const first = parts[index];
    if (isShared(first)) {
      for (const piece of first) {
        pieces.push(piece);
        sizes.push(piece.length);
      }
      index++;
      continue;
    }
    let [end, measured, total] = [index, sizes.length, 0];
    for (let part; end < parts.length && total < LONG_PIECE && !isShared((part = parts[end])); end++) {
      const size = typeof part === 'string' ? utf8Length(part) : part.length;
      sizes.push(size);
      total += size;
    }
    const piece = allocate(total);
    for (let offset = 0; index < end; index++) {
      const part = parts[index] as string | Uint8Array;
      const size = sizes[measured++];
      if (typeof part === 'string') writeText(part, piece, offset, size, UTF8);
      else if (size > 0) piece.set(part, offset);
      offset += size;
    }
    pieces.push(piece);
  }
  return pieces;
}

/** The same bytes, cut again where the parts met. */
export function separate(pieces: readonly Piece[], sizes: readonly number[]): Piece[] {
  const parts: Piece[] = [];
  let next = 0;
  for (const piece of pieces) {
    if (piece.length === 0) parts.push(piece);
    for (let offset = 0; offset < piece.length; offset += sizes[next++]) {
      const size = sizes[next];
      if (size > 0) parts.push(size === piece.length ? piece : (piece as Uint8Array).subarray(offset, offset + size));
    }
  }
  return parts;
}
