'use strict';
const assert = require('node:assert');
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const { createInterface } = require('node:readline');
const { test } = require('node:test');
const { rondo } = require('../support/programs.js');
const { scratch } = require('../support/scratch.js');

test('--run passes arguments on as text, and gives back the status', (t) => {
  const scripts = { show: 'printf "%s|"', fail: 'exit 3' };
  const at = scratch(t, { 'package.json': `\ufeff${JSON.stringify({ scripts })}\r\n` });
  const run = (...words) => rondo(['--run', ...words], { cwd: at() });
  assert.strictEqual(run('show', '--', "it's; $HOME", '').stdout, "it's; $HOME||");
  assert.strictEqual(run('fail').status, 3);
  assert.match(run('toString').stderr, /Missing script: "toString"[^]*show: /);
});

test('--watch restarts when a loaded file changes, also one that was broken', async (t) => {
  const at = scratch(t, { 'main.mjs': "import './part.cjs'", 'part.cjs': '(' });
  const child = spawn(process.execPath, ['--watch', 'main.mjs'], { cwd: at() });
  const lines = [];
  for await (const line of createInterface({ input: child.stdout })) {
    lines.push(line.split(' ')[0]);
    if (line.startsWith('Failed')) fs.writeFileSync(at('part.cjs'), "console.log('mended')");
    if (line.startsWith('Completed')) break;
  }
  child.kill();
  await once(child, 'exit');
  assert.deepStrictEqual(lines, ['Failed', 'Restarting', 'mended', 'Completed']);
});

test('--test --watch runs again only the files that a change concerns, and those that are new', async (t) => {
  const passing = (name, source = '') => `${source}; require('node:test')('${name}', () => {})`;
  const at = scratch(t, { 'a.test.js': passing('a', "require('./part')"), 'b.test.js': passing('b'), 'part.js': '' });
  const child = spawn(process.execPath, ['--test', '--watch', '--test-reporter=tap'], { cwd: at() });
  t.after(() => child.kill('SIGKILL'));
  const changes = [() => fs.writeFileSync(at('part.js'), '1'), () => fs.cpSync(at('b.test.js'), at('more/c.test.js'))];
  const rounds = [''];
  for await (const line of createInterface({ input: child.stdout })) {
    rounds[rounds.length - 1] += /^ok \d+ - (.*)/.exec(line)?.[1] ?? '';
    if (!line.startsWith('# duration_ms')) continue;
    if (changes.length === 0) break;
    changes.shift()();
    rounds.push('');
  }
  assert.deepStrictEqual(rounds, ['ab', 'a', 'b']);
});
