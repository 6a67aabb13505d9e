'use strict';
const assert = require('node:assert/strict');
const { spawn, spawnSync } = require('node:child_process');
const { once } = require('node:events');
const { text } = require('node:stream/consumers');
const { test } = require('node:test');
const tty = require('node:tty');

const shell = (command, script) => {
  const env = { ...process.env, RUNTIME: process.execPath, SCRIPT: script };
  return spawnSync('sh', ['-c', command.replace('@', '"$RUNTIME" -e "$SCRIPT"')], {
    env,
    encoding: 'utf8',
    timeout: 20_000,
  });
};

test('process.exit loses nothing that a pipe has yet to take', () => {
  const script = `console.log('x'.repeat(1e6 - 1));
    for (let i = 0; i < 1000; i++) process.stdout.write('y'.repeat(1000));
    process.exit();`;
  assert.equal(shell('@ | { sleep 0.2; wc -c; }', script).stdout.trim(), '2000000');
});

test('a reader that waits for the program does not stop it', async () => {
  const script = `console.log('x'.repeat(4e6)); console.log('y'); console.error('still running');`;
  const child = spawn(process.execPath, ['-e', script]);
  await once(child.stderr, 'data');
  assert.equal(await text(child.stdout), `${'x'.repeat(4e6)}\ny\n`);
});

test('a pipe stays blocking for the programs that share it', () => {
  const script = `process.stdin.pipe(process.stdout).write('a');`;
  const { stdout } = shell('echo b | { @; head -c 300000 /dev/zero; } | { sleep 0.2; wc -c; }', script);
  assert.equal(stdout.trim(), '300003');
});

test('input comes from a file as from a pipe', () => {
  const script = `process.stdin.on('data', () => {}).on('end', () => console.log(process.stdin.bytesRead))`;
  assert.equal(shell('@ < /dev/null', script).stdout, '0\n');
  assert.equal(shell('printf abc | @', script).stdout, '3\n');
});

test('paused input lets the program end', async () => {
  const child = spawn(process.execPath, [
    '-e',
    `process.stdin.once('data', () => setImmediate(() => process.stdin.pause()))`,
  ]);
  child.stdin.write('x');
  assert.deepEqual(await once(child, 'exit'), [0, null]);
});

test('output survives being destroyed', () => {
  assert.equal(
    shell('@', `process.stdout.destroy(); setImmediate(() => process.stdout.write('still'))`).stdout,
    'still',
  );
});

test('colour depth follows the environment', () => {
  const { getColorDepth, hasColors } = tty.WriteStream.prototype;
  const cases = [
    [{}, 1],
    [{ TERM: 'xterm' }, 4],
    [{ TERM: 'xterm-256color' }, 8],
    [{ TERM: 'xterm', COLORTERM: 'truecolor' }, 24],
    [{ TERM: 'xterm', NO_COLOR: '1' }, 1],
    [{ TERM: 'dumb', FORCE_COLOR: '2' }, 8],
  ];
  for (const [env, depth] of cases) assert.equal(getColorDepth(env), depth, JSON.stringify(env));
  assert.equal(hasColors(256, { TERM: 'xterm' }), false);
  assert.equal(tty.isatty(-1), false);
});
