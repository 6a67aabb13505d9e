'use strict';
const assert = require('node:assert/strict');
const { once } = require('node:events');
const http = require('node:http');
const https = require('node:https');
const net = require('node:net');
const { duplexPair, Transform } = require('node:stream');
const { buffer, text } = require('node:stream/consumers');
const { test } = require('node:test');
const tls = require('node:tls');
const { event, listen, pattern } = require('../support/sockets.js');
const { ca, fixture, identity } = require('./support.js');

const connect = (port, options) => tls.connect({ port, host: '127.0.0.1', ca, ...options });
const echo = (options) => tls.createServer({ ...identity('server'), ...options }, (socket) => socket.pipe(socket));

test('a large body survives backpressure both ways', async (t) => {
  const sent = pattern(6 << 20);
  assert.ok((await buffer(connect(await listen(t, echo())).end(sent))).equals(sent));
});

test('TLS runs over any Duplex, and inside TLS', async () => {
  const [near, far] = duplexPair();
  const outer = tls.createServer(identity('server'), (socket) => echo().emit('connection', socket));
  outer.emit('connection', far);
  const inner = tls.connect({ socket: tls.connect({ socket: near, ca }), ca });
  const sent = pattern(200_000);
  assert.ok((await buffer(inner.end(sent))).equals(sent));
});

test('the socket that stands in for a Duplex works by itself', async () => {
  const StandIn = new tls.TLSSocket(duplexPair()[0])._handle._parentWrap.constructor;
  const [near, far] = duplexPair();
  far.pipe(far);
  const socket = new StandIn(near);
  assert.ok(socket instanceof net.Socket);
  assert.equal(await text(socket.end('echo')), 'echo');
});

test('a plain connection can turn secure, with the hello already read', async (t) => {
  const server = net.createServer((raw) => {
    raw.write('go');
    raw.once('data', (hello) => {
      raw.pause().unshift(hello);
      new tls.TLSSocket(raw, { isServer: true, ...identity('server') }).end('secure now');
    });
  });
  const raw = net.connect(await listen(t, server), '127.0.0.1');
  await once(raw, 'data');
  assert.equal(await text(tls.connect({ socket: raw, ca })), 'secure now');
});

test('the name picks the certificate, and the server picks the protocol', async (t) => {
  const server = echo({ ALPNProtocols: ['b', 'a'] });
  server.addContext('*.other.test', identity('other'));
  const port = await listen(t, server);
  const socket = connect(port, { servername: 'www.OTHER.test', ALPNProtocols: ['a', 'b'] });
  await once(socket, 'secureConnect');
  const { subject, issuerCertificate } = socket.getPeerCertificate(true);
  assert.deepEqual([socket.alpnProtocol, subject.CN, issuerCertificate.subject.CN], ['b', 'other', 'authority']);
  socket.end().resume();
  const refusal = await event(connect(port, { ALPNProtocols: ['c'] }), 'error');
  assert.equal(refusal.code, 'ERR_SSL_TLSV1_ALERT_NO_APPLICATION_PROTOCOL');
});

test('a callback that throws ends one handshake, not the server', async (t) => {
  const server = echo({ SNICallback: (name) => assert.fail(name) });
  const port = await listen(t, server);
  connect(port, { servername: 'localhost' }).on('error', () => {});
  assert.equal((await once(server, 'tlsClientError'))[0].message, 'localhost');
  assert.equal(await text(connect(port).end('fine')), 'fine');
});

test('a PKCS #12 identity serves, with its stapled response', async (t) => {
  const server = echo({ key: undefined, cert: undefined, ca, pfx: fixture('server.pfx'), passphrase: 'secret' });
  server.on('OCSPRequest', (_own, _issuer, answer) => setImmediate(answer, null, fixture('server.ocsp')));
  const socket = connect(await listen(t, server), { requestOCSP: true }).end();
  const [[response]] = await Promise.all([once(socket, 'OCSPResponse'), text(socket)]);
  assert.deepEqual(response, fixture('server.ocsp'));
  assert.throws(() => tls.createSecureContext({ pfx: fixture('server.pfx'), passphrase: 'a\0' }), /mac verify failure/);
});

test('a client that is silent or speaks nonsense is dropped', async (t) => {
  for (const [greeting, code, handshakeTimeout] of [
    ['', /^ERR_TLS_HANDSHAKE_TIMEOUT$/, 50],
    ['GET / HTTP/1.1\r\n\r\n', /^ERR_SSL_HTTP_REQUEST$/],
  ]) {
    const server = echo({ handshakeTimeout });
    const raw = net.connect(await listen(t, server), '127.0.0.1').on('error', () => {});
    raw.resume().write(greeting);
    const [[error]] = await Promise.all([once(server, 'tlsClientError'), event(raw, 'close')]);
    assert.match(error.code, code);
  }
});

test('https to a plain server fails with the code that callers look for', async (t) => {
  const port = await listen(t, http.createServer());
  assert.equal((await event(https.get({ host: '127.0.0.1', port }), 'error')).code, 'EPROTO');
});

test('a changed byte is an error, not an end', async () => {
  const [near, far] = duplexPair();
  let isTampering = false;
  const flip = (chunk, _, done) => done(null, isTampering ? chunk.with(-1, ~chunk.at(-1)) : chunk);
  const [serverSide, wire] = duplexPair();
  far
    .pipe(wire)
    .pipe(new Transform({ transform: flip }))
    .pipe(far);
  tls.createServer(identity('server'), (peer) => peer.pipe(peer).on('error', () => {})).emit('connection', serverSide);
  const socket = tls.connect({ socket: near, ca });
  socket.write('one');
  await once(socket, 'data');
  isTampering = true;
  socket.on('end', assert.fail).write('two');
  assert.match((await event(socket, 'error')).code, /BAD_RECORD_MAC/);
});

test('a renegotiation finishes and data goes on', async (t) => {
  const socket = connect(await listen(t, echo()), { maxVersion: 'TLSv1.2' });
  await once(socket, 'secureConnect');
  const before = socket.getFinished();
  await new Promise((resolve) => socket.renegotiate({}, resolve));
  assert.notDeepEqual(socket.getFinished(), before);
  assert.equal(await text(socket.end('after')), 'after');
});

test('https goes through a proxy, which sees only the place', async (t) => {
  const port = await listen(
    t,
    https.createServer(identity('server'), (request, response) => response.end(request.url)),
  );
  const places = [];
  const proxy = http.createServer().on('connect', (request, client) => {
    places.push(request.url);
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    client.pipe(net.connect(port, '127.0.0.1')).pipe(client);
  });
  const agent = new https.Agent({ ca, proxyEnv: { HTTPS_PROXY: `http://127.0.0.1:${await listen(t, proxy)}` } });
  const [response] = await once(https.get(`https://127.0.0.1:${port}/private`, { agent }), 'response');
  assert.deepEqual([await text(response), places], ['/private', [`127.0.0.1:${port}`]]);
});

test('a server takes over a socket whose first bytes were read and put back', async (t) => {
  const secure = tls.createServer(identity('server'), (socket) => socket.end('secure'));
  const sniffer = net.createServer((socket) =>
    socket.once('readable', () => {
      socket.unshift(socket.read(1));
      secure.emit('connection', socket);
    }),
  );
  assert.equal(await text(tls.connect({ port: await listen(t, sniffer), host: '127.0.0.1', ca })), 'secure');
});
