'use strict';
const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const { once } = require('node:events');
const { after, before, test } = require('node:test');
const tls = require('node:tls');
const zlib = require('node:zlib');
const { ca } = require('../tls/support.js');
const { HOST, connect, head, launch, received, request, serve, settled } = require('./support.js');

const MB = 1 << 20;
/** More than the kernel's buffers hold at both ends of a connection. */
const MOST_IN_FLIGHT = 32 * MB;
let server;

before(async () => (server = await launch()));
after(() => server.child.kill('SIGKILL'));

async function connectSecurely({ securePort }) {
  const socket = tls.connect({ port: securePort, host: HOST, ca }).on('error', () => {});
  await once(socket, 'secureConnect');
  return socket;
}

/** Writes `chunk` over and over, and gives how many bytes went before the server stopped reading. */
async function flood(t, socket, chunk) {
  t.after(() => socket.destroy());
  let sent = 0;
  const next = (error) => {
    if (!error && (sent += chunk.length) < MOST_IN_FLIGHT) socket.write(chunk, next);
  };
  socket.write(chunk, next);
  return settled(async () => (await server.state()) && sent);
}

async function memoryGrowth(action) {
  const { memory } = await server.state();
  await action();
  return (await server.state()).memory - memory;
}

for (const [name, dial] of Object.entries({ tcp: ({ port }) => connect(port), tls: connectSecurely })) {
  test(`${name}: a client that never reads holds up its own response only`, async (t) => {
    const { blocks } = await server.state();
    const socket = await dial(server);
    t.after(() => socket.destroy());
    socket.write(head('GET /endless'));
    const made = (await settled(async () => (await server.state()).blocks)) - blocks;
    assert.ok(made > 0 && made * 64 * 1024 < MOST_IN_FLIGHT, `${made} blocks`);
  });

  for (const target of ['/block', '/say/a', '/unanswered']) {
    test(`${name}: endless pipelining of ${target} meets backpressure`, async (t) => {
      const growth = await memoryGrowth(async () => {
        const sent = await flood(t, await dial(server), Buffer.from(head(`GET ${target}`).repeat(2000)));
        assert.ok(sent < MOST_IN_FLIGHT, `${sent} bytes were taken`);
      });
      assert.ok(growth < 128 * MB, `${growth} bytes`);
    });
  }

  for (const target of ['/unread', '/echo']) {
    test(`${name}: an endless body for ${target} meets backpressure`, async (t) => {
      const socket = await dial(server);
      socket.write(head(`POST ${target}`, 'Content-Length: 99999999999'));
      assert.ok((await flood(t, socket, Buffer.alloc(MB))) < MOST_IN_FLIGHT);
    });
  }

  test(`${name}: silence, a dripping head and a dripping body time out`, async (t) => {
    const settings = { headersTimeout: 150, requestTimeout: 300, connectionsCheckingInterval: 25 };
    const strict = await serve(t, { settings });
    const drip = async (start, drop) => {
      const socket = await dial(strict);
      socket.write(start);
      const timer = setInterval(() => socket.write(drop), 10);
      const answer = await received(socket);
      clearInterval(timer);
      return answer;
    };
    const slowBody = head('POST /length', 'Content-Length: 999999');
    const answers = [drip('', ''), drip('', '\r\n'), drip('GET / HTTP/1.1\r\nA: ', 'a'), drip(slowBody, 'a')];
    // The reset that follows the refusal can overtake it.
    for (const answer of await Promise.all(answers)) assert.match(answer, /^(HTTP\/1.1 408 |$)/);
  });
}

test('a TLS handshake that never ends times out', async (t) => {
  const socket = await connect((await serve(t, { settings: { handshakeTimeout: 100 } })).securePort);
  socket.write(Buffer.of(22, 3, 1, 1, 0));
  assert.doesNotMatch(await received(socket), /HTTP/);
});

const post = (target, type, body, headers) =>
  request(server.port, target, { body, headers: { 'content-type': type, ...headers } });

test('a compressed body is refused without being expanded', async () => {
  const spaces = Buffer.alloc(16 * MB, ' ');
  const sixteenfold = (member) => Buffer.concat(Array(16).fill(member));
  const bodies = {
    gzip: sixteenfold(zlib.gzipSync(spaces)),
    zstd: sixteenfold(zlib.zstdCompressSync(spaces)),
    deflate: zlib.deflateSync(spaces),
    br: zlib.brotliCompressSync(spaces, { params: { [zlib.constants.BROTLI_PARAM_QUALITY]: 2 } }),
  };
  const growth = await memoryGrowth(async () => {
    for (const [coding, body] of Object.entries(bodies)) {
      assert.equal((await post('/parse', 'application/json', body, { 'content-encoding': coding })).status, 413);
    }
  });
  assert.ok(growth < 64 * MB, `${growth} bytes`);
});

test('thousands of keys, parts or levels are refused', async () => {
  const form = 'application/x-www-form-urlencoded';
  const parts = (extra) =>
    `${`--b\r\nContent-Disposition: form-data; name="a"${extra}\r\n\r\n1\r\n`.repeat(2000)}--b--`;
  const keys = Array.from({ length: 2000 }, (_, index) => `k${index}`).join('&');
  for (const [status, ...sent] of [
    [413, '/parse', form, keys],
    [400, '/parse', form, `a${'[a]'.repeat(5000)}=1`],
    [400, '/parse', 'application/xml', '<a>'.repeat(5000) + '</a>'.repeat(5000)],
    [400, '/parse', 'application/json', '['.repeat(100_000)],
    [413, '/upload', 'multipart/form-data; boundary=b', parts('')],
    [413, '/upload', 'multipart/form-data; boundary=b', parts('; filename="a"')],
  ]) {
    assert.equal((await post(...sent)).status, status, sent[2].slice(0, 60));
  }
  assert.equal((await request(server.port, `/say/a?${keys}${keys}`)).status, 431);
});

test('hash seeds differ between runs, so a client cannot prepare keys that collide', (t) => {
  // V8's own dump lists a dictionary in the order of its table.
  const script = 'const o = Object.create(null); for (let i = 0; i < 20; i++) o[`key${i}`] = 1; %DebugPrint(o)';
  const order = () => String(execFileSync(process.execPath, ['--allow-natives-syntax', '-e', script])).match(/key\d+/g);
  const first = order();
  if (first === null) t.skip('this build of V8 cannot dump objects');
  else assert.notDeepEqual(order(), first);
});
