const { once } = require('node:events');
const net = require('node:net');

/** Makes `server` listen on loopback until the test ends, and gives its port. */
async function listen(t, server) {
  const sockets = new Set();
  server.on('connection', (socket) => sockets.add(socket));
  t.after(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server.address().port;
}

async function freePort() {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Like `once`, but an `error` is not a failure. */
function event(emitter, name) {
  return new Promise((resolve) => emitter.once(name, resolve));
}

/** Bytes in which a piece out of place shows. */
function pattern(length) {
  const bytes = Buffer.alloc(length);
  for (let at = 0; at + 4 <= length; at += 4) bytes.writeUInt32LE(at, at);
  return bytes;
}

module.exports = { event, freePort, listen, pattern };
