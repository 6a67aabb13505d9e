const assert = require('node:assert/strict');
const { once } = require('node:events');
const { readdirSync } = require('node:fs');
const { text } = require('node:stream/consumers');
const { test } = require('node:test');
const { SHARE_ENV, Worker } = require('node:worker_threads');

const start = (body, options) => new Worker(`(${body})(require('node:worker_threads'))`, { eval: true, ...options });
const exitOf = (worker) => new Promise((resolve) => worker.on('exit', resolve));

test('shared memory and environment are seen by both sides', async () => {
  const workerData = new Int32Array(new SharedArrayBuffer(4));
  await exitOf(
    start(({ workerData: cell }) => (process.env.RONDO_SHARED = cell[0] = 5), { workerData, env: SHARE_ENV }),
  );
  await exitOf(start(() => (process.env.RONDO_SHARED = 6)));
  assert.deepEqual([workerData[0], process.env.RONDO_SHARED], [5, '5']);
});

test('an error keeps its class, properties and cause', async () => {
  const worker = start(() =>
    Promise.reject(Object.assign(new TypeError('t', { cause: new Error('c') }), { code: 'X' })),
  );
  const [[error], code] = await Promise.all([once(worker, 'error'), exitOf(worker)]);
  assert.deepEqual([error.constructor, error.code, error.cause.message, code], [TypeError, 'X', 'c', 1]);
});

test('process.exit ends only the worker, at once, and loses no output', async () => {
  const body = () => {
    for (let count = 0; count < 100; count++) console.log('x'.repeat(9999));
    try {
      process.exit(3);
    } finally {
      console.log('too late');
    }
  };
  const worker = start(body, { stdout: true });
  const [output, code] = await Promise.all([text(worker.stdout), exitOf(worker)]);
  assert.deepEqual([output.length, code], [1e6, 3]);
});

test('output that had to wait arrives in order, a write at a time', async () => {
  const body = () => {
    for (let count = 0; count < 20_000; count++) {
      const encoding = ['utf8', 'hex', undefined][count % 3];
      const bytes = Buffer.from(`é ${count}`);
      process.stdout.write(encoding ? bytes.toString(encoding) : bytes, encoding);
    }
  };
  const chunks = [];
  await once(
    start(body, { stdout: true }).stdout.on('data', (chunk) => chunks.push(`${chunk}`)),
    'end',
  );
  assert.deepEqual(
    chunks,
    Array.from({ length: 20_000 }, (_, count) => `é ${count}`),
  );
});

test('terminate stops any kind of wait', async () => {
  const waits = [
    'for (;;);',
    'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)',
    '(async () => { for (;;) await 0; })()',
    '(function again() { process.nextTick(again); })()',
    'new (require("node:worker_threads").Worker)("for (;;);", { eval: true })',
  ];
  const stop = async (wait) => {
    const worker = start(`({ parentPort }) => { parentPort.postMessage(0); ${wait} }`);
    await once(worker, 'message');
    return worker.terminate();
  };
  assert.deepEqual(await Promise.all(waits.map(stop)), [1, 1, 1, 1, 1]);
});

test('a terminated worker leaves no descriptor open', async () => {
  const body = ({ parentPort }) => {
    const [fs, http] = [require('node:fs'), require('node:http')];
    fs.openSync(process.execPath);
    fs.promises.open(process.execPath);
    fs.watch(require('node:os').tmpdir());
    require('node:dgram').createSocket('udp4').bind(0, '127.0.0.1');
    require('node:zlib').gzip(Buffer.alloc(1e6), () => {});
    require('node:child_process').spawn('cat');
    const server = http.createServer(() => parentPort.postMessage(0));
    server.listen(0, '127.0.0.1', () => http.get({ host: '127.0.0.1', port: server.address().port }));
  };
  const countAfterOne = async () => {
    const worker = start(body);
    await once(worker, 'message');
    await worker.terminate();
    return readdirSync('/dev/fd').length;
  };
  assert.equal(await countAfterOne(), await countAfterOne());
});

test('a full heap ends the worker, not the process', async () => {
  const body = () => {
    for (const kept = []; ;) kept.push({ kept });
  };
  const [error] = await once(
    start(body, { resourceLimits: { maxOldGenerationSizeMb: 16, maxYoungGenerationSizeMb: 4 } }),
    'error',
  );
  assert.equal(error.code, 'ERR_WORKER_OUT_OF_MEMORY');
});

test('deep recursion is an error at any stack size', async () => {
  const [error] = await once(start('function down() { down(); }', { resourceLimits: { stackSizeMb: 0.01 } }), 'error');
  assert.ok(error instanceof RangeError);
});

test('limits too small to start with are an error, not a crash', async () => {
  const resourceLimits = { maxOldGenerationSizeMb: 0, maxYoungGenerationSizeMb: 0, codeRangeSizeMb: 0 };
  const [error] = await once(
    start(() => Array.from({ length: 1e6 }, () => ({})), { resourceLimits }),
    'error',
  );
  assert.equal(error.code, 'ERR_WORKER_OUT_OF_MEMORY');
});
