const assert = require('node:assert/strict');
const { test } = require('node:test');

test('large buffers take memory only as far as they are used', () => {
  const before = process.memoryUsage.rss();
  const buffers = Array.from({ length: 50 }, () => Buffer.alloc(40 << 20).fill(1, 0, 100_000));
  assert.ok(process.memoryUsage.rss() - before < 30 << 20);
  assert.deepEqual([...new Set(buffers.flatMap((buffer) => [buffer[99_999], buffer[100_000]]))], [1, 0]);
});
