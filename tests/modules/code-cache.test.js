const assert = require('node:assert/strict');
const { fork } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { scratch } = require('../support/scratch.js');

// Timers run in order, so this one comes after the first draft and before the save of a program that lives on.
const CHILD = `setImmediate(() => setTimeout(() => process.send(6 * 7), 100));
process.on('message', () => {}); //${'-'.repeat(20_000)}`;

test('a child that is killed early leaves its code for the next', async (t) => {
  const folder = scratch(t)();
  const [script, cache] = [path.join(folder, 'child.js'), path.join(folder, 'cache')];
  fs.writeFileSync(script, CHILD);
  const packsAfterRun = async () => {
    const child = fork(script, { env: { NODE_COMPILE_CACHE: cache } });
    assert.equal((await once(child, 'message'))[0], 42);
    child.kill('SIGKILL');
    await once(child, 'exit');
    return fs.readdirSync(cache).map((name) => fs.statSync(path.join(cache, name)).ino);
  };
  assert.notDeepEqual(await packsAfterRun(), []);
  const packs = await packsAfterRun();
  assert.deepEqual(await packsAfterRun(), packs, 'code that was read is not written again');
});
