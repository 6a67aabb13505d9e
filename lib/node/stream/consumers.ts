import { Buffer } from '../../internal/buffer/buffer.ts';
import { viewAsBuffer } from '../../internal/stream/reading.ts';
import defer * as blobs from '../../whatwg/blob.ts';
import defer * as encoding from '../../whatwg/encoding.ts';

type Chunks = AsyncIterable<unknown>;

async function blob(stream: Chunks): Promise<InstanceType<typeof blobs.Blob>> {
  return new blobs.Blob(await Array.fromAsync(stream));
}

/** Chunks count as a Blob's parts do. The result has memory of its own. */
async function bytes(stream: Chunks): Promise<Uint8Array<ArrayBuffer>> {
  const parts: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of stream) {
    let part: Uint8Array;
    if (ArrayBuffer.isView(chunk)) part = viewAsBuffer(chunk);
    else part = typeof chunk === 'string' ? Buffer.from(chunk) : await new blobs.Blob([chunk]).bytes();
    parts.push(part);
    size += part.length;
  }
  const all = new Uint8Array(size);
  parts.reduce((offset, part) => (all.set(part, offset), offset + part.length), 0);
  return all;
}

async function arrayBuffer(stream: Chunks): Promise<ArrayBuffer> {
  return (await bytes(stream)).buffer;
}

async function buffer(stream: Chunks): Promise<Buffer> {
  return viewAsBuffer(await bytes(stream));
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
