// In a turn with many writes another thread makes some of them, and some share a system call. That must not show.
'use strict';
const assert = require('node:assert/strict');
const { execFile } = require('node:child_process');
const { once } = require('node:events');
const net = require('node:net');
const { buffer, text } = require('node:stream/consumers');
const { test } = require('node:test');
const { setImmediate: nextTurn } = require('node:timers/promises');
const tls = require('node:tls');
const { seeded } = require('../support/random.js');
const { event, listen, pattern } = require('../support/sockets.js');
const { ca, identity } = require('../tls/support.js');

const COUNT = 40;

/** Pairs of connected sockets, each of whose clients is reading and has written `>`. */
async function connectPairs(t, isSecure = false) {
  const server = isSecure ? tls.createServer(identity('server')) : net.createServer();
  const [accepted, connected] = isSecure ? ['secureConnection', 'secureConnect'] : ['connection', 'connect'];
  const port = await listen(t, server);
  const pairs = [];
  while (pairs.length < COUNT) {
    const client = (isSecure ? tls : net).connect({ port, host: '127.0.0.1', ca, servername: 'localhost' });
    t.after(() => client.destroy());
    const [[peer]] = await Promise.all([once(server, accepted), once(client, connected)]);
    client.resume().write('>');
    pairs.push({ client, peer });
  }
  await nextTurn();
  return pairs;
}

const sequels = {
  'a second write': (client) => client.write('') && client.end('2'),
  end: (client) => client.end(),
  destroy: (client) => client.destroy(),
};

for (const [name, follow] of Object.entries(sequels)) {
  test(`a broadcast is not overtaken by ${name}`, async (t) => {
    const pairs = await connectPairs(t);
    for (const { client } of pairs) client.write('1');
    for (const { client } of pairs.toReversed()) follow(client);
    const received = await Promise.all(pairs.map(({ peer }) => text(peer)));
    assert.deepEqual(new Set(received), new Set([name === 'a second write' ? '>12' : '>1']));
  });
}

async function interleaveWrites(t, isSecure) {
  const pairs = await connectPairs(t, isSecure);
  const received = Promise.all(pairs.map(({ peer }) => text(peer)));
  const { below } = seeded('gathered writes');
  const expected = pairs.map(() => '>');
  for (let step = 0; step < 20_000; step++) {
    const [index, piece] = [below(COUNT), `${step}é`.padEnd(below(200) === 0 ? below(40_000) : 0)];
    expected[index] += piece;
    pairs[index].client.write(below(2) ? piece : Buffer.from(piece), below(100) === 0 ? () => {} : undefined);
    if (below(1000) === 0) await nextTurn();
  }
  for (const { client } of pairs) client.end();
  assert.deepEqual(await received, expected);
}

test('many writes to each socket arrive in order, whatever comes between them', (t) => interleaveWrites(t, false));
test('so they do through TLS', (t) => interleaveWrites(t, true));

test('a buffer may be used again once nothing waits to be written', async (t) => {
  const pairs = await connectPairs(t);
  const expected = pattern(200_000);
  const received = Promise.all(pairs.map(({ peer }) => buffer(peer)));
  const piece = Buffer.alloc(4000);
  for (let at = 0; at < expected.length; at += piece.length) {
    expected.copy(piece, 0, at);
    for (const { client } of pairs) client.write(piece);
    while (pairs.some(({ client }) => client.writableLength > 0)) await nextTurn();
    piece.fill(0);
    await nextTurn();
  }
  for (const { client } of pairs) client.end();
  for (const bytes of await received) assert.ok(bytes.subarray(1).equals(expected));
});

test('a write that no longer waits is not lost to a close, however full the socket is', async (t) => {
  const pairs = await connectPairs(t);
  // The other writes of each turn only make it a busy one.
  const [{ client, peer }, ...others] = pairs;
  const piece = Buffer.alloc(15_000);
  let confirmed = 1;
  while (client.writableLength === 0) {
    for (const other of others.slice(0, 10)) other.client.write('.');
    client.write(piece);
    if (client.writableLength === 0) confirmed += piece.length;
    await nextTurn();
  }
  client.destroy();
  assert.ok((await buffer(peer)).length >= confirmed);
});

test('a write that fails says so to its callback', async (t) => {
  const pairs = await connectPairs(t);
  for (const { peer } of pairs) peer.resetAndDestroy();
  const write = ({ client }) => new Promise((resolve) => client.on('error', () => {}).write('late', resolve));
  const errors = await Promise.all(pairs.map(write));
  assert.deepEqual(new Set(errors.map((error) => error?.code)), new Set(['ECONNRESET']));
});

test('a reset that a write runs into is reported', async (t) => {
  const pairs = await connectPairs(t);
  const errors = Promise.all(pairs.map(({ client }) => event(client, 'error')));
  for (const { peer } of pairs) peer.resetAndDestroy();
  for (const { client } of pairs) client.write('late');
  assert.deepEqual(new Set((await errors).map(({ code }) => code)), new Set(['ECONNRESET']));
});

const BLOCK = 'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 30_000)';
const endings = ['process.exit()', 'process.kill(process.pid, "SIGKILL")', 'sockets.map((it) => it.destroy())', BLOCK];

for (const ending of endings) {
  test(`a broadcast arrives though ${ending} follows`, async (t) => {
    const { promise, resolve } = Promise.withResolvers();
    const texts = [];
    const collect = async (socket) => {
      let all = '';
      for await (const chunk of socket) if ((all += chunk).endsWith('.')) break;
      return all;
    };
    const port = await listen(
      t,
      net.createServer((socket) => texts.push(collect(socket)) === COUNT && resolve(Promise.all(texts))),
    );
    const script = `
      const sockets = Array.from({ length: ${COUNT} }, () => require('net').connect(${port}, '127.0.0.1').resume());
      Promise.all(sockets.map((socket) => new Promise((done) => socket.write('>', done)))).then(() => setImmediate(() => {
        for (const piece of ['la', 'st', '.']) for (const socket of sockets) socket.write(piece);
        ${ending};
      }));`;
    const child = execFile(process.execPath, ['-e', script]);
    assert.deepEqual(new Set(await promise), new Set(['>last.']));
    child.kill();
  });
}
