const assert = require('node:assert/strict');
const fs = require('node:fs');
const { test } = require('node:test');
const { scratch } = require('../support/scratch.js');

test('a wide and deep folder is removed, and nothing that its links lead to', async (t) => {
  const names = Array.from({ length: 30 }, (_, index) => `tree/${'deeper/'.repeat(index)}${index % 7}/file`);
  const at = scratch(t, { ...Object.fromEntries(names.map((name) => [name, ''])), 'outside/kept': 'kept' });
  for (const link of ['tree/link', 'tree/deeper/link']) fs.symlinkSync(at('outside'), at(link));
  await fs.promises.rm(at('tree'), { recursive: true });
  assert.deepEqual(fs.readdirSync(at(), { recursive: true }).sort(), ['outside', 'outside/kept']);
});

test('a folder that cannot be removed by that name keeps its contents', async (t) => {
  const at = scratch(t, { 'folder/kept': 'kept' });
  fs.symlinkSync('folder', at('link'));
  await assert.rejects(fs.promises.rm(`${at('folder')}/.`, { recursive: true }), { code: 'EINVAL' });
  await assert.rejects(fs.promises.rm(`${at('link')}/`, { recursive: true }), { code: 'ENOTDIR' });
  assert.deepEqual(fs.readdirSync(at('folder')), ['kept']);
});
