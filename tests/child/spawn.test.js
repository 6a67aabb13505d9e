const assert = require('node:assert/strict');
const { exec, execFile, execFileSync, execSync, spawn, spawnSync } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const net = require('node:net');
const path = require('node:path');
const { text } = require('node:stream/consumers');
const { after, test } = require('node:test');
const { promisify } = require('node:util');
const { scratch } = require('../support/scratch.js');

const run = promisify(execFile);
const folder = scratch({ after })();

test('pipes carry data both ways, and close comes after exit', async () => {
  const child = spawn('tr', ['a-z', 'A-Z']);
  const events = [];
  for (const name of ['spawn', 'exit', 'close']) child.on(name, () => events.push(name));
  child.stdin.end('x'.repeat(1e6));
  const [output] = await Promise.all([text(child.stdout), once(child, 'close')]);
  assert.equal(output, 'X'.repeat(1e6));
  assert.deepEqual(events, ['spawn', 'exit', 'close']);
});

test('arguments stay text', async () => {
  const hostile = '$(echo no); `echo no` "a b" *';
  assert.equal((await run('printf', ['%s', hostile])).stdout, hostile);
  assert.throws(() => spawn('echo', ['a\0b']), { code: 'ERR_INVALID_ARG_VALUE' });
  assert.throws(() => spawn('echo', { env: { A: 'a\0b' } }), { code: 'ERR_INVALID_ARG_VALUE' });
});

test("a program is looked up in the child's PATH, and may be a script without #!", () => {
  fs.writeFileSync(path.join(folder, 'greet'), 'echo "$1 from $(pwd)"', { mode: 0o755 });
  const output = execFileSync('greet', ['hello'], {
    env: { PATH: `/nowhere:${folder}` },
    cwd: folder,
    encoding: 'utf8',
  });
  assert.equal(output, `hello from ${folder}\n`);
});

test('descriptors can be swapped, and pipes can stand above 2', async () => {
  const file = path.join(folder, 'log');
  const fd = fs.openSync(file, 'w');
  const script = 'echo one; echo far >&40';
  const child = spawn('bash', ['-c', script], { stdio: ['ignore', fd, 'ignore', ...Array(37).fill('ignore'), 'pipe'] });
  fs.closeSync(fd);
  assert.equal(await text(child.stdio[40]), 'far\n');
  assert.equal(fs.readFileSync(file, 'utf8'), 'one\n');
});

test("one child's output can feed another directly", async () => {
  const producer = spawn('seq', ['100000']);
  const consumer = spawn('wc', ['-l'], { stdio: [producer.stdout, 'pipe', 'ignore'] });
  assert.equal(Number(await text(consumer.stdout)), 100000);
  producer.stdout.destroy();
});

test('no descriptor leaks into a child, and no zombie stays', async () => {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const file = fs.openSync(__filename);
  const sibling = spawn('cat');
  const { stdout } = await run('sh', ['-c', 'ls /proc/$$/fd']);
  assert.deepEqual(stdout.trim().split('\n'), ['0', '1', '2']);
  sibling.stdin.end();
  await once(sibling, 'close');
  assert.equal(fs.existsSync(`/proc/${sibling.pid}`), false);
  fs.closeSync(file);
  server.close();
});

test('a child starts with default signals, and a detached one in a session of its own', async () => {
  const { stdout } = await run('grep', ['-E', 'SigIgn|SigBlk', '/proc/self/status']);
  // Signals above 31 are the C library's own.
  assert.match(stdout, /SigBlk:\s+0+\nSigIgn:\s+[0-9a-f]*[08]0000000\n/);
  const child = spawn('cat', ['/proc/self/stat'], { detached: true });
  assert.equal(Number((await text(child.stdout)).split(' ')[5]), child.pid);
});

test('uid and gid are taken on, or refused', () => {
  const { stdout, error } = spawnSync('sh', ['-c', 'id -u; id -G'], {
    uid: 4321,
    gid: 8765,
    cwd: '/',
    encoding: 'utf8',
  });
  if (process.getuid() === 0) assert.equal(stdout, '4321\n8765\n');
  else assert.equal(error.code, 'EPERM');
});

test('a program that cannot start gives error, then close', async () => {
  const child = spawn(path.join(folder, 'absent'), ['x']);
  const closed = new Promise((resolve) => child.on('close', resolve));
  const [error] = await once(child, 'error');
  assert.deepEqual([error.code, error.spawnargs, child.pid, await closed], ['ENOENT', ['x'], undefined, -2]);
});

test('timeout, maxBuffer and abort each stop the child and say why', async () => {
  await assert.rejects(run('sleep', ['30'], { timeout: 10 }), { killed: true, signal: 'SIGTERM', timedOut: true });
  await assert.rejects(run('yes', { maxBuffer: 5 }), { code: 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER', stdout: 'y\ny\ny' });
  await assert.rejects(run('sleep', ['30'], { signal: AbortSignal.abort('why') }), {
    name: 'AbortError',
    cause: 'why',
  });
  assert.equal(spawnSync('sleep', ['30'], { timeout: 10 }).error.code, 'ETIMEDOUT');
  assert.equal(spawnSync('yes').error.code, 'ENOBUFS');
});

test('a failing command reports its code and its complaint', async () => {
  const command = 'echo no >&2; exit 4';
  const message = `Command failed: ${command}\nno\n`;
  await assert.rejects(promisify(exec)(command), { code: 4, message, timedOut: false });
  assert.throws(() => execSync(command, { stdio: 'pipe' }), { status: 4, message });
});
