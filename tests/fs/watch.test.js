const assert = require('node:assert/strict');
const { on, once } = require('node:events');
const fs = require('node:fs');
const { test } = require('node:test');
const { scratch } = require('../support/scratch.js');

test('closing one of two watchers of a folder leaves the other', async (t) => {
  const at = scratch(t);
  const [closed, open] = [fs.watch(at()), fs.watch(at())];
  closed.close();
  fs.writeFileSync(at('new'), '');
  assert.deepEqual(await once(open, 'change'), ['rename', 'new']);
  open.close();
});

test('a recursive watcher sees into new folders, but not what it ignores', async (t) => {
  const at = scratch(t);
  const watcher = fs.watch(at(), { recursive: true, ignore: '*.log' });
  fs.mkdirSync(at('a/b'), { recursive: true });
  const names = [];
  for await (const [, name] of on(watcher, 'change')) {
    names.push(name);
    if (name === 'a/b/file') break;
    if (name === 'a/b') for (const file of ['a/b/x.log', 'a/b/file']) fs.writeFileSync(at(file), '');
  }
  watcher.close();
  assert.deepEqual(names, ['a', 'a/b', 'a/b/file']);
});

test('watchFile tells of a missing file, and of its coming', async (t) => {
  const at = scratch(t);
  const watcher = fs.watchFile(at('f'), { interval: 5 }, () => {});
  assert.equal((await once(watcher, 'change'))[0].ino, 0);
  fs.writeFileSync(at('f'), 'abc');
  assert.deepEqual(
    (await once(watcher, 'change')).map((stats) => stats.size),
    [3, 0],
  );
  fs.unwatchFile(at('f'));
});
