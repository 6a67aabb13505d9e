'use strict';
const assert = require('node:assert/strict');
const { once } = require('node:events');
const https = require('node:https');
const net = require('node:net');
const { text } = require('node:stream/consumers');
const { test } = require('node:test');
const { listen } = require('../support/sockets.js');
const { ca, identity } = require('./support.js');

/** Gets a page through a proxy that meets the CONNECT with `answer(socket, request, port)`. */
async function getThrough(t, answer, options) {
  const server = https.createServer(identity('server'), (_, response) => response.end('through'));
  const port = await listen(t, server);
  const proxy = net.createServer((socket) => {
    socket.on('error', () => {}).once('data', (request) => answer(socket, `${request}`, port));
  });
  const agent = new https.Agent({ proxyEnv: { https_proxy: `http://a:b@127.0.0.1:${await listen(t, proxy)}` } });
  const [response] = await once(https.get({ host: '127.0.0.1', port, ca, agent, ...options }), 'response');
  return text(response);
}

test('an agent tunnels through its proxy, whatever framing the answer claims', async (t) => {
  for (const fields of ['', 'Content-Length: 5\r\nTransfer-Encoding: chunked\r\n']) {
    const page = await getThrough(t, (socket, request, port) => {
      assert.ok(request.startsWith(`CONNECT 127.0.0.1:${port} HTTP/1.1\r\nproxy-authorization: Basic YTpi\r\n`));
      socket.write(`HTTP/1.0 200 Connection established\r\n${fields}\r\n`);
      socket.pipe(net.connect(port, '127.0.0.1').on('error', () => {})).pipe(socket);
    });
    assert.equal(page, 'through');
  }
});

test('a tunnel that fails says why', async (t) => {
  const cases = [
    [(socket) => socket.write('HTTP/1.1 407 Who?\r\n\r\n'), { statusCode: 407, message: /: HTTP\/1.1 407 Who\?$/ }],
    [(socket) => socket.write('SSH-2.0\r\n\r\n'), { message: /Failed to establish tunnel/ }],
    [(socket) => socket.end('HTTP/1.1 200'), { message: /ended unexpectedly/ }],
    [() => {}, { proxyTunnelTimeout: 20 }, { timeout: 20 }],
  ];
  for (const [answer, error, options] of cases) {
    await assert.rejects(getThrough(t, answer, options), { code: 'ERR_PROXY_TUNNEL', ...error });
  }
});
