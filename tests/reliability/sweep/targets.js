'use strict';
// What the sweep calls. It leaves out all that signals or starts processes, changes credentials, ends the process,
// resolves names, or chooses where to listen or connect.
const crypto = require('node:crypto');
const dgram = require('node:dgram');
const { EventEmitter, once } = require('node:events');
const fs = require('node:fs');
const http = require('node:http');
const http2 = require('node:http2');
const net = require('node:net');
const performance = require('node:perf_hooks');
const { DatabaseSync } = require('node:sqlite');
const { StringDecoder } = require('node:string_decoder');
const tls = require('node:tls');
const v8 = require('node:v8');
const vm = require('node:vm');
const zlib = require('node:zlib');
const { identity } = require('../../tls/support.js');

const { cert: certificate, key } = identity('server');

const MODULES =
  `assert async_hooks buffer crypto diagnostics_channel events fs fs/promises http http2 module net os path
  perf_hooks querystring readline sqlite stream stream/consumers stream/web string_decoder timers tls tty url util v8
  vm worker_threads zlib`.split(/\s+/);
const GLOBALS =
  `atob btoa structuredClone Blob File Headers Request Response FormData TextDecoder TextEncoder URLPattern
  DOMException Event MessageEvent`.split(/\s+/);
const PROCESS = 'cpuUsage threadCpuUsage hrtime memoryUsage getBuiltinModule nextTick loadEnvFile'.split(' ');

const LEFT_OUT = new RegExp(
  `^(_.*|constructor|connect|createConnection|listen|bind|sendto|.*Membership|ClientRequest|WebSocket|Worker|
  setGlobalProxyFromEnv|setPriority|register|registerHooks|runMain|Module|enableCompileCache|setEngine|setFips|
  loadExtension|setFlagsFromString|.*HeapSnapshot.*|queryObjects|start.*Profile|setInterval|setDefaultHighWaterMark|init)$`.replace(
    /\s/g,
    '',
  ),
);
const ALSO_LEFT_OUT = new Set(['http.get', 'http.request', 'Udp.send', 'Udp.address']);

const HOST = '127.0.0.1';
const ignore = () => {};

/** Connects to a server of our own, and gives the client with what the server's `event` carried. */
async function meet(server, event, dial) {
  await once(server.listen(0, HOST), 'listening');
  const client = dial(server.address().port).on('error', ignore);
  const served = await once(server, event);
  server.close();
  return { client, served };
}

const overTcp = () => meet(net.createServer(), 'connection', (port) => net.connect(port, HOST));
const overTls = () =>
  meet(tls.createServer({ key, cert: certificate }), 'secureConnection', (port) =>
    tls.connect({ port, host: HOST, rejectUnauthorized: false }),
  );
const overHttp = () =>
  meet(http.createServer(), 'request', (port) => {
    const request = http.request({ port, host: HOST, method: 'POST', agent: false });
    request.write('a');
    return request;
  });
const overHttp2 = (event) =>
  meet(http2.createServer(), event, (port) =>
    http2.connect(`http://${HOST}:${port}`).on('error', ignore).request({ ':method': 'POST' }),
  );

const bytes = (size) => Buffer.alloc(size, 1);
const pair = crypto.generateKeyPairSync('ec', { namedCurve: 'P-256' });
const withOwner = (owner, part) => Object.assign(part, { owner });

function database() {
  const made = new DatabaseSync(':memory:');
  made.exec('create table a (file primary key); insert into a values (1), (2)');
  return made;
}

function ofDatabase(make) {
  const owner = database();
  return withOwner(owner, make(owner));
}

const INSTANCES = {
  Buffer: (call) => Buffer.from(call.memory(32)),
  StringDecoder: () => new StringDecoder('utf16le'),
  TextDecoder: () => new TextDecoder('shift_jis'),
  Utf8Decoder: () => new TextDecoder(),
  TextEncoder: () => new TextEncoder(),
  URL: () => new URL('http://a.test/b?c'),
  URLSearchParams: () => new URLSearchParams('a=b'),
  URLPattern: () => new URLPattern({ pathname: '/:a' }),
  Blob: () => new Blob(['abc']),
  Headers: () => new Headers({ a: 'b' }),
  Response: () => new Response('a'),
  ByobReader: () => new Blob(['abc']).stream().getReader({ mode: 'byob' }),
  MessagePort: () => new MessageChannel().port1,
  Hash: () => crypto.createHash('shake128'),
  Hmac: () => crypto.createHmac('sha256', 'a'),
  Gcm: () => crypto.createCipheriv('aes-256-gcm', bytes(32), bytes(12)),
  Ccm: () => crypto.createDecipheriv('aes-256-ccm', bytes(32), bytes(12), { authTagLength: 16 }),
  Cbc: () => crypto.createDecipheriv('aes-256-cbc', bytes(32), bytes(16)),
  Sign: () => crypto.createSign('sha256'),
  Verify: () => crypto.createVerify('sha256'),
  Ecdh: () => crypto.createECDH('prime256v1'),
  Dh: () => crypto.createDiffieHellman(crypto.getDiffieHellman('modp1').getPrime()),
  PrivateKey: () => pair.privateKey,
  X509: () => new crypto.X509Certificate(certificate),
  Subtle: () => crypto.subtle,
  WebCrypto: () => crypto.webcrypto,
  Gzip: () => zlib.createGzip(),
  Inflate: () => zlib.createUnzip(),
  Brotli: () => zlib.createBrotliDecompress(),
  Zstd: () => zlib.createZstdCompress(),
  FileHandle: () => fs.promises.open('handled', 'w+'),
  Dir: () => fs.opendirSync('.'),
  Serializer: () => new v8.DefaultSerializer(),
  Deserializer: (call) => new v8.Deserializer(Buffer.from(call.memory(32))),
  Script: () => new vm.Script('1'),
  Histogram: () => performance.createHistogram(),
  Performance: () => performance.performance,
  BlockList: () => new net.BlockList(),
  Database: database,
  Statement: () => ofDatabase((owner) => owner.prepare('select ?, :a from a')),
  Rows: () => ofDatabase((owner) => owner.prepare('select * from a').iterate()),
  SecureContext: () => tls.createSecureContext().context,
  TlsServer: () => tls.createServer({ key, cert: certificate }),
  Socket: async () => (await overTcp()).client,
  TlsSocket: async () => (await overTls()).served[0],
  HttpRequest: async () => (await overHttp()).served[0],
  HttpResponse: async () => (await overHttp()).served[1],
  HttpClient: async () => (await overHttp()).client,
  Http2Stream: async () => (await overHttp2('stream')).served[0],
  Http2Response: async () => (await overHttp2('request')).served[1],
  Http2Server: async () => (await overHttp2('stream')).served[0].session,
  Http2Client: async () => (await overHttp2('stream')).client.session,
  async Udp() {
    const socket = dgram.createSocket('udp4').bind(0, HOST);
    await once(socket, 'listening');
    return socket;
  },
};

/** Ends an object in whichever way it has. */
function close(receiver) {
  const subject = receiver?.owner ?? receiver;
  const name = ['destroy', 'close', 'final', 'digest', 'releaseBuffer'].find((it) => subject?.[it]);
  try {
    subject[name]();
  } catch {
    // It was closed already, or cannot be.
  }
}

const SHARED = new Set([Object, Function, Uint8Array, EventEmitter, EventTarget].map((it) => it.prototype));

/** The functions and accessors of an object, as `[name, function]`. */
function* membersOf(object) {
  for (let level = object; level && !SHARED.has(level); level = Object.getPrototypeOf(level)) {
    for (const [name, { value, get, set }] of Object.entries(Object.getOwnPropertyDescriptors(level))) {
      if (LEFT_OUT.test(name)) continue;
      if (typeof value === 'function') yield [name, value];
      if (get) yield [`${name}:get`, get];
      if (set) yield [`${name}:set`, set];
    }
    if (level.constructor?.name === 'Duplex') return;
  }
}

function* functionsOf(label, holder, names = Object.keys(holder), depth = 0) {
  for (const name of names) {
    const run = LEFT_OUT.test(name) ? undefined : holder[name];
    if (typeof run !== 'function' || run === holder) continue;
    const isClass = /^[A-Z]/.test(name);
    yield { name: `${label}.${name}`, run, isClass, receiver: () => holder };
    if (depth > 0 || !isClass) continue;
    const statics = Object.getOwnPropertyNames(run).filter((it) => /^(?!caller|arguments)[a-z]/.test(it));
    yield* functionsOf(`${label}.${name}`, run, statics, 1);
  }
}

async function listTargets(call) {
  const targets = MODULES.flatMap((name) => [...functionsOf(name, require(`node:${name}`))]);
  targets.push(...functionsOf('global', globalThis, GLOBALS), ...functionsOf('process', process, PROCESS));
  for (const [kind, receiver] of Object.entries(INSTANCES)) {
    const sample = await receiver(call);
    for (const [name, run] of membersOf(sample))
      targets.push({ name: `${kind}.${name}`, run, receiver, isMethod: true });
    close(sample);
  }
  const byName = new Map(targets.toReversed().map((target) => [target.name, target]));
  return targets.filter((target) => byName.get(target.name) === target && !ALSO_LEFT_OUT.has(target.name));
}

module.exports = { close, listTargets };
