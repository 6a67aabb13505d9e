// Lists of application protocols, each name with its length before it.

import { Buffer } from '../buffer/buffer.ts';
import { asBuffer } from '../buffer/memory.ts';
import { wrongRange } from '../errors/common.ts';

export type Protocols = readonly string[] | ArrayBufferView;

function encodeName(name: string, index: number): Buffer {
  const bytes = Buffer.from(name);
  if (bytes.length <= 255) return Buffer.concat([Buffer.from([bytes.length]), bytes]);
  const problem = `The byte length of the protocol at index ${index} exceeds the maximum length.`;
  throw wrongRange(`${problem} It must be <= 255. Received ${bytes.length}`);
}

export function encodeProtocols(protocols: unknown): Buffer | undefined {
  if (Array.isArray(protocols)) return Buffer.concat(Array.from(protocols, encodeName));
  if (!ArrayBuffer.isView(protocols)) return undefined;
  return Buffer.from(asBuffer(protocols));
}

export function decodeProtocols(list: Buffer): string[] {
  const names = [];
  for (let at = 0; at < list.length; at += 1 + list[at]!)
    names.push(list.toString('latin1', at + 1, at + 1 + list[at]!));
  return names;
}

export function convertALPNProtocols(protocols: unknown, out: { ALPNProtocols?: unknown }): void {
  const encoded = encodeProtocols(protocols);
  if (encoded !== undefined) out.ALPNProtocols = encoded;
}
