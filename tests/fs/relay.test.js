// A file piped to a response skips JavaScript when it can, and nobody must be able to tell.

const assert = require('node:assert/strict');
const { randomBytes } = require('node:crypto');
const { once } = require('node:events');
const fs = require('node:fs');
const { pipeline } = require('node:stream/promises');
const { test } = require('node:test');
const { serve } = require('../web/client.js');
const { scratch } = require('../support/scratch.js');

const contents = randomBytes(6 << 20);

test('the bytes arrive whole, at any size and with either framing', async (t) => {
  const at = scratch(t);
  let stream;
  const call = await serve(t, (req, res) => {
    if (req.url === '/length') res.setHeader('Content-Length', fs.statSync(at('f')).size);
    (stream = fs.createReadStream(at('f'))).pipe(res);
  });
  for (const size of [0, 1, 20_000, contents.length]) {
    fs.writeFileSync(at('f'), contents.subarray(0, size));
    for (const path of ['/length', '/chunked']) {
      assert.ok((await call(path)).bytes.equals(contents.subarray(0, size)), `${path} ${size}`);
      assert.equal(stream.bytesRead, size);
    }
  }
  assert.equal((await call('HEAD /length')).text, '');
});

test("ranges, the descriptor's position and other writes keep their place", async (t) => {
  const at = scratch(t, { f: contents });
  const fd = fs.openSync(at('f'));
  const call = await serve(t, async (_req, res) => {
    res.write('<');
    for (const options of [
      { start: 7, end: 50_006 },
      { fd, end: 19_999, autoClose: false },
      { fd, end: 9 },
    ]) {
      await pipeline(fs.createReadStream(at('f'), options), res, { end: false });
    }
    res.end('>');
  });
  const expected = Buffer.concat([
    Buffer.from('<'),
    contents.subarray(7, 50_007),
    contents.subarray(0, 20_010),
    Buffer.from('>'),
  ]);
  assert.ok((await call('/')).bytes.equals(expected));
});

test('a listener or a wrapper still sees every byte', async (t) => {
  const at = scratch(t, { f: contents.subarray(0, 200_000) });
  let seen = 0;
  const count = (chunk) => (seen += chunk.length);
  const call = await serve(t, (req, res) => {
    const stream = fs.createReadStream(at('f'));
    const { write } = res;
    if (req.url === '/wrap') res.write = (chunk) => count(chunk) && write.call(res, chunk);
    else stream.on('data', count);
    stream.pipe(res);
  });
  await Promise.all([call('/wrap'), call('/listen')]);
  assert.equal(seen, 400_000);
});

test('a client that leaves ends the pipeline, and the file is closed', async (t) => {
  const at = scratch(t, { f: '' });
  fs.truncateSync(at('f'), 200 << 20);
  const stream = fs.createReadStream(at('f'));
  const failure = Promise.withResolvers();
  const call = await serve(t, (_req, res) => pipeline(stream, res).catch(failure.resolve));
  const closed = new Promise((resolve) => stream.on('close', resolve));
  (await once(call.open('/').end(), 'response'))[0].destroy();
  assert.ok((await failure.promise) instanceof Error);
  await closed;
  assert.ok(stream.bytesRead < 200 << 20);
});
