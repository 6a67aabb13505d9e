'use strict';
// Real clients talk to real servers through a relay that damages the bytes, so that the JavaScript behind the parsers
// meets bad input too: rondo tests/reliability/fuzz-peers.js [SECONDS] [SEED]
// No process may die of it, each client must come to an end, and the server must get its descriptors back.
const { once } = require('node:events');
const http2 = require('node:http2');
const https = require('node:https');
const net = require('node:net');
const zlib = require('node:zlib');
const { ca } = require('../tls/support.js');
const { seeded } = require('../support/random.js');
const { HOST, eventually, launch, request, settled, within } = require('./support.js');

const LANES = 16;
/** Damage often leaves both sides waiting, and the relay then hangs up. */
const SILENCE = 25;
const TOKENS = [
  '\r\n',
  '\r\n\r\n',
  '\0',
  '\xff\xff\xff\xff',
  '%',
  '%00',
  '-1',
  '9'.repeat(20),
  '__proto__',
  ...'",;=[]-*/ ',
];
const FIELDS = `Connection: upgrade\r\nUpgrade: a|Connection: close|Expect: 100-continue|Transfer-Encoding: chunked|
Content-Length: 0|Content-Encoding: br|Trailer: a|Keep-Alive: timeout=0|__proto__: a|Range: bytes=0-0,2-`.split(
  /\|\n?/,
);

const ignore = () => {};

/** Each gives a changed copy of a text in Latin-1. */
const DAMAGES = [
  (text, at, { below }) => text.slice(0, at) + String.fromCharCode(below(256)) + text.slice(at + 1),
  (text, at, { below }) => text.slice(0, at) + String.fromCharCode(below(10)) + text.slice(at + 1),
  (text, at, { below }) => text.slice(0, at) + text.slice(at + 1 + below(12)),
  (text, at, { below, pick }) => text.slice(0, at) + pick(TOKENS) + text.slice(at + below(4)),
  (text, _, { pick }) => text.replace('\r\n', `\r\n${pick(FIELDS)}\r\n`),
  (text, _, { pick }) => text.replace(/^(HTTP\S+) \d+/, `$1 ${pick([100, 101, 103, 204, 304, 421, 999])}`),
  (text, at) => text.slice(0, at),
  (text) => text + text,
];

/** Passes on what `from` sends, and damages about one in three of the pieces if it `isHarmful`. */
function forward(from, to, random, isHarmful) {
  from.on('error', ignore).setTimeout(SILENCE, () => from.destroy());
  from.on('close', () => to.destroySoon());
  from.setEncoding('latin1').on('data', (text) => {
    while (isHarmful && random.below(3) === 0) text = random.pick(DAMAGES)(text, random.below(text.length), random);
    to.write(text, 'latin1');
  });
}

async function throughRelay(port, random, talk) {
  const harmsServer = random.below(2) === 0;
  const relay = net.createServer((client) => {
    const server = net.connect(port, HOST);
    forward(client, server, random, harmsServer);
    forward(server, client, random, !harmsServer);
  });
  await once(relay.listen(0, HOST), 'listening');
  await talk(relay.address().port).catch(ignore);
  relay.close();
}

const PART = '--b\r\nContent-Disposition: form-data; name="a"; filename="a"\r\nContent-Type: a/b\r\n\r\nabc\r\n--b--';
const typed = (type, body, more) => ({ method: 'POST', body, headers: { 'content-type': type, ...more } });
const REQUESTS = [
  ['/say/%C3%A9?a[b]=1&c', { headers: { cookie: 'a=b; c="d"', accept: 'text/*;q=0.5' } }],
  ['/files/server.js', { headers: { range: 'bytes=1-20', 'if-none-match': 'W/"a"', 'accept-encoding': 'br' } }],
  ['/files/server.js', { method: 'HEAD', headers: { 'if-modified-since': new Date(0).toUTCString() } }],
  ['/packed/a', { headers: { 'accept-encoding': 'gzip' } }],
  ['/echo', typed('text/plain', 'a'.repeat(100))],
  ['/parse', typed('application/json; charset=utf-8', zlib.gzipSync('{"a":[1]}'), { 'content-encoding': 'gzip' })],
  ['/parse', typed('application/xml', '<?xml version="1.0" encoding="latin1"?><a b="&amp;"><c/></a>')],
  ['/parse', typed('application/x-www-form-urlencoded', 'a[0][b]=%41&c[]=+')],
  ['/upload', typed('multipart/form-data; boundary=b', PART)],
];

function converse(port) {
  const socket = new WebSocket(`ws://${HOST}:${port}/`);
  socket.onopen = () => socket.send('é');
  socket.onmessage = ({ data }) => (data === 'é' ? socket.send(Uint8Array.of(1)) : socket.close(1000, 'done'));
  return once(socket, 'close');
}

async function multiplex(port) {
  const session = http2.connect(`http://${HOST}:${port}`).on('error', ignore);
  const drain = (stream) => new Promise((resolve) => stream.on('error', ignore).on('close', resolve).resume());
  session.on('stream', drain).on('connect', () => session.ping(ignore));
  await Promise.all([drain(session.request()), drain(session.request({ ':method': 'POST', cookie: 'a' }).end('abc'))]);
  session.destroy();
}

function http2Server() {
  return http2.createServer((request, response) => {
    const answer = (error, pushed) => error ?? pushed.on('error', ignore).end('pushed');
    if (request.method === 'GET' && request.stream.pushAllowed) response.createPushResponse({ ':path': '/a' }, answer);
    response.addTrailers({ a: 'b' });
    request.pipe(response);
  });
}

/** Gives the number of conversations, once `isEnough` says so of it. */
async function fuzzPeers(seed, isEnough) {
  const [server, multiplexer] = [await launch(), http2Server()];
  await once(multiplexer.listen(0, HOST), 'listening');
  const fetchFrom = (port, target, init) => fetch(`http://${HOST}:${port}${target}`, { ...init, redirect: 'manual' });
  const talks = [
    [server.port, (port, sent) => request(port, ...sent)],
    [server.port, (port, sent) => fetchFrom(port, ...sent).then((response) => response.bytes())],
    [server.securePort, (port, [target, init]) => request(port, target, { ...init, transport: https, ca })],
    [server.port, converse],
    [multiplexer.address().port, multiplex],
  ];
  const descriptors = async () => (await server.state()).descriptors;
  let count = 0;
  async function runLane() {
    while (!isEnough(count)) {
      const name = `${seed} ${count++}`;
      const random = seeded(name);
      const [[port, talk], sent] = [random.pick(talks), random.pick(REQUESTS)];
      await within(
        throughRelay(port, random, (near) => talk(near, sent)),
        `conversation ${name}`,
      );
    }
  }
  try {
    for (const sent of REQUESTS) await request(server.port, ...sent);
    const before = await settled(descriptors);
    await Promise.all(Array.from({ length: LANES }, runLane));
    await within(
      eventually(descriptors, (now) => now <= before),
      'the wait for descriptors',
    );
    return count;
  } finally {
    server.child.kill('SIGKILL');
    multiplexer.close();
  }
}

if (require.main === module) {
  const [seconds = 600, seed = Date.now()] = process.argv.slice(2);
  const end = Date.now() + seconds * 1000;
  fuzzPeers(seed, () => Date.now() > end).then((count) =>
    console.log(`seed ${seed}: ${count} conversations, no finding`),
  );
}

module.exports = { fuzzPeers };
