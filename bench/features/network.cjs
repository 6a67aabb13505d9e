// Client and server share the process; an operation is one exchange on a kept connection.
const http = require('node:http');
const http2 = require('node:http2');
const https = require('node:https');
const net = require('node:net');
const { bytes, certificate, count, listen } = require('../inputs.cjs');

const host = '127.0.0.1';
const get = (client, options) => new Promise((resolve) => client.get({ host, ...options }, resolve)).then(count);

function whole(size) {
  const body = bytes(size);
  return (req, res) => res.end(body);
}

exports.sizes = [200, 1_000_000];
exports.cases = {
  async http(size) {
    const port = await listen(http.createServer(whole(size)));
    return () => get(http, { port });
  },
  async chunked(size) {
    const piece = bytes(size / 20);
    const inPieces = (req, res) => {
      for (let sent = 0; sent < 20; sent++) res.write(piece);
      res.end();
    };
    const port = await listen(http.createServer(inPieces));
    return () => get(http, { port });
  },
  async proxy(size) {
    const origin = await listen(http.createServer(whole(size)));
    const port = await listen(http.createServer((req, res) => http.get({ host, port: origin }, (it) => it.pipe(res))));
    return () => get(http, { port });
  },
  async fetch(size) {
    const port = await listen(http.createServer(whole(size)));
    return async () => (await (await fetch(`http://${host}:${port}/`)).arrayBuffer()).byteLength;
  },
  async https(size) {
    const identity = certificate();
    const port = await listen(https.createServer(identity, whole(size)));
    const agent = new https.Agent({ keepAlive: true, ca: identity.cert });
    return () => get(https, { port, agent });
  },
  async http2(size) {
    const session = http2.connect(`http://${host}:${await listen(http2.createServer(whole(size)))}`);
    return () => count(session.request({ ':path': '/' }));
  },
  async tcp(size) {
    const port = await listen(net.createServer({ noDelay: true }, (socket) => socket.pipe(socket)));
    const [socket, message] = [net.connect({ host, port, noDelay: true }), bytes(size)];
    let [received, onEcho] = [0];
    socket.on('data', (chunk) => (received += chunk.length) % size === 0 && onEcho(size));
    return () =>
      new Promise((resolve) => {
        onEcho = resolve;
        socket.write(message);
      });
  },
};
