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

/** It is below the range from which the kernel gives ports to other sockets, so it stays free. */
async function freePort() {
  const port = 10_000 + Math.floor(Math.random() * 20_000);
  const server = net.createServer().listen(port, '127.0.0.1');
  try {
    await once(server, 'listening');
  } catch (error) {
    if (error.code === 'EADDRINUSE') return freePort();
    throw error;
  }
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
