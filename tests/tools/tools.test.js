'use strict';
const assert = require('node:assert');
const { spawn, spawnSync } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const os = require('node:os');
const { createInterface } = require('node:readline');
const { test } = require('node:test');

function project(files) {
  const folder = fs.mkdtempDisposableSync(`${os.tmpdir()}/project-`);
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(`${folder.path}/${name}`, text);
  return folder;
}

test('--run passes arguments on as text, and gives back the status', () => {
  const scripts = { show: 'printf "%s|"', fail: 'exit 3' };
  using folder = project({ 'package.json': `\ufeff${JSON.stringify({ scripts })}\r\n` });
  const run = (...words) => spawnSync(process.execPath, ['--run', ...words], { cwd: folder.path, encoding: 'utf8' });
  assert.strictEqual(run('show', '--', "it's; $HOME", '').stdout, "it's; $HOME||");
  assert.strictEqual(run('fail').status, 3);
  assert.match(run('toString').stderr, /Missing script: "toString"[^]*show: /);
});

test('--watch restarts when a loaded file changes, also one that was broken', async () => {
  using folder = project({ 'main.mjs': "import './part.cjs'", 'part.cjs': '(' });
  const child = spawn(process.execPath, ['--watch', 'main.mjs'], { cwd: folder.path });
  const lines = [];
  for await (const line of createInterface({ input: child.stdout })) {
    lines.push(line.split(' ')[0]);
    if (line.startsWith('Failed')) fs.writeFileSync(`${folder.path}/part.cjs`, "console.log('mended')");
    if (line.startsWith('Completed')) break;
  }
  child.kill();
  await once(child, 'exit');
  assert.deepStrictEqual(lines, ['Failed', 'Restarting', 'mended', 'Completed']);
});
