// Sends part of a large file in constant memory.

import * as files from 'binding:fs';
import * as native from 'binding:web';
import { Buffer } from '../../internal/buffer/buffer.ts';
import { promised } from '../../internal/fs/forms.ts';
import { kOutgoing } from '../../internal/http/outgoing-state.ts';
import { ServerResponse } from '../../internal/http/response.ts';
import type { Response } from '../response.ts';

const PIECE = 64 << 10;
/** After so much, a piece goes the ordinary way, by which the socket's timeout sees that it is in use. */
const LONGEST_DIRECT_RUN = 64 << 20;

const { write } = ServerResponse.prototype;

const aborted = () => Object.assign(new Error('Request aborted'), { code: 'ECONNABORTED' });

/** The id of the stream under `res`, if bytes can go straight to it and nobody could tell. */
function streamOf(res: Response): number | undefined {
  const { wire } = res[kOutgoing];
  const id = res.socket?._handle?.id;
  const isClear =
    !res.chunkedEncoding && !res.strictContentLength && wire?.writableLength === 0 && wire.isClearFor(res, '');
  return isClear && !res.socket!.encrypted ? id : undefined;
}

/** Resolves when the piece is with the kernel or, if `res.write` is wrapped, when there is room for more. */
function writePiece(res: Response, piece: Buffer, isPlain: boolean): Promise<void> {
  return new Promise((resolve) => {
    if (res.destroyed) return resolve();
    const wake = () => resolve(void res.off('close', wake).off('drain', wake));
    res.on('close', wake);
    if (isPlain) res.write(piece, wake);
    else if (res.write(piece)) wake();
    else res.on('drain', wake);
  });
}

/** The kernel sends what it can. When the socket is full, an ordinary write waits for room. */
export async function transfer(res: Response, fd: number, start: number, length: number): Promise<void> {
  const end = start + length;
  let room: Buffer | undefined;
  await writePiece(res, Buffer.alloc(0), res.write === write);
  for (let position = start; position < end;) {
    if (res.destroyed) throw aborted();
    const isPlain = res.write === write;
    const stream = isPlain ? streamOf(res) : undefined;
    if (stream !== undefined)
      position += await promised(native.sendFile, stream, fd, position, Math.min(end - position, LONGEST_DIRECT_RUN));
    if (position === end) break;
    // A wrapper may keep what it is given.
    if (room === undefined || !isPlain) room = Buffer.allocUnsafeSlow(PIECE);
    const count = await promised(files.read, fd, room, 0, Math.min(end - position, PIECE), position);
    if (count === 0) throw new Error('The file became shorter while it was being sent');
    await writePiece(res, room.subarray(0, count), isPlain);
    position += count;
  }
  res.end();
}
