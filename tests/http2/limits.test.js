'use strict';
const assert = require('node:assert/strict');
const { once } = require('node:events');
const net = require('node:net');
const { test } = require('node:test');
const { pair, textOf } = require('./support.js');

const [HEADERS, RST_STREAM, SETTINGS, PING, CONTINUATION] = [1, 3, 4, 6, 9];
const END_HEADERS = 4;
/** GET http://h/ in HPACK. */
const GET = [0x82, 0x86, 0x84, 0x01, 0x01, 0x68];

function frame(type, flags, stream, payload = []) {
  const header = Buffer.of(0, 0, payload.length, type, flags, 0, 0, 0, 0);
  header.writeUInt32BE(stream, 5);
  return Buffer.concat([header, Buffer.from(payload)]);
}

const repeat = (count, make) => Array.from({ length: count }, (_, index) => make(index * 2 + 1)).flat();

const FLOODS = {
  resets: repeat(1500, (id) => [frame(HEADERS, END_HEADERS, id, GET), frame(RST_STREAM, 0, id, [0, 0, 0, 8])]),
  streams: repeat(2500, (id) => frame(HEADERS, END_HEADERS, id, GET)),
  pings: repeat(3000, () => frame(PING, 0, 0, Buffer.alloc(8))),
  continuations: [frame(HEADERS, 0, 1, GET), ...repeat(20, () => frame(CONTINUATION, 0, 1))],
};

for (const [name, frames] of Object.entries(FLOODS)) {
  test(`too many ${name} end their session and no other`, async (t) => {
    const { server, client } = await pair(t, { maxSessionMemory: 1 });
    server.on('stream', (stream, headers) => headers[':path'] === '/alive' && stream.end('yes'));
    server.on('stream', (stream) => stream.on('error', () => {}));
    const socket = net
      .connect(server.address().port, '127.0.0.1')
      .resume()
      .on('error', () => {});
    t.after(() => socket.destroy());
    socket.write(Buffer.concat([Buffer.from('PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n'), frame(SETTINGS, 0, 0), ...frames]));
    assert.equal((await once(server, 'sessionError'))[0].code, 'ERR_HTTP2_ERROR');
    assert.equal(await textOf(client.request({ ':path': '/alive' })), 'yes');
  });
}

test('too many headers reset their stream', async (t) => {
  const { client } = await pair(t, { maxHeaderListPairs: 5 });
  await assert.rejects(textOf(client.request({ a: 1, b: 2 })), /NGHTTP2_ENHANCE_YOUR_CALM/);
});

test('a client that does not speak HTTP/2 is turned away', async (t) => {
  const { server } = await pair(t);
  net.connect(server.address().port, '127.0.0.1').resume().end('GET / HTTP/1.1\r\nHost: h\r\n\r\n');
  assert.match((await once(server, 'sessionError'))[0].message, /bad client magic/);
});

test('request bodies that nobody reads count against the memory of their session', async (t) => {
  const { server, client } = await pair(t, { maxSessionMemory: 1 });
  server.on('stream', (stream, headers) => {
    stream.on('error', () => {});
    if (headers[':path'] === '/read') stream.resume().on('end', () => stream.end('read'));
  });
  const open = (path) => client.request({ ':method': 'POST', ':path': path });
  const body = Buffer.alloc(60_000);
  for (let count = 0; count < 100; count++) assert.equal(await textOf(open('/read').end(body)), 'read');

  const unread = Array.from({ length: 100 }, () => open('/unread').on('error', () => {}));
  await new Promise((resolve) => client.ping(resolve));
  const [error] = await Promise.race(unread.map((stream) => once(stream.end(body), 'error')));
  assert.match(error.message, /NGHTTP2_ENHANCE_YOUR_CALM/);
  await assert.rejects(textOf(open('/read').end()), /NGHTTP2_ENHANCE_YOUR_CALM/);
});

test('a client that resets a pushed response closes that response only', async (t) => {
  const { server, client } = await pair(t);
  client.on('stream', (pushed) => pushed.on('error', () => {}).close(2));
  server.on('request', (req, res) => {
    res.createPushResponse({ ':path': '/a' }, (_, pushed) => pushed.on('close', () => res.end('alive')).write('a'));
  });
  assert.equal(await textOf(client.request()), 'alive');
});
