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

test('a very long line of requests is served in order, and looks like any other', async (t) => {
  const total = 34_000;
  const paths = [];
  const server = await serve(t, (req, res) => res.end(void paths.push(req.url)));
  const agent = agentFor(t, { maxSockets: 1 });
  const ask = (index) =>
    new Promise((resolve) => {
      const options = { host: '127.0.0.1', port: server.address().port, path: `/${index}`, agent };
      http.get(options, (res) => res.resume().on('end', resolve));
    });
  const answers = Array.from({ length: total - 1 }, (_, index) => ask(index));
  await answers[10];
  answers.push(ask(total - 1));
  await answers[20];
  await once(server, 'request');
  const [waiting] = Object.values(agent.requests);
  assert.deepEqual(
    waiting.map((request) => request.path),
    Array.from({ length: total - 22 }, (_, index) => `/${index + 22}`),
  );
  await Promise.all(answers);
  assert.ok(paths.length === total && paths.every((path, index) => path === `/${index}`));
  assert.deepEqual(Object.keys(agent.requests), []);
});
