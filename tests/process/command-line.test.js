const assert = require('node:assert/strict');
const { writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { after, test } = require('node:test');
const { rondo } = require('../support/programs.js');
const { scratch } = require('../support/scratch.js');

const cwd = scratch({ after })();

test('options end at the script, whose arguments are its own', () => {
  writeFileSync(join(cwd, 'args.js'), 'console.log(JSON.stringify([process.execArgv, process.argv.slice(2)]))');
  const { stdout } = rondo(['--no-warnings', '--stack-size=900', '--', 'args.js', '-e', '--x'], { cwd });
  assert.deepEqual(JSON.parse(stdout), [
    ['--no-warnings', '--stack-size=900'],
    ['-e', '--x'],
  ]);
});

test('a script comes from -p or standard input', () => {
  assert.equal(rondo(['-p', 'process.argv[1]', 'word']).stdout, 'word\n');
  assert.equal(rondo([], { input: 'console.log(__filename)' }).stdout, '[stdin]\n');
});

test('a mistake is one line and exit code 9', () => {
  for (const [args, message, NODE_OPTIONS] of [
    [['--no-such-flag'], 'bad option: --no-such-flag'],
    [['--permission', '-e', '0'], '--permission is not built into Rondo'],
    [['--env-file=missing', '-e', '0'], 'missing: not found'],
    [['-e', '0'], '--eval is not allowed in NODE_OPTIONS', '--eval 1'],
  ]) {
    const { status, stderr } = rondo(args, { cwd, env: { NODE_OPTIONS } });
    assert.deepEqual([status, stderr], [9, `${process.execPath}: ${message}\n`]);
  }
});

test('a later .env file wins, but not over the environment; a BOM and CRLF are harmless', () => {
  writeFileSync(join(cwd, 'one.env'), '\ufeffA=1\r\nB=1\r\nC=1\r\nNODE_OPTIONS=--title=named\r\n');
  writeFileSync(join(cwd, 'two.env'), 'B="two\\nlines"');
  const script = 'JSON.stringify([process.env.A, process.env.B, process.env.C, process.title])';
  const { stdout } = rondo(['--env-file', 'one.env', '--env-file-if-exists=two.env', '-p', script], {
    cwd,
    env: { C: 'real' },
  });
  assert.deepEqual(JSON.parse(stdout), ['1', 'two\nlines', 'real', 'named']);
});

test('the command line overrides NODE_OPTIONS', () => {
  const env = { NODE_OPTIONS: '--title "a b" --no-deprecation' };
  assert.equal(
    rondo(['--deprecation', '-p', 'process.title + process.noDeprecation'], { env }).stdout,
    'a bundefined\n',
  );
});
