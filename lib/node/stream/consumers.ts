import { Buffer } from '../../internal/buffer/buffer.ts';
import { asBuffer } from '../../internal/buffer/memory.ts';
import defer * as blobs from '../../whatwg/blob.ts';
import { joinBytes } from '../../whatwg/blob/content.ts';
import defer * as encoding from '../../whatwg/encoding.ts';

type Chunks = AsyncIterable<unknown>;

async function blob(stream: Chunks): Promise<InstanceType<typeof blobs.Blob>> {
  const chunks = [];
  // `Array.fromAsync` would take any object for a list, of whatever length it claims.
  for await (const chunk of stream) chunks.push(chunk);
  return new blobs.Blob(chunks);
}

/** Chunks count as a Blob's parts do. The result has memory of its own. */
async function bytes(stream: Chunks): Promise<Uint8Array<ArrayBuffer>> {
  const parts: Uint8Array[] = [];
  for await (const chunk of stream) {
    let part: Uint8Array;
    if (ArrayBuffer.isView(chunk)) part = asBuffer(chunk);
    else part = typeof chunk === 'string' ? Buffer.from(chunk) : await new blobs.Blob([chunk]).bytes();
    parts.push(part);
  }
  return joinBytes(parts);
}

async function arrayBuffer(stream: Chunks): Promise<ArrayBuffer> {
  return (await bytes(stream)).buffer;
}

async function buffer(stream: Chunks): Promise<Buffer> {
  return asBuffer(await bytes(stream));
}

async function text(stream: Chunks): Promise<string> {
  const decoder = new encoding.TextDecoder();
  let all = '';
  for await (const chunk of stream) {
    all += typeof chunk === 'string' ? chunk : decoder.decode(chunk as Uint8Array, { stream: true });
  }
  return all + decoder.decode();
}

async function json(stream: Chunks): Promise<unknown> {
  return JSON.parse(await text(stream));
}

export default { arrayBuffer, blob, buffer, bytes, text, json };
