'use strict';
const assert = require('node:assert/strict');
const { execSync } = require('node:child_process');
const { test } = require('node:test');
const tls = require('node:tls');
const { once } = require('node:events');
const { ca } = require('../tls/support.js');
const { HOST, connect, eventually, head, received, request, serve } = require('./support.js');

const MANY = 15_000;
const mostDescriptors = Number(execSync('ulimit -Hn'));
const returnsTo = (server, { descriptors }) => eventually(server.state, (now) => now.descriptors <= descriptors);
const timeout = 60_000;

async function ask(socket, word) {
  socket.write(head(`GET /say/${word}`, 'Connection: close'));
  return (await received(socket)).split('\r\n\r\n')[1];
}

const skip = mostDescriptors < MANY + 100 && 'too few descriptors are allowed';
test(`${MANY} connections are held open, and all are answered`, { skip, timeout }, async (t) => {
  const server = await serve(t, { settings: { headersTimeout: 0 } });
  const start = await server.state();
  const sockets = [];
  while (sockets.length < MANY) {
    sockets.push(...(await Promise.all(Array.from({ length: 100 }, () => connect(server.port)))));
  }
  await eventually(server.state, (now) => now.descriptors >= start.descriptors + MANY);
  const answers = await Promise.all(sockets.map(ask));
  assert.deepEqual(answers, Object.keys(sockets));
  await returnsTo(server, start);
});

test('a server that is out of descriptors serves those it has, and recovers', { timeout }, async (t) => {
  const server = await serve(t, { before: 'ulimit -n 64' });
  // A development build needs descriptors to load its own modules.
  await request(server.port, '/child/a');
  const start = await server.state();
  const [first, second, third] = [await connect(server.port), await connect(server.port), await connect(server.port)];
  const crowd = await Promise.all(Array.from({ length: 150 }, () => connect(server.port)));
  // The server turns away what it cannot hold, rather than leave it waiting.
  await received(crowd.at(-1));
  second.write(head('GET /files/server.js'));
  third.write(head('GET /child/a'));
  for (const [answer] of await Promise.all([once(second, 'data'), once(third, 'data')])) {
    assert.match(String(answer), /^HTTP\/1.1 50[03] /);
  }
  assert.equal(await ask(first, 'kept'), 'kept');
  for (const socket of [second, third, ...crowd]) socket.destroy();
  await eventually(() => server.state().catch(() => {}), Boolean);
  assert.equal((await request(server.port, '/files/server.js')).status, 200);
  assert.equal((await request(server.port, '/child/a')).text, 'a');
  assert.ok((await server.state()).descriptors <= start.descriptors + 4);
});

const part = '--b\r\nContent-Disposition: form-data; name="a"; filename="a"\r\n\r\nabc\r\n--b--';
const EXCHANGES = [
  head('GET /endless'),
  head('GET /block').repeat(3),
  head('GET /files/server.js'),
  head('GET /packed/a', 'Accept-Encoding: gzip'),
  `${head('POST /echo', 'Transfer-Encoding: chunked', 'Expect: 100-continue')}1\r\na\r\n0\r\nA: b\r\n\r\n`,
  head('POST /upload', 'Content-Type: multipart/form-data; boundary=b', `Content-Length: ${part.length}`) + part,
  head('GET /', 'Connection: Upgrade', 'Upgrade: websocket'),
];

async function cutOff(server, isSecure, text, end) {
  const raw = await connect(isSecure ? server.securePort : server.port);
  const socket = isSecure ? tls.connect({ socket: raw, host: HOST, ca }).on('error', () => {}) : raw;
  if (isSecure && text !== '') await once(socket, 'secureConnect');
  if (text !== '') await new Promise((resolve) => socket.write(text, resolve));
  // Another request's round trip lets the server get as far as it can.
  if (text.length % 2 === 0) await request(server.port, '/say/a');
  raw[end]();
}

for (const end of ['resetAndDestroy', 'destroy']) {
  test(`a client's ${end} at any stage leaves nothing behind`, { timeout }, async (t) => {
    const server = await serve(t);
    await Promise.all(EXCHANGES.map((text) => cutOff(server, false, text, end)));
    const start = await server.state();
    for (const text of EXCHANGES) {
      for (let length = text.length; length >= 0; length--) {
        await cutOff(server, false, text.slice(0, length), end);
        if (length % 23 === 0 || length === text.length) await cutOff(server, true, text.slice(0, length), end);
      }
    }
    await returnsTo(server, start);
    assert.equal((await server.state()).pid, start.pid);
  });
}
