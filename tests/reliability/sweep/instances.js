'use strict';
// The objects whose methods the sweep calls.
const crypto = require('node:crypto');
const dgram = require('node:dgram');
const { once } = require('node:events');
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
const web = require('rondo:web');
const { identity } = require('../../tls/support.js');

const { cert: certificate, key } = identity('server');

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
const overHttp = (server = http.createServer(), event = 'request') =>
  meet(server, event, (port) => {
    const request = http.request({ port, host: HOST, method: 'POST', agent: false });
    request.write('a');
    return request;
  });
function overWeb() {
  const server = http.createServer(web().use((request, response) => server.emit('routed', request, response)));
  return overHttp(server, 'routed');
}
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
  WebRequest: async () => (await overWeb()).served[0],
  WebResponse: async () => (await overWeb()).served[1],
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

module.exports = { HOST, INSTANCES, close, ignore, withOwner };
