// Both ends share the process. An operation sends a message of the size and waits for as many bytes in answer.
const { createHash } = require('node:crypto');
const dgram = require('node:dgram');
const dns = require('node:dns');
const { once } = require('node:events');
const http = require('node:http');
const net = require('node:net');
const tls = require('node:tls');
const { bytes, certificate, listen, sized, text, together } = require('../inputs.cjs');

const host = '127.0.0.1';
const echo = (socket) => socket.setNoDelay().pipe(socket);

function roundTrips(socket, size) {
  const message = bytes(size);
  let [received, onEcho] = [0];
  socket.setNoDelay().on('data', (chunk) => (received += chunk.length) % size === 0 && onEcho(size));
  return () =>
    new Promise((resolve) => {
      onEcho = resolve;
      socket.write(message);
    });
}

/** Answers each message, which must be as long as `payload`, with `payload`. It reads no frames, to cost little. */
function websocketServer(opcode, payload) {
  const isShort = payload.length < 2 ** 16;
  const head = Buffer.alloc(isShort ? 4 : 10);
  head.set([0x80 | opcode, isShort ? 126 : 127]);
  head.writeUIntBE(payload.length, isShort ? 2 : 6, isShort ? 2 : 4);
  const frame = Buffer.concat([head, payload]);
  const maskedLength = frame.length + 4;
  return http.createServer().on('upgrade', (req, socket) => {
    const key = `${req.headers['sec-websocket-key']}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`;
    const fields = `Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: ${createHash('sha1').update(key).digest('base64')}`;
    socket.write(`HTTP/1.1 101 Switching Protocols\r\n${fields}\r\n\r\n`);
    let received = 0;
    socket.on('data', (chunk) => (received += chunk.length) % maskedLength === 0 && socket.write(frame));
  });
}

const websocket = (opcode, make) => async (size) => {
  const message = make(size);
  const client = new WebSocket(`ws://${host}:${await listen(websocketServer(opcode, Buffer.from(message)))}`);
  client.binaryType = 'arraybuffer';
  await once(client, 'open');
  let onEcho;
  client.onmessage = ({ data }) => onEcho(data.length ?? data.byteLength);
  return () =>
    new Promise((resolve) => {
      onEcho = resolve;
      client.send(message);
    });
};

exports.sizes = [200, 1_000_000];
exports.cases = {
  tcp: async (size) => roundTrips(net.connect(await listen(net.createServer(echo)), host), size),
  async tls(size) {
    const identity = certificate();
    return roundTrips(tls.connect(await listen(tls.createServer(identity, echo)), host, { ca: identity.cert }), size);
  },
  'websocket-text': websocket(1, text),
  'websocket-binary': websocket(2, bytes),
  udp: sized([200, 20_000], async (size) => {
    const [server, client, message] = [dgram.createSocket('udp4'), dgram.createSocket('udp4'), bytes(size)];
    server.on('message', (received, { port }) => server.send(received, port, host)).bind(0, host);
    await once(server, 'listening');
    const { port } = server.address();
    return async () => {
      client.send(message, port, host);
      return (await once(client, 'message'))[0].length;
    };
  }),
  lookup: sized(
    [1, 50],
    together(async () => (await dns.promises.lookup('localhost', 4)).family),
  ),
};
