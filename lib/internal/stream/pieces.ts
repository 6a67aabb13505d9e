// Taking a given amount from the front of a queue of buffers or strings, which must hold that much.

import { Buffer } from '../buffer/buffer.ts';
import type { Fifo } from '../fifo.ts';

export function takePieces<Piece extends Buffer | string>(queue: Fifo<Piece>, amount: number): Piece[] {
  const parts: Piece[] = [];
  for (let missing = amount; missing > 0; missing -= parts[parts.length - 1].length) {
    const piece = queue.first();
    if (piece.length <= missing) {
      parts.push(queue.shift());
    } else {
      parts.push(piece.slice(0, missing) as Piece);
      queue.replaceFirst(piece.slice(missing) as Piece);
    }
  }
  return parts;
}

export function takeBytes(queue: Fifo<Buffer>, amount: number): Buffer {
  const parts = takePieces(queue, amount);
  return parts.length === 1 ? parts[0] : Buffer.concat(parts, amount);
}
