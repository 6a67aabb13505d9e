// What node:http offers to WebSocket packages.

import * as memory from 'binding:buffer';
import * as native from 'binding:websocket';
import { asBuffer } from '../../internal/buffer/memory.ts';
import { invalidArgValue } from '../../internal/errors/common.ts';
import { validateBytes, validateInteger } from '../../internal/validators.ts';

function keyOf(mask: unknown): number {
  validateBytes(mask, 'mask');
  if (mask.byteLength !== 4) throw invalidArgValue('mask', mask, 'must be 4 bytes long');
  const bytes = asBuffer(mask);
  return (bytes[0] | (bytes[1] << 8) | (bytes[2] << 16) | (bytes[3] << 24)) >>> 0;
}

export function websocketMask(source: unknown, mask: unknown, output: unknown, offset: unknown, length: unknown): void {
  validateBytes(source, 'source');
  const key = keyOf(mask);
  validateBytes(output, 'output');
  validateInteger(offset, 'offset', 0, output.byteLength);
  validateInteger(length, 'length', 0, Math.min(source.byteLength, output.byteLength - offset));
  memory.copy(asBuffer(source), 0, asBuffer(output), offset, length);
  native.mask(output, offset, offset + length, key);
}

export function websocketUnmask(buffer: unknown, mask: unknown): void {
  validateBytes(buffer, 'buffer');
  native.mask(buffer, 0, buffer.byteLength, keyOf(mask));
}
