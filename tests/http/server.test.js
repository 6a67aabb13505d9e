'use strict';
const assert = require('node:assert/strict');
const { once } = require('node:events');
const http = require('node:http');
const net = require('node:net');
const { duplexPair } = require('node:stream');
const { test } = require('node:test');
const { CLOSE, connect, exchange, fetchText, get, serve } = require('./support.js');

// A listener for `connection` makes each connection begin with its socket.
for (const mode of ['bare', 'with a socket', 'observed']) {
  const start = async (t, ...values) => {
    const server = await serve(t, ...values);
    if (mode !== 'bare') server.on('connection', (socket) => mode === 'observed' && socket.on('data', () => {}));
    return server;
  };

  test(`${mode}: frames a body by length, in chunks, or not at all`, async (t) => {
    const server = await start(t, (req, res) => {
      if (req.url === '/chunks') res.write('é');
      if (req.url === '/empty') res.statusCode = 204;
      res.end('end');
    });
    const alive = 'Connection: keep-alive\r\nKeep-Alive: timeout=5\r\n';
    assert.equal(
      await exchange(server, get('/') + get('/chunks') + get('/empty', CLOSE)),
      `HTTP/1.1 200 OK\r\n${alive}Content-Length: 3\r\n\r\nend` +
        `HTTP/1.1 200 OK\r\n${alive}Transfer-Encoding: chunked\r\n\r\n2\r\n\xc3\xa9\r\n3\r\nend\r\n0\r\n\r\n` +
        `HTTP/1.1 204 No Content\r\n${CLOSE}\r\n`,
    );
  });

  test(`${mode}: answers pipelined requests in their order`, async (t) => {
    const waiting = [];
    const server = await start(t, (req, res) => {
      if (waiting.unshift(() => res.end(`<${req.url}>`)) === 3) waiting.forEach((answer) => answer());
    });
    const text = await exchange(server, get('/1') + get('/2') + get('/3', CLOSE));
    assert.deepEqual(text.match(/<.*?>/g), ['</1>', '</2>', '</3>']);
  });

  test(`${mode}: echoes a large body under backpressure`, async (t) => {
    const server = await start(t, (req, res) => req.pipe(res));
    const body = Array.from({ length: 300_000 }, (_, index) => index).join();
    assert.equal((await fetchText(server, { method: 'POST', agent: false }, body)).text, body);
  });

  test(`${mode}: refuses bad requests and carries on`, async (t) => {
    const server = await start(t, (req, res) => res.end());
    assert.match(await exchange(server, 'nonsense'), /^HTTP\/1.1 400 /);
    assert.match(await exchange(server, 'GET / HTTP/1.1\r\n\r\n'), /^HTTP\/1.1 400 /);
    assert.match(await exchange(server, get('/', `A: ${'a'.repeat(17_000)}\r\n`)), /^HTTP\/1.1 431 /);
    assert.match(await exchange(server, get('/', 'A: b\r\n'.repeat(1000))), /^HTTP\/1.1 431 /);
    assert.match(await exchange(server, get('/', CLOSE)), /^HTTP\/1.1 200 /);
  });

  test(`${mode}: hands over the socket and the bytes after an upgrade`, async (t) => {
    const server = await start(t);
    server.on('upgrade', (req, socket, head) => socket.end(`${req.headers.upgrade} ${head}`));
    assert.equal(await exchange(server, `${get('/', 'Connection: upgrade\r\nUpgrade: chat\r\n')}early`), 'chat early');
  });

  test(`${mode}: a handler that throws does not lose the rest of the input`, async (t) => {
    const server = await start(t, (req, res) => {
      req.pipe(res);
      if (req.method === 'PUT') throw new Error('survived');
    });
    process.setUncaughtExceptionCaptureCallback((error) => assert.equal(error.message, 'survived'));
    t.after(() => process.setUncaughtExceptionCaptureCallback(null));
    const text = await exchange(server, `PUT / HTTP/1.1\r\nHost: h\r\nContent-Length: 4\r\n\r\nbody${get('/', CLOSE)}`);
    assert.match(text, /body.*200 OK/s);
  });

  test(`${mode}: tells of a client that goes away`, async (t) => {
    const server = await start(t);
    const socket = connect(server);
    socket.write('POST / HTTP/1.1\r\nHost: h\r\nContent-Length: 9\r\n\r\nhalf');
    const [req, res] = await once(server, 'request');
    const { signal } = req;
    socket.destroy();
    const [[error]] = await Promise.all([once(req, 'error'), once(res, 'close')]);
    assert.deepEqual(
      [error.code, req.complete, res.writableFinished, signal.aborted],
      ['ECONNRESET', false, false, true],
    );
  });

  test(`${mode}: closes idle connections and times out slow heads`, async (t) => {
    const under = (limits) => start(t, { connectionsCheckingInterval: 20, ...limits }, (req, res) => res.end('ok'));
    assert.match(await exchange(await under({ keepAliveTimeout: 10, keepAliveTimeoutBuffer: 0 }), get('/')), /ok$/);
    assert.match(await exchange(await under({ headersTimeout: 150 }), 'GET / HT'), /^HTTP\/1.1 408 /);
  });
}

test('merges repeated headers and reads trailers', async (t) => {
  const server = await serve(t);
  const fields = 'Cookie: a\r\ncookie: b\r\nHost: x\r\nConstructor:  c \r\nconstructor: d\r\nSet-Cookie: e\r\n';
  connect(server).end(`${get('/', `${fields}Transfer-Encoding: chunked\r\n`)}0\r\nSum: 1\r\n\r\n`);
  const [req] = await once(server, 'request');
  await req.toArray();
  assert.deepEqual(req.headers, {
    host: 'h',
    cookie: 'a; b',
    constructor: 'c, d',
    'set-cookie': ['e'],
    'transfer-encoding': 'chunked',
  });
  assert.deepEqual(req.rawHeaders.slice(0, 4), ['Host', 'h', 'Cookie', 'a']);
  assert.deepEqual([req.headersDistinct.host, req.trailers], [['h', 'x'], { sum: '1' }]);
});

test('a socket built in mid-response is a true one, and keeps the order of writes', async (t) => {
  const server = await serve(t, (req, res) => {
    res.writeHead(200, { 'Content-Length': 3 }).write('a');
    assert.ok(req.socket instanceof net.Socket && req.socket === res.socket && req.socket.server === server);
    req.socket.write('b');
    res.end('c');
  });
  assert.match(await exchange(server, get('/', CLOSE)), /\r\n\r\nabc$/);
});

test('the address can still be read when the last response has finished', async (t) => {
  const { promise, resolve } = Promise.withResolvers();
  const server = await serve(t, (req, res) => res.on('close', () => resolve(req.socket.remoteAddress)).end());
  await exchange(server, get('/', CLOSE));
  assert.equal(await promise, '127.0.0.1');
});

test('a wrapped socket.write sees the response', async (t) => {
  let seen = '';
  const server = await serve(t, ({ socket }, res) => {
    socket.write = (data, ...rest) => ((seen += data), net.Socket.prototype.write.call(socket, data, ...rest));
    res.end('body');
  });
  await exchange(server, get('/', CLOSE));
  assert.match(seen, /^HTTP.*body$/s);
});

test('a request that nobody read has ended once it is answered', async (t) => {
  let request;
  const server = await serve(t, (req, res) => ((request = req), res.end()));
  await exchange(server, get('/', CLOSE));
  assert.deepEqual(
    [request.complete, request.readableEnded, request.destroyed, request.aborted],
    [true, true, true, false],
  );
});

test('close lets out a large response that has ended', async (t) => {
  const server = await serve(t, (req, res) => {
    res.end(Buffer.alloc(16 << 20));
    setImmediate(() => server.close());
  });
  assert.equal((await fetchText(server)).text.length, 16 << 20);
});

test('counts connections that have no socket', async (t) => {
  const server = await serve(t, (req, res) => server.getConnections((_, count) => res.end(`${count}`)));
  assert.equal((await fetchText(server, { agent: false })).text, '1');
});

test('an upgrade with a body gives the body to the request and the rest to the stream', async (t) => {
  const server = await serve(t);
  const socket = connect(server);
  socket.write(get('/', 'Connection: upgrade\r\nUpgrade: chat\r\nContent-Length: 4\r\n'));
  const [req, stream] = await once(server, 'upgrade');
  socket.end('bodyrest');
  assert.deepEqual([`${await req.toArray()}`, `${await stream.toArray()}`], ['body', 'rest']);
});

test('serves any Duplex', async () => {
  const [near, far] = duplexPair();
  http.createServer((req, res) => res.end(req.url)).emit('connection', far);
  const [response] = await once(http.get({ path: '/pair', createConnection: () => near }), 'response');
  assert.equal(`${await response.toArray()}`, '/pair');
});

test('text in a header stays text', () => {
  const res = new http.ServerResponse({ httpVersionMajor: 1, httpVersionMinor: 1 });
  assert.throws(() => res.setHeader('a\r\nb', 'c'), { code: 'ERR_INVALID_HTTP_TOKEN' });
  assert.throws(() => res.setHeader('a', 'b\r\nc: d'), { code: 'ERR_INVALID_CHAR' });
  assert.throws(() => res.writeHead(200, 'a\nb'), { code: 'ERR_INVALID_CHAR' });
  assert.throws(() => res.addTrailers({ a: '\n' }), { code: 'ERR_INVALID_CHAR' });
  assert.throws(() => res.writeEarlyHints({ link: '</a>', b: '\n' }), { code: 'ERR_INVALID_CHAR' });
  const values = ['a'];
  res.setHeader('list', values);
  values.push('b\r\n');
  assert.throws(() => res.writeHead(200, 'OK'), { code: 'ERR_INVALID_CHAR' });
});

test('large and small writes of one tick arrive whole and in order', async (t) => {
  const pieces = [Buffer.alloc(300_000, 'a'), 'é'.repeat(20_000), 'b', Buffer.alloc(3_000_000, 'c'), Buffer.from('d')];
  const server = await serve(t, (req, res) => {
    for (const piece of pieces) res.write(piece);
    res.end(pieces[0]);
  });
  assert.ok((await fetchText(server)).text === pieces.join('') + pieces[0]);
});
