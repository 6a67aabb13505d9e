// npm and its scripts, with Rondo as the only `node` that they can find.

const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const { test } = require('node:test');
const { scratch } = require('../support/scratch.js');

const MANIFEST = {
  name: 'app',
  version: '1.0.0',
  scripts: {
    prehello: 'node -p process.env.npm_package_name',
    hello: 'greet',
    test: 'node --test',
    fail: 'node -e "process.exit(7)"',
  },
};

const TOOL = {
  name: 'greet',
  version: '1.0.0',
  bin: 'cli.js',
  scripts: { postinstall: 'node cli.js > installed.txt' },
};

test('npm packs, installs and runs scripts', (t) => {
  const at = scratch(t, {
    'app/package.json': JSON.stringify(MANIFEST),
    'app/sum.test.js': "require('node:test')('adds', (t) => t.assert.equal(1 + 1, 2))",
    'greet/package.json': JSON.stringify(TOOL),
    'greet/cli.js': "#!/usr/bin/env node\nconsole.log('Rondo', process.versions.rondo, ...process.argv.slice(2))",
  });
  fs.mkdirSync(at('bin'));
  fs.symlinkSync(process.execPath, at('bin/node'));
  const settings = { npm_config_offline: 'true', npm_config_loglevel: 'error', npm_config_update_notifier: 'false' };
  const env = { PATH: `${at('bin')}:${process.env.PATH}`, HOME: at(), ...settings };
  const run = (program, ...words) => spawnSync(program, words, { cwd: at('app'), env, encoding: 'utf8' });
  function printed(...command) {
    const { status, stdout, stderr } = run(...command);
    assert.equal(status, 0, stderr);
    return stdout;
  }
  const greeting = `Rondo ${process.versions.rondo}`;

  printed('npm', 'pack', '../greet');
  printed('npm', 'install', '--no-audit', './greet-1.0.0.tgz');
  assert.equal(fs.readFileSync(at('app/node_modules/greet/installed.txt'), 'utf8'), `${greeting}\n`);
  assert.equal(printed('npm', 'run', '--silent', 'hello', '--', 'a b'), `app\n${greeting} a b\n`);
  assert.equal(printed('npx', 'greet', 'you'), `${greeting} you\n`);
  assert.match(printed('npm', 'test'), /pass 1/);
  assert.equal(run('npm', 'run', 'fail').status, 7);
});
