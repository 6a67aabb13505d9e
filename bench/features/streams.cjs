// The size is a number of chunks.
const { PassThrough, Readable, Transform, Writable } = require('node:stream');
const consumers = require('node:stream/consumers');
const { pipeline } = require('node:stream/promises');
const { bytes, on, range, records, times } = require('../inputs.cjs');

const chunks = (size) => range(size).map(() => bytes(100));

async function total(items) {
  let sum = 0;
  for await (const { id } of items) sum += id;
  return sum;
}

function pulled(input, type) {
  let next = 0;
  const pull = (controller) =>
    next < input.length ? controller.enqueue(new Uint8Array(input[next++])) : controller.close();
  return new ReadableStream({ type, pull });
}

// Making a stream runs much code, once, so the optimiser needs longer.
exports.firstWarmUp = 300;
exports.sizes = [5, 2000];
exports.cases = {
  create: times(() => new PassThrough().writableHighWaterMark),
  iterate: on(records, (input) => total(Readable.from(input))),
  pipeline: on(chunks, async (input) => {
    let length = 0;
    const halve = new Transform({ transform: (chunk, _, done) => done(null, chunk.subarray(50)) });
    const sink = new Writable({ write: (chunk, _, done) => ((length += chunk.length), done()) });
    await pipeline(Readable.from(input), halve, new PassThrough(), sink);
    return length;
  }),
  operators: on(records, (input) =>
    total(
      Readable.from(input)
        .filter(({ id }) => id % 2)
        .map(({ id }) => ({ id: -id })),
    ),
  ),
  'web-transform': on(records, (input) => total(ReadableStream.from(input).pipeThrough(new TransformStream()))),
  'web-pipe': on(chunks, async (input) => {
    let length = 0;
    await pulled(input).pipeTo(new WritableStream({ write: (chunk) => void (length += chunk.length) }));
    return length;
  }),
  'web-bytes': on(chunks, async (input) => (await new Response(pulled(input, 'bytes')).bytes()).length),
  'web-tee': on(records, (input) => Promise.all(ReadableStream.from(input).tee().map(total))),
  'web-text': on(
    chunks,
    async (input) => (await consumers.text(pulled(input).pipeThrough(new TextDecoderStream()))).length,
  ),
  'to-web-and-back': on(
    chunks,
    async (input) => (await consumers.buffer(Readable.fromWeb(Readable.toWeb(Readable.from(input))))).length,
  ),
};
