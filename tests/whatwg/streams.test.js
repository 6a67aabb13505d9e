const assert = require('node:assert/strict');
const { text } = require('node:stream/consumers');
const { test } = require('node:test');
const { setImmediate: turn } = require('node:timers/promises');
const { gunzipSync, gzipSync } = require('node:zlib');

function counter(strategy) {
  const source = {
    pulls: 0,
    pull: (controller) => controller.enqueue(source.pulls++),
    cancel: (reason) => (source.reason = reason),
  };
  return [new ReadableStream(source, strategy), source];
}

const bytesOf = (...chunks) =>
  new ReadableStream({
    type: 'bytes',
    start(controller) {
      for (const chunk of chunks) controller.enqueue(Uint8Array.from(chunk));
      controller.close();
    },
  });

test('a source is pulled up to its mark, and cancelled when a loop is left', async () => {
  const [stream, source] = counter({ highWaterMark: 6, size: () => 2 });
  await turn();
  assert.equal(source.pulls, 3);
  const iterator = stream.values();
  const steps = await Promise.all([iterator.next(), iterator.return('bye'), iterator.next()]);
  assert.deepEqual(
    steps.map(({ value }) => value),
    [0, 'bye', undefined],
  );
  assert.deepEqual([source.reason, stream.locked], ['bye', false]);
});

test('releasing a reader rejects its waiting read', async () => {
  const stream = new ReadableStream();
  const reader = stream.getReader();
  assert.throws(() => stream.getReader(), { code: 'ERR_INVALID_STATE' });
  const read = reader.read();
  reader.releaseLock();
  await assert.rejects(read, TypeError);
  await assert.rejects(reader.closed, TypeError);
});

test('a writer feels backpressure, and abort waits for the write under way', async () => {
  const log = [];
  const write = async (chunk) => (await turn(), log.push(chunk));
  const writer = new WritableStream({ write, abort: (reason) => log.push(reason) }, { highWaterMark: 2 }).getWriter();
  await turn();
  const writes = Promise.allSettled([writer.write('a'), writer.write('b')]);
  assert.equal(writer.desiredSize, 0);
  await writer.abort('aborted');
  assert.deepEqual(log, ['a', 'aborted']);
  assert.deepEqual(
    (await writes).map(({ status }) => status),
    ['fulfilled', 'rejected'],
  );
});

test('a pipe writes everything and closes, or passes an error in either direction', async () => {
  const seen = [];
  const doubling = new TransformStream({
    transform: (n, controller) => controller.enqueue(n * 2),
    flush: (controller) => controller.enqueue('end'),
  });
  await ReadableStream.from([1, 2, 3])
    .pipeThrough(doubling)
    .pipeTo(new WritableStream({ write: (n) => seen.push(n), close: () => seen.push('closed') }));
  assert.deepEqual(seen, [2, 4, 6, 'end', 'closed']);

  const error = new Error('refused');
  const [stream, source] = counter();
  await assert.rejects(stream.pipeTo(new WritableStream({ write: () => Promise.reject(error) })), error);
  assert.equal(source.reason, error);
  const broken = new ReadableStream({ pull: () => Promise.reject(error) });
  await assert.rejects(Array.fromAsync(broken.pipeThrough(new TransformStream())), error);
});

test('a signal stops a pipe and tells both ends', async () => {
  const controller = new AbortController();
  const [stream, source] = counter();
  let told;
  const sink = new WritableStream({
    write: (n) => n === 5 && controller.abort('enough'),
    abort: (reason) => (told = reason),
  });
  await assert.rejects(stream.pipeTo(sink, { signal: controller.signal }), (reason) => reason === 'enough');
  assert.deepEqual([source.reason, told, stream.locked, sink.locked], ['enough', 'enough', false, false]);
});

test('the branches of a tee are independent', async () => {
  const [one, other] = await Promise.all(
    bytesOf([1, 2], [3])
      .tee()
      .map((branch) => Array.fromAsync(branch)),
  );
  assert.deepEqual(one, other);
  assert.notEqual(one[0].buffer, other[0].buffer);
  const [stream, source] = counter();
  await Promise.all(stream.tee().map((branch, index) => branch.cancel(index)));
  assert.deepEqual(source.reason, [0, 1]);
});

test("a reader's own buffer is filled in whole elements", async () => {
  const reader = bytesOf([1], [0, 2, 0], [3, 0]).getReader({ mode: 'byob' });
  const given = new Uint16Array(2);
  assert.deepEqual((await reader.read(given, { min: 2 })).value, Uint16Array.of(1, 2));
  assert.ok(given.buffer.detached);
  assert.deepEqual((await reader.read(new Uint16Array(4))).value, Uint16Array.of(3));
  assert.equal((await reader.read(new Uint16Array(4))).done, true);
});

test('a source can write into memory that the stream allocates', async () => {
  const words = ['one', 'two'];
  const pull = (controller) => {
    const { byobRequest } = controller;
    if (words.length === 0) controller.close();
    byobRequest.respond(new TextEncoder().encodeInto(words.shift() ?? '', byobRequest.view).written);
  };
  assert.equal(await text(new ReadableStream({ type: 'bytes', autoAllocateChunkSize: 8, pull })), 'onetwo');
});

test('text codecs keep characters that are split between chunks', async () => {
  const encoded = ReadableStream.from(['a\ud834', '\udd1e\ud834']).pipeThrough(new TextEncoderStream());
  const byByte = new TransformStream({
    transform: (bytes, controller) => bytes.forEach((byte) => controller.enqueue(Uint8Array.of(byte))),
  });
  assert.equal(await text(encoded.pipeThrough(byByte).pipeThrough(new TextDecoderStream())), 'a𝄞\ufffd');
});

test('compression streams agree with zlib, and refuse damaged input', async () => {
  const long = 'abc'.repeat(200_000);
  const through = (input, codec) => new Response(new Blob([input]).stream().pipeThrough(codec)).bytes();
  assert.equal(`${gunzipSync(await through(long, new CompressionStream('gzip')))}`, long);
  assert.equal((await through(gzipSync(long), new DecompressionStream('gzip'))).length, long.length);
  await assert.rejects(through(gzipSync(long).subarray(0, -1), new DecompressionStream('gzip')), TypeError);
  await assert.rejects(
    through(Buffer.concat([gzipSync(''), Buffer.of(1)]), new DecompressionStream('gzip')),
    TypeError,
  );
});

test('a transferred stream works from its new place', async () => {
  const original = new TransformStream({ transform: (chunk, controller) => controller.enqueue(chunk.toUpperCase()) });
  const moved = structuredClone(original, { transfer: [original] });
  assert.ok(original.readable.locked);
  assert.deepEqual(await Array.fromAsync(ReadableStream.from('abc').pipeThrough(moved)), ['A', 'B', 'C']);
  assert.throws(() => structuredClone(new ReadableStream()), { name: 'DataCloneError' });
});
