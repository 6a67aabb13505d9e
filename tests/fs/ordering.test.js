// Calls that skip the pool must behave like those that do not.

const assert = require('node:assert/strict');
const { AsyncLocalStorage } = require('node:async_hooks');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const { test } = require('node:test');
const { scratch } = require('../support/scratch.js');

test('a cached read calls back after ticks and immediates, and its immediates precede timers', (t, done) => {
  const at = scratch(t, { f: 'text' });
  const order = [];
  fs.readFile(at('f'), () => {
    order.push('read');
    setTimeout(() => done(assert.deepEqual(order, ['tick', 'immediate', 'read', 'inner'])));
    setImmediate(() => order.push('inner'));
  });
  setImmediate(() => order.push('immediate'));
  process.nextTick(() => order.push('tick'));
});

test('an endless chain of cached calls lets timers run', async () => {
  const timer = { hasFired: false };
  setTimeout(() => (timer.hasFired = true), 2);
  while (!timer.hasFired) assert.ok((await fs.promises.stat(__filename)).isFile());
});

test('a flood of calls all complete, in their async context', async () => {
  const storage = new AsyncLocalStorage();
  const ask = () => new Promise((resolve) => fs.stat(__filename, () => resolve(storage.getStore())));
  const numbers = Array.from({ length: 3000 }, (_, index) => index);
  assert.deepEqual(await Promise.all(numbers.map((index) => storage.run(index, ask))), numbers);
});

test('opening a FIFO does not block the loop', async (t) => {
  const at = scratch(t);
  execFileSync('mkfifo', [at('pipe')]);
  const reading = fs.promises.readFile(at('pipe'), 'utf8');
  await fs.promises.writeFile(at('pipe'), 'through');
  assert.equal(await reading, 'through');
});

test('a read fills a resizable buffer, on either path', async (t) => {
  const at = scratch(t, { f: 'x'.repeat(700_000) });
  await using file = await fs.promises.open(at('f'));
  for (const size of [10, 700_000]) {
    const bytes = new Uint8Array(new ArrayBuffer(size, { maxByteLength: size }));
    assert.equal((await file.read(bytes, 0, size, 0)).bytesRead, size);
    assert.equal(bytes.at(-1), 'x'.charCodeAt(0));
  }
});

test('a FileHandle closes only after its operations, and refuses later ones', async (t) => {
  const at = scratch(t);
  const file = await fs.promises.open(at('f'), 'w');
  await Promise.all([file.writeFile(['a', 'b', 'c']), file.close()]);
  assert.equal(fs.readFileSync(at('f'), 'utf8'), 'abc');
  await assert.rejects(file.stat(), { code: 'EBADF' });
});
