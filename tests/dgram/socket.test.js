'use strict';
const assert = require('node:assert/strict');
const dgram = require('node:dgram');
const { on, once } = require('node:events');
const { test } = require('node:test');

function open(t, options) {
  const socket = dgram.createSocket({ type: 'udp4', ...options });
  t.after(() => socket[Symbol.asyncDispose]());
  return socket;
}

function bound(t, options) {
  const socket = open(t, options);
  return [socket, socket.bindSync({ address: '127.0.0.1' }).port];
}

test('each form of payload is one datagram, with its sender', async (t) => {
  const [[receiver, port], [sender, senderPort]] = [bound(t), bound(t)];
  sender.send('text', port);
  sender.send(['a', Buffer.from('b'), new Uint16Array([0x6463])], port, '127.0.0.1');
  sender.send(Buffer.from('012345'), 1, 3, port);
  sender.send('', port);
  const received = [];
  for await (const [message, from] of on(receiver, 'message')) {
    assert.deepEqual(from, { address: '127.0.0.1', family: 'IPv4', port: senderPort, size: message.length });
    if (received.push(String(message)) === 4) break;
  }
  assert.deepEqual(received, ['text', 'abcd', '123', '']);
});

test('a burst longer than one turn reads is all delivered', async (t) => {
  const [[receiver, port], [sender]] = [bound(t), bound(t)];
  for (let index = 0; index < 100; index++) sender.send(String(index), port);
  let expected = 0;
  for await (const [message] of on(receiver, 'message')) {
    assert.equal(Number(message), expected);
    if (++expected === 100) break;
  }
});

test('a datagram that is too long fails in its callback', async (t) => {
  const [socket, port] = bound(t);
  const error = await new Promise((resolve) => socket.send(Buffer.alloc(70_000), port, '127.0.0.1', resolve));
  assert.equal(error.message, `send EMSGSIZE 127.0.0.1:${port}`);
});

test('a connected socket has one peer', async (t) => {
  const [[receiver, port], [sender]] = [bound(t), bound(t)];
  sender.connect(port);
  await once(sender, 'connect');
  assert.equal(sender.remoteAddress().port, port);
  assert.throws(() => sender.send('x', 0, 1, port), { code: 'ERR_SOCKET_DGRAM_IS_CONNECTED' });
  sender.send('hello');
  assert.equal(String((await once(receiver, 'message'))[0]), 'hello');
  sender.disconnect();
  assert.throws(() => sender.remoteAddress(), { code: 'ERR_SOCKET_DGRAM_NOT_CONNECTED' });
});

test('a port in use is an error after which binding can be tried again', async (t) => {
  const [, port] = bound(t);
  const socket = open(t).bind(port, '127.0.0.1');
  assert.equal((await once(socket, 'error'))[0].code, 'EADDRINUSE');
  await once(socket.bind(0, '127.0.0.1'), 'listening');
  assert.throws(() => socket.setTTL(256), { code: 'EINVAL' });
  socket.close();
  assert.throws(() => socket.send('x', port), { code: 'ERR_SOCKET_DGRAM_NOT_RUNNING' });
});
