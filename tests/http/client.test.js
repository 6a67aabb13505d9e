'use strict';
const assert = require('node:assert/strict');
const { AsyncLocalStorage } = require('node:async_hooks');
const { once } = require('node:events');
const http = require('node:http');
const net = require('node:net');
const { test } = require('node:test');
const { fetchText, serve } = require('./support.js');

function agentFor(t, options) {
  const agent = new http.Agent({ keepAlive: true, ...options });
  t.after(() => agent.destroy());
  return agent;
}

async function replying(t, reply) {
  const server = net.createServer((socket) => socket.on('data', () => reply(socket)).on('error', () => {}));
  t.after(() => server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server;
}

test('queues requests for one socket, each in its own async context', async (t) => {
  const server = await serve(t, (req, res) => res.end(`${req.socket.remotePort}`));
  const agent = agentFor(t, { maxSockets: 1 });
  const storage = new AsyncLocalStorage();
  const ask = (resolve) => {
    http.get({ host: '127.0.0.1', port: server.address().port, agent }, (res) => {
      const store = storage.getStore();
      res.on('data', (port) => resolve([store, `${port}`]));
    });
  };
  const answers = await Promise.all([1, 2, 3].map((label) => storage.run(label, () => new Promise(ask))));
  assert.deepEqual(
    answers,
    [1, 2, 3].map((label) => [label, answers[0][1]]),
  );
});

test('waits for 100 Continue', async (t) => {
  const server = await serve(t, (req, res) => req.pipe(res));
  const headers = { Expect: '100-continue' };
  const request = http.request({
    host: '127.0.0.1',
    port: server.address().port,
    method: 'PUT',
    headers,
    agent: false,
  });
  await once(request, 'continue');
  const [response] = await once(request.end('late'), 'response');
  assert.equal(`${await response.toArray()}`, 'late');
});

test('reads a body that ends with the connection', async (t) => {
  const { response, text } = await fetchText(await replying(t, (socket) => socket.end('HTTP/1.0 200 Fine\r\n\r\nall')));
  assert.deepEqual([response.statusMessage, response.httpVersion, text], ['Fine', '1.0', 'all']);
});

test('reports garbage, silence and a body cut short', async (t) => {
  for (const [reply, code] of [
    ['garbage', 'HPE_INVALID_CONSTANT'],
    ['', 'ECONNRESET'],
    ['HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nhalf', 'ECONNRESET'],
  ]) {
    await assert.rejects(fetchText(await replying(t, (socket) => socket.end(reply))), { code });
  }
});

test('does not reuse a socket on which an answer to no request began', async (t) => {
  const server = await replying(t, (socket) => socket.write('HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\nHTTP/1.1 2'));
  const agent = agentFor(t);
  await fetchText(server, { agent });
  assert.equal((await fetchText(server, { agent })).request.reusedSocket, false);
});

test("an idle socket of one origin does not hold up another's request", async (t) => {
  const agent = agentFor(t, { maxTotalSockets: 1 });
  for (const name of ['a', 'b']) {
    const server = await serve(t, { keepAliveTimeout: 0 }, (req, res) => res.end(name));
    assert.equal((await fetchText(server, { agent })).text, name);
  }
});

test('goes through a proxy unless exempt', async (t) => {
  const origin = await serve(t, (req, res) => res.end('direct'));
  const proxy = await serve(t, (req, res) => res.end(`${req.url} ${req.headers['proxy-authorization']}`));
  const proxyEnv = { HTTP_PROXY: `http://u:p@127.0.0.1:${proxy.address().port}` };
  const proxied = await fetchText(origin, { path: '/a', agent: agentFor(t, { proxyEnv }) });
  assert.equal(proxied.text, `http://127.0.0.1:${origin.address().port}/a Basic dTpw`);
  const exempt = agentFor(t, { proxyEnv: { ...proxyEnv, no_proxy: 'other, 127.0.0.1-127.0.0.9' } });
  assert.equal((await fetchText(origin, { agent: exempt })).text, 'direct');
});

test('text in a request line stays text', () => {
  assert.throws(() => http.request({ path: '/a b' }), { code: 'ERR_UNESCAPED_CHARACTERS' });
  assert.throws(() => http.request({ method: 'GET /' }), { code: 'ERR_INVALID_HTTP_TOKEN' });
});

test('HTTPParser serves packages that parse messages themselves', () => {
  const { HTTPParser, methods } = require('node:_http_common');
  const parser = new HTTPParser();
  const seen = [];
  parser.initialize(HTTPParser.REQUEST, {});
  parser[HTTPParser.kOnHeadersComplete] = (major, minor, raw, method, url) => void seen.push(methods[method], url, raw);
  parser[HTTPParser.kOnBody] = (chunk) => seen.push(`${chunk}`);
  parser.execute(Buffer.from('PUT /a HTTP/1.1\r\nContent-Length: 1\r\n\r\nb'));
  assert.deepEqual(seen, ['PUT', '/a', ['Content-Length', '1'], 'b']);
  assert.equal(parser.execute(Buffer.from('?')).code, 'HPE_INVALID_METHOD');
  parser.remove();
  parser.close();
});
