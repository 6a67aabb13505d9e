'use strict';
const assert = require('node:assert/strict');
const { AsyncLocalStorage } = require('node:async_hooks');
const { once } = require('node:events');
const fs = require('node:fs');
const net = require('node:net');
const path = require('node:path');
const { buffer, text } = require('node:stream/consumers');
const { test } = require('node:test');
const { Worker } = require('node:worker_threads');
const { event, freePort, listen, pattern } = require('../support/sockets.js');
const { scratch } = require('../support/scratch.js');

const echo = () => net.createServer((socket) => socket.pipe(socket));
const connect = (port, options) => net.connect({ port, host: '127.0.0.1', ...options });

test('more than the kernel holds arrives whole, and is counted', async (t) => {
  const sent = pattern(8 << 20);
  const socket = connect(await listen(t, echo())).end(sent);
  assert.ok((await buffer(socket)).equals(sent));
  assert.deepEqual([socket.bytesWritten, socket.bytesRead], [sent.length, sent.length]);
});

test('a batch of more pieces than one system call takes keeps its order and encodings', async (t) => {
  const socket = connect(await listen(t, echo()));
  const pieces = Array.from({ length: 1500 }, (_, index) => Buffer.alloc(1100, index));
  socket.cork();
  for (const piece of pieces) socket.write(piece);
  socket.write('é', 'latin1');
  socket.write('é');
  socket.end('ff00', 'hex');
  assert.ok((await buffer(socket)).equals(Buffer.concat([...pieces, Buffer.from([0xe9, 0xc3, 0xa9, 0xff, 0])])));
});

test('each chunk owns its memory, so none shows another connection its bytes', async (t) => {
  const socket = connect(await listen(t, echo()));
  const chunks = [];
  for (const size of [1, 64, 65, 5000]) {
    socket.write(Buffer.alloc(size, size));
    chunks.push([size, ...(await once(socket, 'data'))]);
  }
  for (const [size, chunk] of chunks) assert.deepEqual(Buffer.from(chunk.buffer), Buffer.alloc(size, size));
  socket.destroy();
});

test('a half-open server answers after the end of the request', async (t) => {
  const server = net.createServer({ allowHalfOpen: true }, (socket) => {
    socket.resume().on('end', () => setImmediate(() => socket.end('late')));
  });
  assert.equal(await text(connect(await listen(t, server)).end('request')), 'late');
});

test('a refusal names the place, and one for every address is gathered', async () => {
  const port = await freePort();
  const single = await event(connect(port), 'error');
  assert.equal(single.message, `connect ECONNREFUSED 127.0.0.1:${port}`);
  const addresses = ['127.0.0.1', '127.0.0.2'].map((address) => ({ address, family: 4 }));
  const all = await event(
    connect(port, { host: 'twice.test', lookup: (_, __, done) => done(null, addresses) }),
    'error',
  );
  assert.deepEqual([all.code, ...all.errors.map((error) => error.address)], ['ECONNREFUSED', '127.0.0.1', '127.0.0.2']);
});

test('the next address is tried when one refuses, and early writes reach it', async (t) => {
  const addresses = ['127.0.0.2', '127.0.0.1'].map((address) => ({ address, family: 4 }));
  const socket = connect(await listen(t, echo()), {
    host: 'twice.test',
    lookup: (_, __, done) => done(null, addresses),
  });
  assert.equal(await text(socket.end('early')), 'early');
  assert.equal(socket.autoSelectFamilyAttemptedAddresses.length, 2);
});

test('a reset reaches the peer as ECONNRESET', async (t) => {
  const server = net.createServer((socket) => socket.once('data', () => socket.resetAndDestroy()));
  const socket = connect(await listen(t, server));
  socket.write('x');
  assert.equal((await event(socket, 'error')).code, 'ECONNRESET');
});

test('destroying cancels a write that is still queued', async (t) => {
  const socket = connect(await listen(t, net.createServer({ pauseOnConnect: true })));
  await once(socket, 'connect');
  const written = new Promise((resolve) => socket.write(Buffer.alloc(64 << 20), resolve));
  socket.destroy();
  assert.equal((await written).code, 'ECANCELED');
});

test('an idle socket times out, and again after new activity', async (t) => {
  const socket = connect(await listen(t, echo())).setTimeout(5);
  await once(socket, 'timeout');
  socket.write('x');
  await once(socket, 'timeout');
  assert.equal(socket.destroyed, false);
  socket.destroy();
});

test('onread fills the given buffer, and loses nothing across a pause', async (t) => {
  const port = await listen(
    t,
    net.createServer((socket) => socket.end('abcdefgh')),
  );
  const pieces = [];
  const callback = (length, bytes) => {
    pieces.push(bytes.toString('latin1', 0, length));
    setImmediate(() => socket.resume());
    return false;
  };
  const socket = connect(port, { onread: { buffer: Buffer.alloc(3), callback } });
  await once(socket, 'close');
  assert.deepEqual(pieces, ['abc', 'def', 'gh']);
});

test('events run in the async context in which the socket was made', async (t) => {
  const storage = new AsyncLocalStorage();
  const port = await listen(t, echo());
  const socket = storage.run('mine', () => connect(port));
  socket.end('x');
  assert.equal(await new Promise((resolve) => socket.on('data', () => resolve(storage.getStore()))), 'mine');
});

test('a Unix socket serves, and its file goes with the server', async (t) => {
  const folder = scratch(t)();
  const file = path.join(folder, 'socket');
  const server = echo().listen(file);
  assert.equal(await text(net.connect(file).end('local')), 'local');
  const { code, stack } = await event(echo().listen(file), 'error');
  assert.equal(code, 'EADDRINUSE');
  assert.equal(stack.split('\n')[0], `Error: listen EADDRINUSE: address already in use ${file}`);
  assert.ok(fs.existsSync(file), 'a server that failed to bind leaves the file alone');
  await once(server.close(), 'close');
  assert.ok(!fs.existsSync(file));
  assert.equal((await event(echo().listen(path.join(folder, 'x'.repeat(200))), 'error')).code, 'EINVAL');
});

test('a full server drops connections, and a blocked peer is never seen', async (t) => {
  const full = Object.assign(echo(), { maxConnections: 0 });
  const dropped = once(full, 'drop');
  await event(connect(await listen(t, full)).resume(), 'close');
  assert.equal((await dropped)[0].remoteAddress, '127.0.0.1');

  const blockList = new net.BlockList();
  blockList.addCIDR('127.0.0.0/8');
  await event(
    connect(
      await listen(
        t,
        net.createServer({ blockList }, () => assert.fail('blocked')),
      ),
    ).resume(),
    'close',
  );
});

test('a bound socket is handed to one server', async () => {
  const bound = new net.BoundSocket({ host: '127.0.0.1' });
  const { port } = bound.address();
  const server = echo().listen(bound);
  assert.throws(() => bound.address(), { code: 'ERR_SOCKET_HANDLE_ADOPTED' });
  assert.equal(await text(connect(port).end('x')), 'x');
  server.close();
});

test('a worker that is ended closes the connections that it was serving', async () => {
  const script = `const { parentPort } = require('node:worker_threads');
    const server = require('node:http').createServer(() => parentPort.postMessage('busy'));
    server.listen(0, '127.0.0.1', () => parentPort.postMessage(server.address().port));`;
  const worker = new Worker(script, { eval: true });
  const socket = connect(...(await once(worker, 'message')));
  socket.write('GET / HTTP/1.1\r\nHost: a\r\n\r\n');
  await once(worker, 'message');
  const [answer] = await Promise.all([text(socket), worker.terminate()]);
  assert.equal(answer, '');
});

test('bad places are refused at once', () => {
  for (const port of [-1, 65536, 1.5, ' ']) assert.throws(() => connect(port), { code: 'ERR_SOCKET_BAD_PORT' });
  assert.throws(() => connect(1, { host: 'a\0b' }), { code: 'ERR_INVALID_ARG_VALUE' });
  assert.throws(() => net.createServer().listen({}), { code: 'ERR_INVALID_ARG_VALUE' });
  assert.throws(() => new net.Socket({ fd: 1 << 20 }), { code: 'ERR_INVALID_FD_TYPE' });
});
