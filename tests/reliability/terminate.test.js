'use strict';
const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const { test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const { Worker } = require('node:worker_threads');
const { scratch } = require('../support/scratch.js');
const { KINDS } = require('./fixtures/busy-worker.js');
const { eventually, fixture, settled, within } = require('./support.js');

const descriptors = () => fs.readdirSync('/dev/fd').length;

async function interrupt(kind, delay) {
  const worker = new Worker(fixture('busy-worker.js'), { workerData: kind });
  await once(worker, 'message');
  await sleep(delay);
  const ended = worker.terminate();
  // It may get a number that the worker has just given up, and must not be closed with the worker's.
  const own = fs.openSync(__filename);
  assert.equal(await ended, 1);
  fs.closeSync(own);
}

test('a worker that is terminated at any moment closes all its descriptors, and no other', async () => {
  for (const kind of KINDS) await interrupt(kind, 0);
  const before = await settled(descriptors);
  for (const kind of KINDS) for (const delay of [3, 9]) await interrupt(kind, delay);
  // A job on the pool may outlast its worker.
  await within(
    eventually(descriptors, (now) => now <= before),
    'the wait for descriptors',
  );
});

test('a worker that ends halfway through closing a file leaks nothing', async () => {
  const source = `fs.promises.open('/dev/null').then((file) => {
    v8.promiseHooks.onInit(() => file.fd === -1 && process.exit(7));
    file.close();
  });`;
  const run = async () => assert.deepEqual(await once(new Worker(source, { eval: true }), 'exit'), [7]);
  await run();
  const before = await settled(descriptors);
  await run();
  await within(
    eventually(descriptors, (now) => now <= before),
    'the wait for descriptors',
  );
});

test('a worker that does not track its descriptors leaves them open', async () => {
  const source = 'worker_threads.parentPort.postMessage(fs.openSync(process.execPath))';
  const worker = new Worker(source, { eval: true, trackUnmanagedFds: false });
  const [[fd]] = await Promise.all([once(worker, 'message'), once(worker, 'exit')]);
  assert.ok(fs.fstatSync(fd).isFile());
  fs.closeSync(fd);
});

test("a worker's descriptor stays open while a job on the pool may use it", async (t) => {
  const fifo = scratch(t)('fifo');
  execFileSync('mkfifo', [fifo]);
  const source = `const fd = fs.openSync(${JSON.stringify(fifo)}, 'r+');
    fs.read(fd, () => {});
    worker_threads.parentPort.postMessage(fd);`;
  const worker = new Worker(source, { eval: true });
  const [fd] = await once(worker, 'message');
  await worker.terminate();
  assert.ok(fs.fstatSync(fd).isFIFO());
  fs.writeSync(fd, 'x');
  await within(
    eventually(
      () => fs.existsSync(`/dev/fd/${fd}`),
      (isOpen) => !isOpen,
    ),
    'the wait for the close',
  );
});
