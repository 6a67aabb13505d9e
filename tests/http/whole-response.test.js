const assert = require('node:assert/strict');
const { once } = require('node:events');
const http = require('node:http');
const net = require('node:net');
const { test } = require('node:test');

const SIZED = 'HTTP/1.1 201 Made\r\nX-A: 1\r\nx-a: 2\r\nContent-Length: 2\r\n\r\nhi';
const CHUNKED = 'HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n';
const ANSWERS = {
  sized: SIZED,
  empty: 'HTTP/1.1 204 No Content\r\n\r\n',
  chunked: `${CHUNKED}0\r\n\r\n`,
  chunks: `${CHUNKED}1\r\n!\r\n0\r\n\r\n`,
  trailers: `${CHUNKED}0\r\nX-T: 1\r\n\r\n`,
  interim: `HTTP/1.1 102 Processing\r\n\r\n${SIZED}`,
  closing: SIZED.replace('X-A', 'Connection: close\r\nX-A'),
  doubled: SIZED + SIZED.replace('hi', 'no'),
};

/** Answers each request with one write of the answer that its path names. */
async function listen(t) {
  const sockets = [];
  const server = net.createServer((socket) => {
    sockets.push(socket.on('error', () => {}));
    socket.on('data', (request) => socket.write(ANSWERS[/ \/(\w+)/.exec(request)[1]]));
  });
  t.after(() => server.close() && sockets.forEach((socket) => socket.destroy()));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${server.address().port}`, sockets };
}

async function observe(url, options, onSocket = () => {}) {
  const events = [];
  const request = http.request(url, options).on('socket', onSocket);
  for (const name of ['finish', 'information', 'response']) request.on(name, () => events.push(name));
  request.on('error', ({ code }) => events.push(code));
  request.on('response', (response) => {
    events.push(response.statusCode, response.statusMessage, response.rawHeaders, response.complete);
    response.on('data', (chunk) => events.push(`${chunk}`)).on('end', () => events.push(response.trailers));
  });
  await new Promise((resolve) => request.on('close', resolve).end());
  return events;
}

for (const [name, bytes] of Object.entries(ANSWERS)) {
  test(`a response that is ${name} gives the same events whether or not the socket is watched`, async (t) => {
    const { url } = await listen(t);
    const onKeptSocket = async (onSocket) => {
      const agent = new http.Agent({ keepAlive: true });
      await observe(`${url}/sized`, { agent });
      return [await observe(`${url}/${name}`, { agent }, onSocket), Object.keys(agent.freeSockets)];
    };
    let seen = '';
    assert.deepEqual(await onKeptSocket(), await onKeptSocket((it) => it.on('data', (chunk) => (seen += chunk))));
    assert.equal(seen, bytes);
  });
}

test('a kept socket still has its limit on heads, and takes no body for HEAD', async (t) => {
  const { url } = await listen(t);
  const agent = new http.Agent({ keepAlive: true });
  await observe(`${url}/sized`, { agent });
  assert.ok((await observe(`${url}/sized`, { agent, maxHeaderSize: 20 })).includes('HPE_HEADER_OVERFLOW'));
  await observe(`${url}/sized`, { agent });
  assert.ok(!(await observe(`${url}/sized`, { agent, method: 'HEAD' })).includes('hi'));
});

test('fetch keeps its connection after a whole response, and drops it after one too many', async (t) => {
  const { url, sockets } = await listen(t);
  const read = async (name) => (await fetch(`${url}/${name}`)).text();
  for (const name of ['sized', 'sized', 'chunked', 'interim', 'doubled']) assert.equal(await read(name), 'hi');
  assert.equal(sockets.length, 1);
  for (const name of ['sized', 'closing', 'sized']) assert.equal(await read(name), 'hi');
  assert.equal(sockets.length, 3);
});
