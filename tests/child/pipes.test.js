// A pipe becomes a socket on first use. When that is must not show in any result.

const assert = require('node:assert/strict');
const { ChildProcess, execFile, spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const { text } = require('node:stream/consumers');
const { finished } = require('node:stream/promises');
const { test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const { promisify } = require('node:util');

const run = promisify(execFile);
const outcomeOf = (running) => running.catch((error) => error).then(({ code, stdout }) => ({ code, stdout }));

test('exec gives the same result whether or not its streams are looked at', async () => {
  const scripts = ['true', String.raw`printf 'a\303\251\377\342\202'`, 'seq 30000'];
  const settings = [{}, { encoding: 'buffer' }, { encoding: 'base64' }, { encoding: 'utf16le' }, { maxBuffer: 7 }];
  for (const script of scripts) {
    for (const options of settings) {
      const [unseen, seen] = [0, 1].map(() => run('sh', ['-c', script], options));
      assert.ok(seen.child.stdout.readable);
      const [actual, expected] = await Promise.all([unseen, seen].map(outcomeOf));
      assert.deepEqual(actual, expected);
    }
  }
});

test('a character stays whole when the stream is first looked at in the middle of it', async () => {
  const running = run('sh', ['-c', String.raw`printf 'a\303'; read x; printf '\251b'`]);
  await sleep(50);
  const later = [];
  running.child.stdout.on('data', (piece) => later.push(piece));
  running.child.stdin.end();
  assert.equal((await running).stdout, 'aéb');
  assert.match(later.join(''), /^a?éb$/);
});

test('streams that are first looked at after the close are closed', async () => {
  const running = run('echo', ['hello']);
  await running;
  const { stdin, stdout, stderr, stdio } = running.child;
  assert.ok(stdio.every((stream, number) => stream === [stdin, stdout, stderr][number] && stream.destroyed));
  assert.deepEqual([stdout.readableEnded, stdout.bytesRead, stdout.readableEncoding], [true, 6, 'utf8']);
  await finished(stdout);
});

test('output waits for a late reader, and output that nobody reads does not hold up the close', async () => {
  const child = spawn('sh', ['-c', 'echo early; echo unread >&2; read x']);
  const closed = once(child, 'close');
  await sleep(50);
  const output = text(child.stdout);
  child.stdin.end();
  assert.equal(await output, 'early\n');
  await closed;
});

test('exec reads the stream that a wrapper of spawn puts in place', async (t) => {
  const original = ChildProcess.prototype.spawn;
  t.mock.method(ChildProcess.prototype, 'spawn', function (options) {
    const outcome = original.call(this, options);
    [this.stdout, this.stderr] = [this.stderr, this.stdout];
    return outcome;
  });
  assert.deepEqual(await run('echo', ['swapped']), { stdout: '', stderr: 'swapped\n' });
});

test('pipes that are never looked at are closed', { skip: process.platform !== 'linux' }, async () => {
  const count = () => fs.readdirSync('/proc/self/fd').length;
  const before = count();
  await Promise.all([run('echo'), once(spawn('echo'), 'close')]);
  assert.ok(count() <= before);
});

test('a child inherits the environment as it is now', async () => {
  process.env.RONDO_TEST_LATE = 'a=b ü';
  const { stdout } = await run('env', ['-0']);
  const expected = Object.entries(process.env).map(([name, value]) => `${name}=${value}`);
  assert.deepEqual(stdout.split('\0').slice(0, -1), expected);
  assert.ok(expected.includes('RONDO_TEST_LATE=a=b ü'));
});
