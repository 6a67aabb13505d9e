const assert = require('node:assert/strict');
const { createHook, executionAsyncResource } = require('node:async_hooks');
const { once } = require('node:events');
const http = require('node:http');
const { test } = require('node:test');

test('each request on a kept connection runs in a resource of its own, which is then destroyed', async (t) => {
  const [open, seen] = [new Set(), new Set()];
  const allClosed = Promise.withResolvers();
  const hook = createHook({
    init: (id, type) => void (type.startsWith('HTTP') && open.add(id)),
    destroy: (id) => void (open.delete(id) && open.size === 0 && seen.size === 4 && allClosed.resolve()),
  }).enable();
  const note = () => seen.add(executionAsyncResource());
  const server = http.createServer((req, res) => note() && res.end()).listen(0, '127.0.0.1');
  t.after(() => hook.disable() && server.close());
  await once(server, 'listening');
  for (let count = 0; count < 2; count++) {
    await once(
      http.get({ host: '127.0.0.1', port: server.address().port }, (res) => note() && res.resume()),
      'close',
    );
  }
  const exchange = ['HTTPINCOMINGMESSAGE', 'HTTPCLIENTREQUEST'];
  assert.deepEqual(
    [...seen].map(({ type }) => type),
    [...exchange, ...exchange],
  );
  await allClosed.promise;
});
