const assert = require('node:assert/strict');
const { once } = require('node:events');
const http2 = require('node:http2');
const net = require('node:net');
const { text } = require('node:stream/consumers');
const { test } = require('node:test');
const { Service } = require('./fixtures/harness.js');
const { until } = require('../support/waiting.js');

const PREFACE = 'PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n';
const [DATA, HEADERS, SETTINGS, GOAWAY] = [0, 1, 4, 7];
const END_OF_HEAD_AND_STREAM = 5;
/** `GET http://x/`, in HPACK. */
const GET = [0x82, 0x86, 0x84, 0x01, 0x01, 0x78];

const frame = (type, flags, stream, payload) =>
  Buffer.from([0, 0, payload.length, type, flags, 0, 0, 0, stream, ...payload]);

const start = (t, ...options) =>
  Service.start(t, ['--workers', '1', ...options], 'graceful', { variables: { PROTOCOL: 'h2' } });

function connect(t, service) {
  const session = http2.connect(`http://127.0.0.1:${service.port}`);
  t.after(() => session.destroy());
  return session;
}

/** A client that takes no notice of GOAWAY, and never hangs up. */
async function bareClient(t, service) {
  const socket = net.connect({ port: service.port, host: '127.0.0.1', allowHalfOpen: true });
  t.after(() => socket.destroy());
  const frames = [];
  let rest = Buffer.alloc(0);
  socket.on('data', (chunk) => {
    rest = Buffer.concat([rest, chunk]);
    for (let end; rest.length >= 9 && rest.length >= (end = 9 + rest.readUIntBE(0, 3)); rest = rest.subarray(end)) {
      frames.push({ type: rest[3], payload: rest.subarray(9, end) });
    }
  });
  const payloads = (type) => frames.filter((it) => it.type === type).map((it) => it.payload);
  socket.write(Buffer.concat([Buffer.from(PREFACE), frame(SETTINGS, 0, 0, [])]));
  await until(() => payloads(SETTINGS).length === 2);
  return { socket, payloads };
}

test('a reload sends GOAWAY, and the open stream finishes on the old code', async (t) => {
  const service = await start(t);
  const session = connect(t, service);
  const held = session.request({ ':method': 'POST', ':path': '/hold' });
  await once(held, 'response');
  service.deploy('two');
  service.primary.kill('SIGHUP');
  assert.deepEqual((await once(session, 'goaway')).slice(0, 2), [0, 2 ** 31 - 1]);
  assert.equal(await text(connect(t, service).request()), 'two');
  assert.equal(await text(held.end()), 'graceful');
  await service.says(/cleaned up/);
});

test('a request that crosses the GOAWAY is answered, and a client that stays does not hold up the end', async (t) => {
  const service = await start(t, '--drain-timeout', '10m');
  const { socket, payloads } = await bareClient(t, service);
  socket.once('data', () => socket.write(frame(HEADERS, END_OF_HEAD_AND_STREAM, 1, GET)));
  service.primary.kill('SIGTERM');
  assert.deepEqual(await service.ended, [0, null]);
  assert.equal(payloads(DATA).join(''), 'graceful');
  assert.deepEqual(
    payloads(GOAWAY)
      .map((payload) => payload.readUInt32BE())
      .slice(0, 2),
    [2 ** 31 - 1, 1],
  );
  assert.match(service.output, /cleaned up/);
});

test('requests are counted', async (t) => {
  const service = await start(t, '--metrics', '0');
  const session = connect(t, service);
  await Promise.all(Array.from({ length: 7 }, () => text(session.request())));
  await until(async () => (await service.scrape('/metrics')).body.includes('requests_total{worker="1"} 7\n'));
});
