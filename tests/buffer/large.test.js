const assert = require('node:assert/strict');
const fs = require('node:fs');
const { test } = require('node:test');

const MODE = '/sys/kernel/mm/transparent_hugepage/enabled';
const skip = fs.existsSync(MODE) && fs.readFileSync(MODE, 'utf8').includes('[always]') && 'all pages may be huge';

test('large buffers take memory only as far as they are used', { skip }, () => {
  const before = process.memoryUsage.rss();
  const buffers = Array.from({ length: 50 }, () => Buffer.alloc(40 << 20).fill(1, 0, 100_000));
  assert.ok(process.memoryUsage.rss() - before < 30 << 20);
  assert.deepEqual([...new Set(buffers.flatMap((buffer) => [buffer[99_999], buffer[100_000]]))], [1, 0]);
});

test('a very large array that is written here and there stays sparse', { skip }, () => {
  const before = process.memoryUsage.rss();
  const sparse = new Uint8Array(1 << 30);
  for (let at = 0; at < sparse.length; at += 1 << 21) sparse[at] = 1;
  assert.ok(process.memoryUsage.rss() - before < 60 << 20);
});
