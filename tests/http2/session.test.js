'use strict';
const assert = require('node:assert/strict');
const diagnostics = require('node:diagnostics_channel');
const { once } = require('node:events');
const { readFileSync } = require('node:fs');
const http2 = require('node:http2');
const { duplexPair } = require('node:stream');
const { test } = require('node:test');
const { promisify } = require('node:util');
const { pair, textOf } = require('./support.js');

test('carries many streams at once, each larger than its window', async (t) => {
  const { server, client } = await pair(t);
  server.on('stream', (stream) => stream.pipe(stream));
  const bodies = Array.from({ length: 8 }, (_, index) => `${index}é`.repeat(100_000));
  const echoes = bodies.map((body) => textOf(client.request({ ':method': 'POST' }).end(body)));
  assert.deepEqual(await Promise.all(echoes), bodies);
});

test('a stream that nobody reads holds up neither memory nor its neighbours', async (t) => {
  const { server, client } = await pair(t);
  server.on('stream', (stream, headers) => stream.end(headers[':path'] === '/' ? Buffer.alloc(1 << 20) : 'small'));
  const unread = client.request();
  await once(unread, 'response');
  assert.equal(await textOf(client.request({ ':path': '/small' })), 'small');
  assert.ok(unread.readableLength <= 65_535);
  assert.equal((await textOf(unread)).length, 1 << 20);
});

test('merges headers, marks sensitive ones and carries trailers', async (t) => {
  const { server, client } = await pair(t);
  const request = client.request({ cookie: ['a', 'b'], List: [1, 2], [http2.sensitiveHeaders]: ['list'] }).resume();
  const [stream, headers] = await once(server, 'stream');
  assert.deepEqual([headers.cookie, headers.list], ['a; b', '1, 2']);
  assert.ok(headers[http2.sensitiveHeaders].includes('list'));
  stream.respond({}, { waitForTrailers: true });
  stream.on('wantTrailers', () => stream.sendTrailers({ sum: 7 })).end('body');
  assert.equal((await once(request, 'trailers'))[0].sum, '7');
});

test('refuses headers that HTTP/2 forbids, and text in a value adds no field', async (t) => {
  const { server, client } = await pair(t);
  assert.throws(() => client.request({ connection: 'close' }), { code: 'ERR_HTTP2_INVALID_CONNECTION_HEADERS' });
  assert.throws(() => client.request({ ':other': 1 }), { code: 'ERR_HTTP2_INVALID_PSEUDOHEADER' });
  assert.throws(() => client.request({ etag: ['a', 'b'] }), { code: 'ERR_HTTP2_HEADER_SINGLE_VALUE' });
  client.request({ a: 'b\0added\0c', d: 'e\u0100added\u0100f' });
  const [, headers] = await once(server, 'stream');
  assert.equal(headers.added, undefined);
});

test('pushes a range of a file', async (t) => {
  const { server, client } = await pair(t);
  server.on('stream', (stream) => {
    stream.pushStream({ ':path': '/file' }, (_, pushed) =>
      pushed.respondWithFile(__filename, {}, { offset: 1, length: 10 }),
    );
    stream.end('page');
  });
  client.request().resume();
  const [pushed, headers] = await once(client, 'stream');
  assert.deepEqual([headers[':path'], await textOf(pushed)], ['/file', readFileSync(__filename, 'utf8').slice(1, 11)]);
});

test('a failed stream is an error to its reader, never a complete body', async (t) => {
  const { server, client } = await pair(t);
  server.on('stream', (stream) => stream.on('error', () => {}).write('half', () => stream.close(2)));
  await assert.rejects(textOf(client.request()), { code: 'ERR_HTTP2_STREAM_ERROR' });
});

test('a body that arrived whole can be read after its connection has gone', async (t) => {
  const { server, client } = await pair(t);
  const request = client.request({ ':method': 'POST' }).end('whole').resume();
  const [stream] = await once(server, 'stream');
  const { session } = stream;
  stream.pause().respond({}, { endStream: true });
  await once(request, 'close');
  client.close();
  await once(session, 'close');
  assert.equal(await textOf(stream), 'whole');
});

test('acknowledges pings and settings', async (t) => {
  const { client } = await pair(t, { settings: { maxConcurrentStreams: 5 } });
  assert.equal((await once(client, 'remoteSettings'))[0].maxConcurrentStreams, 5);
  const echo = await new Promise((resolve) => client.ping(Buffer.from('12345678'), (...answer) => resolve(answer[2])));
  assert.equal(`${echo}`, '12345678');
  assert.equal((await promisify(client.settings).call(client, { enablePush: false })).enablePush, false);
  const settings = { maxFrameSize: 20_000, customSettings: { 99: 1 } };
  assert.deepEqual(http2.getUnpackedSettings(http2.getPackedSettings(settings)), settings);
});

test('closing the server lets streams finish, and then ends both sides', async (t) => {
  const { server, client } = await pair(t);
  server.on('stream', (stream) => {
    server.close();
    setImmediate(() => stream.end('last'));
  });
  const [text] = await Promise.all([textOf(client.request()), once(server, 'close'), once(client, 'close')]);
  assert.equal(text, 'last');
});

test('runs over any Duplex', async () => {
  const [near, far] = duplexPair();
  http2.performServerHandshake(far).on('stream', (stream) => stream.end('paired'));
  const client = http2.connect('http://example', { createConnection: () => near });
  assert.equal(await textOf(client.request()), 'paired');
  client.destroy();
});

test('the compatibility API reads a request and answers it', async (t) => {
  const { server, client } = await pair(t);
  server.on('request', async (req, res) => {
    const body = await textOf(req);
    res.setHeader('X-From', req.socket.remoteAddress);
    res.addTrailers({ done: 'yes' });
    res.writeHead(201).end(`${req.method} ${req.url} ${body}`);
  });
  const request = client.request({ ':method': 'PUT', ':path': '/a' }).end('b');
  const [[headers], [trailers], text] = await Promise.all([
    once(request, 'response'),
    once(request, 'trailers'),
    textOf(request),
  ]);
  assert.deepEqual([headers[':status'], headers['x-from'], trailers.done, text], [201, '127.0.0.1', 'yes', 'PUT /a b']);
});

test('reports the chunks of a request body, with their encodings only if one is text', async (t) => {
  const { server, client } = await pair(t);
  server.on('stream', (stream) => stream.pipe(stream));
  const heard = [];
  const hear = ({ writev, data }) => heard.push(writev && data.map((each) => each.encoding ?? each));
  diagnostics.subscribe('http2.client.stream.bodyChunkSent', hear);
  t.after(() => diagnostics.unsubscribe('http2.client.stream.bodyChunkSent', hear));
  const bytes = Buffer.from('a');
  for (const second of [bytes, 'a']) {
    const request = client.request({ ':method': 'POST' });
    request.cork();
    request.write(bytes);
    assert.equal(await textOf(request.end(second)), 'aa');
  }
  assert.deepEqual(heard, [
    [bytes, bytes],
    ['buffer', 'utf8'],
  ]);
});
