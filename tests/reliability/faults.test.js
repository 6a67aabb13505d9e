'use strict';
const assert = require('node:assert/strict');
const { once } = require('node:events');
const fs = require('node:fs');
const path = require('node:path');
const { text } = require('node:stream/consumers');
const { pipeline } = require('node:stream/promises');
const { test } = require('node:test');
const { Worker } = require('node:worker_threads');
const { fixture, spawnAfter } = require('./support.js');
const { scratch } = require('../support/scratch.js');

async function outcome(child) {
  const read = (stream) => (stream.destroyed ? '' : text(stream));
  const [output, errors, [code, signal]] = await Promise.all([
    read(child.stdout),
    read(child.stderr),
    once(child, 'close'),
  ]);
  return { output, errors, code, signal };
}

const run = (before, ...args) => outcome(spawnAfter(before, args, { timeout: 60_000, killSignal: 'SIGKILL' }));

async function report(before, ...args) {
  const { output, errors, code } = await run(before, ...args);
  assert.deepEqual({ errors, code }, { errors: '', code: 0 });
  return JSON.parse(output);
}

test('with few descriptors left or none, each call works or names the cause', async () => {
  for (const [name, outcomes] of Object.entries(await report('ulimit -n 64', fixture('no-descriptors.js')))) {
    for (const result of outcomes) assert.match(result, /^ok$|EMFILE|Too many open files/, name);
    assert.equal(outcomes.at(-1), 'ok', name);
  }
});

test('a start with too few descriptors is an error, not a panic', async () => {
  for (const most of [4, 5, 6, 7, 8]) {
    const { code, output, errors } = await run(`ulimit -n ${most}`, '-p', '1');
    if (most > 5 && code === 0) assert.equal(output, '1\n');
    else assert.deepEqual([code, /too many open files/i.test(errors)], [1, true], errors);
  }
});

const skip = !fs.existsSync('/dev/full') && 'there is no /dev/full';
test('each way to write reports a full disk', { skip }, async () => {
  const full = { code: 'ENOSPC' };
  assert.throws(() => fs.writeFileSync('/dev/full', 'a'), full);
  assert.throws(() => fs.appendFileSync('/dev/full', Buffer.alloc(1)), full);
  await assert.rejects(fs.promises.writeFile('/dev/full', 'a'), full);
  await assert.rejects(fs.promises.writeFile('/dev/full', ['a', 'b']), full);
  await assert.rejects(pipeline(['a', 'b'], fs.createWriteStream('/dev/full')), full);
  const handle = await fs.promises.open('/dev/full', 'w');
  await assert.rejects(handle.write('a'), full);
  await assert.rejects(handle.writev([Buffer.alloc(1), Buffer.alloc(1)]), full);
  await handle.close();
  const { code, errors } = await run('exec >/dev/full', '-e', 'process.stdout.write("a")');
  assert.deepEqual([code, errors.includes('ENOSPC')], [1, true]);
});

test('a disk that fills in mid-write loses nothing that was acknowledged', async (t) => {
  const outcomes = await report('ulimit -f 200', fixture('filling-disk.js'), scratch(t)());
  const { acknowledged, stored, ...errors } = outcomes;
  assert.deepEqual(errors, { sync: 'EFBIG', promise: 'EFBIG', stream: 'EFBIG', sqlite: 'ERR_SQLITE_ERROR' });
  assert.ok(acknowledged > 0);
  assert.equal(stored, acknowledged);
});

test('a file never takes the place of a closed standard stream', async (t) => {
  const file = path.join(scratch(t)(), 'data');
  const script = 'fs.openSync(process.argv[1], "w"); console.log("a"); console.error("b"); process.stdout.write("c")';
  assert.equal((await run('exec <&- >&- 2>&-', '-e', script, file)).code, 0);
  assert.equal(fs.readFileSync(file, 'utf8'), '');
});

test('when the reader of stdout has gone, a write fails with EPIPE', async () => {
  const script = `process.stdout.on('error', (error) => console.error(error.code));
    process.stdin.resume().on('end', () => process.stdout.write('a'))`;
  const child = spawnAfter('true', ['-e', script]);
  await once(child.stdout.destroy(), 'close');
  child.stdin.end();
  assert.deepEqual(await outcome(child), { output: '', errors: 'EPIPE\n', code: 0, signal: null });
});

test('signals interrupt no system call', async (t) => {
  const child = spawnAfter('true', [fixture('interrupted.js'), scratch(t)()], {
    stdio: ['pipe', 'pipe', 'pipe', 'ipc'],
  });
  await once(child, 'message');
  let sent = 0;
  const timer = setInterval(() => {
    child.kill('SIGUSR2');
    if (++sent === 50) child.stdin.end('input');
  }, 1);
  child.once('message', () => {
    clearInterval(timer);
    child.disconnect();
  });
  t.after(() => clearInterval(timer));
  const [output, errors] = await Promise.all([text(child.stdout), text(child.stderr)]);
  assert.equal(errors, '');
  assert.deepEqual(JSON.parse(output), ['input', 'child\n', 'timed-out', 'fifo\n', 'fifo\n', 8 << 20, true]);
});

test('a stack overflow is an error that can be caught, wherever it happens', async () => {
  const results = await report('true', fixture('overflow.js'));
  for (const [name, result] of Object.entries(results)) assert.match(result, /^(ok|RangeError)$/, name);
});

const HOARD = 'for (const kept = []; ; ) kept.push(Array(10_000).fill(0.5))';

test('an exhausted heap ends the process with a clear message', async () => {
  const { errors, signal } = await run('ulimit -c 0', '--max-old-space-size=32', '-e', HOARD);
  assert.match(errors, /JavaScript heap out of memory/);
  assert.equal(signal, 'SIGABRT');
});

test("a worker's exhausted heap ends that worker only", async () => {
  const worker = new Worker(HOARD, { eval: true, resourceLimits: { maxOldGenerationSizeMb: 32 } });
  const [error] = await once(worker, 'error');
  assert.equal(error.code, 'ERR_WORKER_OUT_OF_MEMORY');
});

test('processes share a code cache, whatever state it is in', async (t) => {
  const folder = scratch(t)();
  const [script, cache] = [path.join(folder, 'main.js'), path.join(folder, 'cache')];
  fs.writeFileSync(script, `console.log((() => 6 * 7)()); //${'-'.repeat(20_000)}`);
  const runTogether = () => Promise.all([1, 2, 3].map(() => report(`export NODE_COMPILE_CACHE='${cache}'`, script)));
  assert.deepEqual(await runTogether(), [42, 42, 42]);
  const pack = path.join(cache, fs.readdirSync(cache, { recursive: true }).sort().at(-1));
  const whole = fs.readFileSync(pack);
  const half = whole.length >> 1;
  for (const damaged of [
    '',
    whole.subarray(0, half),
    Buffer.from(whole).fill(0xff, 16),
    Buffer.from(whole).fill(0, half),
  ]) {
    fs.writeFileSync(pack, damaged);
    assert.deepEqual(await runTogether(), [42, 42, 42]);
  }
});
