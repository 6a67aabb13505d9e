'use strict';
const { once } = require('node:events');
const http2 = require('node:http2');

/** A listening server and a client of it, which both end with the test. */
async function pair(t, options = {}, clientOptions = {}) {
  const server = http2.createServer(options).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const client = http2.connect(`http://127.0.0.1:${server.address().port}`, clientOptions);
  t.after(() => {
    client.destroy();
    server.close();
  });
  return { server, client };
}

async function textOf(stream) {
  return Buffer.concat(await stream.toArray()).toString();
}

module.exports = { pair, textOf };
