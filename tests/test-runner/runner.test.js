'use strict';
const assert = require('node:assert');
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const { run, test } = require('node:test');
const { scratch } = require('../support/scratch.js');

const cwd = `${__dirname}/fixtures`;
const env = { ...process.env, NODE_TEST_CONTEXT: '' };
const rondo = (...words) => spawnSync(process.execPath, words, { cwd, env, encoding: 'utf8' });
const results = (tap) => tap.match(/(?:not )?ok \d.*/g);

test('a file reports the same alone and under --test', () => {
  for (const flags of [[], ['--test']]) {
    const { status, stdout } = rondo(...flags, '--test-reporter=tap', 'mixed.js');
    const inner = ['ok 1 - passes', 'not ok 2 - fails', 'ok 3 - is skipped # SKIP'];
    assert.deepStrictEqual(results(stdout), [
      ...inner,
      'not ok 1 - group',
      'not ok 2 - throws later',
      'not ok 3 - never ends',
    ]);
    assert.deepStrictEqual(stdout.match(/(?:before \w+|after)$/gm), ['before passes', 'before fails', 'after']);
    assert.match(stdout, /# pass 1\n# fail 2\n# cancelled 1\n# skipped 1\n/);
    assert.strictEqual(status, 1);
  }
});

test('a name pattern leaves the other tests out', () => {
  const { status, stdout } = rondo('--test', '--test-reporter=tap', '--test-name-pattern=passes', 'mixed.js');
  assert.deepStrictEqual([status, results(stdout)], [0, ['ok 1 - passes', 'ok 1 - group']]);
});

test('run() brings errors across from the child', { skip: process.env.NODE_TEST_CONTEXT }, async () => {
  const events = await run({ cwd, files: ['mixed.js'] }).toArray();
  const { cause } = events.find(({ type }) => type === 'test:fail').data.details.error;
  assert.deepStrictEqual([cause.code, cause.actual, cause.expected], ['ERR_ASSERTION', 1n, 2]);
});

test('coverage names the lines that did not run, and can fail the run', () => {
  const { status, stdout } = rondo(
    '--test',
    '--experimental-test-coverage',
    '--test-coverage-lines=100',
    'uses-sign.js',
  );
  assert.match(stdout, /sign\.js +\| +66\.67 \| +66\.67 \| +100\.00 \| 3-4\n/);
  assert.strictEqual(status, 1);
});

test('modules can be mocked', () => {
  assert.match(rondo('--experimental-test-module-mocks', 'mocks-sign.mjs').stdout, /pass 1\n/);
});

test('a snapshot is written on request and checked afterwards', (t) => {
  const file = scratch(t)('shown.js');
  fs.writeFileSync(file, "require('node:test')('shown', (t) => t.assert.snapshot(process.argv[2]))");
  const text = '`${a}\\\r';
  const runs = [
    [file, text],
    ['--test-update-snapshots', file, text],
    [file, text],
    [file, 'other'],
  ];
  assert.deepStrictEqual(
    runs.map((words) => rondo(...words).status),
    [1, 0, 0, 1],
  );
});

test('an error in the file itself ends it as it ends any program', () => {
  const { status, stderr } = rondo('-e', "require('node:test')('unreached'); throw new Error('at the top')");
  assert.deepStrictEqual([status, /Error: at the top/.test(stderr)], [1, true]);
});
