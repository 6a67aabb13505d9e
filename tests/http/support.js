'use strict';
const { once } = require('node:events');
const http = require('node:http');
const net = require('node:net');

/** A listening server that closes with the test. */
async function serve(t, ...values) {
  const server = http.createServer(...values).listen(0, '127.0.0.1');
  t.after(() => server.close().closeAllConnections());
  await once(server, 'listening');
  return server;
}

function connect(server) {
  return net.connect(server.address().port, '127.0.0.1').setEncoding('latin1');
}

/** Sends raw text, and gives all that comes back until the server closes, without Date lines. */
async function exchange(server, text) {
  const socket = connect(server);
  socket.write(text, 'latin1');
  return (await socket.toArray()).join('').replaceAll(/Date: .*\r\n/g, '');
}

async function fetchText(server, options = {}, body) {
  const request = http.request({ host: '127.0.0.1', port: server.address().port, ...options }).end(body);
  const [response] = await once(request, 'response');
  return { request, response, text: Buffer.concat(await response.toArray()).toString() };
}

const get = (path, fields = '') => `GET ${path} HTTP/1.1\r\nHost: h\r\n${fields}\r\n`;
const CLOSE = 'Connection: close\r\n';

module.exports = { CLOSE, connect, exchange, fetchText, get, serve };
