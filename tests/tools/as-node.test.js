const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const { test } = require('node:test');
const { scratch } = require('../support/scratch.js');

const SHOW = 'console.log(typeof process.versions.rondo, ...process.execArgv, ...process.argv.slice(2))';

function linkedAsNode(t, files) {
  const at = scratch(t, files);
  for (const name of Object.keys(files)) fs.chmodSync(at(name), 0o755);
  fs.mkdirSync(at('bin'));
  fs.symlinkSync(process.execPath, at('bin/node'));
  const env = { ...process.env, PATH: `${at('bin')}:${process.env.PATH}` };
  return (program, ...words) => execFileSync(program, words, { cwd: at(), env, encoding: 'utf8' });
}

test('shebang scripts run, with their flags and arguments', (t) => {
  const run = linkedAsNode(t, {
    plain: `#!/usr/bin/env node\n${SHOW}`,
    module: `#!/usr/bin/env node\nimport 'node:fs';\n${SHOW}`,
    'typed.ts': `#!/usr/bin/env -S node --no-warnings\nlet count: number;\n${SHOW}`,
  });
  assert.equal(run('./plain', 'serve', '--help'), 'string serve --help\n');
  assert.equal(run('./module', 'a b'), 'string a b\n');
  assert.equal(run('./typed.ts'), 'string --no-warnings\n');
});

test('the scripts of package.json find it, and the tools in node_modules', (t) => {
  const run = linkedAsNode(t, {
    'package.json': JSON.stringify({ scripts: { build: 'tool first && node -p process.argv0' } }),
    'node_modules/.bin/tool': `#!/usr/bin/env node\n${SHOW}`,
  });
  assert.equal(run('node', '--run', 'build'), 'string first\nnode\n');
});

test('`node serve` runs serve.js, as it does on Node', (t) => {
  assert.equal(linkedAsNode(t, { 'serve.js': SHOW })('node', 'serve', 'public'), 'string public\n');
});
