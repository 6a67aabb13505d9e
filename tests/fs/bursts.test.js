// Many lookups in one turn are shared with another thread. They must give what each would have given alone.

const assert = require('node:assert/strict');
const { execFileSync, spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const { test } = require('node:test');
const { Worker } = require('node:worker_threads');
const { scratch } = require('../support/scratch.js');

const names = Array.from({ length: 100 }, (_, index) => `${index}`);
const filled = (contents) => Object.fromEntries(names.map((name) => [name, contents(name)]));
const outcomeOf = (promise) => promise.catch(({ code }) => code);

test('each read of a burst sees its file as it is now', async (t) => {
  const at = scratch(t);
  for (const size of [0, 5, 4096, 4097, 3]) {
    const contents = (name) => (name === '50' ? 'é'.repeat(size * 100) : name.padEnd(size, 'x').slice(0, size));
    for (const name of names) {
      fs.rmSync(at(name), { force: true });
      fs.writeFileSync(at(name), contents(name));
    }
    const found = await Promise.all(names.map((name) => fs.promises.readFile(at(name), 'utf8')));
    assert.deepEqual(found, names.map(contents));
  }
});

test('a read shows nothing of the one before it', (t) => {
  const sizes = [9000, 0, 3, 8192, 8193, 16_384, 1, 16_385, 2];
  const at = scratch(t, Object.fromEntries(sizes.map((size, index) => [size, `${index}`.repeat(size)])));
  const found = sizes.map((size) => fs.readFileSync(at(`${size}`)));
  assert.deepEqual(
    found.map(String),
    sizes.map((size, index) => `${index}`.repeat(size)),
  );
});

test('a file that must be read in one piece is, after a tiny one', { skip: process.platform !== 'linux' }, (t) => {
  assert.equal(fs.readFileSync(scratch(t, { f: 'x' })('f'), 'utf8'), 'x');
  assert.match(fs.readFileSync('/proc/sys/kernel/pid_max', 'utf8'), /^\d{3,}\n$/);
});

test('a later change overtakes no lookup of a burst', async (t) => {
  const at = scratch(t, filled(String));
  // Where the kernel cannot answer from its cache, the pool races the change, as in Node.
  await using file = await fs.promises.open(at('0'));
  const probe = Buffer.alloc(1);
  const probing = file.read(probe, 0, 1, 0);
  const wasAtOnce = probe.toString() === '0';
  await probing;
  if (!wasAtOnce) return t.skip('no read skips the pool here');
  const reads = names.map((name) => outcomeOf(fs.promises.readFile(at(name), 'utf8')));
  for (const name of names.toReversed()) fs.unlinkSync(at(name));
  assert.deepEqual(await Promise.all(reads), names);
});

test('a burst calls back after the immediates, with ticks and microtasks after each', async (t) => {
  const at = scratch(t, filled(String));
  const order = [];
  const ask = (name) =>
    new Promise((resolve) => {
      fs.stat(at(name), () => {
        order.push('stat');
        queueMicrotask(() => resolve(order.push('microtask')));
        process.nextTick(() => order.push('tick'));
      });
    });
  const all = Promise.all(names.map(ask));
  setImmediate(() => order.push('immediate'));
  await all;
  assert.deepEqual(order, ['immediate', ...names.flatMap(() => ['stat', 'tick', 'microtask'])]);
});

test('a file that has just been read and has become a FIFO or a folder is read as that', async (t) => {
  const at = scratch(t, { pipe: 'file', folder: 'file' });
  for (const name of ['pipe', 'folder', 'pipe', 'folder']) {
    assert.equal(await fs.promises.readFile(at(name), 'utf8'), 'file');
  }
  for (const name of ['pipe', 'folder']) fs.unlinkSync(at(name));
  fs.mkdirSync(at('folder'));
  execFileSync('mkfifo', [at('pipe')]);
  const reading = fs.promises.readFile(at('pipe'), 'utf8');
  await fs.promises.writeFile(at('pipe'), 'through');
  assert.equal(await reading, 'through');
  await assert.rejects(fs.promises.readFile(at('folder')), { code: 'EISDIR' });
});

for (const [writer, script, expected] of [
  ['is waiting', 'echo; printf early > "$0"', 'early'],
  ['is waiting and writes nothing', 'echo; : > "$0"', ''],
  ['comes later', 'echo; sleep 0.1; printf late > "$0"', 'late'],
  ['comes later and writes nothing', 'echo; sleep 0.1; : > "$0"', ''],
  ['pauses', 'echo; { printf one; sleep 0.05; printf two; } > "$0"', 'onetwo'],
]) {
  test(`a FIFO that takes the place of a file just read gives all from a writer that ${writer}`, async (t) => {
    const at = scratch(t, { file: 'file' });
    execFileSync('mkfifo', [at('pipe')]);
    const child = spawn('sh', ['-c', script, at('pipe')]);
    const exited = once(child, 'exit');
    await once(child.stdout, 'data');
    assert.equal(await fs.promises.readFile(at('file'), 'utf8'), 'file');
    fs.unlinkSync(at('file'));
    fs.linkSync(at('pipe'), at('file'));
    assert.equal(await fs.promises.readFile(at('file'), 'utf8'), expected);
    assert.deepEqual(await exited, [0, null]);
  });
}

test(
  'a worker that ends in a burst leaves no file open',
  { skip: process.platform !== 'linux', timeout: 30_000 },
  async (t) => {
    const path = fs.realpathSync(scratch(t, { f: 'text' })('f'));
    const script = `
    const fs = require('node:fs');
    const path = ${JSON.stringify(path)};
    for (const fd of Array.from({ length: 100 }, () => fs.openSync(path))) {
      fs.readFile(path, () => {});
      fs.open(path, () => {});
      fs.close(fd);
    }
    process.exit();`;
    await once(new Worker(script, { eval: true }), 'exit');
    const leadsThere = (fd) =>
      fs.promises.readlink(`/proc/self/fd/${fd}`).then(
        (target) => target === path,
        () => false,
      );
    // What went to the pool may still be under way.
    while ((await Promise.all(fs.readdirSync('/proc/self/fd').map(leadsThere))).includes(true)) {
      await fs.promises.readdir(__dirname);
      t.signal.throwIfAborted();
    }
  },
);
