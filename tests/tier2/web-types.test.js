const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const { test } = require('node:test');

test("an application checks against rondo:web's types, and its mistakes are caught", () => {
  const flags = '--ignoreConfig --noEmit --strict --module nodenext --types node'.split(' ');
  const files = ['../../types/web.d.ts', 'fixtures/typed-app.mts'];
  const { status, stdout, stderr } = spawnSync(
    process.execPath,
    ['node_modules/typescript/bin/tsc', ...flags, ...files],
    { cwd: __dirname, encoding: 'utf8' },
  );
  assert.deepEqual([stdout + stderr, status], ['', 0]);
});
