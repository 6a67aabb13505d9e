const assert = require('node:assert/strict');
const { once } = require('node:events');
const { test } = require('node:test');
const { promisify } = require('node:util');
const { connect, get, serve } = require('./support.js');

/** More than stay awake. */
const CROWD = 200;

async function ask(socket, path) {
  socket.write(get(path));
  return (await once(socket, 'data'))[0];
}

/** A server with a crowd of idle connections, each of which has made one request. */
async function gather(t, options = {}) {
  const requests = [];
  const server = await serve(t, { keepAliveTimeout: 60_000, ...options }, (req, res) => {
    requests.push(req);
    res.end(req.url);
  });
  const sockets = [];
  t.after(() => sockets.forEach((socket) => socket.destroy()));
  for (let count = 0; count < CROWD; count++) {
    sockets.push(connect(server));
    await ask(sockets[count], `/${count}`);
  }
  return { server, sockets, requests };
}

test('an idle connection in a crowd keeps its count of requests, and its socket', async (t) => {
  const { server, sockets, requests } = await gather(t);
  server.maxRequestsPerSocket = 3;
  const [first, last] = [requests.at(-1), sockets.at(-1)];
  assert.match(await ask(last, '/second'), /Connection: keep-alive.*\/second$/s);
  assert.equal(first.socket.remotePort, last.localPort);
  assert.equal(requests.at(-1).socket, first.socket);
  assert.match(await ask(last, '/third'), /Connection: close.*\/third$/s);
  assert.equal(await promisify(server.getConnections).call(server), CROWD);
});

test('a request whose connection has gone is not given the socket of another', async (t) => {
  const { server, sockets, requests } = await gather(t);
  server.closeIdleConnections();
  await Promise.all(sockets.map((socket) => once(socket, 'close')));
  await ask((sockets[0] = connect(server)), '/new');
  assert.ok(requests.slice(0, CROWD).every(({ socket }) => socket.destroyed));
  assert.equal(await promisify(server.getConnections).call(server), 1);
});

test('idle connections in a crowd time out, and do not hold up close()', async (t) => {
  const { server, sockets } = await gather(t, { connectionsCheckingInterval: 20 });
  server.headersTimeout = 1;
  const stalled = sockets.pop();
  stalled.write('GET / HT');
  assert.match((await once(stalled, 'data'))[0], /^HTTP\/1.1 408/);

  Object.assign(server, { headersTimeout: 0, keepAliveTimeout: 1, keepAliveTimeoutBuffer: 0 });
  const silent = sockets.pop();
  await Promise.all([ask(silent, '/'), once(silent, 'close')]);
  await promisify(server.close).call(server);
});
