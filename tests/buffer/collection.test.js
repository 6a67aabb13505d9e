const assert = require('node:assert/strict');
const { test } = require('node:test');
const { program } = require('../support/programs.js');

test('dead buffers are scavenged, with no full collection for each few dozen megabytes', () => {
  const { stdout } = program(() => {
    for (let left = 20_000; left > 0; left--) globalThis.latest = Buffer.alloc(50_000);
  }, ['--trace-gc']);
  assert.ok(stdout.match(/Scavenge/g).length >= 20);
  assert.ok((stdout.match(/Mark-Compact/g)?.length ?? 0) <= 2, stdout);
});

test('buffers that are kept survive, and new ones are zeros', () => {
  const kept = [];
  for (let round = 0; round < 2000; round++) {
    const buffer = Buffer.allocUnsafeSlow(65_536);
    assert.equal(buffer.indexOf(0xab), -1);
    buffer.fill(0xab).writeUInt16LE(round);
    if (round % 10 === 0) kept.push(buffer);
  }
  kept.forEach((buffer, at) => assert.deepEqual([buffer.readUInt16LE(), buffer.at(-1)], [at * 10, 0xab]));
});
