const assert = require('node:assert/strict');
const { once } = require('node:events');
const { test } = require('node:test');
const { Worker, locks } = require('node:worker_threads');

test('readers share a lock, and a writer waits its turn', async () => {
  const order = [];
  const use = (label, mode) =>
    locks.request('turns', { mode }, async () => {
      order.push(label);
      await new Promise(setImmediate);
      order.push(label);
    });
  await Promise.all([use('a', 'shared'), use('b', 'shared'), use('c', 'exclusive'), use('d', 'shared')]);
  assert.equal(order.join(''), 'ababccdd');
});

test('a request can give up, be aborted or steal', async () => {
  const robbed = assert.rejects(
    locks.request('busy', () => new Promise(() => {})),
    { name: 'AbortError' },
  );
  assert.equal(await locks.request('busy', { ifAvailable: true }, (lock) => lock), null);
  const controller = new AbortController();
  const waiting = locks.request('busy', { signal: controller.signal }, assert.fail);
  controller.abort('stop');
  await assert.rejects(waiting, /stop/);
  assert.equal(await locks.request('busy', { steal: true }, (lock) => lock.name), 'busy');
  await robbed;
  assert.deepEqual(await locks.query(), { held: [], pending: [] });
});

test('a terminated worker lets go of its locks', async () => {
  const source = 'navigator.locks.request("held", () => { worker_threads.parentPort.postMessage(0); for (;;); })';
  const worker = new Worker(source, { eval: true });
  await once(worker, 'message');
  const [mode] = await Promise.all([locks.request('held', (lock) => lock.mode), worker.terminate()]);
  assert.equal(mode, 'exclusive');
});
