const assert = require('node:assert/strict');
const { createHash } = require('node:crypto');
const { once } = require('node:events');
const http = require('node:http');
const net = require('node:net');
const { text } = require('node:stream/consumers');
const { test } = require('node:test');
const zlib = require('node:zlib');

async function listen(t, server) {
  const sockets = [];
  server.on('connection', (socket) => sockets.push(socket.on('error', () => {})));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return { url: `http://127.0.0.1:${server.address().port}`, sockets };
}

const serve = (t, handler) => listen(t, http.createServer(handler));
const serveRaw = (t, onRequest) =>
  listen(
    t,
    net.createServer((socket) => socket.on('data', () => onRequest(socket))),
  );

async function echo(request, response) {
  const [, status, location] = /^\/(30\d)\?(.*)/.exec(request.url) ?? [];
  const body = await text(request).catch(() => '');
  if (status) response.writeHead(Number(status), { location }).end('moved');
  else response.end(JSON.stringify({ method: request.method, headers: request.headers, body }));
}

test('bodies of every kind arrive, over one connection', async (t) => {
  const { url, sockets } = await serve(t, echo);
  const large = 'é'.repeat(200_000);
  const bodies = [large, Buffer.from(large), new Blob([large.slice(0, 9), large.slice(9)]), new Blob([large]).stream()];
  for (const body of bodies) {
    const seen = await (await fetch(url, { method: 'PUT', body, duplex: 'half' })).json();
    assert.ok(seen.body === large);
    assert.equal(seen.headers['content-length'], body instanceof ReadableStream ? undefined : '400000');
  }
  assert.equal((await fetch(url, { method: 'HEAD' })).body, null);
  assert.equal(sockets.length, 1);
});

test('a length that does not match the body is refused', async (t) => {
  const { url } = await serve(t, echo);
  for (const body of ['abc', new Blob(['abc']).stream()]) {
    const attempt = fetch(url, { method: 'POST', body, duplex: 'half', headers: { 'content-length': '5' } });
    await assert.rejects(attempt, (error) => error.cause.code === 'UND_ERR_REQ_CONTENT_LENGTH_MISMATCH');
  }
});

test('redirects change the method as the standard says, and credentials stay with their origin', async (t) => {
  const [{ url }, { url: other }] = [await serve(t, echo), await serve(t, echo)];
  const post = async (path) =>
    (await fetch(url + path, { method: 'POST', body: 'x', headers: { authorization: 'secret' } })).json();
  const summary = ({ method, body, headers }) => [method, body, headers.authorization];
  assert.deepEqual(summary(await post('/302?/')), ['GET', '', 'secret']);
  assert.deepEqual(summary(await post(`/307?${other}`)), ['POST', 'x', undefined]);
  const followed = await fetch(`${url}/301?/end`);
  assert.deepEqual([followed.url, followed.redirected], [`${url}/end`, true]);
  assert.equal((await fetch(`${url}/301?/end`, { redirect: 'manual' })).status, 301);
  await assert.rejects(fetch(`${url}/301?/end`, { redirect: 'error' }), TypeError);
  await assert.rejects(fetch(`${url}/301?`), (error) => error.cause.message === 'redirect count exceeded');
  await assert.rejects(fetch(`${url}/301?data:,x`), TypeError);
});

test('encoded bodies are decoded', async (t) => {
  const plain = 'squeeze '.repeat(80_000);
  const encodings = [
    ['gzip', zlib.gzipSync(plain)],
    ['deflate', zlib.deflateSync(plain)],
    ['deflate', zlib.deflateRawSync(plain)],
    ['zstd', zlib.zstdCompressSync(plain)],
    ['gzip, br', zlib.brotliCompressSync(zlib.gzipSync(plain))],
    ['gzip', Buffer.from('damaged')],
  ];
  const { url } = await serve(t, (request, response) => {
    const [name, bytes] = encodings[request.url.slice(1)];
    response.writeHead(200, { 'Content-Encoding': name }).end(bytes);
  });
  for (let i = 0; i < 5; i++) assert.ok((await (await fetch(`${url}/${i}`)).text()) === plain);
  await assert.rejects((await fetch(`${url}/5`)).text(), TypeError);
});

test('abort and cancel end the request and its connection', async (t) => {
  const { url, sockets } = await serve(t, (request, response) => request.url === '/start' && response.write('start'));
  const reason = new Error('enough');
  await assert.rejects(fetch(url, { signal: AbortSignal.abort(reason) }), reason);
  const controller = new AbortController();
  const reader = (await fetch(`${url}/start`, { signal: controller.signal })).body.getReader();
  assert.equal((await reader.read()).value.length, 5);
  controller.abort(reason);
  await assert.rejects(reader.closed, reason);
  await once(sockets[0], 'close');
  await (await fetch(`${url}/start`)).body.cancel();
  await once(sockets.at(-1), 'close');
  await assert.rejects(fetch(url, { signal: AbortSignal.timeout(5) }), { name: 'TimeoutError' });
});

test('a body may end with its connection, but not before its length', async (t) => {
  const answers = [
    'HTTP/1.1 103 Hint\r\n\r\nHTTP/1.0 200 Fine\r\n\r\nall',
    'HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\npart',
    'nonsense\r\n\r\n',
  ];
  const { url } = await serveRaw(t, (socket) => socket.end(answers.shift()));
  const whole = await fetch(url);
  assert.deepEqual([whole.statusText, await whole.text()], ['Fine', 'all']);
  await assert.rejects((await fetch(url)).text(), { message: 'terminated' });
  await assert.rejects(fetch(url), { message: 'fetch failed' });
});

test('bytes after a response are never taken for the next one', async (t) => {
  const answer = (body) => `HTTP/1.1 200 OK\r\ncontent-length: ${body.length}\r\n\r\n${body}`;
  const { url } = await serveRaw(t, (socket) => socket.write(answer('asked') + answer('unasked')));
  for (let i = 0; i < 2; i++) assert.equal(await (await fetch(url)).text(), 'asked');
});

test('only a repeatable request is sent again when a kept connection turns out closed', async (t) => {
  const { url } = await serveRaw(t, (socket) => {
    if (socket.bytesWritten > 0) socket.destroy();
    else socket.write('HTTP/1.1 204 No Content\r\n\r\n');
  });
  for (let i = 0; i < 2; i++) assert.equal((await fetch(url)).status, 204);
  await assert.rejects(fetch(url, { method: 'POST', body: 'once' }), { message: 'fetch failed' });
});

test('integrity is checked', async (t) => {
  const { url } = await serve(t, (_, response) => response.end('content'));
  const integrityOf = (content) => `sha256-${createHash('sha256').update(content).digest('base64')}`;
  assert.equal(await (await fetch(url, { integrity: integrityOf('content') })).text(), 'content');
  await assert.rejects(fetch(url, { integrity: integrityOf('other') }), TypeError);
});

test('a dispatcher carries the request in place of a connection', async () => {
  const dispatcher = {
    dispatch({ path }, handler) {
      const controller = { pause() {}, resume() {}, abort() {} };
      handler.onRequestStart(controller);
      handler.onResponseStart(controller, 201, { 'x-path': path }, 'Made');
      handler.onResponseData(controller, Buffer.from('mocked'));
      handler.onResponseEnd(controller, {});
    },
  };
  const response = await fetch('http://localhost/a?b', { dispatcher });
  assert.deepEqual([response.status, response.headers.get('x-path'), await response.text()], [201, '/a?b', 'mocked']);
});

test('a proxy chosen from the environment tunnels the request', async (t) => {
  const { url } = await serve(t, (_, response) => response.end('through'));
  const asked = [];
  const proxy = http.createServer().on('connect', (request, socket) => {
    asked.push(request.url);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    const onward = net.connect(new URL(url).port, '127.0.0.1').on('error', () => {});
    socket.pipe(onward).pipe(socket);
  });
  t.after(http.setGlobalProxyFromEnv({ http_proxy: (await listen(t, proxy)).url }));
  assert.equal(await (await fetch(url)).text(), 'through');
  assert.deepEqual(asked, [new URL(url).host]);
});
