const assert = require('node:assert/strict');
const { createHash } = require('node:crypto');
const { on, once } = require('node:events');
const http = require('node:http');
const { test } = require('node:test');
const { constants, deflateRawSync } = require('node:zlib');

function frame(first, payload = '') {
  const bytes = Buffer.from(payload);
  const length = bytes.length < 126 ? [bytes.length] : [126, bytes.length >> 8, bytes.length];
  return Buffer.concat([Buffer.of(first, ...length), bytes]);
}

/** The client's frames, as `[opcode, payload]`. */
async function* framesOf(socket) {
  let rest = Buffer.alloc(0);
  for await (const [chunk] of on(socket, 'data', { close: ['close'] })) {
    for (rest = Buffer.concat([rest, chunk]); rest.length >= 6;) {
      const short = rest[1] & 127;
      const keyAt = short < 126 ? 2 : short === 126 ? 4 : 10;
      const end = keyAt + 4 + (short < 126 ? short : rest.readUIntBE(short === 126 ? 2 : 6, short === 126 ? 2 : 4));
      if (rest.length < end) break;
      yield [rest[0] & 15, rest.subarray(keyAt + 4, end).map((byte, i) => byte ^ rest[keyAt + (i % 4)])];
      rest = rest.subarray(end);
    }
  }
}

async function connect(t, { fields = '', protocols, suffix = '258EAFA5-E914-47DA-95CA-C5AB0DC85B11' } = {}) {
  const server = http.createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const client = new WebSocket(`ws://127.0.0.1:${server.address().port}/`, protocols);
  const closed = once(client, 'close').then(([event]) => event);
  const [request, socket] = await once(server, 'upgrade');
  t.after(() => (server.close(), socket.destroy()));
  const accept = createHash('sha1')
    .update(request.headers['sec-websocket-key'] + suffix)
    .digest('base64');
  socket.write(
    `HTTP/1.1 101 Switching\r\nupgrade: websocket\r\nconnection: upgrade\r\n` +
      `sec-websocket-accept: ${accept}\r\n${fields}\r\n`,
  );
  const frames = framesOf(socket.on('error', () => {}));
  return { client, socket, closed, next: async () => (await frames.next()).value };
}

test('messages of every size go out masked and in order, then the close', async (t) => {
  const { client, socket, closed, next } = await connect(t, {
    protocols: ['a', 'b'],
    fields: 'sec-websocket-protocol: b\r\n',
  });
  assert.throws(() => client.send('early'), { name: 'InvalidStateError' });
  await once(client, 'open');
  assert.equal(client.protocol, 'b');
  const texts = [0, 5, 126, 70_001].map((size) => 'x'.repeat(size));
  client.send(new Blob(['blob']));
  for (const text of texts) client.send(text);
  client.close(3000, 'bye');
  assert.deepEqual(await next(), [2, Buffer.from('blob')]);
  for (const text of texts) assert.deepEqual(await next(), [1, Buffer.from(text)]);
  socket.end(frame(0x88, (await next())[1]));
  const { code, reason, wasClean } = await closed;
  assert.deepEqual([code, reason, wasClean, client.readyState], [3000, 'bye', true, WebSocket.CLOSED]);
});

test('fragments are joined, pings answered and compressed messages expanded', async (t) => {
  const { client, socket, next } = await connect(t, { fields: 'sec-websocket-extensions: permessage-deflate\r\n' });
  client.binaryType = 'arraybuffer';
  const messages = on(client, 'message');
  const packed = deflateRawSync('z'.repeat(300), { finishFlush: constants.Z_SYNC_FLUSH }).subarray(0, -4);
  const frames = [
    frame(0x01, [0xc3]),
    frame(0x89, 'hi'),
    frame(0x80, [0xa9]),
    frame(0x82, Buffer.alloc(200)),
    frame(0xc1, packed),
  ];
  for (const byte of Buffer.concat(frames)) socket.write(Buffer.of(byte));
  assert.deepEqual(await next(), [10, Buffer.from('hi')]);
  for (const expected of ['é', new ArrayBuffer(200), 'z'.repeat(300)])
    assert.deepEqual((await messages.next()).value[0].data, expected);
});

test('a peer that breaks the protocol is told why', async (t) => {
  const cases = [
    [frame(0x81, [0xff]), 1007],
    [frame(0x80), 1002],
    [frame(0xc1), 1002],
    [Buffer.of(0x82, 127, 1, 0, 0, 0, 0, 0, 0, 0), 1009],
  ];
  for (const [bytes, status] of cases) {
    const { socket, closed, next } = await connect(t);
    socket.write(bytes);
    assert.equal((await next())[1].readUInt16BE(), status);
    socket.end();
    assert.equal((await closed).wasClean, false);
  }
});

test('a wrong handshake fails the connection', async (t) => {
  for (const options of [{ suffix: 'wrong' }, { protocols: 'a', fields: 'sec-websocket-protocol: b\r\n' }]) {
    assert.equal((await (await connect(t, options)).closed).code, 1006);
  }
  assert.throws(() => new WebSocket('ftp://localhost/'), { name: 'SyntaxError' });
});

test('credentials in the URL are sent as bytes, even with a malformed escape', async (t) => {
  const server = http.createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close());
  new WebSocket(`ws://%e9:50%zz@127.0.0.1:${server.address().port}/`);
  const [request, socket] = await once(server, 'upgrade');
  socket.destroy();
  assert.equal(request.headers.authorization, `Basic ${btoa('é:50%zz')}`);
});

test('frames are read wherever their bytes are cut', async (t) => {
  const { client, socket } = await connect(t);
  client.binaryType = 'arraybuffer';
  const messages = on(client, 'message');
  const payloads = [0, 1, 130, 0, 300].map((size) => Uint8Array.from({ length: size }, (_, index) => index + size));
  const bytes = Buffer.concat(payloads.map((payload) => frame(0x82, payload)));
  for (const cut of [1, 2, 3, 4, 6, 7, 8, 9, 10, 139, 141, 145, 200]) {
    socket.write(bytes.subarray(0, cut));
    for (let turn = 0; turn < 2; turn++) await new Promise(setImmediate);
    socket.write(bytes.subarray(cut));
    for (const payload of payloads) assert.deepEqual((await messages.next()).value[0].data, payload.buffer);
  }
});

test('bufferedAmount counts a message until it has been sent', async (t) => {
  const { client, next } = await connect(t);
  await once(client, 'open');
  const sizes = [...Array(30).keys(), 8 << 20, 5];
  for (const size of sizes) client.send(new Uint8Array(size));
  assert.equal(client.bufferedAmount, 435 + (8 << 20) + 5);
  for (const size of sizes) assert.equal((await next())[1].length, size);
  await new Promise(setImmediate);
  assert.equal(client.bufferedAmount, 0);
});
